package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// maxSamples of a signature's newest failures show what it prints, and maxOutputs of them are read whole.
const (
	maxSamples = 200
	maxOutputs = 60
)

// indexer makes an index from a report.
type indexer struct {
	*report.Report
	index *index
	// broken holds the tests that may be in a regression that has not ended.
	broken map[history.TestID]bool
	ends   [][]history.BuildID
}

func newIndex(r *report.Report) (*index, error) {
	x := &indexer{Report: r, index: &index{farm: farmOf(r), shards: map[int]*shard{}}, broken: map[history.TestID]bool{}}
	for _, regression := range r.Verdicts.Regressions {
		for _, test := range regression.Tests {
			x.broken[test] = x.broken[test] || !regression.Ended()
		}
	}
	x.ends = x.doubtfulEnds()
	records := make([]testRecord, len(r.History.Tests))
	err := report.InParallel(len(records), func(id int) (err error) {
		records[id], err = x.recordOf(history.TestID(id))
		return err
	})
	if err := cmp.Or(err, x.countPeers(records)); err != nil {
		return nil, err
	}
	var reported []testRecord
	for _, test := range r.Tests {
		if test.ID == history.NoTest {
			reported = append(reported, x.withIssues(testRecord{Name: test.Name}, test))
		}
	}
	former := x.addCorrections(records)
	for _, record := range slices.Concat(records, reported, former) {
		s, _ := x.index.shard(testname.Stem(record.Name))
		s.Tests = append(s.Tests, record)
	}
	for _, shared := range r.Signatures {
		x.addShared(shared)
	}
	return x.index, nil
}

func farmOf(r *report.Report) farm {
	f := farm{Simulated: r.History.Simulated, Start: r.Start, End: r.End}
	for _, b := range r.History.Builders {
		f.Builders = append(f.Builders, builder{Name: b.Name, RunsOn: b.RunsOn})
	}
	for _, failure := range r.History.Failures {
		if v := &r.History.Variants[failure.Variant]; !signature.IsUnrecorded(v.Signature) {
			f.Builders[r.Build(failure.Build).Builder].HasOutput = true
		}
	}
	f.Branches = []string{prepare.CommonestBranch(r.History.Builds)}
	for i := range r.History.Builds {
		if b := &r.History.Builds[i]; !b.Try && !slices.Contains(f.Branches, b.Branch) {
			f.Branches = append(f.Branches, b.Branch)
		}
	}
	return f
}

func (x *indexer) recordOf(id history.TestID) (testRecord, error) {
	summary := x.TestSummary(id)
	record := testRecord{Name: x.History.Tests[id], Runs: summary.Runs, Failures: summary.Failures.Total()}
	if record.Failures > 0 {
		record.LastFailure = when(x.Build(summary.LastFailure))
	}
	for i, end := x.History.FailuresOf(id); i < end; i++ {
		if overrule := x.Verdicts.OverruleOf(i); overrule != nil && overrule.Is != verdict.Flaky {
			record.Overruled = overrule.Why
		}
	}
	test := x.TestOf(id)
	if test == nil && !x.broken[id] && summary.Failures[verdict.Undecided] == 0 {
		return record, nil
	}
	runs := x.RunsOf(id)
	// Outputs are costly to read, and most undecided failures are long over.
	if test == nil && len(runs.BrokenAt(x.End)) == 0 && len(x.awaitingVerdict(id, runs)) == 0 {
		return record, nil
	}
	samples, err := x.samplesOf(id)
	if err != nil {
		return record, err
	}
	record.Failing = x.failingRecords(id, runs, samples)
	if test == nil {
		return record, nil
	}
	record.Failing = append(record.Failing, x.streaksOf(id, samples)...)
	x.addFlakes(&record, id, samples)
	for _, on := range test.Platforms {
		for _, b := range on.Platform.Builders {
			if rate := runs.On(b).Rate; rate.Runs > 0 {
				record.Builders = append(record.Builders, testOnBuilder{
					Builder: b.ID, Rate: rate, Status: on.Status, QuietRuns: on.QuietRuns, Issue: x.issue(test.TrackerOn(b)),
				})
			}
		}
	}
	record.Status = test.Status
	return x.withIssues(record, test), nil
}

func (x *indexer) withIssues(record testRecord, test *report.Test) testRecord {
	record.Page = x.Config.BaseURL + test.Path
	record.Issue, record.Reported = x.issue(test.Tracker()), test.Tracker() != nil
	if other := test.OtherIssueAt(time.Time{}); test.Flaky == 0 || test.Status == trend.StatusBroken {
		record.Issue = cmp.Or(record.Issue, x.issue(other))
	}
	for _, issue := range test.Issues {
		if !issue.Flaky || issue.IsClosed() || len(issue.Facts.Failures) == 0 {
			continue
		}
		reported := reportRecord{Issue: x.issue(issue)}
		for _, pasted := range issue.Facts.Failures {
			reported.Keys = append(reported.Keys, pasted.Signature.Key)
		}
		for _, seen := range issue.Facts.Platforms {
			reported.Platforms = append(reported.Platforms, seen.Platform)
		}
		record.Reports = append(record.Reports, reported)
	}
	return record
}

// samplesOf returns a test's newest failures of each signature, oldest first.
func (x *indexer) samplesOf(id history.TestID) (map[history.SignatureID][]signature.Sample, error) {
	outputs, err := x.OutputsOf(id, maxOutputs)
	bySignature := map[history.SignatureID][]int{}
	for i, end := x.History.FailuresOf(id); i < end; i++ {
		bySignature[x.History.Failures[i].Signature] = append(bySignature[x.History.Failures[i].Signature], i)
	}
	samples := map[history.SignatureID][]signature.Sample{}
	for signature, failures := range bySignature {
		// What a regression printed must not pass for the flake's, if they share a signature.
		if flaky := slices.DeleteFunc(slices.Clone(failures), x.isRegression); len(flaky) > 0 {
			failures = flaky
		}
		slices.SortStableFunc(failures, func(a, b int) int {
			return cmp.Compare(x.StartOf(x.History.Failures[a].Build), x.StartOf(x.History.Failures[b].Build))
		})
		for _, i := range failures[max(0, len(failures)-maxSamples):] {
			samples[signature] = append(samples[signature], x.sample(i, outputs[i]))
		}
	}
	return samples, err
}

func (x *indexer) isRegression(failure int) bool { return x.Verdicts.Of(failure) == verdict.Regression }

func (x *indexer) sample(failure int, output string) signature.Sample {
	s, f := x.History, &x.History.Failures[failure]
	return signature.Sample{
		Variant: &s.Variants[f.Variant], Test: s.Tests[f.Test], Numbers: s.Numbers[f.Numbers], Output: output,
	}
}

func (x *indexer) addFlakes(record *testRecord, id history.TestID, samples map[history.SignatureID][]signature.Sample) {
	s := x.History
	flakes := map[history.SignatureID]*flakeRecord{}
	first, end := s.FailuresOf(id)
	for i := first; i < end; i++ {
		f := &s.Failures[i]
		if x.Verdicts.Of(i) != verdict.Flaky {
			continue
		}
		if flakes[f.Signature] == nil {
			flakes[f.Signature] = &flakeRecord{
				Signature: s.Signatures[f.Signature].Signature, Profile: signature.NewProfile(samples[f.Signature]),
				Failures: map[history.BuilderID]int{},
			}
		}
		flake := flakes[f.Signature]
		flake.Failures[x.Build(f.Build).Builder]++
		flake.Confirmed = flake.Confirmed || x.Verdicts.Confirmed(i) || x.Verdicts.OverruleOf(i) != nil
		flake.Final = flake.Final || !f.Retried
		if i == first || s.Failures[i-1].Build != f.Build-1 {
			flake.Separate++
		}
	}
	for _, id := range slices.Sorted(maps.Keys(samples)) {
		if flakes[id] != nil {
			record.Flakes = append(record.Flakes, *flakes[id])
		} else if len(flakes) > 0 {
			record.Others = append(record.Others, signature.NewProfile(samples[id]))
		}
	}
	slices.SortStableFunc(record.Flakes, func(a, b flakeRecord) int { return cmp.Compare(b.Separate, a.Separate) })
}

func (x *indexer) failingRecords(
	id history.TestID, runs *report.Runs, samples map[history.SignatureID][]signature.Sample,
) (records []failingRecord) {
	for _, regression := range runs.BrokenAt(x.End) {
		last, ok := x.History.FailureIn(id, regression.LastBad)
		if !ok {
			continue
		}
		record := x.failing(regression.FirstBad, x.History.Failures[last].Signature, samples)
		record.Builders = regression.Builders
		for _, b := range x.Builders {
			if runs.Between(x.TimeOf(regression.FirstBad), x.End.Add(time.Second), b).Runs > 0 {
				record.Spared = append(record.Spared, b.ID)
			}
		}
		records = append(records, record)
	}
	for _, f := range x.awaitingVerdict(id, runs) {
		record := x.failing(f.Build, f.Signature, samples)
		record.Undecided, record.Builders = true, []history.BuilderID{x.Build(f.Build).Builder}
		records = append(records, record)
	}
	return records
}

// awaitingVerdict returns the undecided failures in a test's newest runs on the main lines.
func (x *indexer) awaitingVerdict(id history.TestID, runs *report.Runs) (failures []history.FailureRecord) {
	for i, end := x.History.FailuresOf(id); i < end; i++ {
		f := x.History.Failures[i]
		if x.Verdicts.Of(i) == verdict.Undecided && !x.Build(f.Build).Try && runs.IsNewest(f.Build) {
			failures = append(failures, f)
		}
	}
	return failures
}

func (x *indexer) failing(
	since history.BuildID, id history.SignatureID, samples map[history.SignatureID][]signature.Sample,
) failingRecord {
	return failingRecord{
		Branch: x.Build(since).Branch, Since: when(x.Build(since)),
		Profile: signature.NewProfile(samples[id]), Blank: x.History.Signatures[id].Blank,
	}
}

func (x *indexer) addShared(s *report.Signature) {
	if len(s.Tests) < 2 {
		return
	}
	shared := sharedFlake{
		Signature: s.Signature, Page: x.Config.BaseURL + s.Path, Tests: map[history.BuilderID][]history.TestID{},
	}
	var samples []signature.Sample
	atOnce := map[history.BuildID]int{}
	for _, i := range s.Failures {
		f := &x.History.Failures[i]
		test, builder := x.TestOf(f.Test), x.Build(f.Build).Builder
		// Two tests are all that an answer needs. One that is gone may only have been renamed to the other.
		if tests := shared.Tests[builder]; !test.Status.Over() && len(tests) < 3 && !slices.Contains(tests, f.Test) {
			shared.Tests[builder] = append(tests, f.Test)
			shared.Issue = cmp.Or(shared.Issue, x.issue(test.Tracker()))
		}
		atOnce[f.Build]++
		shared.MostAtOnce = max(shared.MostAtOnce, atOnce[f.Build])
		if len(samples) < maxSamples {
			samples = append(samples, x.sample(int(i), ""))
		}
	}
	slices.Reverse(samples)
	shared.Profile = signature.NewProfile(samples)
	for _, shared.Key = range shared.Profile.Keys {
		into, _ := x.index.shard(shared.Key)
		into.Shared = append(into.Shared, shared)
	}
}

func (x *indexer) issue(issue *report.Issue) *Issue {
	if issue == nil {
		return nil
	}
	described := &Issue{Title: issue.Title, Closed: issue.IsClosed(), URL: cmp.Or(issue.URL, x.Config.BaseURL+issue.Path)}
	if issue.Number > 0 {
		described.Number = &issue.Number
	}
	return described
}

// when dates a build, and gives its commit if it has one.
func when(build *history.BuildRecord) string {
	date := build.Time().Format(time.DateOnly)
	if build.Revision == "" {
		return date
	}
	return date + " (" + plain.Revision(build.Revision) + ")"
}

func shortBranch(branch string) string {
	return strings.TrimPrefix(strings.TrimPrefix(branch, "refs/heads/"), "origin/")
}
