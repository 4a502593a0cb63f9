package store

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// sort puts the builds in order, by builder and time.
func (b *buildList) sort() {
	joined := b.joinedBuilders()
	if b.order == nil {
		// Each builder's builds were mostly stored in order, which leaves the sort little to do.
		byBuilder := make([][]int32, len(b.builders))
		for i := range b.builds {
			byBuilder[b.builds[i].Builder] = append(byBuilder[b.builds[i].Builder], int32(i))
		}
		b.order = slices.Concat(byBuilder...)
	}
	slices.SortFunc(b.order, func(i, j int32) int {
		x, y := &b.builds[i], &b.builds[j]
		if c := cmp.Or(cmp.Compare(joined[x.Builder], joined[y.Builder]), cmp.Compare(x.Start, y.Start)); c != 0 {
			return c
		}
		return cmp.Or(naturalOrder(x.Number, y.Number), cmp.Compare(x.Source, y.Source))
	})
}

// joinedBuilders gives the same number to the builders that differ only in their source.
func (b *buildList) joinedBuilders() []history.BuilderID {
	joined := make([]history.BuilderID, len(b.builders))
	for i := 1; i < len(joined); i++ {
		joined[i] = joined[i-1]
		if b.builders[i].name != b.builders[i-1].name || b.builders[i].platform != b.builders[i-1].platform {
			joined[i]++
		}
	}
	return joined
}

// stretches cuts the order wherever two neighbours are not alike.
func (b *buildList) stretches(alike func(x, y *history.BuildRecord) bool) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for first, end := 0, 1; first < len(b.order); end++ {
			if end == len(b.order) || !alike(b.at(first), b.at(end)) {
				if !yield(first, end) {
					return
				}
				first = end
			}
		}
	}
}

func (b *buildList) at(place int) *history.BuildRecord { return &b.builds[b.order[place]] }

// dropCopies keeps one of the copies of a build that was collected again: under a new name of its source, or under a
// new number. The sources are those that the site has now.
func (b *buildList) dropCopies(sources []string) {
	joined := b.joinedBuilders()
	isFormer := func(i int32) bool { return !slices.Contains(sources, b.builds[i].Source) }
	var dropped bitset.BitSet
	for first, end := range b.stretches(func(x, y *history.BuildRecord) bool {
		return x.Start == y.Start && joined[x.Builder] == joined[y.Builder]
	}) {
		if end-first == 1 {
			continue
		}
		renumbered := b.wasRenumbered(first, end)
		kept := map[copyKey]int32{}
		for _, i := range b.order[first:end] {
			key := copyKey{number: b.builds[i].Number}
			if build := &b.builds[i]; renumbered {
				key = copyKey{"", build.Revision, build.Branch, build.Worker, build.Seconds, build.Result}
			}
			other, found := kept[key]
			if !found || !renumbered && !isFormer(i) && !isFormer(other) {
				kept[key] = i
				continue
			}
			if b.isBetterCopy(i, other, isFormer) {
				kept[key], i = i, other
			}
			dropped.Set(uint(i))
		}
	}
	b.order = slices.DeleteFunc(b.order, func(i int32) bool { return dropped.Test(uint(i)) })
}

// copyKey is the same for the copies of a build: its number or, where that has changed, all else that it says.
type copyKey struct {
	number, revision, branch, worker string
	seconds                          int32
	result                           history.Result
}

// wasRenumbered reports whether a server gave other numbers to the builds that started in one second. Builds that
// truly started together have numbers that follow each other, and that no build around them has.
func (b *buildList) wasRenumbered(first, end int) bool {
	if slices.ContainsFunc(b.order[first:end], func(i int32) bool { return !b.hasEpoch.Test(uint(i)) }) {
		return false
	}
	number := func(place int) int {
		if place < 0 || place == len(b.order) || b.at(place).Builder != b.at(first).Builder {
			return -1
		}
		n, _ := strconv.Atoi(b.at(place).Number)
		return n
	}
	lowest, _ := strconv.Atoi(b.at(first).Number)
	highest, _ := strconv.Atoi(b.at(end - 1).Number)
	within := func(n int) bool { return lowest <= n && n <= highest }
	return highest-lowest >= end-first || highest > lowest && (within(number(first-1)) || within(number(end)))
}

// isBetterCopy prefers the latest copy from a present source, unless the logs had been pruned by then.
func (b *buildList) isBetterCopy(i, other int32, isFormer func(int32) bool) bool {
	if tested := b.builds[i].Counts.Tests > 0; tested != (b.builds[other].Counts.Tests > 0) {
		return tested
	}
	if isFormer(i) != isFormer(other) {
		return isFormer(other)
	}
	return b.builds[i].Source == b.builds[other].Source && b.rows[i] > b.rows[other]
}

// arrange returns the items at these places, in the same array.
func arrange[T any](items []T, places []int32) []T {
	var wanted bitset.BitSet
	for _, i := range places {
		wanted.Set(uint(i))
	}
	order := places
	for i := range items {
		if !wanted.Test(uint(i)) {
			order = append(order, int32(i))
		}
	}
	permute(items, order)
	return items[:len(places)]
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
