package flake

import (
	"time"

	"flakeboard/internal/history"
)

const (
	// A change is news for newsDays, and on builders too slow to show it by then, for newsRuns, up to oldNewsDays.
	newsDays    = 28
	newsRuns    = 250
	oldNewsDays = 91
	day         = 24 * 60 * 60
)

// Status says how a flake is going.
type Status uint8

// The statuses. StatusNone is that of a test that has not flaked, and is not broken.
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

func (s Status) String() string {
	return [...]string{"none", "new", "worse", "steady", "better", "fixed", "returned", "disabled", "masked", "broken"}[s]
}

// Over reports whether the flake has stopped, by a fix or because the test no longer runs.
func (s Status) Over() bool { return s == StatusFixed || s == StatusDisabled }

// Window is a pair of builds between which something happened. Their starts date it, and
// their revisions bound the commits. Either may be NoBuild.
type Window struct {
	After, By history.BuildID
}

// State is a flake at one moment.
type State struct {
	Status Status
	// Before and Since are the rates on either side of the latest change that chance does not explain:
	// the onset, rise, fall, return or end. With no such change, Since covers every run.
	Before, Since Rate
	// Change is when that happened, or when the test was disabled, masked or broken.
	Change Window
	// Onset ends at the first flake. Its After is the latest run at which the flake
	// was probably not there yet, and NoBuild if it may be as old as the history.
	Onset Window
	// End starts at the last flake. Its By is set once the flake is fixed: the run by which it was probably gone.
	End Window
	// QuietRuns have passed since the last flake, and RunsToFixed more would make it fixed.
	QuietRuns, RunsToFixed int
	Doubts
}

// Doubts are the ways in which quiet runs could be hiding a flake.
type Doubts struct {
	// AssumedPasses means that some logs name only failures, so the test may have been disabled.
	AssumedPasses bool
	// UnnamedRetries means that some builds retried tests without naming them, so it may be masked.
	UnnamedRetries bool
}

// At returns the state that the builds started by a moment show.
func (c *Course) At(moment time.Time) State {
	none := Window{NoBuild, NoBuild}
	state := State{Change: none, Onset: none, End: none}
	v := c.viewAt(moment.Unix())
	state.Since = v.whole()
	if len(v.flakes) > 0 {
		v.readFlakes(&state)
	}
	if gone, ok := v.disabled(); ok {
		state.Status, state.Change, state.RunsToFixed = StatusDisabled, gone, 0
		state.End.By = NoBuild
	}
	if r := c.breakAt(moment.Unix()); r != nil {
		state.Status, state.Change = StatusBroken, Window{r.LastGood, r.FirstBad}
	}
	return state
}

// readFlakes fills in all that the flakes and the runs between them tell.
func (v view) readFlakes(state *State) {
	first, last := v.flakes[0], v.flakes[len(v.flakes)-1]
	state.Status = StatusSteady
	state.Onset.By, state.End.After = v.buildAt(first.slot), v.buildAt(last.slot)
	state.QuietRuns, state.Doubts = v.runs-last.run-1, v.doubts(v.start(last.slot)+1)

	v.describeLatestChange(state)
	active := v.until(len(v.flakes) - 1).activeRate()
	state.RunsToFixed = max(0, v.runsToFixed(active, v.start(last.slot)+1)-state.QuietRuns)
	if state.RunsToFixed == 0 {
		state.End.By = v.buildOfRun(last.run + min(state.QuietRuns, runsToMiss(active.Value(), luckChance)))
		state.Status, state.Change = StatusFixed, state.End
		state.Before, state.Since = active, Rate{Runs: state.QuietRuns}
	} else if masked, ok := v.masked(); ok {
		state.Status, state.Change = StatusMasked, masked
	}
}

// describeLatestChange sets the status by the latest change, if that is still news.
func (v view) describeLatestChange(state *State) {
	for _, c := range v.changes() {
		state.Status, state.Before, state.Since = StatusSteady, c.before, v.end().since(c.at)
		if v.isNews(c.at) {
			state.Status = c.status
		}
		if c.status == StatusBetter {
			// The rate had fallen by the run at which the old one would probably have given another flake.
			by := min(v.runs-1, c.at.runs-1+runsToMiss(c.before.Value(), luckChance))
			state.Change = Window{v.buildOfRun(c.at.runs - 1), v.buildOfRun(by)}
		} else {
			state.Change = v.arrival(c.at.runs-c.before.Runs, c.at)
		}
		if c.status == StatusNew {
			state.Onset = state.Change
		}
	}
	if state.Change.By == NoBuild && v.isNews(point{}) && v.isNewTest() {
		state.Status, state.Change = StatusNew, state.Onset
	}
}

// arrival bounds the start of a rate whose first flake is at a point, and that began no sooner than a run.
// It may have been at work, unseen, for as long as it can go without a flake.
func (v view) arrival(earliest int, at point) Window {
	unseen := runsToMiss(v.earlyRate(at), luckChance)
	return Window{v.buildOfRun(max(earliest, at.runs-unseen)), v.buildOfRun(at.runs)}
}

// earlyRate is the rate over the first few flakes from a point.
func (v view) earlyRate(at point) float64 {
	const few = 20
	end := v.before(min(at.flakes+few, len(v.flakes)-1))
	if end.flakes == at.flakes {
		end = v.end()
	}
	return end.since(at).Value()
}

func (v view) isNews(at point) bool {
	age := v.moment - v.start(v.slotOfRun(at.runs))
	return age <= newsDays*day || v.runs-at.runs <= newsRuns && age <= oldNewsDays*day
}
