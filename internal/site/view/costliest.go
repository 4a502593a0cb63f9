package view

import (
	"slices"

	"flakeboard/internal/report"
)

// Costliest names the first row of the lists of builders, platforms and owners, and the front page's first cause.
// A link is nil if flakes cost no builds in that list.
type Costliest struct{ Builder, Platform, Owner, Cause *Link }

func (v *View) costliest() Costliest {
	return Costliest{
		Cause:    costliestOf(first(v.Worst(), 1), func(c report.RankedCause) (Link, report.Counts) { return causeLink(c.Cause), c.Within }),
		Builder:  costliestOf(v.Builders, func(b *report.Builder) (Link, report.Counts) { return linkTo(b.Name, b.Path), b.Counts }),
		Platform: costliestOf(v.Platforms, func(p *report.Platform) (Link, report.Counts) { return linkTo(p.Name, p.Path), p.Counts }),
		Owner: costliestOf(v.Owners, func(o *report.Owner) (Link, report.Counts) {
			return linkTo(o.Name, o.Path), v.ownerRow(o).recent
		}),
	}
}

func costliestOf[T any](all []T, describe func(T) (Link, report.Counts)) *Link {
	if len(all) == 0 {
		return nil
	}
	link, counts := describe(slices.MinFunc(all, func(a, b T) int {
		_, countsA := describe(a)
		_, countsB := describe(b)
		return report.CompareHarm(countsA, countsB)
	}))
	if counts.Harm == 0 {
		return nil
	}
	return &link
}
