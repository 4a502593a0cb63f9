package flake

// Scope is a kind of place to which a flake may belong.
type Scope uint8

// The scopes, widest first. ScopeAnywhere means that the runs single out no place.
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

// Where is the place to which a flake belongs.
type Where struct {
	Scope Scope
	// Name is that of the os, arch, platform, builder or worker.
	Name string
	// Elsewhere has no flakes if the flake is only Here, and a few if it is mostly Here.
	Here, Elsewhere Rate
}

// Where returns the narrowest place that the runs elsewhere are enough to show.
func (r *Record) Where() Where {
	return Where{Here: Rate{Flaky: int(r.Flaky.Count()), Runs: int(r.Runs.Count())}}
}
