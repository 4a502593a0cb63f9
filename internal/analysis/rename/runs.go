package rename

import (
	"iter"
	"math"
	"slices"

	"flakeboard/internal/history"
)

// runs says when each test ran. It looks only at builds that name their tests, on the main line if there is one.
// A position is an index into builds.
type runs struct {
	*history.Snapshot
	// builds are ordered by builder, and then by start.
	builds []history.BuildID
	// position gives, for each BuildID, the first position at or after that build.
	position []int32
	// preMerge is true if the history has no main-line builds.
	preMerge bool
}

// newRuns takes the main branch of each builder, by BuilderID.
func newRuns(s *history.Snapshot, mainBranches []string) *runs {
	r := &runs{Snapshot: s, position: make([]int32, len(s.Builds)+1), preMerge: true}
	for id := range history.BuildID(len(s.Builds)) {
		r.preMerge = r.preMerge && (s.Builds[id].Try || !namesTests(s, id))
	}
	for id := range history.BuildID(len(s.Builds)) {
		build := &s.Builds[id]
		if namesTests(s, id) && (r.preMerge || !build.Try && build.Branch == mainBranches[build.Builder]) {
			r.builds = append(r.builds, id)
		}
		r.position[id+1] = int32(len(r.builds))
	}
	return r
}

func namesTests(s *history.Snapshot, id history.BuildID) bool {
	return s.Tested.Test(uint(id)) && s.Builds[id].Coverage == history.Named
}

func (r *runs) at(position int32) *history.BuildRecord { return &r.Builds[r.builds[position]] }

// lag is how long an old name may still run after the new name's first run, in seconds.
func (r *runs) lag() int64 {
	if r.preMerge {
		return preMergeLag
	}
	return mainLineLag
}

// followsBuild reports whether there is a build at a position, and its builder has an earlier build.
func (r *runs) followsBuild(position int32) bool {
	return 0 < position && int(position) < len(r.builds) && r.at(position-1).Builder == r.at(position).Builder
}

// spans yields the positions first <= p < end of each stretch in which one builder ran a test.
func (r *runs) spans(test history.TestID) iter.Seq2[int32, int32] {
	return func(yield func(first, end int32) bool) {
		for from, to := range r.Spans(test) {
			for first := r.position[from]; first < r.position[to]; {
				end := r.position[min(to, r.Builders[r.at(first).Builder].End)]
				if !yield(first, end) {
					return
				}
				first = end
			}
		}
	}
}

// life sums up the runs of a test.
type life struct {
	// first is the position of the earliest run.
	first, runs int32
	// firstTime and lastTime are in Unix seconds.
	firstTime, lastTime int64
}

// lifeOf looks at the builds of one branch, so that a release branch may keep an old name.
func (r *runs) lifeOf(test history.TestID, branch string) life {
	l := life{firstTime: math.MaxInt64, lastTime: math.MinInt64}
	for first, end := range r.spans(test) {
		if build := r.at(first); r.preMerge || build.Branch == branch {
			if build.Start < l.firstTime {
				l.first, l.firstTime = first, build.Start
			}
			l.runs += end - first
			l.lastTime = max(l.lastTime, r.at(end-1).Start)
		}
	}
	return l
}

// turnover returns, by position, the tests that ran there for the first time, and the tests that stopped there.
func (r *runs) turnover() (appeared, vanished map[int32][]history.TestID) {
	appeared, vanished = map[int32][]history.TestID{}, map[int32][]history.TestID{}
	for test := range history.TestID(len(r.Tests)) {
		lives := map[string]life{}
		lifeAt := func(position int32) life {
			branch := r.at(position).Branch
			if r.preMerge {
				branch = ""
			}
			if _, known := lives[branch]; !known {
				lives[branch] = r.lifeOf(test, branch)
			}
			return lives[branch]
		}
		for first, end := range r.spans(test) {
			if r.followsBuild(first) && lifeAt(first).first == first {
				appeared[first] = append(appeared[first], test)
			}
			if r.followsBuild(end) {
				if l := lifeAt(end); l.runs >= minRuns && l.lastTime <= r.at(end).Start+r.lag() {
					vanished[end] = append(vanished[end], test)
				}
			}
		}
	}
	return appeared, vanished
}

// replaces reports whether one test took the place of another, at or after a position.
func (r *runs) replaces(p pair, position int32) bool {
	change := r.at(position)
	old, now := r.lifeOf(p.old, change.Branch), r.lifeOf(p.now, change.Branch)
	oldEnded := old.runs > 0 && old.firstTime < change.Start && old.lastTime <= change.Start+r.lag()
	newBegan := now.runs > 0 && now.firstTime >= change.Start-r.lag() && now.firstTime > old.firstTime
	return oldEnded && newBegan && now.lastTime > old.lastTime && r.isMerged(p.now) && !ranSideBySide(r.Snapshot, p)
}

// isMerged reports whether a test is part of the project, and not only of one pull request.
func (r *runs) isMerged(test history.TestID) bool {
	if !r.preMerge {
		return true
	}
	changes := map[[2]string]bool{}
	for first, end := range r.spans(test) {
		for p := first; p < end; p++ {
			if changes[[2]string{r.at(p).Change, r.at(p).Branch}] = true; len(changes) >= minChanges {
				return true
			}
		}
	}
	return false
}

// ranSideBySide reports whether any build, on any branch, names both tests.
func ranSideBySide(s *history.Snapshot, p pair) bool {
	for i, end := s.FailuresOf(p.old); i < end; i++ {
		if _, failed := s.FailureIn(p.now, s.Failures[i].Build); failed {
			return true
		}
	}
	edges := s.Edges[p.now]
	for first, end := range s.Spans(p.old) {
		// An even edge starts a span of the new test, and the next edge ends that span.
		next, _ := slices.BinarySearch(edges, first+1)
		for i := next &^ 1; i < len(edges) && edges[i] < end; i += 2 {
			for id := max(first, edges[i]); id < end && (i+1 == len(edges) || id < edges[i+1]); id++ {
				if namesTests(s, id) {
					return true
				}
			}
		}
	}
	return false
}
