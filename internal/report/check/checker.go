package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// checker sets fresh failures against the history of one place.
type checker struct {
	*report.Report
	target
}

func newChecker(r *report.Report, origin Origin) *checker { return &checker{r, locate(r, origin)} }

// evidence is what the history holds on one fresh failure.
type evidence struct {
	*freshFailure
	// id is report.NoTest if the history does not know the test, and page is nil if it has none.
	id   history.TestID
	page *report.Test
	// flakyGroups are the ways in which it has flaked.
	flakyGroups []*report.FailureGroup
}

func (c *checker) answer(fresh *freshFailure) (Finding, error) {
	e := evidence{freshFailure: fresh, id: report.NoTest}
	if id, ok := c.History.FindTest(fresh.recorded); ok && fresh.recorded != "" {
		e.id, e.page = id, c.TestOf(id)
	} else {
		e.page = c.reportedTest(fresh.Test)
	}
	if e.page != nil {
		var err error
		if e.flakyGroups, err = e.page.FlakyGroups(); err != nil {
			return Finding{}, err
		}
	}
	finding := Finding{Test: fresh.Test, Signature: fresh.Signature.Key, Title: fresh.Signature.Title}
	c.describe(&finding, e.page)
	for _, rule := range []func(evidence, *Finding) bool{c.broken, c.failingNow, c.ownFlake, c.sharedSignatureFlake,
		c.reportedFlake, c.otherFlake} {
		if rule(e, &finding) {
			return finding, nil
		}
	}
	finding.Answer, finding.Reason = NotOnRecord, c.cleanRecord(e)
	return finding, nil
}

// ownFlake finds that the test has flaked in this way, here, and still does.
func (c *checker) ownFlake(e evidence, finding *Finding) bool {
	group := c.sameGroup(e)
	if group == nil {
		return false
	}
	builders := c.flakyBuilders(group.Failures)
	here := slices.DeleteFunc(slices.Clone(builders), func(b *report.Builder) bool { return !c.isLike(b) })
	if len(here) == 0 {
		finding.Answer = NewPlatform
		finding.Reason = fmt.Sprintf("It has flaked this way on %s, but never on %s", platformList(builders), c.name)
		return true
	}
	if slices.Contains(here, c.builder) {
		here = []*report.Builder{c.builder}
	}
	runs := c.RunsOf(e.id)
	record := runs.Stats(time.Time{}, here...)
	if record.Runs > 0 {
		finding.Flake, finding.Issue = newFlake(record.Rate, record.Status, here), c.issue(e.page.TrackerOn(here...))
	}
	switch own := c.ownRate(runs, here); {
	case own.Flaky == 0 && own.Differs(record.Rate):
		finding.Answer = NewPlatform
		finding.Reason = fmt.Sprintf("It flakes this way on %s, but has not in %s on %s", here[0].Name,
			plain.Count(own.Runs, "run"), c.builder.Name)
	case record.Status == trend.StatusFixed:
		finding.Answer = NewWay
		finding.Reason = fmt.Sprintf("It used to flake this way, but that was fixed: it has not in %s",
			plain.Count(record.QuietRuns, "run"))
	case record.Flaky == 0:
		finding.Answer, finding.Reason = KnownFlake,
			"It has failed this way and then passed in try builds on "+platformList(here)
	default:
		finding.Answer = KnownFlake
		finding.Reason = fmt.Sprintf("Its flake rate on %s is %s, %s", platformList(here),
			plain.Rate(record.Flaky, record.Runs), c.likeness(e, group, here))
	}
	return true
}

// sameGroup returns the way of flaking that the fresh failure matches. A history
// that records no output matches any, unless it only ever saw passes on retry.
func (c *checker) sameGroup(e evidence) *report.FailureGroup {
	for _, group := range e.flakyGroups {
		if group.Key == e.Signature.Key {
			return group
		}
	}
	if len(e.flakyGroups) == 1 && isUnrecorded(e, e.flakyGroups[0]) &&
		slices.ContainsFunc(e.flakyGroups[0].Failures,
			func(i int32) bool { return !c.History.Failures[i].Retried && c.isFlaky(i) }) {
		return e.flakyGroups[0]
	}
	return nil
}

func isUnrecorded(e evidence, group *report.FailureGroup) bool {
	return group.Key == signature.Of(e.recorded, history.KindFail, "").Key
}

func (c *checker) likeness(e evidence, group *report.FailureGroup, here []*report.Builder) string {
	if isUnrecorded(e, group) {
		return "though no output is on record to compare"
	}
	times := 0
	for _, i := range group.Failures {
		if c.isFlaky(i) && slices.Contains(here, c.BuilderOf(c.History.Failures[i].Build)) {
			times++
		}
	}
	return "and it has failed this same way " + plain.Count(times, "time")
}

// sharedSignatureFlake finds a failure with a strong signature that strikes one test after another.
func (c *checker) sharedSignatureFlake(e evidence, finding *Finding) bool {
	i := slices.IndexFunc(c.Signatures, func(s *report.Signature) bool { return s.Key == e.Signature.Key })
	if i < 0 || e.Signature.Weak {
		return false
	}
	shared := c.Signatures[i]
	var tests []*report.Test
	failures := slices.DeleteFunc(slices.Clone(shared.Failures), func(i int32) bool {
		f := c.History.Failures[i]
		test := c.TestOf(f.Test)
		if !c.isLike(c.BuilderOf(f.Build)) || test.Status == trend.StatusFixed {
			return true
		}
		if !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
		return false
	})
	if len(tests) < 2 {
		return false
	}
	finding.Answer, finding.Page = KnownFlake, c.address(shared.Path)
	finding.Reason = fmt.Sprintf("The same failure has come and gone %s in %s on %s", plain.Count(len(failures), "time"),
		plain.Count(len(tests), "other test"), platformList(c.flakyBuilders(failures)))
	for _, test := range tests {
		finding.Issue = cmp.Or(finding.Issue, c.issue(test.Tracker()))
	}
	return true
}

// otherFlake finds that the test has flaked, but not like this.
func (c *checker) otherFlake(e evidence, finding *Finding) bool {
	switch {
	case len(e.flakyGroups) == 0 && finding.Issue != nil && e.page.Tracker().Flaky:
		finding.Reason = "An issue reports it as flaky, but nothing on record shows this failure"
	case len(e.flakyGroups) == 0:
		return false
	case isUnrecorded(e, e.flakyGroups[0]) && len(e.flakyGroups) == 1:
		finding.Reason = "When it has flaked, it has always passed on a retry; this time it did not"
	case e.Signature.Blank:
		finding.Reason = "It flakes, but this log has too little output to compare with; run the tests verbosely"
	default:
		finding.Reason = fmt.Sprintf("It flakes with “%s”, but has never flaked like this", e.flakyGroups[0].Title)
	}
	finding.Answer = NewWay
	return true
}

func (c *checker) cleanRecord(e evidence) string {
	if e.id == report.NoTest {
		return "No test of this name is on record"
	}
	record := c.TestSummary(e.id)
	if failures := record.Failures.Total(); failures > 0 {
		return fmt.Sprintf("It has not flaked in %s, and is not broken here; it last failed on %s",
			plain.Count(record.Runs, "run"), when(c.Build(record.LastFailure)))
	}
	return "It has never failed in " + plain.Count(record.Runs, "run")
}

func (c *checker) isFlaky(failure int32) bool {
	return c.Verdicts.Of(int(failure)) == verdict.Flaky
}

// flakyBuilders returns the builders on which some of these failures were flakes.
func (c *checker) flakyBuilders(failures []int32) []*report.Builder {
	var builders []*report.Builder
	for _, i := range failures {
		if builder := c.BuilderOf(c.History.Failures[i].Build); c.isFlaky(i) && !slices.Contains(builders, builder) {
			builders = append(builders, builder)
		}
	}
	return builders
}

// ownRate is the test's rate on the log's own builder, if that is known and not among these.
func (c *checker) ownRate(runs *report.Runs, builders []*report.Builder) stats.Rate {
	if c.builder == nil || slices.Contains(builders, c.builder) {
		return stats.Rate{}
	}
	return runs.Between(time.Time{}, c.End.Add(time.Second), c.builder).Rate
}
