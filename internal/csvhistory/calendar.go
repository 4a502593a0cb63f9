package csvhistory

import (
	"errors"
	"time"

	"flakeboard/internal/dates"
	"flakeboard/internal/sheet"
)

// calendar reads a file's dates. One such as 03/04/2026 is kept both ways,
// since any later row may show which is meant.
type calendar struct {
	given                      dates.Order
	sawDayFirst, sawMonthFirst bool
	// doubt is the fault of the first date with two meanings.
	doubt error
}

// start is the earliest time among a build's rows.
type start struct {
	dayFirst, monthFirst time.Time
	// text is that of the latest row, which the next one mostly repeats.
	text string
}

func (c *calendar) note(s *start, text string, line int) error {
	if text == s.text || text == "" {
		return nil
	}
	dayFirst, err := dates.Parse(text, c.given)
	monthFirst := dayFirst
	switch {
	case errors.Is(err, dates.ErrAmbiguous):
		if c.doubt == nil {
			c.doubt = &sheet.RowError{Line: line, Err: err}
		}
		dayFirst, _ = dates.Parse(text, dates.DayFirst)
		monthFirst, _ = dates.Parse(text, dates.MonthFirst)
	case err != nil:
		return err
	case c.given == dates.Unsettled:
		order := dates.OrderOf(text)
		c.sawDayFirst, c.sawMonthFirst = c.sawDayFirst || order == dates.DayFirst, c.sawMonthFirst || order == dates.MonthFirst
	}
	*s = start{earlier(s.dayFirst, dayFirst), earlier(s.monthFirst, monthFirst), text}
	return nil
}

func earlier(known, next time.Time) time.Time {
	if known.IsZero() || next.Before(known) {
		return next
	}
	return known
}

// settle picks a meaning, unless no row shows the order or the rows disagree.
func (c *calendar) settle(s start) (moment time.Time, settled bool) {
	if c.sawMonthFirst && !c.sawDayFirst {
		return s.monthFirst, true
	}
	return s.dayFirst, c.sawDayFirst != c.sawMonthFirst || s.dayFirst.Equal(s.monthFirst)
}

func (s start) isWholeDay() bool { return s.dayFirst.Truncate(24 * time.Hour).Equal(s.dayFirst) }
