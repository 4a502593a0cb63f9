// Package dates reads dates as people and programs spell them, and refuses to
// guess where a spelling has two meanings.
package dates

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// Order says whether the day or the month comes first in a date such as 03/04/2026.
type Order string

// The values are those of the date_order key.
const (
	Unsettled  Order = ""
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
)

// ErrAmbiguous is wrapped by the error for a date that needs an Order.
var ErrAmbiguous = errors.New(`set date_order = "dmy" or "mdy" for this source in site.toml`)

var errNotADate = errors.New("write it like 2026-09-14 or 2026-09-14T08:30:00Z")

// Parse returns the moment that text names, in UTC. A time without a zone is taken as UTC.
func Parse(text string, order Order) (time.Time, error) {
	if moment, err := time.Parse(time.RFC3339, text); err == nil && plausible(moment) {
		return moment.UTC(), nil
	}
	moment, err := parse(normalise(text), order)
	switch {
	case errors.Is(err, ErrAmbiguous):
		return time.Time{}, fmt.Errorf("%.60q may have the day or the month first; %w", text, err)
	case err != nil:
		return time.Time{}, fmt.Errorf("%.60q is not a date; %w", text, err)
	case !plausible(moment):
		return time.Time{}, fmt.Errorf("%.60q is not a date between 1980 and 2099; %w", text, errNotADate)
	}
	return moment.UTC(), nil
}

// OrderOf returns the order that text proves, as 25/03/2026 does, and otherwise Unsettled.
func OrderOf(text string) Order {
	_, dayErr := Parse(text, DayFirst)
	_, monthErr := Parse(text, MonthFirst)
	switch {
	case dayErr == nil && monthErr != nil:
		return DayFirst
	case dayErr != nil && monthErr == nil:
		return MonthFirst
	}
	return Unsettled
}

// plausible keeps out the zero values that programs write for "never".
func plausible(moment time.Time) bool { return moment.Year() >= 1980 && moment.Year() < 2100 }

func normalise(text string) string {
	return strings.ToLower(strings.TrimSpace(strings.ReplaceAll(norm.NFKC.String(text), "−", "-")))
}

var (
	compactPattern = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:[t_ -]?(\d\d)(\d\d)(\d\d)?(z|[+-]\d{4})?)?$`)
	numberPattern  = regexp.MustCompile(`^\d+([.,]\d+)?(e\+?\d+)?$`)
)

func parse(text string, order Order) (time.Time, error) {
	if m := compactPattern.FindStringSubmatch(text); m != nil {
		text = fmt.Sprintf("%s-%s-%s %02d:%02d:%02d%s", m[1], m[2], m[3], number(m[4]), number(m[5]), number(m[6]), m[7])
	}
	if numberPattern.MatchString(text) {
		return fromNumber(text)
	}
	dayText, sinceMidnight, err := cutClock(text)
	if err != nil {
		return time.Time{}, err
	}
	day, err := parseDay(dayText, order)
	return day.Add(sinceMidnight), err
}

// fromNumber reads a spreadsheet's serial day, or a Unix time in any unit from seconds to nanoseconds.
func fromNumber(text string) (time.Time, error) {
	const serialOf1970, serialOf1980, serialOf2100, secondsAt2100 = 25569, 29221, 73051, 4102444800
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || value < serialOf1980 || value > secondsAt2100*1e9 {
		return time.Time{}, errNotADate
	}
	if value < serialOf2100 {
		return time.Unix(int64(math.Round((value-serialOf1970)*86400)), 0), nil
	}
	for value > secondsAt2100 {
		value /= 1000
	}
	return time.UnixMilli(int64(math.Round(value * 1000))), nil
}

// number reads digits that a pattern has matched; none are zero.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
