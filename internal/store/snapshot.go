package store

import (
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// loader builds a Snapshot. While it works, a test is known by its row id.
// Only the last step orders the tests by name.
type loader struct {
	db       *session
	filter   Filter
	snapshot *history.Snapshot
	rows     *rowIDs

	// testRows counts the tests in the store, and known holds those that the loaded builds name.
	testRows uint
	known    bitset.BitSet

	// series is indexed by row id.
	series []series
	steps  stepTable
	// ranUnnamed holds the tests that failed in a step whose passes are assumed.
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
	l.testRows, l.rows.testRows = uint(len(names)), len(names)
	for _, load := range []func() error{
		l.loadBuilds,
		l.loadSeries,
		l.loadSteps,
		l.loadFailures,
		l.loadRepetitions,
		l.loadVariants,
		l.loadRuns,
	} {
		if err := load(); err != nil {
			return nil, nil, err
		}
	}
	l.hideRecentReruns()
	l.orderTests(names)
	return l.snapshot, l.rows, nil
}

// orderTests keeps the tests that the loaded builds name, and turns rows into ids in the order of their names.
func (l *loader) orderTests(names []string) {
	s := l.snapshot
	type namedRow struct {
		name string
		row  uint32
	}
	rows := make([]namedRow, 0, l.known.Count())
	for row := range l.known.EachSet() {
		rows = append(rows, namedRow{names[row], uint32(row)})
	}
	slices.SortFunc(rows, func(a, b namedRow) int { return strings.Compare(a.name, b.name) })
	ids := make([]history.TestID, len(names))
	edges := make([][]history.BuildID, len(rows))
	// One piece of memory for all is smaller, and far less work for each garbage collection.
	allEdges := 0
	for _, own := range s.Edges {
		allEdges += len(own)
	}
	block := make([]history.BuildID, 0, allEdges)
	s.Tests, l.rows.tests = make([]string, len(rows)), make([]uint32, len(rows))
	for id, test := range rows {
		ids[test.row] = history.TestID(id)
		block = append(block[len(block):], s.Edges[test.row]...)
		edges[id] = slices.Clip(block)
		s.Tests[id] = test.name
		l.rows.tests[id] = test.row
	}
	s.Edges = edges
	s.RenumberRepeats(ids)
	s.Failures = byTest(s.Failures, ids, len(rows), len(s.Builds))
}

// byTest turns rows into ids, and orders failures by test and then by build. Those of one build must be together.
func byTest(failures []history.FailureRecord, ids []history.TestID, tests, builds int) []history.FailureRecord {
	next, firstOf := make([]int32, tests+1), make([]int32, builds)
	for i := range slices.Backward(failures) {
		f := &failures[i]
		f.Test = ids[f.Test]
		next[f.Test+1]++
		firstOf[f.Build] = int32(i)
	}
	for test := range tests {
		next[test+1] += next[test]
	}
	ordered := make([]history.FailureRecord, len(failures))
	for build, first := range firstOf {
		for _, f := range failures[first:] {
			if int(f.Build) != build {
				break
			}
			ordered[next[f.Test]] = f
			next[f.Test]++
		}
	}
	return ordered
}
