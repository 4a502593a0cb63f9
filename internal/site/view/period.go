package view

import (
	"slices"
	"time"

	"flakeboard/internal/report"
)

// The periods on the page of a test, a cause, a builder or a platform end with that subject's newest build. If they
// ended with the farm's newest build, each day's first build would change every page.

// newestOf returns the time of the newest build that concerns a subject. For other subjects it is the farm's newest.
func (v *View) newestOf(subject Subject) time.Time {
	switch s := subject.(type) {
	case flakeSubject:
		if runs := s.runs(v); runs != nil {
			return runs.NewestOn(v.Builders)
		}
	case placeSubject:
		return v.newestAt(s.place())
	}
	return v.End
}

func (v *View) newestAt(place *report.Place) time.Time {
	times := transform(place.Builders, func(b *report.Builder) time.Time { return v.TimeOf(b.Newest) })
	return slices.MaxFunc(times, time.Time.Compare)
}

// coveredUntil is like Covered, but ends at newest if that is within the weeks.
func (v *View) coveredUntil(weeks []*report.Week, newest time.Time) (from, to time.Time) {
	from, to = v.Covered(weeks)
	if !newest.Before(from) && newest.Before(to) {
		to = newest
	}
	return from, to
}

// periodOf takes the place of View.periodOf in a block. The period ends with the newest build of the block's subject.
func (q *query) periodOf(weeks []*report.Week) string {
	if len(weeks) == 0 {
		return ""
	}
	return during(q.coveredUntil(weeks, q.newestOf(q.subject)))
}
