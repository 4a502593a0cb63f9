package trend

import (
	"slices"

	"flakeboard/internal/history"
)

// subset is the builds of one builder, one platform or the whole farm, in the order of time. Indexing a test's
// runs by their rank in it costs as much as it has builds, however large the farm is.
type subset struct {
	// positions is indexed by rank, and is nil for the whole farm, where the two are the same.
	positions []int32
	builderAt []history.BuilderID
	// ranks is indexed by BuildID. Subsets that have no build in common share it.
	ranks []int32
}

// rankAt counts the subset's builds before a position.
func (s *subset) rankAt(position int) int {
	if s.positions == nil {
		return position
	}
	rank, _ := slices.BinarySearch(s.positions, int32(position))
	return rank
}

// positionOf is the inverse of rankAt.
func (s *subset) positionOf(rank int) int {
	if s.positions == nil {
		return rank
	}
	return int(s.positions[rank])
}

// subsetsBy gives each builder the subset of those with the same key.
func subsetsBy[K comparable](f *Farm, key func(history.BuilderID) K) []*subset {
	subsets := make([]*subset, len(f.Snapshot.Builders))
	ranks := make([]int32, len(f.Snapshot.Builds))
	byKey := map[K]*subset{}
	for id := range history.BuilderID(len(subsets)) {
		if byKey[key(id)] == nil {
			byKey[key(id)] = &subset{ranks: ranks}
		}
		subsets[id] = byKey[key(id)]
	}
	for position, builder := range f.builderAt {
		s := subsets[builder]
		ranks[f.Order.Builds[position]] = int32(len(s.positions))
		s.positions, s.builderAt = append(s.positions, int32(position)), append(s.builderAt, builder)
	}
	return subsets
}

// subsetOf returns the smallest that holds some builders.
func (f *Farm) subsetOf(builders []history.BuilderID) *subset {
	for _, subsets := range [...][]*subset{f.ofBuilder, f.ofPlatform} {
		first := subsets[builders[0]]
		if !slices.ContainsFunc(builders, func(id history.BuilderID) bool { return subsets[id] != first }) {
			return first
		}
	}
	return &subset{builderAt: f.builderAt, ranks: f.Order.Position}
}
