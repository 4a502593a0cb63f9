package store

import (
	"cmp"
	"slices"

	"flakeboard/internal/history"
)

// orderBuilds returns the places of the builds that are kept, by builder and
// time, and after them the rest. So far a build's Builder is its place in builders.
func (l *loader) orderBuilds(builds []history.BuildRecord, builders []builderRow) (order []int32, kept int) {
	joined := make([]history.BuilderID, len(builders))
	for i := 1; i < len(builders); i++ {
		joined[i] = joined[i-1]
		if builders[i].name != builders[i-1].name || builders[i].platform != builders[i-1].platform {
			joined[i]++
		}
	}
	compare := func(a, b *history.BuildRecord) int {
		if c := cmp.Or(cmp.Compare(joined[a.Builder], joined[b.Builder]), cmp.Compare(a.Start, b.Start)); c != 0 {
			return c
		}
		return naturalOrder(a.Number, b.Number)
	}
	order = make([]int32, len(builds))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(i, j int32) int {
		if c := compare(&builds[i], &builds[j]); c != 0 {
			return c
		}
		return cmp.Compare(builds[i].Source, builds[j].Source)
	})
	for at, i := range order {
		if kept > 0 {
			if last := &builds[order[kept-1]]; compare(last, &builds[i]) == 0 && (l.isFormer(last) || l.isFormer(&builds[i])) {
				if l.isBetterCopy(&builds[i], last) {
					order[kept-1], order[at] = i, order[kept-1]
				}
				continue
			}
		}
		order[kept], order[at] = i, order[kept]
		kept++
	}
	return order, kept
}

func (l *loader) isFormer(build *history.BuildRecord) bool {
	return !slices.Contains(l.filter.Sources, build.Source)
}

// isBetterCopy prefers the present source's copy, unless the logs had been pruned by the time that it was made.
func (l *loader) isBetterCopy(build, other *history.BuildRecord) bool {
	if tested := build.Counts.Tests > 0; tested != (other.Counts.Tests > 0) {
		return tested
	}
	return !l.isFormer(build)
}

// permute moves items[order[i]] to i, in place, and uses up order.
func permute[T any](items []T, order []int32) {
	for start := range order {
		first, i := items[start], int32(start)
		for order[i] >= 0 {
			from := order[i]
			if order[i] = -1; int(from) == start {
				items[i] = first
				break
			}
			items[i], i = items[from], from
		}
	}
}
