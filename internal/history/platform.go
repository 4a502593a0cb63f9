package history

// Unknown stands for an os or arch that nothing tells.
const Unknown = "unknown"

// Platform is where a builder runs.
type Platform struct {
	// Name is what site.toml or the input calls it, or else "os-arch". Where neither of the two is known, it is
	// taken from the builder's name.
	Name string
	// OS and Arch may each be Unknown.
	OS, Arch string
	// FullName is set where Name was shortened. It gives the page's path, since it depends on no other builder.
	FullName string
	// Former is set where the builder may have been listed under another platform, whose page must lead on.
	Former string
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
