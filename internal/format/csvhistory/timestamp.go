package csvhistory

import (
	"cmp"
	"errors"
	"time"

	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/text/dates"
)

// dateParser reads a file's dates. One such as 03/04/2026 is kept both ways,
// since any later row may show which is meant.
type dateParser struct {
	given dates.Order
	// proven holds the orders that some date has shown.
	proven map[dates.Order]bool
	// ambiguity is the fault of the first date with two meanings.
	ambiguity error
}

// timestamp is a time under each order. The two differ only where its text has two meanings.
type timestamp struct {
	dayFirst, monthFirst time.Time
	text                 string
}

// parse reads a time, and notes what it shows of the order. An empty text gives the zero timestamp.
func (c *dateParser) parse(text string, line int) (timestamp, error) {
	if text == "" {
		return timestamp{}, nil
	}
	parsed, err := dates.Parse(text, c.given)
	m := timestamp{parsed, parsed, text}
	switch {
	case errors.Is(err, dates.ErrAmbiguous):
		var dayErr, monthErr error
		m.dayFirst, dayErr = dates.Parse(text, dates.DayFirst)
		m.monthFirst, monthErr = dates.Parse(text, dates.MonthFirst)
		if err := cmp.Or(dayErr, monthErr); err != nil {
			return timestamp{}, err
		}
		if c.ambiguity == nil {
			c.ambiguity = &csvfile.RowError{Line: line, Err: err}
		}
	case err != nil:
		return timestamp{}, err
	case c.given == dates.Unsettled:
		c.proven[dates.OrderOf(text)] = true
	}
	return m, nil
}

// longestBuild is how far apart the rows of one attempt at a build may be.
const longestBuild = 3 * 24 * time.Hour

func (m timestamp) isNear(other timestamp) bool {
	return m.text == "" || other.text == "" ||
		m.dayFirst.Sub(other.dayFirst).Abs() <= longestBuild || m.monthFirst.Sub(other.monthFirst).Abs() <= longestBuild
}

func (m timestamp) isWholeDay() bool { return m.dayFirst.Truncate(24 * time.Hour).Equal(m.dayFirst) }

// earliest joins the time of another row to that of a build.
func (m timestamp) earliest(other timestamp) timestamp {
	if other.text == "" {
		return m
	}
	return timestamp{earlier(m.dayFirst, other.dayFirst), earlier(m.monthFirst, other.monthFirst), other.text}
}

func earlier(known, next time.Time) time.Time {
	if known.IsZero() || next.Before(known) {
		return next
	}
	return known
}

// resolve picks a meaning, unless no row shows the order or the rows disagree.
func (c *dateParser) resolve(m timestamp) (start time.Time, resolved bool) {
	if c.proven[dates.MonthFirst] && !c.proven[dates.DayFirst] {
		return m.monthFirst, true
	}
	return m.dayFirst, c.proven[dates.DayFirst] != c.proven[dates.MonthFirst] || m.dayFirst.Equal(m.monthFirst)
}
