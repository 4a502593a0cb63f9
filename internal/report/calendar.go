package report

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"flakeboard/internal/history"
)

// Calendar divides the history into weeks.
type Calendar struct {
	// Weeks are oldest first. Every Weeks slice in the report is indexed like this one.
	Weeks []*Week
	// RecentWeeks is how many weeks a list of recent flakes covers.
	RecentWeeks int
	// HeadlineWeeks are the newest week and, while they hold too few builds for a rate, the weeks before it.
	HeadlineWeeks []*Week
	// FrontWeeks are the period of the front page: the recent weeks, or fewer if that leaves earlier weeks to compare with.
	FrontWeeks []*Week
	// Periods are the steps of charts, oldest first.
	Periods []Period

	past *Past
}

// Span is a stretch of time, without its End. A build belongs to the span in which it started.
type Span struct{ Start, End time.Time }

func (s Span) holds(moment time.Time) bool { return !moment.Before(s.Start) && moment.Before(s.End) }

// Days is the span's length.
func (s Span) Days() int { return int(s.End.Sub(s.Start) / day) }

// SpanOf covers some consecutive weeks. It is empty without any.
func SpanOf(weeks []*Week) Span {
	if len(weeks) == 0 {
		return Span{}
	}
	return Span{weeks[0].Start, weeks[len(weeks)-1].End}
}

// Week is an ISO week.
type Week struct {
	// Index is its place in Calendar.Weeks, and Name is like "2026-W37".
	Index      int
	Name, Path string
	// Span runs from its Monday to the next Monday.
	Span
	// InProgress means that the history stops before the week's last day has ended.
	InProgress bool
	Totals
}

func newCalendar(p *Past) *Calendar {
	c := &Calendar{past: p}
	order := p.Verdicts.Order
	for position := 0; position < len(order.Builds); {
		monday := p.TimeOf(order.Builds[position]).Truncate(week) // Go's zero time is a Monday.
		for n := len(c.Weeks); n > 0 && c.Weeks[n-1].End.Before(monday) && monday.Sub(c.Weeks[n-1].End) < longestGap; n++ {
			c.addWeek(c.Weeks[n-1].End)
		}
		w := c.addWeek(monday)
		for builder := range history.BuilderID(len(p.History.Builders)) {
			w.add(p.totalsOf(p.buildsOf(builder, w.Span)))
		}
		position = order.After(w.End.Unix() - 1)
	}
	c.chooseRecentWeeks()
	c.addPeriods()
	return c
}

func (c *Calendar) addWeek(monday time.Time) *Week {
	year, number := monday.ISOWeek()
	name := fmt.Sprintf("%04d-W%02d", year, number)
	w := &Week{Index: len(c.Weeks), Name: name, Path: "weeks/" + name + ".html", Span: Span{monday, monday.Add(week)}}
	w.InProgress = c.past.End.Before(w.End)
	c.Weeks = append(c.Weeks, w)
	return w
}

// chooseRecentWeeks makes the recent period longer where builds are few.
func (c *Calendar) chooseRecentWeeks() {
	for _, c.RecentWeeks = range []int{4, 8, 13, MostRecentWeeks} {
		builders := 0
		for builder := range history.BuilderID(len(c.past.History.Builders)) {
			builders += count(c.past.hitRate(c.past.buildsOf(builder, SpanOf(c.Recent()))).Runs > 0)
		}
		if c.In(c.Recent()).Runs >= max(1, buildsPerBuilder*builders) || len(c.Recent()) == len(c.Weeks) {
			break
		}
	}
	c.HeadlineWeeks = c.Recent()
	for i := range slices.Backward(c.Recent()) {
		if weeks := c.Recent()[i:]; c.In(weeks).Runs >= headlineBuilds {
			c.HeadlineWeeks = weeks
			break
		}
	}
	c.FrontWeeks = c.WeeksTo(len(c.Weeks)-1, max(len(c.HeadlineWeeks), min(c.RecentWeeks, len(c.Weeks)/2)))
}

// WeekOf returns the week in which a build started.
func (c *Calendar) WeekOf(id history.BuildID) *Week { return c.WeekAt(c.past.StartOf(id)) }

// WeekAt returns the week that holds a Unix time, or else the next week of the calendar, or else the newest week.
func (c *Calendar) WeekAt(time int64) *Week {
	return c.Weeks[sort.Search(len(c.Weeks)-1, func(i int) bool { return c.Weeks[i].End.Unix() > time })]
}

// WeeksTo returns a number of weeks that end with the week of an index. It stops at a gap in the calendar.
func (c *Calendar) WeeksTo(index, weeks int) []*Week {
	if index < 0 {
		return nil
	}
	first := max(0, index+1-weeks)
	for c.Weeks[index].Start.Sub(c.Weeks[first].Start) > time.Duration(index-first)*week {
		first++
	}
	return c.Weeks[first : index+1]
}

// RecentTo returns the weeks that were recent at the end of the week of an index.
func (c *Calendar) RecentTo(index int) []*Week { return c.WeeksTo(index, c.RecentWeeks) }

// Recent returns the recent weeks.
func (c *Calendar) Recent() []*Week { return c.RecentTo(len(c.Weeks) - 1) }

// Covered returns the first and the last second that the history covers of some consecutive weeks.
func (c *Calendar) Covered(weeks []*Week) (from, to time.Time) {
	span := SpanOf(weeks)
	if to = span.End.Add(-time.Second); c.past.End.Before(span.End) {
		to = c.past.End
	}
	return latest(span.Start, c.past.Start), to
}

func latest(moments ...time.Time) time.Time { return slices.MaxFunc(moments, time.Time.Compare) }

// MomentOf is the time that a week's page describes: the week's last second. It is zero, which stands for the
// present, for the newest week and for nil.
func (c *Calendar) MomentOf(w *Week) time.Time {
	if w == nil || w.Index == len(c.Weeks)-1 {
		return time.Time{}
	}
	return w.End.Add(-time.Second)
}

// In sums the farm's builds in some weeks.
func (c *Calendar) In(weeks []*Week) (sum Totals) {
	for _, w := range weeks {
		sum.add(w.Totals)
	}
	return sum
}

// recentAt is RecentTo for a week. Nil stands for the newest week.
func (c *Calendar) recentAt(w *Week) []*Week {
	if w == nil {
		return c.Recent()
	}
	return c.RecentTo(w.Index)
}
