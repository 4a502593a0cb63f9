package dates

import (
	"fmt"
	"regexp"
	"time"
)

var namePattern = regexp.MustCompile(`(?:^|[^0-9A-Za-z])(20\d\d)[-_./]?(\d\d)[-_./]?(\d\d)` +
	`(?:[-_.Tt /]?(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d))?)?(?:[Zz]|$|[^0-9A-Za-z])`)

// InName finds a date in the name of a file or folder, such as nightly-2026-09-14_08-30.
// Only year-first spellings count: other numbers in names are mostly not dates.
func InName(name string) (time.Time, bool) {
	m := namePattern.FindStringSubmatch(name)
	if m == nil {
		return time.Time{}, false
	}
	day := fmt.Sprintf("%s-%s-%s", m[1], m[2], m[3])
	moment, err := time.Parse(time.DateTime, fmt.Sprintf("%s %02d:%02d:%02d", day, number(m[4]), number(m[5]), number(m[6])))
	if err != nil {
		moment, err = time.Parse(time.DateOnly, day)
	}
	return moment, err == nil
}
