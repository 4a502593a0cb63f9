// Package report works out, once, everything that pages, exports and `check`
// show: platforms, verdicts, rates, harm, statuses, links to issues and work
// lists. A Report is safe for concurrent reads.
package report

import (
	"time"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/store"
	"flakeboard/internal/text/secret"
)

// Options narrow a report.
type Options struct {
	// AsOf, where it is set, uses only what was known by the end of that day.
	AsOf time.Time
	// Focus, where it is set, makes a quick report that speaks of a few tests, and is right about nothing else.
	Focus *store.Focus
}

// Report is a history and all that follows from it.
type Report struct {
	Config    *config.Config
	History   *history.Snapshot
	Judgement *flake.Judgement
	// Start and End bound the builds, and are zero without any.
	Start, End time.Time
	// Totals covers the builds of the whole history.
	Totals

	// Weeks are oldest first. Every Weeks slice in the report is indexed alike.
	Weeks []*Week
	// Tests have flaked or are named by an issue. The most harmful comes first.
	Tests []*Test
	// Platforms are ordered by name, and Builders are indexed by BuilderID.
	Platforms []*Platform
	Builders  []*Builder
	// Signatures are the ways in which tests flake, commonest first. Blank ones are left out.
	Signatures []*Signature
	// Issues are newest first.
	Issues []*Issue
	// Omissions are what the latest collection left out.
	Omissions []history.Omission

	// asOf is the last second of the day that is replayed, or zero.
	asOf   time.Time
	store  *store.Reader
	masker *secret.Masker
	// tests is indexed by TestID, and signatures by SignatureID. Both hold nil for what has no page.
	tests      []*Test
	signatures []*Signature
	// testedBefore counts, for each BuildID, the tested builds with a lower id.
	testedBefore []int32
}

// Open reads a site's store, which it never changes, and judges it.
func Open(site *config.Config, options Options) (*Report, error) {
	r := &Report{Config: site, masker: secret.NewMasker(site.FailureOutput.Mask)}
	if !options.AsOf.IsZero() {
		r.asOf = options.AsOf.UTC().Truncate(day).Add(day - time.Second)
	}
	filter := store.Filter{Until: r.asOf, Focus: options.Focus}
	for _, source := range site.Sources {
		filter.Sources = append(filter.Sources, source.Name)
	}
	var err error
	if r.store, err = store.Open(site.Store, filter); err != nil {
		return nil, err
	}
	r.History, r.Omissions, r.End = r.store.Snapshot, r.store.Omissions, r.store.Snapshot.End
	r.maskTitles()
	placeBuilders(r.History, site)
	markTryBuilds(r.History, site)
	if r.store.Partial {
		r.Judgement = flake.JudgeFew(r.History, r.store.Focused)
	} else {
		r.Judgement = flake.Judge(r.History)
	}

	r.addWeeks()
	r.addPlaces()
	r.addTests(options.Focus != nil)
	r.addIssues()
	r.addAliases()
	r.measureTests()
	r.rankTests()
	r.addSignatures()
	r.judgeFixes()
	r.groupUntracked()
	r.fillWeeks()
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

// EachRoster calls visit, in order, with the tests that each wanted build names.
func (r *Report) EachRoster(wanted func(history.BuildID) bool, visit func(history.BuildID, store.NamedTests) error) error {
	return r.store.EachRoster(wanted, visit)
}

// maskTitles applies patterns that were added to site.toml after the failures were collected.
func (r *Report) maskTitles() {
	if len(r.Config.FailureOutput.Mask) == 0 {
		return
	}
	for i := range r.History.Signatures {
		signature := &r.History.Signatures[i]
		signature.Title = r.masker.Mask(signature.Title)
	}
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
