package flake

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"flakeboard/internal/history"
)

// calendar puts the builds of all builders in order of their start. A build's place in it is its slot.
type calendar struct {
	snapshot *history.Snapshot
	builds   []history.BuildID // by slot
	slots    []int32           // by build
	// starts repeats the builds' starts, which are searched far faster when they lie close together.
	starts []int64
}

func newCalendar(s *history.Snapshot) calendar {
	starts := make([]int64, len(s.Builds))
	c := calendar{snapshot: s, builds: make([]history.BuildID, len(s.Builds)), slots: make([]int32, len(s.Builds)), starts: starts}
	for id := range s.Builds {
		c.builds[id], starts[id] = history.BuildID(id), s.Builds[id].Start
	}
	// Where a source gives no times, builders are taken to have worked side by side.
	turn := func(id history.BuildID) history.BuildID { return id - s.Builders[s.Builds[id].Builder].First }
	slices.SortFunc(c.builds, func(a, b history.BuildID) int {
		if starts[a] != starts[b] {
			return cmp.Compare(starts[a], starts[b])
		}
		return cmp.Or(cmp.Compare(turn(a), turn(b)), cmp.Compare(a, b))
	})
	for slot, id := range c.builds {
		c.slots[id] = int32(slot)
	}
	return c
}

// after returns the first slot whose build started after a moment, in Unix seconds.
func (c *calendar) after(moment int64) int {
	return sort.Search(len(c.builds), func(slot int) bool { return c.start(slot) > moment })
}

func (c *calendar) start(slot int) int64 { return c.starts[c.builds[slot]] }

// Bounds for between, that leave a side open.
const (
	always  = math.MinInt64
	forever = math.MaxInt64
)

// between returns the bounds of a builder's builds that started in [from, to), in Unix seconds.
func (c *calendar) between(builder history.BuilderID, from, to int64) (first, end history.BuildID) {
	b := &c.snapshot.Builders[builder]
	first, end = b.First, b.End
	if from != always {
		n, _ := slices.BinarySearch(c.starts[first:end], from)
		first += history.BuildID(n)
	}
	if to != forever {
		n, _ := slices.BinarySearch(c.starts[first:end], to)
		end = first + history.BuildID(n)
	}
	return first, end
}
