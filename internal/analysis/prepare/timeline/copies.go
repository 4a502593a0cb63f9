package timeline

import (
	"slices"
	"strconv"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// dropCopies keeps one copy of each build that was collected twice. That happens when a source is renamed in site.toml,
// or when a server renumbers its builds. A former source is a source that is not among the given names.
func (b buildList) dropCopies(sources []string) {
	joined := b.JoinedBuilders()
	isFormer := func(i int32) bool { return !slices.Contains(sources, b.Builds[i].Source) }
	var dropped bitset.BitSet
	for first, end := range b.groups(func(x, y *history.BuildRecord) bool {
		return x.Start == y.Start && joined[x.Builder] == joined[y.Builder]
	}) {
		if end-first == 1 {
			continue
		}
		renumbered := b.wasRenumbered(first, end)
		kept := map[copyKey]int32{}
		for _, i := range b.Order[first:end] {
			key := copyKey{number: b.Builds[i].Number}
			if build := &b.Builds[i]; renumbered {
				key = copyKey{"", build.Revision, build.Branch, build.Worker, build.Seconds, build.Result}
			}
			other, found := kept[key]
			isCopy := found && (renumbered || isFormer(i) || isFormer(other))
			if !isCopy {
				kept[key] = i
				continue
			}
			if b.isBetterCopy(i, other, isFormer) {
				kept[key], i = i, other
			}
			dropped.Set(uint(i))
		}
	}
	b.Order = slices.DeleteFunc(b.Order, func(i int32) bool { return dropped.Test(uint(i)) })
}

// copyKey is the same for the copies of a build. It holds the number or, after a renumbering, the other fields.
type copyKey struct {
	number, revision, branch, worker string
	seconds                          int32
	result                           history.Result
}

// wasRenumbered reports whether the builds at these positions, which started in the same second, are copies under
// different numbers. Builds that really started together have consecutive numbers, such as 41 and 42, and the builds
// before and after them have other numbers.
func (b buildList) wasRenumbered(first, end int) bool {
	if slices.ContainsFunc(b.Order[first:end], func(i int32) bool { return !b.HasEpoch.Test(uint(i)) }) {
		return false
	}
	number := func(place int) int {
		if place < 0 || place == len(b.Order) || b.at(place).Builder != b.at(first).Builder {
			return -1
		}
		n, _ := strconv.Atoi(b.at(place).Number)
		return n
	}
	lowest, _ := strconv.Atoi(b.at(first).Number)
	highest, _ := strconv.Atoi(b.at(end - 1).Number)
	within := func(n int) bool { return lowest <= n && n <= highest }
	hasGaps := highest-lowest >= end-first
	overlapsNeighbour := within(number(first-1)) || within(number(end))
	return hasGaps || highest > lowest && overlapsNeighbour
}

// isBetterCopy reports whether build i should be kept rather than the other. It prefers a copy with test results, since
// logs get pruned, then a copy from a present source, then the copy that was collected last.
func (b buildList) isBetterCopy(i, other int32, isFormer func(int32) bool) bool {
	if tested := b.Builds[i].Counts.Tests > 0; tested != (b.Builds[other].Counts.Tests > 0) {
		return tested
	}
	if isFormer(i) != isFormer(other) {
		return isFormer(other)
	}
	return b.Builds[i].Source == b.Builds[other].Source && i > other
}
