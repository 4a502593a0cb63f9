package state

import (
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// isFixedBy decides whether a flake is fixed. A flake is fixed when both of these hold:
//
//  1. A pool that holds the flake has a stop: so many runs have passed since the pool's last flake that luck does not
//     explain them (trend.Timeline.Changes). For a 10% flake that is about 45 passes. A pool is the flake's test or
//     cause, on one platform or on all (pool.go). It counts only the passes of provenRuns and findStandIns.
//  2. The stop says something about this flake. The three cases below are those in which it does not.
//
// The flake then stays fixed until it fails again.
func (s *State) isFixedBy(flake *Flake, stop *trend.Change, p *pool) bool {
	start, shown := s.Order.Starts[stop.Start], s.Order.Starts[stop.Shown]
	switch {
	case s.gapAt(flake.Record, shown) != nil && !p.onePlatform:
		// The builder had stopped running the test, and passes on other platforms cannot replace its runs.
		return false
	case p.oneCause && s.hasSuccessor(flake, start, shown):
		// The error stopped, but another error took its place in the same test.
		return false
	case p.manyTests:
		// The other tests of the cause had most of the passes. This test needs a few of its own.
		own := s.OfTest(flake.Record.Test).WithCauses(flake.Cause)
		return own.rateBetween(start, s.Order.StartAt(stop.End-1)+1).Runs >= trend.FewestQuietRuns
	}
	return true
}

// hasSuccessor reports whether another cause began in the flake's test between two times.
func (s *State) hasSuccessor(flake *Flake, from, to int64) bool {
	firstSeen, failures := map[CauseID]int64{}, map[CauseID]int{}
	for _, other := range s.OfTest(flake.Record.Test).Flakes {
		if first := s.timeOf(other.Failures[0]); failures[other.Cause] == 0 || first < firstSeen[other.Cause] {
			firstSeen[other.Cause] = first
		}
		failures[other.Cause] += len(other.Failures)
	}
	for cause, first := range firstSeen {
		beganThen := first > firstSeen[flake.Cause] && from-successorOverlap <= first && first <= to
		if beganThen && failures[cause] >= successorFlakes {
			return true
		}
	}
	return false
}

// provenRuns returns the builds that count towards a test's rate, without the passes that prove no fix: those that may
// have been skips, those of a branch that never had the flake, and the repeated passes of one change.
func (s *State) provenRuns(test history.TestID) *bitset.BitSet {
	runs := s.BuildsOf(test)
	for i := range s.records[test] {
		record := &s.records[test][i]
		if record.Presence == nil {
			continue
		}
		s.leaveOutImmuneBranches(runs, record)
		for _, builder := range append([]history.BuilderID{record.Builder}, record.StandIns...) {
			for _, build := range s.unprovenPasses(test, builder) {
				runs.Clear(uint(build))
			}
			s.countChangesOnce(runs, test, builder)
		}
	}
	return runs
}

// countChangesOnce keeps only one pass of each change since a test's last failure on a builder. A pull request may fix
// a flake and never be merged, so its many passes say nothing about the other changes.
func (s *State) countChangesOnce(runs *bitset.BitSet, test history.TestID, builder history.BuilderID) {
	on := &s.Snapshot.Builders[builder]
	first := on.First
	if next, _ := s.Snapshot.FailureIn(test, on.End); next > 0 && s.Snapshot.Failures[next-1].Test == test {
		first = max(first, s.Snapshot.Failures[next-1].Build+1)
	}
	seen := map[string]bool{}
	for id, ok := s.Try.NextSet(uint(first)); ok && id < uint(on.End); id, ok = s.Try.NextSet(id + 1) {
		if change := s.Snapshot.Builds[id].Change; change != "" && runs.Test(id) {
			runs.SetTo(id, !seen[change])
			seen[change] = true
		}
	}
}

// hasMisses reports whether the builds with first <= id < end are enough to show that a test is gone. One change
// counts once, because it may skip a test and never be merged.
func (s *State) hasMisses(first, end history.BuildID) bool {
	var changes []string
	for id, ok := s.Counted.NextSet(uint(first)); ok && id < uint(end) && len(changes) < missesToBeGone; id, ok = s.Counted.NextSet(id + 1) {
		if change := s.Snapshot.Builds[id].Change; change == "" || !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	return len(changes) >= missesToBeGone
}

// unprovenPasses returns the builds in which a test's pass is only assumed, and nothing shows that the test ran.
//
// Some logs name only the failures. A later named pass or failure shows that the test still ran. After the last of
// those, only the counts can show it. For example, "4 passed" still holds the test, but "3 passed, 1 skipped" may not.
func (s *State) unprovenPasses(test history.TestID, builder history.BuilderID) (assumed []history.BuildID) {
	first, _ := s.Snapshot.FailureIn(test, s.Snapshot.Builders[builder].First)
	end, _ := s.Snapshot.FailureIn(test, s.Snapshot.Builders[builder].End)
	builds, failures := s.Snapshot.Builds, s.Snapshot.Failures[first:end]
	for id := s.Snapshot.Builders[builder].End - 1; id >= s.Snapshot.Builders[builder].First; id-- {
		if !s.Counted.Test(uint(id)) || !s.Snapshot.Ran(test, id) {
			continue
		}
		for len(failures) > 0 && failures[len(failures)-1].Build > id {
			failures = failures[:len(failures)-1]
		}
		if failed := len(failures) > 0 && failures[len(failures)-1].Build == id; !failed && builds[id].Coverage == history.Assumed {
			assumed = append(assumed, id)
			continue
		}
		return slices.DeleteFunc(assumed, func(later history.BuildID) bool {
			return ranAsMany(builds[later].Counts, builds[id].Counts)
		})
	}
	return assumed
}

// ranAsMany reports whether a build counts at least as many tests as an earlier build, and no more skips.
func ranAsMany(later, earlier history.Counts) bool {
	return later.Tests > 0 && later.Skipped <= earlier.Skipped && later.Tests-later.Skipped >= earlier.Tests-earlier.Skipped
}

// findStandIns returns the builders that took a flaky test over, as a quarantine job or a renamed builder does.
// They are on the same platform, and began to run the test after it began to flake. A builder that ran the test all
// along without a flake is no stand-in, because the flake may not occur there at all.
func (s *State) findStandIns(record *Record, all []Record) (standIns []history.BuilderID) {
	if len(record.Gaps) == 0 && !s.IsSilent(record.Builder) {
		return nil
	}
	flakes := Set{state: s}.with(record, nil)
	first, last := flakes.seen()
	runs := s.BuildsOf(record.Test)
	rate := float64(flakes.failures()) / float64(max(1, history.Count(runs, first, last+1)))

	for id := range history.BuilderID(len(s.Snapshot.Builders)) {
		flakesThere := slices.ContainsFunc(all, func(r Record) bool { return r.Builder == id && len(r.Flakes) > 0 })
		if flakesThere {
			continue
		}
		runsUntil := func(time int64) int {
			first, end := s.Order.Between(id, history.Beginning, time)
			return history.Count(runs, first, end)
		}
		beganLater := runsUntil(s.Order.Starts[first]+1) == 0 && runsUntil(history.End) > 0
		isImmune := rate*float64(runsUntil(s.Order.Starts[last])) >= immuneFlakes
		if beganLater && !isImmune && s.mayShareMachines(id, record.Builder) {
			standIns = append(standIns, id)
		}
	}
	return standIns
}

// mayShareMachines reports whether two builders are on the same platform. If nothing tells the platform of either,
// they count as one platform when they have no test in common, like a job and its quarantine job.
func (s *State) mayShareMachines(a, b history.BuilderID) bool {
	isUnplaced := func(id history.BuilderID) bool {
		builder := &s.Snapshot.Builders[id]
		return builder.Platform == "" && !platform.Known(builder.RunsOn)
	}
	if samePlatform := s.platformOf(a) == s.platformOf(b); samePlatform || !isUnplaced(a) || !isUnplaced(b) {
		return samePlatform
	}
	newestA, _ := s.Counted.PreviousSet(uint(s.Snapshot.Builders[a].End - 1))
	newestB, _ := s.Counted.PreviousSet(uint(s.Snapshot.Builders[b].End - 1))
	for test := range history.TestID(len(s.Snapshot.Tests)) {
		if s.Snapshot.Ran(test, history.BuildID(newestA)) && s.Snapshot.Ran(test, history.BuildID(newestB)) {
			return false
		}
	}
	return true
}

// Gap is a time in which a builder left a test out. A flake that is not fixed is Disabled during a gap.
type Gap struct {
	// Window runs from the last run to the first build without the test.
	trend.Window
	// Resumed is the next run, or history.NoBuild.
	Resumed history.BuildID
}

// findGaps returns the times in which a builder left a test out of more builds than its habit explains.
func (s *State) findGaps(test history.TestID, builder history.BuilderID) (gaps []Gap) {
	on := &s.Snapshot.Builders[builder]
	lastRun, runs, misses := history.NoBuild, 0, 0
	addGap := func(end, resumed history.BuildID) {
		missed := history.Count(s.Counted, lastRun+1, end)
		habit := float64(misses) / float64(runs+misses)
		if s.hasMisses(lastRun+1, end) && math.Pow(habit, float64(missed)) < habitChance {
			firstMiss, _ := s.Counted.NextSet(uint(lastRun + 1))
			gaps = append(gaps, Gap{trend.Window{After: lastRun, By: history.BuildID(firstMiss)}, resumed})
		} else {
			misses += missed
		}
	}
	for first, end := range s.Snapshot.Spans(test) {
		first, end = max(first, on.First), min(end, on.End)
		if first >= end || history.Count(s.Counted, first, end) == 0 {
			continue
		}
		if firstRun, _ := s.Counted.NextSet(uint(first)); lastRun != history.NoBuild {
			addGap(first, history.BuildID(firstRun))
		}
		last, _ := s.Counted.PreviousSet(uint(end - 1))
		lastRun, runs = history.BuildID(last), runs+history.Count(s.Counted, first, end)
	}
	if lastRun != history.NoBuild {
		addGap(on.End, history.NoBuild)
	}
	return gaps
}

// shareGap gives the records of silent builders a gap too, if all the other builders on which the test flaked have
// stopped running it. Otherwise a retired builder would keep a skipped test "steady" for ever.
func (s *State) shareGap(records []Record) {
	var silent []*Record
	by := history.NoBuild
	for i := range records {
		switch record := &records[i]; {
		case len(record.Flakes) == 0:
		case record.Gap() != nil:
			if by == history.NoBuild || s.Order.Position[record.Gap().By] > s.Order.Position[by] {
				by = record.Gap().By
			}
		case s.IsSilent(record.Builder):
			silent = append(silent, record)
		default:
			return
		}
	}
	for _, record := range silent {
		if newest := s.Snapshot.Builders[record.Builder].End - 1; by != history.NoBuild && s.Order.Position[newest] < s.Order.Position[by] {
			record.Gaps = append(record.Gaps, Gap{trend.Window{After: newest, By: by}, history.NoBuild})
		}
	}
}

// gapAt returns the gap that a record is in at a time, or nil.
func (s *State) gapAt(record *Record, time int64) *Gap {
	for i := range record.Gaps {
		gap := &record.Gaps[i]
		if s.Order.Starts[gap.By] <= time && (gap.Resumed == history.NoBuild || time < s.Order.Starts[gap.Resumed]) {
			return gap
		}
	}
	return nil
}

// Gap returns the gap that the record is in now, or nil if the builder runs the test.
func (r *Record) Gap() *Gap {
	if n := len(r.Gaps); n > 0 && r.Gaps[n-1].Resumed == history.NoBuild {
		return &r.Gaps[n-1]
	}
	return nil
}
