package report

import (
	"math"

	"flakeboard/internal/analysis/state"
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

// Change is the lead figure in one span and in the one before.
type Change struct {
	Direction  Direction
	This, Last stats.Sample

	shift stats.Shift
}

// Comparison compares a span with an earlier span. Builders that came, went or lost their logs must not look like a
// change in flakiness, so it covers only the builders that have tested builds in both spans.
type Comparison struct {
	Change
	// Builders counts those builders. LeftOut counts the builders that have tested builds in only one span.
	Builders, LeftOut int
	// Skipped counts the flaky tests that those builders stopped running. SkippedEarlier of them were stopped within
	// the earlier span. LikeTests is Change without the flakes of all those tests.
	Skipped, SkippedEarlier int
	LikeTests               Change
}

// Comparer compares spans of time.
type Comparer struct {
	past     *Past
	calendar *Calendar
	// skips holds, for each builder, the events in which it stopped running a flaky test.
	skips map[history.BuilderID][]Event
}

func newComparer(c *Catalog) *Comparer {
	x := &Comparer{c.past, c.calendar, map[history.BuilderID][]Event{}}
	for _, e := range c.Events {
		for i := 0; i < len(e.Builders) && e.Kind == state.WasHidden && e.Status == state.Disabled; i++ {
			x.skips[e.Builders[i]] = append(x.skips[e.Builders[i]], e)
		}
	}
	return x
}

// Compare compares a week with the previous week, on some builders.
func (x *Comparer) Compare(builders []*Builder, week int) Comparison {
	weeks := x.calendar.WeeksTo(week, 2)
	if len(weeks) < 2 {
		return Comparison{}
	}
	return x.CompareSpans(builders, weeks[0].Span, weeks[1].Span)
}

// CompareSpans compares a span with an earlier span, on some builders.
func (x *Comparer) CompareSpans(builders []*Builder, earlier, later Span) (c Comparison) {
	skippedAt := map[history.TestID]int64{}
	for _, builder := range builders {
		before, after := x.past.buildsOf(builder.ID, earlier), x.past.buildsOf(builder.ID, later)
		last, this := x.past.leadOf(before, nil), x.past.leadOf(after, nil)
		if this.Builds == 0 || last.Builds == 0 {
			c.LeftOut += count(this.Builds+last.Builds > 0)
			continue
		}
		c.Builders++
		c.add(last, this)

		tests := map[history.TestID]bool{}
		firstAfter, _ := x.past.Verdicts.Counted.NextSet(uint(after.first))
		for _, e := range within(x.skips[builder.ID], Span{earlier.Start, later.End}, func(e Event) int64 { return e.Time }) {
			if e.Time >= later.Start.Unix() || !x.past.History.Ran(e.Test.ID, history.BuildID(firstAfter)) {
				tests[e.Test.ID], skippedAt[e.Test.ID] = true, max(e.Time, skippedAt[e.Test.ID])
			}
		}
		if len(tests) > 0 {
			last, this = x.leadWithout(tests, before), x.leadWithout(tests, after)
		}
		c.LikeTests.add(last, this)
	}
	for _, at := range skippedAt {
		c.Skipped++
		c.SkippedEarlier += count(at < later.Start.Unix())
	}
	c.judge()
	c.LikeTests.judge()
	return c
}

// leadWithout is the lead figure of some builds, without the flakes of some tests.
func (x *Comparer) leadWithout(tests map[history.TestID]bool, builds buildRange) stats.Sample {
	s, theirs := x.past.History, map[history.BuildID]int32{}
	for test := range tests {
		first, _ := s.FailureIn(test, builds.first)
		end, _ := s.FailureIn(test, builds.end)
		for i := first; i < end; i++ {
			theirs[s.Failures[i].Build] += int32(count(x.past.addsToLead(i)))
		}
	}
	return x.past.leadOf(builds, theirs)
}

// CompareWeeks compares some consecutive weeks with the same number of weeks before them.
func (x *Comparer) CompareWeeks(builders []*Builder, weeks []*Week) Comparison {
	span := SpanOf(weeks)
	return x.CompareSpans(builders, Span{span.Start.Add(-span.End.Sub(span.Start)), span.Start}, span)
}

func (c *Change) add(last, this stats.Sample) {
	c.Last = c.Last.Plus(last)
	c.This = c.This.Plus(this)
	c.shift.Add(last, this)
}

// judge calls a difference a change at the 5% level.
func (c *Change) judge() {
	const z, continuity = 1.96, 0.5
	builds := min(c.Last.Builds, c.This.Builds)
	switch {
	case builds < BuildsToChange:
	case math.Abs(c.shift.Excess)-continuity <= z*c.shift.Spread():
		if builds >= BuildsToLevel {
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
