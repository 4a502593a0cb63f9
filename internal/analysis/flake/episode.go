package flake

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

const (
	// tooSolidToConfirm failures in a row at one revision are more like a change in the
	// surroundings than like luck, so a pass at that revision does not confirm a flake.
	tooSolidToConfirm = 4
	// recurrent is how many episodes make a signature a habit of its test.
	recurrent = 3
)

// span is a stretch of failures on one line, with the nearest passes on their builders.
type span struct {
	before, first, last, after history.BuildID
}

// episode is some failures of one test that a single break could explain: on each of its
// builders they are consecutive runs, and one range of commits fits them all.
type episode struct {
	span
	// failures are in commit order.
	failures  []int32
	signature history.SignatureID
	// confirmed marks a failure that passed at the same revision on the same builder.
	confirmed bool
}

// trail is one test's passes, and its failures that need explaining.
type trail struct {
	*farm
	// findings are settled for the failures that need no weighing.
	findings []finding
	// passes include those on a retry.
	passes *bitset.BitSet
}

// streaks splits failures into runs of consecutive ones in a lane, in commit order.
func (t *trail) streaks(failures []int32) []episode {
	slices.SortFunc(failures, func(a, b int32) int {
		return cmp.Or(cmp.Compare(t.builderOf(t.buildOf(a)), t.builderOf(t.buildOf(b))), t.byCommit(a, b))
	})
	streaks := make([]episode, 0, len(failures))
	for len(failures) > 0 {
		first := t.buildOf(failures[0])
		before, after := follow(t.previous, first, t.passes.Test), follow(t.next, first, t.passes.Test)
		n := 1
		for ; n < len(failures); n++ {
			build := t.buildOf(failures[n])
			if t.builderOf(build) != t.builderOf(first) || t.line[build] != t.line[first] || t.earlier(build, after) != build {
				break
			}
		}
		streaks = t.appendStreak(streaks, before, failures[:n:n], after)
		failures = failures[n:]
	}
	slices.SortFunc(streaks, func(a, b episode) int { return t.compare(a.first, b.first) })
	return streaks
}

// appendStreak sets apart the failures at either end that the neighbouring pass confirms as flakes.
func (t *trail) appendStreak(streaks []episode, before history.BuildID, failures []int32, after history.BuildID) []episode {
	atCommitOf := func(pass history.BuildID) (n int) {
		for _, failure := range failures {
			if t.sameCommit(pass, t.buildOf(failure)) {
				n++
			}
		}
		if n >= tooSolidToConfirm {
			return 0
		}
		return n
	}
	from := atCommitOf(before)
	to := max(from, len(failures)-atCommitOf(after))
	for i := range failures {
		if i < from || i >= to {
			confirmed := t.newEpisode(before, failures[i:i+1:i+1], after)
			confirmed.confirmed = true
			streaks = append(streaks, confirmed)
		}
	}
	if from < to {
		streaks = append(streaks, t.newEpisode(before, failures[from:to:to], after))
	}
	return streaks
}

func (t *trail) newEpisode(before history.BuildID, failures []int32, after history.BuildID) episode {
	return episode{
		span:     span{before, t.buildOf(failures[0]), t.buildOf(failures[len(failures)-1]), after},
		failures: failures, signature: t.commonestSignature(failures),
	}
}

func (f *farm) commonestSignature(failures []int32) history.SignatureID {
	best := f.Failures[failures[0]].Signature
	if !slices.ContainsFunc(failures, func(i int32) bool { return f.Failures[i].Signature != best }) {
		return best
	}
	counts := map[history.SignatureID]int{}
	for _, i := range failures {
		signature := f.Failures[i].Signature
		if counts[signature]++; counts[signature] > counts[best] {
			best = signature
		}
	}
	return best
}

func (o *commitOrder) union(a, b span) span {
	return span{o.later(a.before, b.before), o.earlier(a.first, b.first), o.later(a.last, b.last), o.earlier(a.after, b.after)}
}

// fits reports whether a range of commits holds all the failures of a span, and neither pass.
func (o *commitOrder) fits(s span) bool {
	return o.precedes(s.before, s.first) && o.precedes(s.last, s.after)
}

// buildersOf returns the builders of some failures, in rising order.
func (f *farm) buildersOf(failures []int32) []history.BuilderID {
	builders := make([]history.BuilderID, len(failures))
	for i, failure := range failures {
		builders[i] = f.builderOf(f.buildOf(failure))
	}
	slices.Sort(builders)
	return slices.Clone(slices.Compact(builders))
}
