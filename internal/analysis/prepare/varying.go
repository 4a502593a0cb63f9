package prepare

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
)

// joinVaryingNames gives one history to the names that differ only in an object's hash, a port or a temporary path.
func joinVaryingNames(s *history.Snapshot) {
	groups := map[string][]history.TestID{}
	for id, name := range s.Tests {
		if stable := testname.Stable(name); stable != name {
			groups[stable] = append(groups[stable], history.TestID(id))
		}
	}
	joined := map[string]string{}
	for stable, tests := range groups {
		for _, test := range varying(s, tests) {
			joined[s.Tests[test]] = stable
		}
	}
	if len(joined) == 0 {
		return
	}
	earlier := len(s.FormerNames)
	s.Rename(func(name string) string {
		if stable, ok := joined[name]; ok {
			return stable
		}
		return name
	})
	// Only the names that had a page need to be remembered.
	added := s.FormerNames[earlier:]
	s.FormerNames = s.FormerNames[:earlier]
	for _, former := range added {
		if former.Varying = true; former.Failed {
			s.FormerNames = append(s.FormerNames, former)
		}
	}
}

// varying picks the names that come and go. Real parameters, such as test[8080] and test[9090], run build after build.
func varying(s *history.Snapshot, tests []history.TestID) []history.TestID {
	if len(tests) < minVariants {
		return nil
	}
	var once, lasting []history.TestID
	var ofOnce, ofAny bitset.BitSet
	sideBySide := false
	for _, test := range tests {
		builds := buildsOf(s, test)
		for _, build := range builds {
			sideBySide = sideBySide || ofAny.Test(build)
			ofAny.Set(build)
		}
		if len(builds) == 1 {
			once = append(once, test)
			ofOnce.Set(builds[0])
		} else {
			lasting = append(lasting, test)
		}
	}
	switch {
	case ofOnce.Count() < minVariants:
		return nil
	case sideBySide:
		return once
	}
	// A hash or a port may come up again.
	return slices.Concat(once, lasting)
}

// buildsOf returns the builds that name a test. Where passes are assumed, those are the builds in which it failed.
func buildsOf(s *history.Snapshot, test history.TestID) (builds []uint) {
	for first, end := range s.Spans(test) {
		for build := first; build < end; build++ {
			if s.Builds[build].Coverage == history.Named && s.Tested.Test(uint(build)) {
				builds = append(builds, uint(build))
			}
		}
	}
	for i, end := s.FailuresOf(test); i < end; i++ {
		builds = append(builds, uint(s.Failures[i].Build))
	}
	slices.Sort(builds)
	return slices.Compact(builds)
}
