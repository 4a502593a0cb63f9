// Package timeline decides which stored builds count, and when each started. It drops the copies of a build that was
// collected twice (copies.go), finds the start times that cannot be right (doubt.go), and replaces them (place.go).
//
// It runs before a store's tests and failures are loaded, because the order of the builds gives them their ids.
package timeline

import (
	"iter"
	"time"

	"flakeboard/internal/history"
)

// Repair changes sorted builds in place, and leaves them sorted. It returns a note on each time that it guessed.
// The sources are the names of the sources that the site has now.
func Repair(builds *history.StoredBuilds, sources []string) []history.Omission {
	list := buildList{builds}
	list.dropCopies(sources)
	return list.repairTimes()
}

// FutureStart returns the earliest of the sorted starts that is clearly after now, or history.End if none is.
// A start within two days of now, or of the start before it, is accepted: a report may give its local time without
// a zone, and this machine's clock may be the wrong one.
func FutureStart(startsAfterNow []int64, now time.Time) int64 {
	previous := now.Unix()
	for _, start := range startsAfterNow {
		if start > previous+maxDisorder {
			return start
		}
		previous = start
	}
	return history.End
}

type buildList struct{ *history.StoredBuilds }

// at returns the build at a position in Order.
func (b buildList) at(position int) *history.BuildRecord { return &b.Builds[b.Order[position]] }

// groups yields the bounds of each run of positions in Order whose builds belong together.
func (b buildList) groups(together func(x, y *history.BuildRecord) bool) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for first, end := 0, 1; first < len(b.Order); end++ {
			if end == len(b.Order) || !together(b.at(first), b.at(end)) {
				if !yield(first, end) {
					return
				}
				first = end
			}
		}
	}
}
