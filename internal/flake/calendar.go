package flake

import (
	"cmp"
	"slices"
	"sort"

	"flakeboard/internal/history"
)

// calendar puts the builds of all builders in order of their start. A build's place in it is its slot.
type calendar struct {
	snapshot *history.Snapshot
	builds   []history.BuildID // by slot
	slots    []int32           // by build
}

func newCalendar(s *history.Snapshot) calendar {
	c := calendar{snapshot: s, builds: make([]history.BuildID, len(s.Builds)), slots: make([]int32, len(s.Builds))}
	starts := make([]int64, len(s.Builds))
	for id := range s.Builds {
		c.builds[id], starts[id] = history.BuildID(id), s.Builds[id].Start
	}
	slices.SortFunc(c.builds, func(a, b history.BuildID) int {
		return cmp.Or(cmp.Compare(starts[a], starts[b]), cmp.Compare(a, b))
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

func (c *calendar) start(slot int) int64 { return c.snapshot.Builds[c.builds[slot]].Start }
