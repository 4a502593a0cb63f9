package trend

import (
	"math"
	"time"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Status says how a flake is going.
type Status uint8

// The statuses. StatusNone is that of a test that has not flaked. StatusBroken is for package report to give.
const (
	StatusNone Status = iota
	StatusNew
	StatusWorse
	StatusSteady
	StatusBetter
	StatusFixed
	StatusReturned
	StatusDisabled
	StatusMasked
	StatusBroken
)

// String is empty for StatusNone.
func (s Status) String() string {
	return [...]string{"", "new", "worse", "steady", "better", "fixed", "returned", "disabled", "masked", "broken"}[s]
}

// Over reports whether the flake has stopped, by a fix or because the test no longer runs.
func (s Status) Over() bool { return s == StatusFixed || s == StatusDisabled }

// Window is a pair of builds between which something happened. Their starts date it, and
// their revisions bound the commits. Either may be history.NoBuild.
type Window struct {
	After, By history.BuildID
}

// State is a flake at one moment.
type State struct {
	Status Status
	// Before and Since are the rates on either side of the latest change that chance does not explain:
	// the onset, rise, fall, return or end. With no such change, Since covers every run.
	// Earlier covers the runs ahead of Before, so that the three make up all runs on the builders where it flakes.
	Earlier, Before, Since stats.Rate
	// Change is when that happened, or when the test was disabled, masked or broken.
	Change Window
	// Onset ends at the first flake. Its After is the latest run at which the flake
	// was probably not there yet, and history.NoBuild if it may be as old as the history.
	Onset Window
	// End starts at the last flake. Its By is set once the flake is fixed: the run by which it was probably gone.
	End Window
	// QuietRuns have passed since the last flake, and RunsToFixed more would make it fixed.
	// That is zero once it is fixed, and where it has flaked too seldom for a useful figure.
	QuietRuns, RunsToFixed int
	Caveats
}

// Caveats are the ways in which quiet runs could be hiding a flake.
type Caveats struct {
	// AssumedPasses means that some logs name only failures, so the test may have been disabled.
	AssumedPasses bool
	// UnnamedRetries means that some builds retried tests without naming them, so it may be masked.
	UnnamedRetries bool
}

// At returns the state that the builds started by a moment show.
func (t *Timeline) At(moment time.Time) State {
	none := Window{history.NoBuild, history.NoBuild}
	state := State{Change: none, Onset: none, End: none}
	c := t.courseAt(moment.Unix())
	state.Since = t.rate(0, c.end)
	if len(c.flakes) == 0 {
		return state
	}
	c.describe(&state)
	if gone, ok := c.disabled(); ok {
		state.Status, state.Change, state.RunsToFixed = StatusDisabled, gone, 0
		state.End.By = history.NoBuild
	} else if masked, ok := c.masked(); ok && state.Status != StatusFixed {
		state.Status, state.Change = StatusMasked, masked
	}
	return state
}

// describe fills in all that the flakes and the runs between them tell.
func (c *course) describe(state *State) {
	first, last := c.flakes[0].position, c.flakes[len(c.flakes)-1].position
	state.Onset.By, state.End.After = c.order.Builds[first], c.order.Builds[last]
	state.QuietRuns, state.RunsToFixed = c.rate(last+1, c.end).Runs, c.runsToFixed
	state.Caveats = c.caveats(c.order.StartAt(last)+1, c.moment+1)
	state.Status = c.status()

	latest := len(c.periods) - 1
	if latest == 0 {
		if state.Status == StatusNew {
			state.Change = state.Onset
		}
		return
	}
	state.Earlier = c.rate(0, c.periods[latest-1].from)
	state.Before, state.Since = c.rateIn(latest-1), c.rateIn(latest)
	state.Change = c.window(latest)
	if c.periods[1].began == StatusNew {
		state.Onset = c.window(1)
	}
	if state.Status == StatusFixed {
		state.End = state.Change
	}
}

// status is the latest change, while that is news.
func (c *course) status() Status {
	latest := c.periods[len(c.periods)-1]
	switch {
	case latest.began == StatusFixed:
		return StatusFixed
	case c.follows != nil:
		return c.follows.status()
	case latest.began != StatusSteady && c.isNews(latest):
		return latest.began
	case latest.began == StatusSteady && c.whole.rate(0, c.end).Flaky > 1 && c.isNewTest():
		return StatusNew
	}
	return StatusSteady
}

func (c *course) isRecent(p period) bool { return c.moment-c.order.StartAt(p.from) <= newsDays*day }

func (c *course) isNews(latest period) bool {
	if c.isRecent(latest) {
		return true
	}
	if c.whole.rate(latest.from, c.end).Runs > newsRuns*len(c.whole.Builders) {
		return false
	}
	then := c.moment - slowNewsDays*day
	if c.order.StartAt(latest.from) >= then {
		return true
	}
	// The first period is as old as the test, so nothing had to show it.
	known := c.ownCourse(then).periods
	return latest.began != StatusSteady && (len(known) == 0 || known[len(known)-1].began != latest.began)
}

// isNewTest reports whether the test first ran lately, and its builders were at work long before.
func (c *course) isNewTest() bool {
	born := c.runs.position(0)
	if !c.isNews(period{born, StatusSteady}) {
		return false
	}
	for _, builder := range c.Builders {
		first, end := c.order.Between(builder, history.Beginning, c.order.StartAt(born))
		without := history.Count(c.test.farm.Counted, first, end)
		if without >= missesToBeGone+c.runs.before(c.end)/10 && history.Count(c.test.ran, first, end) == 0 {
			return true
		}
	}
	return false
}

// window bounds the change with which period i began. On the side of the higher rate a flake dates it.
// On the other, that rate may have been at work, unseen, for as long as it can go without one.
func (c *course) window(i int) Window {
	from, at, to := c.periods[i-1].from, c.periods[i].from, c.endOf(i)
	earlier := c.flakesBefore(at)
	if began := c.periods[i].began; began == StatusBetter || began == StatusFixed {
		last := earlier[len(earlier)-1].position
		return Window{c.order.Builds[last], c.buildNear(last, runsUnseen(c.rateIn(i-1)), last, to)}
	}
	first := c.flakes[len(earlier)].position
	return Window{c.buildNear(first, -runsUnseen(c.rateIn(i)), from, first+1), c.order.Builds[first]}
}

func runsUnseen(rate stats.Rate) int {
	if rate.Flaky == 0 {
		return math.MaxInt32
	}
	return int(math.Log(unseenChance)/math.Log1p(-rate.Value())) + 1
}
