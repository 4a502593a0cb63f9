package dates

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

var clockPattern = regexp.MustCompile(`(?:^|[t\s,_:-])(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>[.,]\d+)?)?` +
	`\s*(?:(?P<half>[ap])\.?m\b\.?)?\s*(?P<zone>z\b|ut\b|utc|[a-z]{2,3}t\b)?` +
	`\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?:\s+[a-z]{3,5}$)?)?(?:\s*\(.*\)|\[.*\])?`)

// gitPattern finds the year that git puts between the time and its offset.
var gitPattern = regexp.MustCompile(`(:\d\d)( \d{4})( [+-]\d{4})$`)

// zoneHours holds the abbreviations that mail and CI systems write.
var zoneHours = map[string]int{
	"": 0, "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3,
	"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
	"jst": 9, "kst": 9, "aest": 10, "aedt": 11,
}

// cutClock takes the time of day out of text, and returns it as the time since midnight UTC.
func cutClock(text string) (rest string, sinceMidnight time.Duration, err error) {
	text = gitPattern.ReplaceAllString(text, "$1$3$2")
	m := clockPattern.FindStringSubmatch(text)
	if m == nil {
		return text, 0, nil
	}
	part := func(name string) string { return m[clockPattern.SubexpIndex(name)] }
	hour, minute, second := number(part("hour")), number(part("minute")), number(part("second"))
	if hour > 23 || minute > 59 || second > 60 {
		return "", 0, errNotADate
	}
	switch {
	case part("half") == "a" && hour == 12:
		hour = 0
	case part("half") == "p" && hour < 12:
		hour += 12
	}
	hoursEast, known := zoneHours[part("zone")]
	if !known {
		return "", 0, fmt.Errorf("write the zone %s as an offset, such as +05:30", strings.ToUpper(part("zone")))
	}
	minutesEast := number(part("hours"))*60 + number(part("minutes"))
	if part("sign") == "-" {
		minutesEast = -minutesEast
	}
	seconds := ((hour-hoursEast)*60+minute-minutesEast)*60 + second
	fraction, _ := time.ParseDuration("0" + strings.Replace(part("fraction"), ",", ".", 1) + "s")
	return strings.Replace(text, m[0], " ", 1), time.Duration(seconds)*time.Second + fraction, nil
}
