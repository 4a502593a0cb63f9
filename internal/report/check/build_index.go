package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/analysis/parallel"
	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// maxSamples of a signature's newest failures show what it prints, and maxOutputs of them are read whole.
// The store keeps one output a day, so that is at least a month. Reading outputs is most of the index's cost.
const (
	maxSamples = 200
	maxOutputs = 30
)

// indexer copies from the state what check needs. A large farm's records take over 100 MB, so it makes them one shard
// at a time.
type indexer struct {
	*report.Core
	farm       farm
	newProfile func([]signature.Sample) signature.Profile
	// begun holds each shard without the records of the tests in detailed.
	begun    [shards]shard
	detailed [shards][]history.TestID
	// hasBranches means that the history has builds of several branches, besides those of pull requests.
	hasBranches bool
	// hasOneLine marks the builders whose builds are all of one branch, and of no pull request.
	hasOneLine []bool
	// recentSteps is indexed by BuilderID.
	recentSteps [][]recentStep
	// rules and parentOutputs hold those fields of each test's record.
	rules         map[history.TestID][]int
	parentOutputs map[history.TestID][]string
}

// newIndex builds the whole index in memory.
func newIndex(r *report.Core) (*index, error) {
	x, err := newIndexer(r, signature.NewProfile)
	if err != nil {
		return nil, err
	}
	var all [shards]*shard
	err = parallel.Try(shards, func(n int) (err error) {
		all[n], err = x.shard(n)
		return err
	})
	return &index{farm: x.farm, shards: maps.Collect(slices.All(all[:]))}, err
}

func newIndexer(r *report.Core, newProfile func([]signature.Sample) signature.Profile) (*indexer, error) {
	x := &indexer{Core: r, farm: farmOf(r), newProfile: newProfile, rules: rulesByTest(r), parentOutputs: parentOutputsByTest(r)}
	x.hasBranches = slices.ContainsFunc(r.History.Builds, func(b history.BuildRecord) bool {
		return b.Change == "" && b.Branch != x.farm.Branches[0]
	})
	for _, b := range r.History.Builders {
		builds := r.History.Builds[b.First:b.End]
		isOther := func(other history.BuildRecord) bool { return other.Change != "" || other.Branch != builds[0].Branch }
		x.hasOneLine = append(x.hasOneLine, !slices.ContainsFunc(builds, isOther))
	}
	x.fileTests()
	for _, shared := range r.Signatures {
		x.addShared(shared)
	}
	return x, x.readRecentSteps()
}

// fileTests puts each name into its shard. A test that has never failed needs only its name and a count of runs.
func (x *indexer) fileTests() {
	for i, name := range x.History.Tests {
		id, n := history.TestID(i), shardOf(x.farm.wordOf(name))
		if first, end := x.History.FailuresOf(id); first < end || x.rules[id] != nil || x.parentOutputs[id] != nil || x.TestOf(id) != nil {
			x.detailed[n] = append(x.detailed[n], id)
		} else {
			x.begun[n].Passing = append(x.begun[n].Passing, passingTest{Name: name, Runs: x.TestSummary(id).Runs})
		}
	}
	var onlyInIssues []testRecord
	for _, test := range x.Tests {
		if test.ID == history.NoTest {
			onlyInIssues = append(onlyInIssues, x.withIssues(testRecord{Name: test.Name}, test))
		}
	}
	for _, record := range slices.Concat(onlyInIssues, x.formerNames()) {
		s := &x.begun[shardOf(x.farm.wordOf(record.Name))]
		s.Tests = append(s.Tests, record)
	}
}

// shard completes one shard. Different shards can be made at the same time.
func (x *indexer) shard(n int) (_ *shard, err error) {
	s, records := x.begun[n], make([]testRecord, len(x.detailed[n]))
	for i, id := range x.detailed[n] {
		if records[i], err = x.recordOf(id); err != nil {
			return nil, err
		}
	}
	s.Tests = slices.Concat(records, s.Tests)
	return &s, nil
}

func farmOf(r *report.Core) farm {
	f := farm{Simulated: r.History.Simulated, Start: r.Start, End: r.End, CrowdedStems: crowdedStems(r.History.Tests)}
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
	record := testRecord{
		Name: x.History.Tests[id], Runs: summary.Runs, Failures: summary.Failures.Total(),
		Rules: x.rules[id], ParentOutputs: x.parentOutputs[id],
	}
	if record.Failures > 0 {
		record.LastFailure = when(x.Build(summary.LastFailure))
	}
	for i, end := x.History.FailuresOf(id); i < end; i++ {
		if overrule := x.Verdicts.OverruleOf(i); overrule != nil && overrule.Is != verdict.Flaky {
			record.Overruled = overrule.Why
		}
	}
	records := x.State.OfTest(id)
	if test := x.TestOf(id); test != nil {
		record = x.withIssues(record, test)
	}
	// Outputs are costly to read, and matter only for a flake, a machine fault, or a streak that has not ended.
	faults, hasFault := x.repeatedFaults(id)
	isFlaky, isFailing := len(records.Flakes)+len(faults) > 0, len(records.Broken(state.Suspected)) > 0
	if !isFlaky && !isFailing && !hasFault {
		return record, nil
	}
	outputs := maxOutputs
	if !isFlaky && !isFailing {
		outputs = 1 // That shows what the test prints when a fault of the machine hits it.
	}
	samples, err := x.samplesOf(id, outputs)
	if err != nil {
		return record, err
	}
	if isFailing {
		record.Failing = x.failingRecords(records, x.RunsOf(id), samples)
	}
	if !isFlaky {
		maps.DeleteFunc(samples, func(id history.SignatureID, _ []signature.Sample) bool { return !x.Verdicts.BelongsToMachine(id) })
	}
	if x.addFlakes(&record, records, faults, samples); !isFlaky {
		return record, nil
	}
	runs := x.RunsOf(id)
	for _, platform := range x.Platforms {
		on := x.StatsOn(runs, platform.Builders...)
		for _, b := range platform.Builders {
			if rate := runs.On(b).Rate; rate.Runs > 0 {
				peers, format := x.usualPeers(id, b.ID)
				record.Builders = append(record.Builders, testOnBuilder{
					Builder: b.ID, Rate: rate, Branches: x.branchRates(runs, b), Streak: runs.SuspectStreak(b),
					Status: on.Status, Issue: x.trackerOn(id, b), Peers: peers, Format: format,
				})
			}
		}
	}
	return record, nil
}

func (x *indexer) withIssues(record testRecord, test *report.Test) testRecord {
	record.Page, record.Status = x.Config.BaseURL+test.Path, test.Status
	record.Issue, record.Reported = x.issue(test.Tracker()), test.Tracker() != nil
	if other := test.OtherIssueAt(time.Time{}); len(test.FlakyBuilders()) == 0 || test.Status == state.Broken {
		record.Issue = cmp.Or(record.Issue, x.issue(other))
	}
	return record
}

// samplesOf returns a test's newest failures of each signature, oldest first. So many of each have their output.
func (x *indexer) samplesOf(id history.TestID, withOutput int) (map[history.SignatureID][]signature.Sample, error) {
	outputs, err := x.OutputsOf(id, withOutput)
	bySignature := map[history.SignatureID][]int{}
	for i, end := x.History.FailuresOf(id); i < end; i++ {
		bySignature[x.History.Failures[i].Signature] = append(bySignature[x.History.Failures[i].Signature], i)
	}
	samples := map[history.SignatureID][]signature.Sample{}
	for signature, failures := range bySignature {
		// A regression may share a flake's signature. Its output must not count as the flake's output.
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
		Variant: &s.Variants[f.Variant], Kind: f.Kind, Test: s.Tests[f.Test], Numbers: s.Numbers[f.Numbers], Output: output,
	}
}

func (x *indexer) addFlakes(record *testRecord, records state.Set, faults []int32, samples map[history.SignatureID][]signature.Sample) {
	flakes := map[history.SignatureID]*flakeRecord{}
	for id, evidence := range records.Evidence() {
		flakes[id] = &flakeRecord{
			Signature: x.History.Signatures[id].Signature, Profile: x.newProfile(samples[id]), Evidence: evidence,
			Statuses: map[history.BuilderID]state.Status{},
		}
	}
	for _, i := range records.Failures() {
		f := &x.History.Failures[i]
		flake, builder := flakes[f.Signature], x.Build(f.Build).Builder
		flake.Failures++
		if build := x.Build(f.Build); build.Change == "" && !slices.Contains(flake.Branches, build.Branch) {
			flake.Branches = append(flake.Branches, build.Branch)
		}
		flake.Final = flake.Final || f.StayedFailed()
		if _, seen := flake.Statuses[builder]; !seen {
			flake.Statuses[builder] = records.StatusWith(f.Signature, builder)
		}
	}
	for _, i := range faults {
		f := &x.History.Failures[i]
		if flakes[f.Signature] == nil {
			flakes[f.Signature] = &flakeRecord{
				Signature: x.History.Signatures[f.Signature].Signature, Profile: x.newProfile(samples[f.Signature]),
				Statuses: map[history.BuilderID]state.Status{}, OfMachine: true,
			}
		}
		flake, builder := flakes[f.Signature], x.Build(f.Build).Builder
		flake.Failures, flake.Separate = flake.Failures+1, flake.Separate+1
		flake.Statuses[builder] = x.CauseOf(int(i)).Status
	}
	for _, id := range slices.Sorted(maps.Keys(samples)) {
		if flakes[id] != nil {
			record.Flakes = append(record.Flakes, *flakes[id])
		} else {
			record.Others = append(record.Others, x.newProfile(samples[id]))
		}
	}
	slices.SortStableFunc(record.Flakes, func(a, b flakeRecord) int { return cmp.Compare(b.Separate, a.Separate) })
}

// failingRecords makes one record of the streaks of each regression, and one of each other streak. Proven breaks come first.
func (x *indexer) failingRecords(
	records state.Set, runs *report.Runs, samples map[history.SignatureID][]signature.Sample,
) (failing []failingRecord) {
	ofRegression := map[*verdict.RegressionRecord]int{}
	for _, streak := range records.Broken(state.Suspected) {
		if n, seen := ofRegression[streak.Regression]; seen && streak.Regression != nil {
			failing[n].Builders = append(failing[n].Builders, streak.Builder)
			continue
		}
		since := streak.Onset().By
		record := failingRecord{
			Undecided: !streak.IsBroken(state.Proven) && !streak.SideBranch, SideBranch: streak.SideBranch,
			Branch: x.Build(since).Branch, Since: when(x.Build(since)), Builders: []history.BuilderID{streak.Builder},
			Profile: x.newProfile(samples[streak.Signature]), Blank: x.History.Signatures[streak.Signature].Blank,
		}
		for _, b := range x.Builders {
			if runs.Between(x.TimeOf(since), time.Time{}, b).Runs > 0 {
				record.Spared = append(record.Spared, b.ID)
			}
		}
		ofRegression[streak.Regression] = len(failing)
		failing = append(failing, record)
	}
	isProven := func(f failingRecord) bool { return !f.Undecided }
	return append(slices.DeleteFunc(slices.Clone(failing), func(f failingRecord) bool { return f.Undecided }),
		slices.DeleteFunc(failing, isProven)...)
}

func (x *indexer) addShared(s *report.Signature) {
	if len(s.Tests) < 2 {
		return
	}
	shared := sharedFlake{
		Signature: s.Signature, Page: x.Config.BaseURL + s.Path, OfMachine: x.Verdicts.BelongsToMachine(s.ID),
		Tests: map[history.BuilderID][]history.TestID{},
	}
	var samples []signature.Sample
	atOnce := map[history.BuildID]int{}
	for _, i := range s.Failures {
		if !x.Verdicts.Counts(int(i)) && !x.Verdicts.IsMachineFault(int(i)) {
			continue
		}
		f := &x.History.Failures[i]
		test, builder := x.TestOf(f.Test), x.Build(f.Build).Builder
		// An answer needs only two tests. A test that no longer runs does not count: it may be the other test's old name.
		if tests := shared.Tests[builder]; (test == nil || !test.Status.Over()) && len(tests) < 3 && !slices.Contains(tests, f.Test) {
			shared.Tests[builder] = append(tests, f.Test)
			shared.Issue = cmp.Or(shared.Issue, x.issue(x.CauseOf(int(i)).Tracker()))
		}
		atOnce[f.Build]++
		shared.MostAtOnce = max(shared.MostAtOnce, atOnce[f.Build])
		if len(samples) < maxSamples {
			samples = append(samples, x.sample(int(i), ""))
		}
	}
	if len(samples) == 0 {
		return // Only one change has had the error, and that excuses nothing.
	}
	slices.Reverse(samples)
	shared.Profile = x.newProfile(samples)
	for _, shared.Key = range shared.Profile.Keys {
		into := &x.begun[shardOf(shared.Key)]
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

func (x *indexer) branchRates(runs *report.Runs, b *report.Builder) (rates []branchRate) {
	// Fewer runs cannot show that a branch is spared.
	const leastRuns = 5
	if !x.hasBranches {
		return nil
	}
	if x.hasOneLine[b.ID] {
		return []branchRate{{x.Build(b.Newest).Branch, runs.On(b).Rate}}
	}
	byBranch := runs.ByBranch(b)
	for _, branch := range slices.Sorted(maps.Keys(byBranch)) {
		if byBranch[branch].Runs >= leastRuns {
			rates = append(rates, branchRate{branch, byBranch[branch]})
		}
	}
	return rates
}

// repeatedFaults returns the machine faults that have hit a test outside outages, and whether there are any. The list is
// empty unless one error has hit the test on one builder often enough for a known flake.
func (x *indexer) repeatedFaults(id history.TestID) (faults []int32, hasFault bool) {
	type place struct {
		signature history.SignatureID
		builder   history.BuilderID
	}
	seen, most := map[place]int{}, 0
	for i, end := x.History.FailuresOf(id); i < end; i++ {
		if f := &x.History.Failures[i]; x.Verdicts.IsMachineFault(i) && x.Verdicts.Hits(i) {
			key := place{f.Signature, x.Build(f.Build).Builder}
			seen[key]++
			faults, most = append(faults, int32(i)), max(most, seen[key])
		}
	}
	if most < x.Config.Check.MinFlakes {
		return nil, most > 0
	}
	return faults, true
}

func (x *indexer) trackerOn(id history.TestID, b *report.Builder) *Issue {
	if test := x.TestOf(id); test != nil {
		return x.issue(test.TrackerOn(b))
	}
	return nil
}
