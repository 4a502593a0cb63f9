package trend

import (
	"time"

	"flakeboard/internal/analysis/stats"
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
	Before, Since stats.Rate
	// Change is when that happened, or when the test was disabled, masked or broken.
	Change Window
	// Onset ends at the first flake. Its After is the latest run at which the flake
	// was probably not there yet, and history.NoBuild if it may be as old as the history.
	Onset Window
	// End starts at the last flake. Its By is set once the flake is fixed: the run by which it was probably gone.
	End Window
	// QuietRuns have passed since the last flake, and RunsToFixed more would make it fixed.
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
	p := t.prefixAt(moment.Unix())
	state.Since = p.whole()
	if len(p.flakes) > 0 {
		p.readFlakes(&state)
	}
	if gone, ok := p.disabled(); ok {
		state.Status, state.Change, state.RunsToFixed = StatusDisabled, gone, 0
		state.End.By = history.NoBuild
	}
	return state
}

// readFlakes fills in all that the flakes and the runs between them tell.
func (p prefix) readFlakes(state *State) {
	first, last := p.flakes[0], p.flakes[len(p.flakes)-1]
	state.Status = StatusSteady
	state.Onset.By, state.End.After = p.buildAt(first.position), p.buildAt(last.position)
	state.QuietRuns, state.Caveats = p.runs-last.run-1, p.caveats(p.order.StartAt(last.position)+1)

	p.describeLatestChange(state)
	active := p.until(len(p.flakes) - 1).activeRate()
	state.RunsToFixed = max(0, p.runsToFixed(active, p.order.StartAt(last.position)+1)-state.QuietRuns)
	if state.RunsToFixed == 0 {
		state.End.By = p.buildOfRun(last.run + min(state.QuietRuns, runsToMiss(active.Value(), luckChance)))
		state.Status, state.Change = StatusFixed, state.End
		state.Before, state.Since = active, stats.Rate{Runs: state.QuietRuns}
	} else if masked, ok := p.masked(); ok {
		state.Status, state.Change = StatusMasked, masked
	}
}

// describeLatestChange sets the status by the latest change, if that is still news.
func (p prefix) describeLatestChange(state *State) {
	for _, c := range p.changes() {
		state.Status, state.Before, state.Since = StatusSteady, c.before, p.end().since(c.at)
		if p.isRecent(c.at) {
			state.Status = c.status
		}
		if c.status == StatusBetter {
			// The rate had fallen by the run at which the old one would probably have given another flake.
			by := min(p.runs-1, c.at.runs-1+runsToMiss(c.before.Value(), luckChance))
			state.Change = Window{p.buildOfRun(c.at.runs - 1), p.buildOfRun(by)}
		} else {
			state.Change = p.arrival(c.at.runs-c.before.Runs, c.at)
		}
		if c.status == StatusNew {
			state.Onset = state.Change
		}
	}
	if state.Change.By == history.NoBuild && p.isRecent(point{}) && p.isNewTest() {
		state.Status, state.Change = StatusNew, state.Onset
	}
}

// arrival bounds the start of a rate whose first flake is at a point, and that began no sooner than a run.
// It may have been at work, unseen, for as long as it can go without a flake.
func (p prefix) arrival(earliest int, at point) Window {
	unseen := runsToMiss(p.earlyRate(at), luckChance)
	return Window{p.buildOfRun(max(earliest, at.runs-unseen)), p.buildOfRun(at.runs)}
}

// earlyRate is the rate over the first few flakes from a point.
func (p prefix) earlyRate(at point) float64 {
	const few = 20
	end := p.before(min(at.flakes+few, len(p.flakes)-1))
	if end.flakes == at.flakes {
		end = p.end()
	}
	return end.since(at).Value()
}

func (p prefix) isRecent(at point) bool {
	age := p.moment - p.startOfRun(at.runs)
	return age <= newsDays*day || p.runs-at.runs <= newsRuns && age <= oldNewsDays*day
}
