package state

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// machineRecords returns a record for each builder that has had a fault of the machine. Such a fault belongs to no
// test, so it changes the status of no test. Its runs are the builder's builds.
func (s *State) machineRecords() (records []Record) {
	byBuilder := map[history.BuilderID][]Flake{}
	for id, group := range s.Causes {
		if !group.OfMachine {
			continue
		}
		failures := slices.SortedStableFunc(slices.Values(group.Failures), func(a, b int32) int { return cmp.Compare(s.buildOf(a), s.buildOf(b)) })
		for len(failures) > 0 {
			builder := s.Snapshot.Builds[s.buildOf(failures[0])].Builder
			n := sort.Search(len(failures), func(i int) bool { return s.buildOf(failures[i]) >= s.Snapshot.Builders[builder].End })
			byBuilder[builder], failures = append(byBuilder[builder], Flake{Cause: CauseID(id), Failures: failures[:n:n]}), failures[n:]
		}
	}
	for _, builder := range slices.Sorted(maps.Keys(byBuilder)) {
		records = append(records, Record{Test: history.NoTest, Builder: builder, Flakes: byBuilder[builder], Presence: &Presence{}})
	}
	for i := range records {
		for n := range records[i].Flakes {
			records[i].Flakes[n].Record = &records[i]
		}
	}
	return records
}

// MachineBuilds returns the builds that count towards the rate of a machine's fault: also those of its outages.
func (s *State) MachineBuilds(faults []int32) *bitset.BitSet {
	builds := s.Counted.Clone()
	for _, i := range faults {
		builds.Set(uint(s.buildOf(i)))
	}
	return builds
}

// concludeMachine gives the flakes of a machine's cause their phases. Each platform has its own machines.
func (s *State) concludeMachine(id CauseID) {
	runs := s.NewRuns(s.MachineBuilds(s.Causes[id].Failures), s.Causes[id].Failures)
	for _, here := range s.OfCause(id).byPlatform() {
		own, timeline := s.newPool(runs, here)
		s.conclude(here, timeline, []pool{own})
	}
}
