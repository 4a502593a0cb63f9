package csvhistory

import (
	"cmp"
	"errors"
	"time"

	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/text/dates"
)

// dateParser reads a file's dates. It keeps both meanings of an ambiguous date such as 03/04/2026, because a later row
// may show which order the file uses.
type dateParser struct {
	given dates.Order
	// proven holds the orders that some date has shown.
	proven map[dates.Order]bool
	// ambiguity is the error for the first ambiguous date.
	ambiguity error
}

// timestamp holds a time as read day first and as read month first. The two differ only if the text is ambiguous.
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

// earliest returns the earlier of a build's time and a row's time, under each order.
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

// resolve chooses the meaning of a timestamp. For an ambiguous timestamp, resolved is false if no row shows the order,
// or if the rows disagree.
func (c *dateParser) resolve(m timestamp) (start time.Time, resolved bool) {
	if c.proven[dates.MonthFirst] && !c.proven[dates.DayFirst] {
		return m.monthFirst, true
	}
	return m.dayFirst, c.proven[dates.DayFirst] != c.proven[dates.MonthFirst] || m.dayFirst.Equal(m.monthFirst)
}
