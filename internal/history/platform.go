package history

// Unknown stands for an os or arch that nothing tells.
const Unknown = "unknown"

// Platform is where a builder runs.
type Platform struct {
	// Name is what site.toml or the input calls it, or else "os-arch", or "os" without an arch. Where neither is
	// known, it is taken from the builder's name.
	Name string
	// OS and Arch may each be Unknown.
	OS, Arch string
	// FullName is set where Name was shortened. It gives the page's path, since it depends on no other builder.
	FullName string
	// Former is set where the builder may have been listed under another platform, whose page must lead on.
	Former string
}

// OSArch is like "linux-arm64" or "linux-unknown".
func (p Platform) OSArch() string { return p.OS + "-" + p.Arch }

// FormerNames returns the names under which the platform's builder may have been listed.
// For example, "linux" was "linux-unknown".
func (p Platform) FormerNames() (names []string) {
	if p.Former != "" {
		names = append(names, p.Former)
	}
	if p.Name == p.OS && p.Arch == Unknown && p.Former != p.OSArch() {
		names = append(names, p.OSArch())
	}
	return names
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
