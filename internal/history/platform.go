package history

// Unknown stands for an os or arch that nothing tells.
const Unknown = "unknown"

// Platform is where a builder runs.
type Platform struct {
	// Name is "os-arch" or, where the input states a platform, that text as given.
	Name string
	// OS and Arch may each be Unknown.
	OS, Arch string
}

// Scope is a kind of place to which a flake or a regression may be confined.
type Scope uint8

// The scopes, widest first.
const (
	ScopeAnywhere Scope = iota
	ScopeOS
	ScopeArch
	ScopePlatform
	ScopeBuilder
	ScopeWorker
)

func (s Scope) String() string {
	return [...]string{"anywhere", "os", "arch", "platform", "builder", "worker"}[s]
}

// PlaceIn names the builder's os, arch, platform or self. In ScopeAnywhere, all builders share one place.
func (b *BuilderRecord) PlaceIn(scope Scope) string {
	return [...]string{"", b.RunsOn.OS, b.RunsOn.Arch, b.RunsOn.Name, b.Name}[scope]
}
