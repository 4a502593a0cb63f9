package history

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/bits-and-blooms/bitset"
)

// NoBuild stands where the history has no build to name.
const NoBuild BuildID = -1

// Beginning and End leave a side of a range of Unix times open.
const (
	Beginning = math.MinInt64
	End       = math.MaxInt64
)

// TimeOrder arranges the builds of all builders by their start.
type TimeOrder struct {
	// Builds is indexed by position, and Position by BuildID.
	Builds   []BuildID
	Position []int32
	// Starts repeats each build's start, since a compact copy is searched far faster.
	Starts []int64

	builders []BuilderRecord
}

// NewTimeOrder orders the builds of a snapshot.
func NewTimeOrder(s *Snapshot) *TimeOrder {
	n := len(s.Builds)
	o := &TimeOrder{Builds: make([]BuildID, n), Position: make([]int32, n), Starts: make([]int64, n)}
	o.builders = s.Builders
	for id := range s.Builds {
		o.Builds[id] = BuildID(id)
		o.Starts[id] = s.Builds[id].Start
	}
	// Where a source gives no times, builders are taken to have worked side by side.
	ordinal := func(id BuildID) BuildID { return id - s.Builders[s.Builds[id].Builder].First }
	slices.SortFunc(o.Builds, func(a, b BuildID) int {
		if o.Starts[a] != o.Starts[b] {
			return cmp.Compare(o.Starts[a], o.Starts[b])
		}
		return cmp.Or(cmp.Compare(ordinal(a), ordinal(b)), cmp.Compare(a, b))
	})
	for position, id := range o.Builds {
		o.Position[id] = int32(position)
	}
	return o
}

// After returns the first position whose build started after a Unix time.
func (o *TimeOrder) After(moment int64) int {
	return sort.Search(len(o.Builds), func(position int) bool { return o.StartAt(position) > moment })
}

// StartAt is when the build at a position started.
func (o *TimeOrder) StartAt(position int) int64 { return o.Starts[o.Builds[position]] }

// Between returns the bounds of a builder's builds that started in [from, to), in Unix seconds.
func (o *TimeOrder) Between(builder BuilderID, from, to int64) (first, end BuildID) {
	first, end = o.builders[builder].First, o.builders[builder].End
	if first < end && from > o.Starts[first] {
		n, _ := slices.BinarySearch(o.Starts[first:end], from)
		first += BuildID(n)
	}
	if first < end && to <= o.Starts[end-1] {
		n, _ := slices.BinarySearch(o.Starts[first:end], to)
		end = first + BuildID(n)
	}
	return first, end
}

// Count is how many members of a set lie in [first, end).
func Count[T ~int | ~int32](set *bitset.BitSet, first, end T) int {
	return int(set.OnesBetween(uint(first), uint(end)))
}
