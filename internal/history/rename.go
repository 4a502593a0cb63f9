package history

import (
	"cmp"
	"slices"
)

// NoTest stands for a test that the history does not hold.
const NoTest TestID = -1

// FormerName is a name that a test no longer has.
type FormerName struct {
	Name string
	// Test is NoTest if it was dropped.
	Test TestID
	// Failed means that it failed under this name, and so may have had a page.
	Failed bool
	// Unseen means that only site.toml knows the name.
	Unseen bool
	// Varying means that it is one of many that differ only in a hash, a port or the like.
	Varying bool
	// Hook means that it is the name of a set-up or clean-up hook that ran for the test.
	Hook bool
	// Detected is set if flakeboard found the rename in the builds, without a rule in site.toml.
	Detected *Renaming
}

// Renaming is a test's change of name.
type Renaming struct {
	// To is the next name, which may have changed again since.
	To string
	// By is the first build that showed the change, and After is the same builder's build before it.
	After, By BuildID
}

// Former returns the names in FormerNames.
func (s *Snapshot) Former() []string {
	names := make([]string, len(s.FormerNames))
	for i := range names {
		names[i] = s.FormerNames[i].Name
	}
	return names
}

// Rename gives each test the name that a function returns. Tests that get one name share one history,
// and a test that gets none is dropped, with its failures.
func (s *Snapshot) Rename(newName func(name string) string) {
	names := make([]string, len(s.Tests))
	for id, name := range s.Tests {
		names[id] = newName(name)
	}
	if slices.Equal(names, s.Tests) {
		return
	}
	for id, name := range s.Tests {
		if names[id] != name {
			first, end := s.FailuresOf(TestID(id))
			s.FormerNames = append(s.FormerNames, FormerName{Name: name, Test: TestID(id), Failed: first < end})
		}
	}
	s.Tests = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(n string) bool { return n == "" })
	ids := make([]TestID, len(names))
	spans := make([][][]BuildID, len(s.Tests))
	for old, name := range names {
		id, ok := s.FindTest(name)
		if ids[old] = NoTest; ok {
			ids[old] = id
			spans[id] = append(spans[id], s.Edges[old])
		}
	}
	s.Edges = make([][]BuildID, len(s.Tests))
	for id := range s.Edges {
		s.Edges[id] = joinEdges(spans[id])
	}
	s.renameFailures(ids)
	s.RenumberRepeats(ids)
	for i, former := range s.FormerNames {
		if former.Test != NoTest {
			s.FormerNames[i].Test = ids[former.Test]
		}
	}
	if s.Renamed == nil {
		s.Renamed = ids
		return
	}
	for loaded, id := range s.Renamed {
		if id != NoTest {
			s.Renamed[loaded] = ids[id]
		}
	}
}

// joinEdges returns the edges of the builds that ran any of some tests.
func joinEdges(tests [][]BuildID) (joined []BuildID) {
	if len(tests) == 1 {
		return tests[0]
	}
	type edge struct {
		at   BuildID
		step int
	}
	var edges []edge
	for _, test := range tests {
		for i, at := range test {
			edges = append(edges, edge{at, 1 - 2*(i%2)})
		}
	}
	// At one build, a start comes before a stop, so that no empty gap is left.
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(b.step, a.step)) })
	running := 0
	for _, e := range edges {
		if running == 0 || running+e.step == 0 {
			joined = append(joined, e.at)
		}
		running += e.step
	}
	return joined
}

func (s *Snapshot) renameFailures(ids []TestID) {
	for i := range s.Failures {
		s.Failures[i].Test = ids[s.Failures[i].Test]
	}
	slices.SortStableFunc(s.Failures, func(a, b FailureRecord) int {
		return cmp.Or(cmp.Compare(a.Test, b.Test), cmp.Compare(a.Build, b.Build), falseFirst(a.Retried, b.Retried))
	})
	kept := s.Failures[:0]
	for _, f := range s.Failures {
		switch n := len(kept); {
		case f.Test != NoTest && (n == 0 || kept[n-1].Test != f.Test || kept[n-1].Build != f.Build):
			kept = append(kept, f)
		default:
			s.Uncount(&f)
		}
	}
	s.Failures = kept
}

// Uncount takes a failure out of its build's counts.
func (s *Snapshot) Uncount(f *FailureRecord) {
	if f.StayedFailed() {
		s.Builds[f.Build].Counts.Failed--
	} else {
		s.Builds[f.Build].Counts.Retried--
	}
}

// NameAtTheTime returns the name of a failure's test, before any rename that flakeboard detected later.
func (s *Snapshot) NameAtTheTime(f *FailureRecord) string {
	if f.FormerName > 0 {
		return s.FormerNames[f.FormerName-1].Name
	}
	return s.Tests[f.Test]
}
