package report

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"flakeboard/internal/analysis/cause"
	"flakeboard/internal/analysis/correction"
	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/store"
	"flakeboard/internal/text/secret"
)

// Past is a store's builds and issues, with their verdicts and the state that follows from those.
type Past struct {
	Config   *config.Config
	History  *history.Snapshot
	Verdicts *verdict.Verdicts
	State    *state.State
	// Issues are newest first.
	Issues []*Issue
	// Start and End bound the builds, and are zero without any.
	Start, End time.Time
	// RedAnyway means that most builds which a flake failed had other failures too, so that few builds count as Red.
	RedAnyway bool
	// LeadsWithFailures means that the lead figure is flaky failures per build (lead.go).
	LeadsWithFailures bool
	// Omissions are what the latest collection left out, and what had to be assumed.
	Omissions []history.Omission
	// Unmatched are the rules in site.toml that match nothing, and the lines of CODEOWNERS that are skipped.
	Unmatched []*config.Error

	// asOf is the last second of the day that is replayed, or zero.
	asOf      time.Time
	store     *store.Reader
	clones    clones
	masker    *secret.Masker
	finder    func() *correction.Finder
	summaries map[history.TestID]bool
	// leadFailures counts, for each build, the failures that add to the lead figure.
	leadFailures []int32
	// testedBefore counts, for each BuildID, the tested builds with a lower id.
	testedBefore func() []int32
	// recentRuns is a small cache, since each block of a test's page asks for the same Runs.
	recentRuns [32]atomic.Pointer[Runs]
	// recentCauses is the same for causes, because many lists rank the same few causes.
	recentCauses [32]atomic.Pointer[causeRuns]
}

func loadPast(site *config.Config, options Options) (p *Past, err error) {
	p = &Past{Config: site, masker: site.Masker()}
	if !options.AsOf.IsZero() {
		p.asOf = options.AsOf.UTC().Truncate(day).Add(day - time.Second)
	}
	signer := &store.Signer{Version: signature.Version, Sign: prepare.Signer(p.masker)}
	filter := store.Filter{Until: p.asOf, RerunDelay: options.RerunDelay, Signer: signer, Repair: prepare.Builds(site)}
	if p.store, err = store.Open(site.Store, filter); err != nil {
		return nil, err
	}
	loaded := p.store.Loaded
	p.History, p.End = loaded.Snapshot, loaded.Snapshot.End
	prepare.Snapshot(p.History, site)
	p.Omissions = slices.Concat(loaded.Omissions, p.History.Assumptions)
	p.store.FollowRenames(p.History)
	p.finder = sync.OnceValue(func() *correction.Finder { return correction.NewFinder(p.History) })
	p.testedBefore = sync.OnceValue(func() []int32 { return countTested(p.History) })

	overrules, err := p.overrules()
	if err == nil {
		err = p.loadClones()
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.Verdicts = verdict.Classify(p.History, overrules...)
	if builds := p.Verdicts.Order.Builds; len(builds) > 0 {
		p.Start = p.TimeOf(builds[0])
	}
	p.RedAnyway, p.summaries = isRedAnyway(p), findSummaries(p)
	p.chooseLead()
	p.Issues = readIssues(p, loaded.Issues)
	p.State = state.Build(p.Verdicts, cause.Find(p.Verdicts, p.summaries, reportedTogether(p.Issues)))
	return p, nil
}

// findSummaries finds the rows that are a job's result, unless site.toml says what they are.
func findSummaries(p *Past) map[history.TestID]bool {
	summaries := cause.Summaries(p.History)
	for _, rule := range p.Config.Tests {
		if rule.Ignore != nil {
			for _, test := range p.FindTests(rule.Name) {
				delete(summaries, test)
			}
		}
	}
	return summaries
}

// Close lets go of the store. After that, outputs and results can no longer be read.
func (p *Past) Close() error { return p.store.Close() }

// IsSummary reports whether a test is a job's summary row.
func (p *Past) IsSummary(test history.TestID) bool { return p.summaries[test] }

// Build returns a build of the history.
func (p *Past) Build(id history.BuildID) *history.BuildRecord { return &p.History.Builds[id] }

// StartOf is a build's Start, from a compact copy that is much faster to read.
func (p *Past) StartOf(id history.BuildID) int64 { return p.Verdicts.Order.Starts[id] }

// TimeOf is the start of a build, and zero for NoBuild.
func (p *Past) TimeOf(id history.BuildID) time.Time {
	if id == history.NoBuild {
		return time.Time{}
	}
	return time.Unix(p.StartOf(id), 0).UTC()
}

// unix returns a moment in Unix seconds. The zero moment stands for the present.
func unix(moment time.Time) int64 {
	if moment.IsZero() {
		return history.End
	}
	return moment.Unix()
}

// SortNewestFirst sorts indexes of History.Failures.
func (p *Past) SortNewestFirst(failures []int32) {
	all := p.History.Failures
	slices.SortFunc(failures, func(a, b int32) int {
		return cmp.Or(cmp.Compare(p.StartOf(all[b].Build), p.StartOf(all[a].Build)), cmp.Compare(a, b))
	})
}

// EachStep calls visit, in order, with the tests that each step of each wanted build names.
func (p *Past) EachStep(wanted func(history.BuildID) bool, visit func(history.BuildID, history.NamedStep)) error {
	return p.store.EachStep(wanted, func(build history.BuildID, step *history.NamedStep) bool {
		if step != nil {
			visit(build, *step)
		}
		return true
	})
}

// EachNamed is EachStep for all of a build's steps together. It stops when visit returns false.
func (p *Past) EachNamed(wanted func(history.BuildID) bool, visit func(history.BuildID, history.NamedTests) bool) error {
	all := history.NamedTests{Ran: roaring.New(), Skipped: roaring.New()}
	return p.store.EachStep(wanted, func(build history.BuildID, step *history.NamedStep) bool {
		if step == nil {
			defer all.Ran.Clear()
			defer all.Skipped.Clear()
			return visit(build, all)
		}
		all.Ran.Or(step.Ran)
		all.Skipped.Or(step.Skipped)
		return true
	})
}

// TestSummary is the plain counts of any test, whether or not it has a page.
type TestSummary struct {
	// Runs counts every build in which the test ran, try builds and assumed passes included.
	Runs     int
	Failures VerdictCounts
	// LastFailure is the newest build in which the test failed, or history.NoBuild.
	LastFailure history.BuildID
}

// TestSummary is cheap enough to call for every test.
func (p *Past) TestSummary(test history.TestID) TestSummary {
	summary, before := TestSummary{LastFailure: history.NoBuild}, p.testedBefore()
	for first, end := range p.History.Spans(test) {
		summary.Runs += int(before[end] - before[first])
	}
	first, end := p.History.FailuresOf(test)
	for i := first; i < end; i++ {
		summary.Failures[p.Verdicts.Of(i)]++
		if build := p.History.Failures[i].Build; i == first || p.StartOf(build) > p.StartOf(summary.LastFailure) {
			summary.LastFailure = build
		}
	}
	return summary
}

func countTested(s *history.Snapshot) []int32 {
	counts := make([]int32, len(s.Builds)+1)
	for i := range s.Builds {
		counts[i+1] = counts[i] + int32(count(s.Tested.Test(uint(i))))
	}
	return counts
}

// OnMainLine widens a window until both its ends are builds of a main line, whose revisions bound a range of commits.
// An end for which there is no such build stays as it is.
func (p *Past) OnMainLine(w trend.Window) trend.Window {
	order := p.Verdicts.Order
	nearest := func(build history.BuildID, step int) history.BuildID {
		if build == history.NoBuild || !p.Build(build).Try {
			return build
		}
		for at := int(order.Position[build]); at >= 0 && at < len(order.Builds); at += step {
			if !p.Build(order.Builds[at]).Try {
				return order.Builds[at]
			}
		}
		return build
	}
	return trend.Window{After: nearest(w.After, -1), By: nearest(w.By, 1)}
}
