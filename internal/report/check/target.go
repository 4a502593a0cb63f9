package check

import (
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// anyBuilder stands for a builder that was not given, or that the history lacks.
const anyBuilder history.BuilderID = -1

// target is an Origin, found in the history.
type target struct {
	*farm
	// name is that of its platform or, where that is unknown, of its builder.
	name    string
	builder history.BuilderID
	// builderName is as it was given.
	builderName string
	// runsOn is nil if no builder was given.
	runsOn *history.Platform
	// peers are the builders on its platform, or all if no builder was given.
	peers []history.BuilderID
	// branch is a main line, and branchName is as it was given.
	branch, branchName string
	// assumed says what stood in for a builder or branch that the history lacks.
	assumed []string
}

func locate(f *farm, origin Origin, rules []config.PlatformRule) target {
	t := target{farm: f, builder: anyBuilder, builderName: origin.Builder, branch: shortBranch(origin.Branch)}
	t.branchName = t.branch
	if !slices.ContainsFunc(f.Branches, func(branch string) bool { return shortBranch(branch) == t.branch }) ||
		t.branch == "" {
		usual := shortBranch(f.Branches[0])
		if t.branch != "" && usual != "" {
			t.assumed = append(t.assumed, fmt.Sprintf("The branch %q is not a main line in the history, so the answers are for %q.",
				origin.Branch, usual))
		}
		t.branch = usual
	}
	if origin.Builder != "" {
		t.runsOn = new(platform.Of(history.Builder{Name: origin.Builder}, rules))
		if i := slices.IndexFunc(f.Builders, func(b builder) bool { return b.Name == origin.Builder }); i >= 0 {
			t.builder, t.runsOn = history.BuilderID(i), &f.Builders[i].RunsOn
		}
		t.name = t.runsOn.Name
	}
	for id, b := range f.Builders {
		if origin.Builder == "" || b.Name == origin.Builder || t.sharesPlatform(b) {
			t.peers = append(t.peers, history.BuilderID(id))
		}
	}
	if origin.Builder != "" && t.builder == anyBuilder {
		like := "the answers are for the builders on " + t.platformList(t.peers)
		if len(t.peers) == 0 {
			t.name = origin.Builder
			like = "no other builder has its platform, so no failure counts as a known flake"
		}
		t.assumed = append(t.assumed, fmt.Sprintf("The history has no builder %q; %s.", origin.Builder, like))
	}
	return t
}

func (t *target) sharesPlatform(b builder) bool {
	if b.RunsOn.Name == t.runsOn.Name {
		return true
	}
	// A name that is new to the history may tell only an os.
	return t.builder == anyBuilder && platform.Known(*t.runsOn) && platform.Covers(*t.runsOn, b.RunsOn)
}

func (t *target) isPeer(builder history.BuilderID) bool { return slices.Contains(t.peers, builder) }

// onBranch is true of every branch where either is not known.
func (t *target) onBranch(branch string) bool {
	return branch == "" || t.branch == "" || shortBranch(branch) == t.branch
}

// mayMean reports whether a branch that is no main line was named, or is a trunk where the main line was only assumed.
func (t *target) mayMean(branch string) bool {
	branch = shortBranch(branch)
	isTrunk := slices.Contains([]string{"main", "master", "trunk"}, branch)
	return branch == t.branchName || isTrunk && t.branch != t.branchName
}

func (f *farm) platformNames(builders []history.BuilderID) []string {
	var names []string
	for _, id := range builders {
		names = append(names, f.Builders[id].RunsOn.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f *farm) platformList(builders []history.BuilderID) string {
	const most = 3
	names := f.platformNames(builders)
	if len(names) > most {
		return plain.Count(len(names), "platform")
	}
	return strings.Join(names, ", ")
}
