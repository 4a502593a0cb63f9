package state

import (
	"slices"

	"flakeboard/internal/analysis/cause"
	"flakeboard/internal/analysis/parallel"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Status says how a test, or a set of records, stands.
type Status uint8

// The statuses. None is the status of a test that has not flaked and is not broken.
const (
	None Status = iota
	New
	Worse
	Steady
	Better
	Fixed
	Returned
	Disabled
	Masked
	Broken
)

// String is empty for None.
func (s Status) String() string {
	return [...]string{"", "new", "worse", "steady", "better", "fixed", "returned", "disabled", "masked", "broken"}[s]
}

// Over reports whether the flake has stopped: it was fixed, or the test no longer runs.
func (s Status) Over() bool { return s == Fixed || s == Disabled }

// CauseID indexes State.Causes.
type CauseID int32

// NoCause is the cause of a failure that is neither a flake nor a fault of the machine.
const NoCause CauseID = -1

// State is everything that follows from the verdicts. It is safe for concurrent reads.
type State struct {
	*trend.Farm
	Causes []cause.Group
	// Events are oldest first.
	Events []Event
	// NewNames holds each flaky test that vanished just as a test with a similar name appeared, and that other test.
	NewNames map[history.TestID]history.TestID

	// records holds each test's records, ordered by builder.
	records   map[history.TestID][]Record
	isNewName map[history.TestID]bool
	// mainLines is indexed by BuilderID.
	mainLines []mainLines
	// causeOf is indexed like Snapshot.Failures.
	causeOf []CauseID
	// nextOnBranch gives, for each build, the next build of the same builder and branch.
	nextOnBranch []history.BuildID
}

// Record is one test on one builder. A test has a record on each builder where it failed outside an outage.
type Record struct {
	// Test is history.NoTest in a record of the machine itself (machine.go).
	Test    history.TestID
	Builder history.BuilderID
	// Flakes has one entry for each cause.
	Flakes []Flake
	// Streaks are the regressions, and any other failures in a row that no pass has followed. They are oldest first.
	Streaks []Streak
	// Presence is nil unless the test has flaked on the builder. Most records of a large farm have only a regression.
	*Presence
}

// Presence says whether a builder still runs a flaky test.
type Presence struct {
	// Gaps are the times in which the builder left the test out, oldest first.
	Gaps []Gap
	// Unproven counts the newest passes, which are only assumed and may have been skips.
	Unproven int
	// StandIns are the builders that took the test over from this builder.
	StandIns []history.BuilderID
}

// Flake is the flaky failures that one cause gave one test on one builder.
type Flake struct {
	Record *Record
	Cause  CauseID
	// Failures indexes Snapshot.Failures, oldest first.
	Failures []int32
	// Changes are the changes that apply to this flake. The evidence for them may be pooled over builders and tests.
	Changes []*trend.Change
	// Phases are oldest first. They are empty if only one unlanded change has had the flake.
	Phases []Phase
	// RunsToFixed is how many more passes would make the flake fixed, or zero if there is no useful figure.
	RunsToFixed int
}

// Phase is a time with one status. It lasts until the next phase begins.
type Phase struct {
	// From is in Unix seconds.
	From   int64
	Status Status
	// Change led to the status. It is nil for Steady.
	Change *trend.Change
}

// Build works out the state. The causes must hold every flaky failure and every machine fault.
func Build(v *verdict.Verdicts, causes []cause.Group) *State {
	s := &State{Farm: trend.NewFarm(v), Causes: causes, nextOnBranch: linkBranches(v.Snapshot), mainLines: findMainLines(v.Snapshot)}
	s.causeOf = indexCauses(causes, len(v.Snapshot.Failures))
	tests := failedTests(v)

	records := make([][]Record, len(tests))
	parallel.Each(len(tests), func(i int) { records[i] = s.newRecords(tests[i]) })
	s.records = make(map[history.TestID][]Record, len(tests))
	for i, test := range tests {
		s.records[test] = records[i]
	}

	s.NewNames, s.isNewName = s.findNewNames(), map[history.TestID]bool{}
	for _, test := range s.NewNames {
		s.isNewName[test] = true
	}

	s.records[history.NoTest] = s.machineRecords()
	ofCauses := make([]pool, len(causes))
	parallel.Each(len(causes), func(i int) {
		if causes[i].OfMachine {
			s.concludeMachine(CauseID(i))
		} else {
			ofCauses[i] = s.poolOfCause(CauseID(i))
		}
	})
	parallel.Each(len(tests), func(i int) { s.writeBack(tests[i], ofCauses) })

	s.Events = s.listEvents(tests)
	return s
}

func indexCauses(causes []cause.Group, failures int) []CauseID {
	causeOf := make([]CauseID, failures)
	for i := range causeOf {
		causeOf[i] = NoCause
	}
	for id, group := range causes {
		for _, failure := range group.Failures {
			causeOf[failure] = CauseID(id)
		}
	}
	return causeOf
}

// failedTests returns, in rising order, the tests that have failed outside an outage.
func failedTests(v *verdict.Verdicts) (tests []history.TestID) {
	for i, f := range v.Snapshot.Failures {
		if v.Of(i) != verdict.Infra && (len(tests) == 0 || tests[len(tests)-1] != f.Test) {
			tests = append(tests, f.Test)
		}
	}
	return tests
}

// newRecords makes a test's records, with everything but the statuses of their flakes.
func (s *State) newRecords(test history.TestID) (records []Record) {
	for first, end := s.Snapshot.FailuresOf(test); first < end; {
		builder := s.Snapshot.Builds[s.buildOf(int32(first))].Builder
		next, _ := s.Snapshot.FailureIn(test, s.Snapshot.Builders[builder].End)
		record := Record{Test: test, Builder: builder, Flakes: s.groupByCause(first, next)}
		record.Streaks = s.findStreaks(&record, first, next)
		if len(record.Flakes) > 0 {
			record.Presence = &Presence{Gaps: s.findGaps(test, builder), Unproven: len(s.unprovenPasses(test, builder))}
		}
		if len(record.Flakes)+len(record.Streaks) > 0 {
			records = append(records, record)
		}
		first = next
	}
	records = compact(records)
	s.shareGap(records)
	for i := range records {
		for n := range records[i].Flakes {
			records[i].Flakes[n].Record = &records[i]
		}
		if records[i].Presence != nil {
			records[i].StandIns = s.findStandIns(&records[i], records)
		}
	}
	return records
}

// compact copies a test's records, and puts all their streaks in one array. A large farm has a million records, so
// spare capacity matters, and so does the number of objects that garbage collection must visit.
func compact(records []Record) []Record {
	count := 0
	for _, record := range records {
		count += len(record.Streaks)
	}
	records, streaks := slices.Clone(records), make([]Streak, 0, count)
	for i := range records {
		streaks = append(streaks, records[i].Streaks...)
		records[i].Streaks = slices.Clip(streaks[len(streaks)-len(records[i].Streaks):])
	}
	return records
}

// groupByCause splits the flaky failures with first <= index < end.
func (s *State) groupByCause(first, end int) (flakes []Flake) {
	for i := first; i < end; i++ {
		if s.Of(i) != verdict.Flaky {
			continue
		}
		n := 0
		for n < len(flakes) && flakes[n].Cause != s.causeOf[i] {
			n++
		}
		if n == len(flakes) {
			flakes = append(flakes, Flake{Cause: s.causeOf[i]})
		}
		flakes[n].Failures = append(flakes[n].Failures, int32(i))
	}
	return flakes
}

// CauseOf returns the cause of a failure, given its index in Snapshot.Failures.
func (s *State) CauseOf(failure int) CauseID { return s.causeOf[failure] }

func (s *State) buildOf(failure int32) history.BuildID { return s.Snapshot.Failures[failure].Build }

// timeOf is when the build of a failure started, in Unix seconds.
func (s *State) timeOf(failure int32) int64 { return s.Order.Starts[s.buildOf(failure)] }

func (s *State) platformOf(builder history.BuilderID) string {
	return s.Snapshot.Builders[builder].RunsOn.Name
}
