package store

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// loader builds a Snapshot. While it works, a test is known by its slot: its
// place among the wanted tests. Only the last step orders the tests by name.
type loader struct {
	db       *session
	filter   Filter
	snapshot *history.Snapshot
	rows     *rowIDs

	// from and until bound the moments at which the loaded builds finished.
	from, until int64

	// slots maps a test's row id to its slot, or to -1; slotRows is the inverse.
	slots    []int32
	slotRows []uint32
	// known holds the slots that the loaded builds name.
	known bitset.BitSet

	// series is indexed by row id.
	series []series
	steps  stepTable
	// ranUnnamed holds the slots that failed in a step whose passes are assumed.
	ranUnnamed map[history.BuildID][]int32
}

func loadSnapshot(db *session, filter Filter) (*history.Snapshot, *rowIDs, error) {
	l := &loader{
		db: db, filter: filter, snapshot: &history.Snapshot{}, rows: &rowIDs{}, ranUnnamed: map[history.BuildID][]int32{},
	}
	var err error
	if l.snapshot.Simulated, err = db.simulated(); err != nil {
		return nil, nil, err
	}
	names, err := db.texts("SELECT id, name FROM tests ORDER BY id")
	if err != nil {
		return nil, nil, err
	}
	for _, load := range []func() error{
		l.chooseSpan,
		l.loadBuilds,
		l.loadSeries,
		l.loadSteps,
		func() error { return l.loadFailures(names) },
		l.loadSignatures,
		l.loadRuns,
	} {
		if err := load(); err != nil {
			return nil, nil, err
		}
	}
	l.orderTests(names)
	return l.snapshot, l.rows, nil
}

// chooseSpan settles which builds are loaded, and whether the store is so large that a Focus cuts it down.
func (l *loader) chooseSpan() (err error) {
	l.from, l.until = math.MinInt64, math.MaxInt64
	if !l.filter.Until.IsZero() {
		l.until = l.filter.Until.Unix()
	}
	focus := l.filter.Focus
	if focus == nil {
		return nil
	}
	l.rows.partial, err = l.db.one("SELECT 1 FROM failures LIMIT 1 OFFSET ?", columns{new(int)}, focus.WholeUpTo)
	if err == nil && l.rows.partial {
		_, err = l.db.one("SELECT max(start + seconds) - ? FROM builds", columns{&l.from}, int64(focus.Recent/time.Second))
	}
	return err
}

// orderTests keeps the tests that the loaded builds name, and turns slots into ids in the order of their names.
func (l *loader) orderTests(names []string) {
	s := l.snapshot
	if l.rows.partial {
		// A short name in an issue is ambiguous only among all the names.
		for row := range names {
			l.known.Set(uint(l.slot(row)))
		}
		s.Edges = append(s.Edges, make([][]history.BuildID, len(names)-len(s.Edges))...)
	}
	slots := l.known.AsSlice(make([]uint, l.known.Count()))
	slices.SortFunc(slots, func(a, b uint) int { return cmp.Compare(names[l.slotRows[a]], names[l.slotRows[b]]) })
	ids := make([]history.TestID, len(l.slotRows))
	edges := make([][]history.BuildID, len(slots))
	s.Tests, l.rows.tests = make([]string, len(slots)), make([]uint32, len(slots))
	for id, slot := range slots {
		row := l.slotRows[slot]
		ids[slot], edges[id], s.Tests[id], l.rows.tests[id] = history.TestID(id), s.Edges[slot], names[row], row
	}
	s.Edges = edges
	for i := range s.Failures {
		s.Failures[i].Test = ids[s.Failures[i].Test]
	}
	slices.SortFunc(s.Failures, func(a, b history.FailureRecord) int {
		if a.Test != b.Test {
			return int(a.Test - b.Test)
		}
		return int(a.Build - b.Build)
	})
}
