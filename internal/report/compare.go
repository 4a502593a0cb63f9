package report

import (
	"math"

	"flakeboard/internal/analysis/stats"
)

// Direction is how a week went against the one before.
type Direction string

// The directions. Level means that chance explains the difference.
const (
	Incomparable Direction = ""
	Level        Direction = "level"
	Up           Direction = "up"
	Down         Direction = "down"
)

// Comparison sets a week against the one before, like for like: builders that
// came, went or lost their logs must not read as a change in flakiness.
type Comparison struct {
	Direction Direction
	// This and Last are builds hit among tested builds, on the builders that have some in both weeks.
	This, Last stats.Rate
	// Builders counts those, and LeftOut the ones that have tested builds in only one of the weeks.
	Builders, LeftOut int
}

// Compare sets a week against the one before on these builders, and calls it a change at the 5% level.
func (r *Report) Compare(builders []*Builder, week int) Comparison {
	var c Comparison
	if week == 0 || !r.Weeks[week-1].End.Equal(r.Weeks[week].Start) {
		return c
	}
	var shift stats.Shift
	for _, builder := range builders {
		this, last := builder.Weeks[week].Rate, builder.Weeks[week-1].Rate
		if this.Runs == 0 || last.Runs == 0 {
			c.LeftOut += count(this.Runs+last.Runs > 0)
			continue
		}
		c.This, c.Last, c.Builders = c.This.Plus(this), c.Last.Plus(last), c.Builders+1
		shift.Add(last, this)
	}
	const z, continuity = 1.96, 0.5
	switch {
	case c.Builders == 0:
	case math.Abs(shift.Excess)-continuity <= z*shift.Spread():
		c.Direction = Level
	case shift.Excess > 0:
		c.Direction = Up
	default:
		c.Direction = Down
	}
	return c
}
