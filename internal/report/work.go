package report

import (
	"slices"
	"time"

	"flakeboard/internal/analysis/verdict"
)

// RecentWeeks is how far back a work list looks, the week itself included.
const RecentWeeks = 4

// Work is what is to be done, as of a week's end. The newest week's lists take the issues as they are now.
type Work struct {
	// Untracked are recent flakes that no issue tracks, by their recent harm.
	Untracked []TestCounts
	// StillFailing are closed issues whose tests have flaked recently, after the closing.
	StillFailing []*Issue
	// Quiet are open reports of a flake whose tests are fixed or disabled, or have run without a recent flake.
	Quiet []*Issue
}

func (r *Report) workOf(w *Week) Work {
	var work Work
	var moment time.Time
	if w.Index < len(r.Weeks)-1 {
		moment = r.lastMoment(w)
	}
	for _, test := range r.Tests {
		if recent := test.Recent(w.Index, RecentWeeks); recent.Flaky > 0 && !test.Weeks[w.Index].Status.Over() &&
			test.trackerAt(moment) == nil {
			work.Untracked = append(work.Untracked, TestCounts{test, recent})
		}
	}
	sortByHarm(work.Untracked)
	for _, issue := range r.Issues {
		switch {
		case !issue.Flaky || !issue.existedAt(moment):
		case !issue.closedAt(moment):
			if r.isQuiet(issue, w) {
				work.Quiet = append(work.Quiet, issue)
			}
		case slices.ContainsFunc(issue.Tests, func(test IssueTest) bool { return r.stillFails(issue, test, w, moment) }):
			work.StillFailing = append(work.StillFailing, issue)
		}
	}
	return work
}

func (r *Report) isQuiet(issue *Issue, w *Week) bool {
	// A fresh report says that the flake is alive, whatever the runs show.
	fresh := issue.Opened.After(w.End.Add(-RecentWeeks * week))
	quiet := false
	for _, test := range issue.Tests {
		recent := test.Recent(w.Index, RecentWeeks)
		switch {
		case test.Weeks[w.Index].Status.Over():
			quiet = true
		case recent.Flaky > 0 || recent.Runs > 0 && fresh:
			return false
		case recent.Runs > 0:
			quiet = true
		}
	}
	return quiet
}

// stillFails is false once another issue, which is open, has taken the flake over.
func (r *Report) stillFails(issue *Issue, test IssueTest, w *Week, moment time.Time) bool {
	if !goesOn(test.Fix) || test.Weeks[w.Index].Status.Over() {
		return false
	}
	if slices.ContainsFunc(test.Issues,
		func(other *Issue) bool { return other.Flaky && other.existedAt(moment) && !other.closedAt(moment) }) {
		return false
	}
	since := max(issue.FixTime.Unix(), w.End.Add(-RecentWeeks*week).Unix())
	first, end := r.History.FailuresOf(test.ID)
	for i := first; i < end; i++ {
		build := r.Build(r.History.Failures[i].Build)
		if build.Start > since && build.Start < w.End.Unix() && !build.Try &&
			r.Verdicts.Of(i) == verdict.Flaky && slices.Contains(test.Builders, r.Builders[build.Builder]) {
			return true
		}
	}
	return false
}

// Draft is the untracked tests that flake the same way on one platform. One issue serves them all.
type Draft struct {
	Platform *Platform
	// Signature is nil for a test whose failures give no useful output, which is then alone.
	Signature *Signature
	// Tests are ordered by harm.
	Tests []*Test
}

func (r *Report) addDrafts() {
	type key struct {
		platform  *Platform
		signature *Signature
	}
	groups := map[key]*Draft{}
	for _, test := range r.Tests {
		if test.Flaky == 0 || test.Tracker() != nil || test.Status.Over() {
			continue
		}
		live := slices.IndexFunc(test.Platforms, func(on TestPlatform) bool { return on.Flaky > 0 && !on.Status.Over() })
		k := key{test.Platforms[max(0, live)].Platform, test.Signature}
		if groups[k] == nil || test.Signature == nil {
			groups[k] = &Draft{Platform: k.platform, Signature: k.signature}
		}
		test.Draft = groups[k]
		test.Draft.Tests = append(test.Draft.Tests, test)
	}
}
