package history

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// StoredBuilds are the builds of a store as they were collected, before any copy is dropped or any time is repaired.
type StoredBuilds struct {
	// Builders are ordered by name, then by platform, then by source.
	Builders []StoredBuilder
	// Builds are in the order of their collection. A build's Builder indexes Builders.
	Builds []BuildRecord
	// HasEpoch holds the builds whose key includes their start time, as the key of a Buildbot build does.
	HasEpoch bitset.BitSet
	// FutureStart is the earliest start that was in the future at the last collection, or End if none was.
	FutureStart int64
	// Order holds the indexes of the builds that go into the Snapshot, by builder and time.
	Order []int32
}

// StoredBuilder is a builder of one source. A Snapshot joins the builders that differ only in their source, since
// builders move between servers.
type StoredBuilder struct {
	Builder
	Source string
}

// Sort sorts Order by builder and time. The first call fills Order with every build.
func (b *StoredBuilds) Sort() {
	joined := b.JoinedBuilders()
	if b.Order == nil {
		// Each builder's builds were mostly stored in order, which leaves the sort little to do.
		byBuilder := make([][]int32, len(b.Builders))
		for i := range b.Builds {
			byBuilder[b.Builds[i].Builder] = append(byBuilder[b.Builds[i].Builder], int32(i))
		}
		b.Order = slices.Concat(byBuilder...)
	}
	slices.SortFunc(b.Order, func(i, j int32) int {
		x, y := &b.Builds[i], &b.Builds[j]
		if c := cmp.Or(cmp.Compare(joined[x.Builder], joined[y.Builder]), cmp.Compare(x.Start, y.Start)); c != 0 {
			return c
		}
		return cmp.Or(NaturalOrder(x.Number, y.Number), cmp.Compare(x.Source, y.Source))
	})
}

// JoinedBuilders returns a number for each of Builders. Builders that differ only in their source share a number.
func (b *StoredBuilds) JoinedBuilders() []BuilderID {
	joined := make([]BuilderID, len(b.Builders))
	for i := 1; i < len(joined); i++ {
		joined[i] = joined[i-1]
		if b.Builders[i].Name != b.Builders[i-1].Name || b.Builders[i].Platform != b.Builders[i-1].Platform {
			joined[i]++
		}
	}
	return joined
}

// NaturalOrder compares two numbers that are written as text, so that "9" comes before "10".
func NaturalOrder(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
