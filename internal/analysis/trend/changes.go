package trend

import (
	"math"
	"slices"
	"sort"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Kind is the way in which a flake changed.
type Kind uint8

// The kinds. Masking means that the flakes used to fail their builds, and now pass on a retry.
const (
	unchanged Kind = iota
	Onset
	Rise
	Fall
	Stop
	Return
	Masking
)

// Window is a pair of builds between which something happened. Their start times date it, and their revisions bound
// the suspect commits. Either build may be history.NoBuild.
type Window struct {
	After, By history.BuildID
}

// Change is a change in a flake that luck does not explain.
type Change struct {
	Kind   Kind
	Window Window
	// Previous is the first build of the period before the change, and Start the first build of the period after it.
	// Shown is the first run at which there was enough evidence for the change.
	Previous, Start, Shown history.BuildID
	// End is the position after the new period, in the order of time.
	End int
	// FadedAt is when the passes since the last flake had contradicted a rise, in Unix seconds. It is otherwise zero.
	FadedAt int64

	// before and since are the rates of the two periods.
	before, since stats.Rate
}

// Changes returns the flake's changes. runsToStop is how many more passes would show that the flake has stopped.
// It is zero if the flake has stopped already, or if it is too rare for a useful figure.
func (t *Timeline) Changes() (changes []*Change, runsToStop int) {
	s := t.fit()
	n, end := len(s.gaps), len(t.order.Builds)
	afterLast, weight := t.flakes[len(t.flakes)-1].position+1, t.index.weightBefore(end)
	quietRuns := t.rate(afterLast, end).Runs

	var periods []period
	best, missing := s.finish(n, weight-t.index.weightBefore(afterLast))
	if missing <= 0 && quietRuns >= t.fewestQuietRuns(afterLast) {
		periods = append(s.allPeriods(), period{afterLast, Stop})
	} else {
		periods = s.periods(best, n, weight)
		runs := float64(t.index.before(end))
		if wait := math.Ceil(missing * runs / weight); wait <= longestWait*runs {
			runsToStop = max(0, int(wait), FewestQuietRuns-quietRuns)
		}
	}

	periods = append(periods, period{from: end})
	for i := 1; i+1 < len(periods); i++ {
		changes = append(changes, t.change(s, periods[i].began, periods[i-1].from, periods[i].from, periods[i+1].from))
	}
	if periods[1].began != Onset {
		changes = append(changes, t.onsetOfNewTest())
	}
	changes = append(changes, t.masking())
	return slices.DeleteFunc(changes, func(c *Change) bool { return c == nil }), runsToStop
}

// change dates the change between the periods [previous, start) and [start, end). It returns nil for a quiet period
// that was never long enough to count as a stop.
func (t *Timeline) change(s *search, kind Kind, previous, start, end int) *Change {
	c := &Change{
		Kind: kind, Previous: t.order.Builds[previous], Start: t.order.Builds[start],
		End: end, before: t.rate(previous, start), since: t.rate(start, end),
	}
	c.Window = t.window(previous, start, end, s.clumping)

	switch kind {
	case Return:
		c.Shown = c.Window.By
	case Stop:
		if c.Shown = t.runThatShowsStop(s, start, end); c.Shown == history.NoBuild {
			return nil
		}
	default:
		c.Shown = t.runThatShowsShift(s, c.before, start, end)
	}
	if kind == Rise {
		c.FadedAt = t.timeOfFading(c.before)
	}
	return c
}

// timeOfFading returns the time by which the passes since the last flake were too many even for an earlier, lower rate.
// It is zero if they are not. A stop may need far more passes, if the flake comes in bursts.
func (t *Timeline) timeOfFading(earlier stats.Rate) int64 {
	afterLast, end := t.flakes[len(t.flakes)-1].position+1, len(t.order.Builds)
	needed := max(FewestQuietRuns, fadeFlakes*earlier.Runs/max(1, earlier.Flaky))
	if t.rate(afterLast, end).Runs < needed {
		return 0
	}
	return t.order.StartAt(t.index.position(t.index.before(afterLast) + needed - 1))
}

// fewestQuietRuns is how many runs from a position on must pass for a stop. They must reach past quietSeconds.
func (t *Timeline) fewestQuietRuns(start int) int {
	until := t.order.StartAt(start-1) + quietSeconds
	end := sort.Search(len(t.order.Builds), func(position int) bool { return t.order.StartAt(position) >= until })
	return max(FewestQuietRuns, t.rate(start, max(start, end)).Runs+1)
}

// runThatShowsStop returns the first run in [start, end) by which enough runs had passed, or history.NoBuild.
func (t *Timeline) runThatShowsStop(s *search, start, end int) history.BuildID {
	_, needed := s.finish(sort.Search(len(s.gaps), func(i int) bool { return s.gaps[i].to >= start }), 0)
	needed += t.index.weightBefore(start) - roundingSlack
	first, runs, fewest := t.index.before(start), t.rate(start, end).Runs, t.fewestQuietRuns(start)
	n := sort.Search(runs, func(n int) bool {
		return n+1 >= fewest && t.index.weightBefore(t.index.position(first+n)+1) >= needed
	})
	if n == runs {
		return history.NoBuild
	}
	return t.order.Builds[t.index.position(first+n)]
}

// runThatShowsShift returns about the first run in [start, end) by which the rate clearly differed from an earlier rate.
func (t *Timeline) runThatShowsShift(s *search, before stats.Rate, start, end int) history.BuildID {
	first, runs := t.index.before(start), t.rate(start, end).Runs
	n := min(1, runs-1)
	for ; n < runs-1; n = min(runs-1, n+1+n/datingSteps) {
		since := t.rate(start, t.index.position(first+n)+1)
		if bestFit(before)+bestFit(since)-bestFit(before.Plus(since)) >= s.lastShift {
			break
		}
	}
	return t.order.Builds[t.index.position(first+n)]
}

// bestFit is the log likelihood of some runs at their own rate.
func bestFit(r stats.Rate) float64 {
	if r.Flaky == 0 || r.Flaky == r.Runs {
		return 0
	}
	return float64(r.Flaky)*math.Log(r.Value()) + float64(r.Runs-r.Flaky)*math.Log1p(-r.Value())
}

// onsetOfNewTest returns the onset of a flake whose test was added long after its builders started, or nil.
// Such a test has no quiet runs before its first flake, so the search finds no onset. The second flake shows it.
func (t *Timeline) onsetOfNewTest() *Change {
	if len(t.flakes) < 2 {
		return nil
	}
	added, second := t.index.position(0), t.flakes[1].position
	isNewOn := func(builder history.BuilderID) bool {
		first, end := t.order.Between(builder, history.Beginning, t.order.StartAt(added))
		return history.Count(t.farm.Counted, first, end) >= buildsBeforeNewTest+t.index.before(second)/10
	}
	if t.order.StartAt(second)-t.order.StartAt(added) > newTestSeconds || !slices.ContainsFunc(t.builders, isNewOn) {
		return nil
	}
	first := t.order.Builds[t.flakes[0].position]
	return &Change{
		Kind: Onset, Window: Window{history.NoBuild, first}, Previous: first, Start: first, Shown: t.order.Builds[second],
		End: len(t.order.Builds),
	}
}

// masking finds the point after which most flakes passed on a retry, where most had failed their builds. It may be nil.
func (t *Timeline) masking() *Change {
	last := t.flakes[len(t.flakes)-1]
	if !last.retried {
		return nil
	}
	// Retries began with the first flake that passed on a retry, or else after the last flake that did not.
	firstRetried := sort.Search(len(t.flakes), func(i int) bool { return t.flakes[i].redThrough() <= i })
	pastLastRed := sort.Search(len(t.flakes), func(i int) bool { return t.flakes[i].red == last.red })
	for _, at := range [...]int{firstRetried, pastLastRed} {
		red := t.flakes[at].red
		before, since := stats.Rate{Flaky: red, Runs: at}, stats.Rate{Flaky: last.red - red, Runs: len(t.flakes) - at}
		if before.Value() > 0.5 && since.Value() < 0.5 && before.ChanceAbove(since) < t.farm.newsChance {
			after, by := t.order.Builds[t.flakes[at-1].position], t.order.Builds[t.flakes[at].position]
			return &Change{Kind: Masking, Window: Window{after, by}, Previous: after, Start: by, Shown: by}
		}
	}
	return nil
}

// Fits reports whether the timeline agrees with a change that was found in a larger set of runs, such as those of all
// platforms. It needs no proof of its own: its runs must only fit the change better than they fit no change.
func (t *Timeline) Fits(c *Change) bool {
	start := int(t.order.Position[c.Start])
	switch c.Kind {
	case Stop:
		return t.flakes[0].position < start
	case Masking:
		return t.flakes[len(t.flakes)-1].retried
	case Onset, Return:
		return t.rate(start, c.End).Flaky > 0
	default:
	}
	before, since := t.rate(int(t.order.Position[c.Previous]), start), t.rate(start, c.End)
	was, is := c.before.Value(), c.since.Value()
	mean := (was*float64(before.Runs) + is*float64(since.Runs)) / float64(before.Runs+since.Runs)
	return before.Runs > 0 && float64(before.Flaky)*math.Log(was/mean)+float64(since.Flaky)*math.Log(is/mean) > 0
}
