package dates

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// clockPattern has groups for the time of day, am or pm, a zone's name, and an offset's hours and minutes.
var clockPattern = regexp.MustCompile(`(?:^|[t\s,_:-])(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?)` +
	`\s*(?:([ap])\.?m\b\.?)?\s*(z\b|ut\b|utc|[a-z]{2,3}t\b)?` +
	`\s*(?:([+-]\d\d?):?(\d\d)?(?:\s+[a-z]{3,5}$)?)?(?:\s*\(.*\)|\[.*\])?`)

// zoneHours holds the abbreviations that mail and CI systems write, which time.Parse would take for UTC.
// As in mail, CST is the American zone and BST the British one.
var zoneHours = map[string]int{
	"": 0, "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3,
	"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
	"jst": 9, "kst": 9, "aest": 10, "aedt": 11,
}

// cutClock takes the time of day out of text, and returns it as the time since midnight UTC.
func cutClock(text string) (rest string, sinceMidnight time.Duration, err error) {
	m := clockPattern.FindStringSubmatch(text)
	if m == nil {
		return text, 0, nil
	}
	hours, known := zoneHours[m[3]]
	if !known {
		return "", 0, fmt.Errorf("write the zone %s as an offset, such as +05:30", strings.ToUpper(m[3]))
	}
	offset, _ := time.ParseDuration(cmp.Or(m[4], "0") + "h" + cmp.Or(m[5], "0") + "m")
	clock, err := parseAny(m[1]+m[2]+"m", "15:04:05m", "15:04m", "15:04:05pm", "15:04pm")
	sinceMidnight = clock.Sub(clock.Truncate(24 * time.Hour))
	return strings.Replace(text, m[0], " ", 1), sinceMidnight - time.Duration(hours)*time.Hour - offset, err
}

var (
	dayToken = regexp.MustCompile(`\d+|\pL+`)
	// filler matches words to ignore, such as weekdays and "at". monthName matches a month by its first three letters.
	filler    = regexp.MustCompile(`^(?:(?:mon|tue|wed|thu|fri|sat|sun)\pL*|at|of|st|nd|rd|th|z|utc|年|月|日)$`)
	monthName = regexp.MustCompile(`^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*$`)
)

// parseDay reads a calendar day: three numbers, or two and the name of a month.
func parseDay(text string, order Order) (time.Time, error) {
	var tokens []string
	for _, token := range dayToken.FindAllString(text, -1) {
		if !filler.MatchString(token) {
			tokens = append(tokens, monthName.ReplaceAllString(token, "$1"))
		}
	}
	day := strings.Join(tokens, " ")
	moment, err := parseAny(day, "2006 1 2", "2006 Jan 2", "2 Jan 2006", "Jan 2 2006", "2 Jan 06", "Jan 2 06")
	if err == nil {
		return moment, nil
	}
	dayFirst, dayErr := parseAny(day, "2 1 2006", "2 1 06")
	monthFirst, monthErr := parseAny(day, "1 2 2006", "1 2 06")
	dotted := strings.Count(text, ".") >= 2 // Those who write dots put the day first.
	switch {
	case order == DayFirst:
		return dayFirst, dayErr
	case order == MonthFirst || dayErr != nil:
		return monthFirst, monthErr
	case monthErr != nil || dayFirst.Equal(monthFirst) || dotted:
		return dayFirst, nil
	}
	return time.Time{}, ErrAmbiguous
}
