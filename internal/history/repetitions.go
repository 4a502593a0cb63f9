package history

import (
	"cmp"
	"slices"
	"sort"
)

// Repetitions counts the runs of a test that was run several times on purpose, as by `go test -count=20`.
// Unlike a retry, a repetition that passes does not make up for a repetition that failed.
type Repetitions struct {
	Runs, Failed int32
	// Pattern is zero unless the order of the failures may have a cause other than chance. For example, a test that
	// is broken on one CPU always fails the first half of `go test -cpu 1,4`. Equal orders have equal patterns.
	Pattern uint32
}

// Plus adds the repetitions of another step or name.
func (r Repetitions) Plus(other Repetitions) Repetitions {
	return Repetitions{r.Runs + other.Runs, r.Failed + other.Failed, max(r.Pattern, other.Pattern)}
}

// IsMixed reports whether some repetitions passed and some failed.
func (r Repetitions) IsMixed() bool { return 0 < r.Failed && r.Failed < r.Runs }

// AllFailed reports whether the test was repeated and never passed.
func (r Repetitions) AllFailed() bool { return r.Runs > 1 && r.Failed == r.Runs }

// RepeatedTest is a test that a build ran more than once.
type RepeatedTest struct {
	Test  TestID
	Build BuildID
	Repetitions
}

// RepeatsOf returns the builds that repeated a test, in order.
func (s *Snapshot) RepeatsOf(test TestID) []RepeatedTest {
	first := sort.Search(len(s.Repeats), func(i int) bool { return s.Repeats[i].Test >= test })
	end := sort.Search(len(s.Repeats), func(i int) bool { return s.Repeats[i].Test > test })
	return s.Repeats[first:end]
}

// RepetitionsOf returns the counts of a failure's test in its build. They are zero if the test ran only once.
func (s *Snapshot) RepetitionsOf(f *FailureRecord) Repetitions {
	if i, ok := slices.BinarySearchFunc(s.Repeats, RepeatedTest{Test: f.Test, Build: f.Build}, byTestAndBuild); ok {
		return s.Repeats[i].Repetitions
	}
	return Repetitions{}
}

func byTestAndBuild(a, b RepeatedTest) int {
	return cmp.Or(cmp.Compare(a.Test, b.Test), cmp.Compare(a.Build, b.Build))
}

// RenumberRepeats gives the tests of Repeats new ids, and leaves one ordered entry for each test and build.
func (s *Snapshot) RenumberRepeats(ids []TestID) {
	for i := range s.Repeats {
		s.Repeats[i].Test = ids[s.Repeats[i].Test]
	}
	slices.SortFunc(s.Repeats, byTestAndBuild)
	kept := s.Repeats[:0]
	for _, repeat := range s.Repeats {
		if last := len(kept) - 1; last >= 0 && byTestAndBuild(kept[last], repeat) == 0 {
			kept[last].Repetitions = kept[last].Plus(repeat.Repetitions)
		} else if repeat.Test != NoTest {
			kept = append(kept, repeat)
		}
	}
	s.Repeats = kept
}
