package view

import (
	"slices"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/report"
)

// Subject is what a page is about, and so what its blocks show unless they say otherwise.
type Subject struct {
	week    *report.Week
	quarter *report.Quarter
	// owner narrows the lists of tests, and may stand beside week.
	owner     *report.Owner
	test      *report.Test
	cause     *report.Cause
	platform  *report.Platform
	builder   *report.Builder
	issue     *report.Issue
	signature *report.Signature
}

// identify gives the key by which a block names the subject, and the subject's name and page. All are empty without one.
func (s Subject) identify() (key, name, page string) {
	switch {
	case s.week != nil:
		return "week", s.week.Name, s.week.Path
	case s.quarter != nil:
		return "quarter", s.quarter.Name, s.quarter.Path
	case s.test != nil:
		return "test", s.test.Name, s.test.Path
	case s.cause != nil:
		return "cause", causeName(s.cause), s.cause.Path
	case s.platform != nil:
		return "platform", s.platform.Name, s.platform.Path
	case s.builder != nil:
		return "builder", s.builder.Name, s.builder.Path
	case s.issue != nil:
		return "issue", issueName(s.issue), s.issue.Path
	case s.signature != nil:
		return "signature", "Signature " + s.signature.Key, s.signature.Path
	}
	return "", "", ""
}

// only drops a page's subject where a block has no use for it.
func (s Subject) only(keys []string) Subject {
	if key, _, _ := s.identify(); slices.Contains(keys, key) {
		return s
	}
	return Subject{}
}

// place returns the subject if that is a platform or a builder.
func (s Subject) place() *report.Place {
	switch {
	case s.platform != nil:
		return &s.platform.Place
	case s.builder != nil:
		return &s.builder.Place
	}
	return nil
}

// flake returns the subject if that is a test or a cause.
func (s Subject) flake() *report.Flake {
	switch {
	case s.test != nil:
		return &s.test.Flake
	case s.cause != nil:
		return s.cause.Flake
	}
	return nil
}

// testIDs are those of a test or a cause.
func (s Subject) testIDs() []history.TestID {
	if s.cause != nil {
		return s.cause.TestIDs()
	}
	return []history.TestID{s.test.ID}
}

// runs are those of a test or a cause. They are nil for a test that only an issue names.
func (q *query) runs() *report.Runs {
	switch {
	case q.cause != nil:
		return q.RunsOfCause(q.cause)
	case q.test.ID == history.NoTest:
		return nil
	}
	return q.RunsOf(q.test.ID)
}

// moment is the time as of which a block speaks: the end of a past week, or zero for the present.
func (q *query) moment() time.Time { return q.MomentOf(q.week) }

// period names the days that a block covers, where a week stands alone.
func (q *query) period() string { return q.periodOf(q.weeks(true)) }
