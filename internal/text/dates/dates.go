// Package dates parses dates in many formats. It does not guess whether 03/04/2026 is in March or in April. A date with
// dots, such as 03.04.2026, always has the day first.
package dates

import (
	"cmp"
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
	moment, err := parseAny(text, time.RFC3339, "2006-01-02T15:04:05", time.DateTime)
	if err != nil {
		moment, err = parseSpelling(text, order)
	}
	switch {
	case errors.Is(err, ErrAmbiguous):
		return time.Time{}, fmt.Errorf("%.60q may have the day or the month first; %w", text, err)
	case err != nil:
		return time.Time{}, fmt.Errorf("%.60q is not a date; %w", text, err)
	case moment.UTC().Year() < 1980 || moment.UTC().Year() > 2099: // Programs write a zero time for "never".
		return time.Time{}, fmt.Errorf("%.60q is not a date between 1980 and 2099; %w", text, errNotADate)
	}
	return moment.UTC(), nil
}

// OrderOf returns the only order in which text is a valid date, such as DayFirst for 25/03/2026. Otherwise it returns
// Unsettled.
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

var namePattern = regexp.MustCompile(`(?:^|[^0-9A-Za-z])(20\d\d)[-_./]?(\d\d)[-_./]?(\d\d)` +
	`(?:[-_.Tt /]?(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d))?)?(?:[Zz]|$|[^0-9A-Za-z])`)

// InName finds a date in the name of a file or folder, such as nightly-2026-09-14_08-30.
// Only year-first spellings count: other numbers in names are mostly not dates.
func InName(name string) (time.Time, bool) {
	m := namePattern.FindStringSubmatch(name)
	if m == nil {
		return time.Time{}, false
	}
	moment, err := parseAny(strings.Join(m[1:], ""), "20060102150405", "200601021504")
	if err != nil {
		moment, err = parseAny(strings.Join(m[1:4], ""), "20060102")
	}
	return moment, err == nil
}

func parseAny(text string, layouts ...string) (time.Time, error) {
	for _, layout := range layouts {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, errNotADate
}

var (
	compactDay    = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)$`)
	compactTime   = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)[t_ -]?(\d\d)(\d\d)(\d\d)?(z|[+-]\d{4})?$`)
	numberPattern = regexp.MustCompile(`^\d+([.,]\d+)?(e\+?\d+)?$`)
	// gitYear finds the year that git puts between the time and its offset.
	gitYear = regexp.MustCompile(`(:\d\d)( \d{4})( [+-]\d{4})$`)
)

func parseSpelling(text string, order Order) (time.Time, error) {
	text = strings.ToLower(strings.TrimSpace(strings.ReplaceAll(norm.NFKC.String(text), "−", "-")))
	if m := compactTime.FindStringSubmatch(text); m != nil {
		text = fmt.Sprintf("%s-%s-%s %s:%s:%s%s", m[1], m[2], m[3], m[4], m[5], cmp.Or(m[6], "00"), m[7])
	}
	if text = compactDay.ReplaceAllString(text, "$1-$2-$3"); numberPattern.MatchString(text) {
		return fromNumber(text)
	}
	dayText, sinceMidnight, err := cutClock(gitYear.ReplaceAllString(text, "$1$3$2"))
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
