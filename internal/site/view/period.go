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
			return slices.MaxFunc(append(v.failureTimes(s), runs.NewestOn(v.Builders)), time.Time.Compare)
		}
	case placeSubject:
		return v.newestAt(s.place())
	}
	return v.End
}

// failureTimes includes the failures in builds that do not count as runs, such as pre-merge builds.
func (v *View) failureTimes(s flakeSubject) (times []time.Time) {
	if group, ok := s.(groupSubject); ok {
		_, newestFirst := group.failures()
		return transform(first(newestFirst, 1), func(i int32) time.Time { return v.TimeOf(v.History.Failures[i].Build) })
	}
	for _, test := range s.testIDs() {
		from, to := v.History.FailuresOf(test)
		for _, failure := range v.History.Failures[from:to] {
			times = append(times, v.TimeOf(failure.Build))
		}
	}
	return times
}

func (v *View) newestAt(place *report.Place) time.Time {
	times := transform(place.Builders, func(b *report.Builder) time.Time { return v.TimeOf(b.Newest) })
	return slices.MaxFunc(times, time.Time.Compare)
}

// periodAt names the days from the start of the history to the newest build of a builder or a platform.
func (v *View) periodAt(place *report.Place) string { return during(v.Start, v.newestAt(place)) }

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
