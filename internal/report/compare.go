package report

import (
	"math"
	"time"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Direction is how a span of time went against the one before.
type Direction string

// The directions. Level means that chance explains the difference.
const (
	Incomparable Direction = ""
	Level        Direction = "level"
	Up           Direction = "up"
	Down         Direction = "down"
)

// Each side needs BuildsToChange builds to show a change, and buildsToLevel for the lack of one to mean anything.
const (
	// BuildsToChange are the fewest that a period is compared on.
	BuildsToChange = 5
	buildsToLevel  = 10
)

// Span is a stretch of time, without its End. A build belongs to the span in which it started.
type Span struct{ Start, End time.Time }

func (s Span) holds(moment time.Time) bool { return !moment.Before(s.Start) && moment.Before(s.End) }

// Days is its length.
func (s Span) Days() int { return int(s.End.Sub(s.Start) / day) }

// Change is the builds that a flake hit among tested builds, in one span and in the one before.
type Change struct {
	Direction  Direction
	This, Last stats.Rate

	shift stats.Shift
}

// Comparison sets a span against the one before, like for like: builders that
// came, went or lost their logs must not read as a change in flakiness.
type Comparison struct {
	// Change is on the builders that have tested builds in both spans.
	Change
	// Builders counts those, and LeftOut the ones that have tested builds in only one.
	Builders, LeftOut int
	// Skipped counts the flaky tests that those builders stopped running. LikeTests is Change without their flakes.
	Skipped   int
	LikeTests Change
}

// Compare sets a week against the one before on these builders.
func (r *Report) Compare(builders []*Builder, week int) Comparison {
	if week == 0 || !r.Weeks[week-1].End.Equal(r.Weeks[week].Start) {
		return Comparison{}
	}
	last, this := r.Weeks[week-1], r.Weeks[week]
	return r.CompareSpans(builders, Span{last.Start, last.End}, Span{this.Start, this.End})
}

// CompareSpans sets a span against an earlier one on these builders.
func (r *Report) CompareSpans(builders []*Builder, earlier, later Span) Comparison {
	var c Comparison
	skipped := map[history.TestID]bool{}
	for _, builder := range builders {
		before, after := r.buildsOf(builder, earlier), r.buildsOf(builder, later)
		last, this := r.hitRate(before), r.hitRate(after)
		if this.Runs == 0 || last.Runs == 0 {
			c.LeftOut += count(this.Runs+last.Runs > 0)
			continue
		}
		c.Builders++
		c.add(last, this)
		tests := r.skips.between(builder, before, after)
		for _, test := range tests {
			skipped[test] = true
		}
		last.Flaky -= r.skips.hitOnlyBy(tests, before)
		this.Flaky -= r.skips.hitOnlyBy(tests, after)
		c.LikeTests.add(last, this)
	}
	c.Skipped = len(skipped)
	c.judge()
	c.LikeTests.judge()
	return c
}

func (c *Change) add(last, this stats.Rate) {
	c.Last = c.Last.Plus(last)
	c.This = c.This.Plus(this)
	c.shift.Add(last, this)
}

// judge calls a difference a change at the 5% level.
func (c *Change) judge() {
	const z, continuity = 1.96, 0.5
	builds := min(c.Last.Runs, c.This.Runs)
	switch {
	case builds < BuildsToChange:
	case math.Abs(c.shift.Excess)-continuity <= z*c.shift.Spread():
		if builds >= buildsToLevel {
			c.Direction = Level
		}
	case c.shift.Excess > 0:
		c.Direction = Up
	default:
		c.Direction = Down
	}
}

// Skipping is the part that skipped tests have in a comparison.
type Skipping uint8

// The parts.
const (
	SkippingNoPart Skipping = iota
	// SkippingPartOfDrop means that it made a tenth of a drop or more, and that there is more to the drop.
	SkippingPartOfDrop
	// SkippingMadeDrop means that it made half or more, and that the other tests show no clear drop.
	SkippingMadeDrop
	// SkippingHidRise means that the other tests got worse, and that the whole rate does not show it.
	SkippingHidRise
)

// Skipping weighs the change on like tests against the whole.
func (c Comparison) Skipping() Skipping {
	const some, most = 0.1, 0.5
	if c.Direction == Level && c.LikeTests.Direction == Up {
		return SkippingHidRise
	}
	if c.Direction != Down {
		return SkippingNoPart
	}
	switch share := 1 - c.LikeTests.shift.Excess/c.shift.Excess; {
	case share >= most && c.LikeTests.Direction != Down:
		return SkippingMadeDrop
	case share >= some:
		return SkippingPartOfDrop
	}
	return SkippingNoPart
}

// buildRange is some consecutive builds of one builder: first <= id < end.
type buildRange struct{ first, end history.BuildID }

func (b buildRange) within(other buildRange) buildRange {
	first := max(b.first, other.first)
	return buildRange{first, max(first, min(b.end, other.end))}
}

func (r *Report) buildsOf(builder *Builder, span Span) buildRange {
	first, end := r.Verdicts.Order.Between(builder.ID, span.Start.Unix(), span.End.Unix())
	return buildRange{first, end}
}

func (r *Report) hitRate(builds buildRange) stats.Rate {
	return stats.Rate{Flaky: history.Count(r.Verdicts.Hit, builds.first, builds.end), Runs: r.counted(builds)}
}

// counted is how many of some builds count towards a rate.
func (r *Report) counted(builds buildRange) int {
	return history.Count(r.Verdicts.Counted, builds.first, builds.end)
}
