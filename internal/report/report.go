// Package report works out, once, everything that pages, exports and `check`
// show: platforms, verdicts, rates, harm, statuses, links to issues and work
// lists. A Report is safe for concurrent reads.
package report

import (
	"cmp"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/bits-and-blooms/bitset"
	"golang.org/x/sync/errgroup"

	"flakeboard/internal/analysis/clue"
	"flakeboard/internal/analysis/correction"
	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/store"
	"flakeboard/internal/text/secret"
)

// Options narrow a report.
type Options struct {
	// AsOf, where it is set, uses only what was known by the end of that day.
	AsOf time.Time
	// WithoutOwners leaves the owners out, so that the CODEOWNERS file need not be at hand.
	WithoutOwners bool
}

// Report is a history and all that follows from it.
type Report struct {
	Config   *config.Config
	History  *history.Snapshot
	Verdicts *verdict.Verdicts
	// Start and End bound the builds, and are zero without any.
	Start, End time.Time
	// Totals covers the builds of the whole history.
	Totals

	// Weeks are oldest first. Every Weeks slice in the report is indexed alike.
	Weeks []*Week
	// Quarters are oldest first.
	Quarters []*Quarter
	// RecentWeeks is how many of them a list of recent flakes covers.
	RecentWeeks int
	// HeadlineWeeks are the newest and, while they hold too few builds for a rate, those before it.
	HeadlineWeeks []*Week
	// RedAnyway means that most builds which a flake failed had other failures too, so that few are Red.
	RedAnyway bool
	// Periods are the steps of charts, oldest first, and FailuresByPeriod is indexed alike.
	Periods          []Period
	FailuresByPeriod []VerdictCounts
	// Tests have flaked or are named by an issue. The most harmful comes first.
	Tests []*Test
	// Causes hold every flaky failure. The most harmful comes first.
	Causes []*Cause
	// Platforms are ordered by name, and Builders are indexed by BuilderID.
	Platforms []*Platform
	Builders  []*Builder
	// Signatures are the ways in which tests flake, commonest first. Blank ones are left out.
	Signatures []*Signature
	// Issues are newest first.
	Issues []*Issue
	// Owners are ordered by name.
	Owners []*Owner
	// Unowned stands for the tests that have no owner. It has no page.
	Unowned *Owner
	// Omissions are what the latest collection left out, and what had to be assumed.
	Omissions []history.Omission
	// Unmatched are the rules in site.toml that fit nothing, and the lines of CODEOWNERS that are skipped.
	Unmatched []*config.Error

	// asOf is the last second of the day that is replayed, or zero.
	asOf    time.Time
	store   *store.Reader
	farm    *trend.Farm
	clues   *clue.Finder
	masker  *secret.Masker
	finder  func() *correction.Finder
	skips   *skipIndex
	owners  ownership
	commits *commitLog
	// tests is indexed by TestID, and signatures by SignatureID. Both hold nil for what has no page.
	tests      []*Test
	signatures []*Signature
	summaries  map[history.TestID]bool
	// causeOf is indexed like History.Failures.
	causeOf    []*Cause
	causeByKey map[string]*Cause
	// testedBefore counts, for each BuildID, the tested builds with a lower id.
	testedBefore []int32
	// recentRuns keeps a few, since each block of a test's page asks for the same.
	recentRuns []atomic.Pointer[Runs]
}

// Open reads a site's store, which it never changes, and judges it.
func Open(site *config.Config, options Options) (*Report, error) {
	r := &Report{Config: site, masker: secret.NewMasker(site.FailureOutput.Mask)}
	r.recentRuns = make([]atomic.Pointer[Runs], 32)
	if !options.AsOf.IsZero() {
		r.asOf = options.AsOf.UTC().Truncate(day).Add(day - time.Second)
	}
	signer := &store.Signer{Version: signature.Version, Sign: prepare.Signer(r.masker)}
	filter := store.Filter{Until: r.asOf, Signer: signer, Repair: prepare.Builds(site)}
	var err error
	if r.store, err = store.Open(site.Store, filter); err != nil {
		return nil, err
	}
	loaded := r.store.Loaded
	r.History, r.Omissions = loaded.Snapshot, loaded.Omissions
	r.End = r.History.End
	prepare.Snapshot(r.History, site)
	r.Omissions = append(r.Omissions, r.History.Assumptions...)
	r.store.FollowRenames(r.History)
	r.finder = sync.OnceValue(func() *correction.Finder { return correction.NewFinder(r.History) })
	overrules, err := r.overrules()
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.Verdicts = verdict.Classify(r.History, overrules...)
	r.farm = trend.NewFarm(r.Verdicts)

	r.chooseHarm()
	r.addWeeks()
	r.addQuarters()
	r.addPeriods()
	r.addPlaces()
	r.chooseRecentWeeks()
	r.HeadlineWeeks = r.chooseHeadlineWeeks()
	r.addTests()
	r.addIssues(loaded.Issues)
	r.addAliases()
	r.applyTestRules()
	if r.clues, err = clue.NewFinder(r.Verdicts, r.summaries, r.store.EachDuration); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.measureTests()
	r.rankTests()
	r.suggestRenames()
	r.addSignatures()
	r.addCauses()
	r.addTrackers()
	r.answerIssues()
	r.addDrafts()
	r.skips = r.indexSkips()
	r.fillWeeks()
	r.fillQuarters()
	r.addBroken(r.Verdicts.Regressions)
	if err := cmp.Or(r.addOwners(options), r.addCommits()); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.testedBefore = countBefore(r.History.Tested, len(r.History.Builds))
	return r, nil
}

// Close lets go of the store. After it, outputs and results can no longer be read.
func (r *Report) Close() error { return r.store.Close() }

// Build returns a build of the history.
func (r *Report) Build(id history.BuildID) *history.BuildRecord { return &r.History.Builds[id] }

// BuilderOf returns the builder that ran a build.
func (r *Report) BuilderOf(id history.BuildID) *Builder { return r.Builders[r.Build(id).Builder] }

// TestOf returns the test's entry in Tests, or nil if it has no page.
func (r *Report) TestOf(id history.TestID) *Test { return r.tests[id] }

// TimeOf is the start of a build, and zero for NoBuild.
func (r *Report) TimeOf(id history.BuildID) time.Time {
	if id == history.NoBuild {
		return time.Time{}
	}
	return time.Unix(r.StartOf(id), 0).UTC()
}

// StartOf is a build's Start, from a compact copy that is read far faster.
func (r *Report) StartOf(id history.BuildID) int64 { return r.Verdicts.Order.Starts[id] }

// EachStep calls visit, in order, with the tests that each step of each wanted build names.
func (r *Report) EachStep(wanted func(history.BuildID) bool, visit func(history.BuildID, history.NamedStep)) error {
	return r.store.EachStep(wanted, func(build history.BuildID, step *history.NamedStep) bool {
		if step != nil {
			visit(build, *step)
		}
		return true
	})
}

// EachNamed is EachStep for all of a build's steps together. It stops when visit returns false.
func (r *Report) EachNamed(
	wanted func(history.BuildID) bool, visit func(history.BuildID, history.NamedTests) bool,
) error {
	all := history.NamedTests{Ran: roaring.New(), Skipped: roaring.New()}
	return r.store.EachStep(wanted, func(build history.BuildID, step *history.NamedStep) bool {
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

// InParallel calls work for each index below n, on every core.
func InParallel(n int, work func(i int) error) error {
	var workers errgroup.Group
	var next atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() (err error) {
			for i := next.Add(1) - 1; i < int64(n) && err == nil; i = next.Add(1) - 1 {
				err = work(int(i))
			}
			return err
		})
	}
	return workers.Wait()
}

// inParallel is InParallel for work that cannot fail.
func inParallel(n int, work func(i int)) {
	_ = InParallel(n, func(i int) error { work(i); return nil })
}

func countBefore(set *bitset.BitSet, size int) []int32 {
	counts := make([]int32, size+1)
	for i := range size {
		counts[i+1] = counts[i]
		if set.Test(uint(i)) {
			counts[i+1]++
		}
	}
	return counts
}
