package csvhistory

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/history"
)

// durationOf returns a row's duration, or zero if it is missing or invalid. The row's result still counts.
func (c *columns) durationOf(row csvfile.Row) time.Duration {
	switch text := row.Cell(c.fields[layout.Time]); {
	case c.seconds != csvfile.Absent:
		return parseDuration(row.Cell(c.seconds), time.Second)
	case c.milliseconds != csvfile.Absent:
		return parseDuration(row.Cell(c.milliseconds), time.Millisecond)
	case c.isTestTime(text):
		return parseDuration(text, time.Second)
	}
	return 0
}

// parseDuration reads 1.5, 1,5, 1,250.5, 1m 30s, 250 ms and 0:01:30.
func parseDuration(text string, unit time.Duration) time.Duration {
	const longest = 1e9 // More would overflow.
	if strings.LastIndexByte(text, ',') > strings.LastIndexByte(text, '.') {
		text = strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1)
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, ",", ""), " ", "")
	var total float64
	for part := range strings.SplitSeq(text, ":") {
		value, err := strconv.ParseFloat(part, 64)
		if err != nil {
			duration, _ := time.ParseDuration(text)
			return duration
		}
		total = 60*total + value
	}
	if total > 0 && total < longest {
		return time.Duration(total * float64(unit))
	}
	return 0
}

type timedTest struct {
	test     uint32
	duration time.Duration
}

// durations holds the test durations of one attempt that may be stored.
type durations []timedTest

func (d *durations) add(timed timedTest, failures map[uint32]history.Failure) {
	if *d = append(*d, timed); len(*d) > 2*(len(failures)+history.MaxDurations) {
		d.trim(failures)
	}
}

// trim keeps the longest time of each failure and of the slowest passes, the slowest first.
func (d *durations) trim(failures map[uint32]history.Failure) {
	slices.SortFunc(*d, func(a, b timedTest) int {
		return cmp.Or(cmp.Compare(b.duration, a.duration), cmp.Compare(a.test, b.test))
	})
	seen, passes := make(map[uint32]bool, len(*d)/2), 0
	*d = slices.DeleteFunc(*d, func(timed timedTest) bool {
		_, failed := failures[timed.test]
		if seen[timed.test] || !failed && passes == history.MaxDurations {
			return true
		}
		if seen[timed.test] = true; !failed {
			passes++
		}
		return false
	})
}

func (d *durations) named(tests *testTable, failures map[uint32]history.Failure) (named []history.TestDuration) {
	d.trim(failures)
	seen := map[string]bool{}
	for _, timed := range *d {
		if name := tests.name(timed.test); !seen[name] {
			seen[name] = true
			named = append(named, history.TestDuration{Test: name, Duration: timed.duration})
		}
	}
	return named
}
