package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// judge sets fresh failures against the history of one place.
type judge struct {
	*report.Report
	origin
}

func newJudge(r *report.Report, place Place) *judge { return &judge{r, locate(r, place)} }

// evidence is what the history holds on one fresh failure.
type evidence struct {
	*freshFailure
	// id is report.NoTest if the history does not know the test, and page is nil if it has none.
	id   history.TestID
	page *report.Test
	// flakyWays are the ways in which it has flaked.
	flakyWays []*report.Way
}

func (j *judge) answer(fresh *freshFailure) (Finding, error) {
	e := evidence{freshFailure: fresh, id: report.NoTest}
	if id, ok := j.History.FindTest(fresh.recorded); ok && fresh.recorded != "" {
		ways, err := j.WaysOf(id)
		if err != nil {
			return Finding{}, err
		}
		e.id, e.page = id, j.TestOf(id)
		e.flakyWays = slices.DeleteFunc(ways, func(way *report.Way) bool { return way.Verdicts.Flaky == 0 })
	} else {
		e.page = j.reportedTest(fresh.Test)
	}
	finding := Finding{Test: fresh.Test, Signature: fresh.Signature.Key, Title: fresh.Signature.Title}
	j.describe(&finding, e.page)
	for _, rule := range []func(evidence, *Finding) bool{j.broken, j.failingNow, j.ownFlake, j.roamingFlake, j.reportedFlake, j.otherFlake} {
		if rule(e, &finding) {
			return finding, nil
		}
	}
	finding.Answer, finding.Reason = NotOnRecord, j.cleanRecord(e)
	return finding, nil
}

// ownFlake finds that the test has flaked in this way, here, and still does.
func (j *judge) ownFlake(e evidence, finding *Finding) bool {
	way := j.sameWay(e)
	if way == nil {
		return false
	}
	builders := j.flakyBuilders(way.Failures)
	here := slices.DeleteFunc(slices.Clone(builders), func(b *report.Builder) bool { return !j.isLike(b) })
	if len(here) == 0 {
		finding.Answer = NewPlatform
		finding.Reason = fmt.Sprintf("It has flaked this way on %s, but never on %s", platformList(builders), j.name)
		return true
	}
	if slices.Contains(here, j.builder) {
		here = []*report.Builder{j.builder}
	}
	runs := j.RunsOf(e.id)
	record := runs.Measure(time.Time{}, here...)
	if record.Runs > 0 {
		finding.Flake, finding.Issue = newFlake(record.Rate, record.Status, here), j.issue(e.page.TrackerOn(here...))
	}
	switch own := j.ownRate(runs, here); {
	case own.Flaky == 0 && own.Differs(record.Rate):
		finding.Answer = NewPlatform
		finding.Reason = fmt.Sprintf("It flakes this way on %s, but has not in %s on %s", here[0].Name, plain.Count(own.Runs, "run"), j.builder.Name)
	case record.Status == flake.StatusFixed:
		finding.Answer = NewWay
		finding.Reason = fmt.Sprintf("It used to flake this way, but that was fixed: it has not in %s", plain.Count(record.QuietRuns, "run"))
	case record.Flaky == 0:
		finding.Answer, finding.Reason = KnownFlake, "It has failed this way and then passed in try builds on "+platformList(here)
	default:
		finding.Answer = KnownFlake
		finding.Reason = fmt.Sprintf("Its flake rate on %s is %s, %s", platformList(here), plain.Rate(record.Flaky, record.Runs), j.likeness(e, way, here))
	}
	return true
}

// sameWay returns the way of flaking that the fresh failure matches. A history
// that records no output matches any, unless it only ever saw passes on retry.
func (j *judge) sameWay(e evidence) *report.Way {
	for _, way := range e.flakyWays {
		if way.Key == e.Signature.Key {
			return way
		}
	}
	if len(e.flakyWays) == 1 && isUnrecorded(e, e.flakyWays[0]) &&
		slices.ContainsFunc(e.flakyWays[0].Failures, func(i int32) bool { return !j.History.Failures[i].Retried && j.isFlaky(i) }) {
		return e.flakyWays[0]
	}
	return nil
}

func isUnrecorded(e evidence, way *report.Way) bool {
	return way.Key == signature.Of(e.recorded, history.KindFail, "").Key
}

func (j *judge) likeness(e evidence, way *report.Way, here []*report.Builder) string {
	if isUnrecorded(e, way) {
		return "though no output is on record to compare"
	}
	times := 0
	for _, i := range way.Failures {
		if j.isFlaky(i) && slices.Contains(here, j.BuilderOf(j.History.Failures[i].Build)) {
			times++
		}
	}
	return "and it has failed this same way " + plain.Count(times, "time")
}

// roamingFlake finds a failure with a strong signature that strikes one test after another.
func (j *judge) roamingFlake(e evidence, finding *Finding) bool {
	i := slices.IndexFunc(j.Signatures, func(s *report.Signature) bool { return s.Key == e.Signature.Key })
	if i < 0 || e.Signature.Weak {
		return false
	}
	roaming := j.Signatures[i]
	var tests []*report.Test
	failures := slices.DeleteFunc(slices.Clone(roaming.Failures), func(i int32) bool {
		f := j.History.Failures[i]
		test := j.TestOf(f.Test)
		if !j.isLike(j.BuilderOf(f.Build)) || test.Status == flake.StatusFixed {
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
	finding.Answer, finding.Page = KnownFlake, j.address(roaming.Path)
	finding.Reason = fmt.Sprintf("The same failure has come and gone %s in %s on %s", plain.Count(len(failures), "time"),
		plain.Count(len(tests), "other test"), platformList(j.flakyBuilders(failures)))
	for _, test := range tests {
		finding.Issue = cmp.Or(finding.Issue, j.issue(test.Tracker()))
	}
	return true
}

// otherFlake finds that the test has flaked, but not like this.
func (j *judge) otherFlake(e evidence, finding *Finding) bool {
	switch {
	case len(e.flakyWays) == 0 && finding.Issue != nil && e.page.Tracker().Flaky:
		finding.Reason = "An issue reports it as flaky, but nothing on record shows this failure"
	case len(e.flakyWays) == 0:
		return false
	case isUnrecorded(e, e.flakyWays[0]) && len(e.flakyWays) == 1:
		finding.Reason = "When it has flaked, it has always passed on a retry; this time it did not"
	case e.Signature.Blank:
		finding.Reason = "It flakes, but this log has too little output to compare with; run the tests verbosely"
	default:
		finding.Reason = fmt.Sprintf("It flakes with “%s”, but has never flaked like this", e.flakyWays[0].Title)
	}
	finding.Answer = NewWay
	return true
}

func (j *judge) cleanRecord(e evidence) string {
	if e.id == report.NoTest {
		return "No test of this name is on record"
	}
	record := j.OnRecord(e.id)
	if failures := record.Failures.Total(); failures > 0 {
		return fmt.Sprintf("It has not flaked in %s, and is not broken here; it last failed on %s", plain.Count(record.Runs, "run"), when(j.Build(record.LastFailure)))
	}
	return "It has never failed in " + plain.Count(record.Runs, "run")
}

func (j *judge) isFlaky(failure int32) bool {
	return j.Judgement.Verdict(int(failure)) == flake.VerdictFlaky
}

// flakyBuilders returns the builders on which some of these failures were flakes.
func (j *judge) flakyBuilders(failures []int32) []*report.Builder {
	var builders []*report.Builder
	for _, i := range failures {
		if builder := j.BuilderOf(j.History.Failures[i].Build); j.isFlaky(i) && !slices.Contains(builders, builder) {
			builders = append(builders, builder)
		}
	}
	return builders
}

// ownRate is the test's rate on the log's own builder, if that is known and not among these.
func (j *judge) ownRate(runs *report.Runs, builders []*report.Builder) flake.Rate {
	if j.builder == nil || slices.Contains(builders, j.builder) {
		return flake.Rate{}
	}
	return runs.Between(time.Time{}, j.End.Add(time.Second), j.builder).Rate
}
