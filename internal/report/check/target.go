package check

import (
	"slices"
	"strings"

	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
)

// target is a Origin, found in the history.
type target struct {
	// name is that of its platform or, where that is unknown, of its builder.
	name string
	// builder is nil if none was given, or if the history does not know it.
	builder *report.Builder
	// place is nil if no builder was given.
	place *history.Platform
	// peers are the builders on its platform, or all if no builder was given.
	peers  []*report.Builder
	branch string
}

func locate(r *report.Report, origin Origin) target {
	t := target{peers: r.Builders, branch: strings.TrimPrefix(origin.Branch, "refs/heads/")}
	if t.branch == "" {
		t.branch = strings.TrimPrefix(prepare.CommonestBranch(r.History.Builds), "refs/heads/")
	}
	if origin.Builder == "" {
		return t
	}
	t.place = new(platform.Of(history.Builder{Name: origin.Builder}, r.Config.Platforms))
	if i := slices.IndexFunc(r.Builders, func(b *report.Builder) bool { return b.Name == origin.Builder }); i >= 0 {
		t.builder, t.place = r.Builders[i], &r.History.Builders[i].RunsOn
	}
	t.name = t.place.Name
	// Builders of which nothing is known do not share a platform.
	alone := !platform.Known(*t.place)
	if alone {
		t.name = origin.Builder
	}
	t.peers = slices.DeleteFunc(slices.Clone(r.Builders), func(b *report.Builder) bool {
		// A name that is new to the history may tell only an os.
		fits := b.Platform.Name == t.place.Name || t.builder == nil &&
			platform.Covers(*t.place, r.History.Builders[b.ID].RunsOn)
		return b.Name != origin.Builder && (alone || !fits)
	})
	return t
}

func (t *target) isLike(builder *report.Builder) bool { return slices.Contains(t.peers, builder) }

// onBranch is true of every branch where either is not known.
func (t *target) onBranch(branch string) bool {
	return branch == "" || t.branch == "" || strings.TrimPrefix(branch, "refs/heads/") == t.branch
}
