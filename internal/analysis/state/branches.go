package state

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/history"
)

// mainLines says which main lines a builder builds, such as main and a release branch.
type mainLines struct {
	// usual is the line that it builds most.
	usual   string
	several bool
}

func findMainLines(s *history.Snapshot) []mainLines {
	lines := make([]mainLines, len(s.Builders))
	for id, builder := range s.Builders {
		builds := s.Builds[builder.First:builder.End]
		usual := prepare.CommonestBranch(builds)
		several := slices.ContainsFunc(builds, func(b history.BuildRecord) bool { return !b.Try && b.Branch != "" && b.Branch != usual })
		lines[id] = mainLines{usual, several}
	}
	return lines
}

// OtherBranch returns the branch of a streak that is not on its builder's usual main line, or else "".
func (s *State) OtherBranch(k *Streak) string {
	if branch := s.Snapshot.Builds[k.Last].Branch; s.mainLines[k.Builder].several && branch != s.mainLines[k.Builder].usual {
		return branch
	}
	return ""
}

// leaveOutImmuneBranches clears the runs of the main lines that a record's flakes have never hit, although those lines
// ran the test often enough at that time. For example, passes on main cannot fix a flake of a release branch.
func (s *State) leaveOutImmuneBranches(runs *bitset.BitSet, record *Record) {
	if !s.mainLines[record.Builder].several {
		return
	}
	flakes, builds := Set{state: s}.with(record, nil), s.Snapshot.Builds
	hit := map[string]bool{}
	for _, i := range flakes.Failures() {
		hit[builds[s.buildOf(i)].Branch] = true
	}
	first, last := flakes.seen()
	runsOn, runsWhereHit := map[string]int{}, 0
	for id := first; id <= last; id++ {
		switch {
		case !runs.Test(uint(id)):
		case hit[builds[id].Branch]:
			runsWhereHit++
		case !builds[id].Try:
			runsOn[builds[id].Branch]++
		}
	}
	on := &s.Snapshot.Builders[record.Builder]
	for id := on.First; id < on.End; id++ {
		if n := runsOn[builds[id].Branch]; n > 0 && flakes.failures()*n >= immuneFlakes*runsWhereHit {
			runs.Clear(uint(id))
		}
	}
}
