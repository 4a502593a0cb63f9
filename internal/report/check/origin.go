package check

import (
	"slices"
	"strings"

	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
)

// origin is a Place, found in the history.
type origin struct {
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

func locate(r *report.Report, place Place) origin {
	o := origin{peers: r.Builders, branch: strings.TrimPrefix(place.Branch, "refs/heads/")}
	if o.branch == "" {
		o.branch = strings.TrimPrefix(r.MainBranch(), "refs/heads/")
	}
	if place.Builder == "" {
		return o
	}
	o.place = new(platform.Of(history.Builder{Name: place.Builder}, r.Config.Platforms))
	if i := slices.IndexFunc(r.Builders, func(b *report.Builder) bool { return b.Name == place.Builder }); i >= 0 {
		o.builder, o.place = r.Builders[i], &r.History.Builders[i].Place
	}
	o.name = o.place.Name
	// Builders of which nothing is known do not share a platform.
	alone := !platform.Known(*o.place)
	if alone {
		o.name = place.Builder
	}
	o.peers = slices.DeleteFunc(slices.Clone(r.Builders), func(b *report.Builder) bool {
		// A name that is new to the history may tell only an os.
		fits := b.Platform.Name == o.place.Name || o.builder == nil && platform.Covers(*o.place, r.History.Builders[b.ID].Place)
		return b.Name != place.Builder && (alone || !fits)
	})
	return o
}

func (o *origin) isLike(builder *report.Builder) bool { return slices.Contains(o.peers, builder) }

// onBranch is true of every branch where either is not known.
func (o *origin) onBranch(branch string) bool {
	return branch == "" || o.branch == "" || strings.TrimPrefix(branch, "refs/heads/") == o.branch
}
