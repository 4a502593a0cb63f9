package csvhistory

import (
	"cmp"
	"errors"
	"time"

	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/text/dates"
)

// calendar reads a file's dates. One such as 03/04/2026 is kept both ways,
// since any later row may show which is meant.
type calendar struct {
	given                      dates.Order
	sawDayFirst, sawMonthFirst bool
	// doubt is the fault of the first date with two meanings.
	doubt error
}

// moment is a time under each order. The two differ only where its text has two meanings.
type moment struct {
	dayFirst, monthFirst time.Time
	text                 string
}

// parse reads a time, and notes what it shows of the order. An empty text gives the zero moment.
func (c *calendar) parse(text string, line int) (moment, error) {
	if text == "" {
		return moment{}, nil
	}
	parsed, err := dates.Parse(text, c.given)
	m := moment{parsed, parsed, text}
	switch {
	case errors.Is(err, dates.ErrAmbiguous):
		var dayErr, monthErr error
		m.dayFirst, dayErr = dates.Parse(text, dates.DayFirst)
		m.monthFirst, monthErr = dates.Parse(text, dates.MonthFirst)
		if err := cmp.Or(dayErr, monthErr); err != nil {
			return moment{}, err
		}
		if c.doubt == nil {
			c.doubt = &csvfile.RowError{Line: line, Err: err}
		}
	case err != nil:
		return moment{}, err
	case c.given == dates.Unsettled:
		order := dates.OrderOf(text)
		c.sawDayFirst, c.sawMonthFirst = c.sawDayFirst || order == dates.DayFirst, c.sawMonthFirst || order == dates.MonthFirst
	}
	return m, nil
}

// longestBuild is how far apart the rows of one attempt at a build may be.
const longestBuild = 3 * 24 * time.Hour

func (m moment) isNear(other moment) bool {
	return m.text == "" || other.text == "" ||
		m.dayFirst.Sub(other.dayFirst).Abs() <= longestBuild || m.monthFirst.Sub(other.monthFirst).Abs() <= longestBuild
}

func (m moment) isWholeDay() bool { return m.dayFirst.Truncate(24 * time.Hour).Equal(m.dayFirst) }

// earliest joins the time of another row to that of a build.
func (m moment) earliest(other moment) moment {
	if other.text == "" {
		return m
	}
	return moment{earlier(m.dayFirst, other.dayFirst), earlier(m.monthFirst, other.monthFirst), other.text}
}

func earlier(known, next time.Time) time.Time {
	if known.IsZero() || next.Before(known) {
		return next
	}
	return known
}

// settle picks a meaning, unless no row shows the order or the rows disagree.
func (c *calendar) settle(m moment) (start time.Time, settled bool) {
	if c.sawMonthFirst && !c.sawDayFirst {
		return m.monthFirst, true
	}
	return m.dayFirst, c.sawDayFirst != c.sawMonthFirst || m.dayFirst.Equal(m.monthFirst)
}
