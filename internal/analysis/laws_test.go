package analysis_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// checkLaws checks the rules by which records combine, for every test and every cause.
func checkLaws(t *testing.T, seed uint64, st *state.State) {
	t.Helper()
	var sets []state.Set
	for test := range history.TestID(len(st.Snapshot.Tests)) {
		sets = append(sets, st.OfTest(test))
	}
	for id := range st.Causes {
		sets = append(sets, st.OfCause(state.CauseID(id)))
	}
	starts := st.Order.Starts
	for _, set := range sets {
		sum := set.Summary()
		for _, i := range set.Failures() {
			if start := starts[st.Snapshot.Failures[i].Build]; start < starts[sum.FirstSeen] || start > starts[sum.LastSeen] {
				t.Fatalf("seed %d: first and last seen leave out failure %d", seed, i)
			}
		}
		if isBroken := len(set.Broken(state.Proven)) > 0; isBroken != (sum.Status == state.Broken) {
			t.Fatalf("seed %d: the set is %s, and has an open break: %v", seed, sum.Status, isBroken)
		}
		allFixed := len(sum.Phases) > 0
		for _, flake := range set.Flakes {
			status := state.PhaseAt(flake.Phases, history.End).Status
			allFixed = allFixed && (status == state.Fixed || status == state.None)
		}
		if allFixed != (sum.Phase().Status == state.Fixed) {
			t.Fatalf("seed %d: the set is %s, and all its flakes are fixed: %v", seed, sum.Phase().Status, allFixed)
		}
		if age := st.Snapshot.End.Sub(time.Unix(starts[max(0, sum.FirstSeen)], 0)); sum.Status == state.New && age > 91*24*time.Hour {
			t.Fatalf("seed %d: a flake is new after %v", seed, age)
		}
	}
	if !slices.IsSortedFunc(st.Events, func(a, b state.Event) int { return cmp.Compare(a.Time, b.Time) }) {
		t.Fatalf("seed %d: the events are out of order", seed)
	}
}

// lifeOfATest draws a test's results on one builder: periods in which it passes, flakes, is broken or is left out.
func lifeOfATest(random *rand.Rand, columns int) (results string) {
	for len(results) < columns {
		n := 5 + random.IntN(150)
		switch random.IntN(8) {
		case 0:
			results += strings.Repeat("b", 2+n/15)
		case 1:
			results += skips(n)
		case 2, 3, 4:
			results += strings.ReplaceAll(flakyRuns(random, 0.3*random.Float64(), n), "R", string("Rac"[random.IntN(3)]))
		default:
			results += passes(n)
		}
	}
	return results[:columns]
}

func TestTheLawsHoldOnLongHistories(t *testing.T) {
	const columns = 400
	seen := map[state.Status]bool{}
	for seed := range uint64(40) {
		random := seeded(seed)
		var lines []storyLine
		for builder := range 1 + random.IntN(4) {
			name, silent := fmt.Sprint("os", builder%2, "-arch-", builder), random.IntN(2)*random.IntN(columns/2)
			lines = append(lines, storyLine{name, "anchor", passes(columns-silent) + noBuilds(silent)})
			for _, test := range []string{"x", "y", "z"} {
				lines = append(lines, storyLine{name, test, lifeOfATest(random, columns)})
			}
		}
		s := tellLines(lines...).each(func(column int, build *history.BuildRecord) { build.Start = at(12 * column).Unix() })
		s.End = at(12 * columns)
		st := s.state()
		checkLaws(t, seed, st)
		for test := range s.testIDs() {
			seen[st.OfTest(test).Summary().Status] = true
			checkBreaksAndFixes(t, seed, st, test)
		}
	}
	for _, status := range []state.Status{state.Fixed, state.Broken, state.Disabled, state.Returned, state.Steady} {
		if !seen[status] {
			t.Errorf("no history ended as %s, so the laws were not tried on it", status)
		}
	}
}

// checkBreaksAndFixes checks a test's state against its raw results.
func checkBreaksAndFixes(t *testing.T, seed uint64, st *state.State, test history.TestID) {
	t.Helper()
	s := st.Snapshot
	for id, builder := range s.Builders {
		sum := st.OfTest(test).On(func(b history.BuilderID) bool { return int(b) == id }).Summary()
		wantBroken := false
		for build := builder.First; build < builder.End; build++ {
			if i, failed := s.FailureIn(test, build); failed && !s.Failures[i].Retried {
				wantBroken = wantBroken || st.Of(i) == verdict.Regression
			} else if s.Ran(test, build) {
				wantBroken = false
			}
		}
		if wantBroken != (sum.Status == state.Broken) {
			t.Fatalf("seed %d: %s is %s on %s, where only a pass ends a break", seed, s.Tests[test], sum.Status, builder.Name)
		}
	}
	sum := st.OfTest(test).Summary()
	fixes := 0
	for _, phase := range sum.Phases {
		if phase.Status == state.Fixed {
			fixes++
		}
	}
	for _, event := range st.Events {
		if event.Test == test && event.Kind == state.WasFixed {
			fixes--
		}
	}
	if fixes != 0 {
		t.Fatalf("seed %d: %s has %d more fixes than events", seed, s.Tests[test], fixes)
	}
}
