package flake

import (
	"time"

	"flakeboard/internal/history"
)

// Course is a test's runs in order of time, on the builders where it flakes. Like a Record, it is too big to keep.
type Course struct {
	// Builders are those of the given ones on which the test has flaked.
	Builders []history.BuilderID

	record *Record
}

// Course follows the test on the given builders, or on all if there are none.
func (r *Record) Course(builders ...history.BuilderID) *Course {
	c := &Course{record: r}
	if len(builders) == 0 {
		for id := range r.judgement.snapshot.Builders {
			builders = append(builders, history.BuilderID(id))
		}
	}
	for _, builder := range builders {
		if r.rateOn(builder).Flaky > 0 {
			c.Builders = append(c.Builders, builder)
		}
	}
	return c
}

// At returns the state that the builds started by a moment show.
func (c *Course) At(moment time.Time) State {
	none := Window{NoBuild, NoBuild}
	state := State{Change: none, Onset: none, End: none}
	for _, builder := range c.Builders {
		state.Since = state.Since.Plus(c.record.Rate(c.record.judgement.snapshot.BuildsBetween(builder, 0, moment.Unix()+1)))
	}
	if state.Since.Flaky > 0 {
		state.Status = StatusSteady
	}
	return state
}
