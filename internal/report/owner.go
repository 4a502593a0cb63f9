package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/owner"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// Owner is a team or a person that owns a test with a page.
type Owner struct {
	Name, Path string
	// Tests are in the order of Catalog.Tests.
	Tests []*Test
}

// NoOwner is the name of Ownership.Unowned.
const NoOwner = "no owner"

// Ownership is the owners of the tests.
type Ownership struct {
	// Owners are ordered by name.
	Owners []*Owner
	// Unowned stands for the tests that have no owner. It has no page.
	Unowned *Owner

	byKey map[string]*Owner
}

// newOwnership also gives each test its Owners.
func newOwnership(c *Catalog, options Options) (*Ownership, error) {
	x := &Ownership{Unowned: &Owner{Name: NoOwner}, byKey: map[string]*Owner{}}
	if options.WithoutOwners {
		return x, nil
	}
	codeowners, err := readCodeowners(c.past)
	if err != nil {
		return nil, err
	}
	owners := make([][]*Owner, len(c.Tests))
	for i, test := range c.Tests {
		names := owner.Split(test.Rule.Owner)
		if len(names) == 0 && codeowners != nil {
			names = ownersOf(c.past, codeowners, test.Name)
		}
		owners[i] = x.enrol(names)
	}
	x.Owners = slices.SortedFunc(maps.Values(x.byKey), func(a, b *Owner) int {
		return cmp.Compare(owner.Key(a.Name), owner.Key(b.Name))
	})
	for i, test := range c.Tests {
		for _, o := range owners[i] {
			if o.Tests = append(o.Tests, test); o != x.Unowned {
				test.Owners = append(test.Owners, o.Name)
			}
		}
	}
	return x, nil
}

// ownersOf goes by the test's file if a clone has it, and otherwise by the test's name.
func ownersOf(p *Past, codeowners *owner.Finder, test string) []string {
	if file := p.SourceFileOf(test).Path; file != "" {
		return codeowners.OwnersOfFile(file)
	}
	return codeowners.Owners(test)
}

// readCodeowners returns nil if site.toml names no CODEOWNERS file.
func readCodeowners(p *Past) (*owner.Finder, error) {
	if p.Config.Owners.Codeowners == "" {
		return nil, nil
	}
	text, err := p.Config.ReadCodeowners()
	if err != nil {
		return nil, err
	}
	finder, skipped := owner.NewFinder(text, p.History.Tests)
	const mostNamed = 20
	for i, line := range skipped[:min(len(skipped), mostNamed)] {
		message := "this line is skipped: " + line.Reason
		if more := len(skipped) - mostNamed; more > 0 && i == mostNamed-1 {
			message += fmt.Sprintf(" (and so for %s after it)", plain.Count(more, "more line"))
		}
		p.Unmatched = append(p.Unmatched, &config.Error{Path: p.Config.Owners.Codeowners, Line: line.Line, Message: message})
	}
	return finder, nil
}

// enrol returns the owners of these names, each once, and gives a page to those that have none.
func (x *Ownership) enrol(names []string) (owners []*Owner) {
	if len(names) == 0 {
		return []*Owner{x.Unowned}
	}
	for _, name := range names {
		if key := owner.Key(name); x.OwnerNamed(name) == nil {
			// With its @, a name always gets a hash, and so leaves the plain paths to written pages.
			x.byKey[key] = &Owner{Name: name, Path: pagePath("owners", "@"+key)}
		}
		o := x.OwnerNamed(name)
		o.Name = min(o.Name, name) // The chosen spelling must not depend on the ranking.
		if !slices.Contains(owners, o) {
			owners = append(owners, o)
		}
	}
	return owners
}

// OwnerNamed returns the owner of that name in any spelling, or nil if it is not on record.
func (x *Ownership) OwnerNamed(name string) *Owner {
	if name == NoOwner {
		return x.Unowned
	}
	return x.byKey[owner.Key(name)]
}

// OwnedBy returns the report with its tests, causes, events and regressions narrowed to those of an owner.
func (r *Report) OwnedBy(o *Owner) *Report {
	owned := make(map[*Test]bool, len(o.Tests))
	for _, test := range o.Tests {
		owned[test] = true
	}
	isOwned := func(test Counted[*Test]) bool { return owned[test.Item] }
	narrowed, catalog := *r, *r.Catalog
	narrowed.Catalog = &catalog
	catalog.Tests, catalog.Causes, catalog.Regressions = o.Tests, nil, nil
	catalog.Events = filter(r.Events, func(e Event) bool { return owned[e.Test] })
	for _, cause := range r.Causes {
		// The owner's own test leads the cause, and so names it.
		if lead := slices.IndexFunc(cause.Tests, isOwned); lead >= 0 {
			own := *cause
			own.Tests = slices.Concat(cause.Tests[lead:lead+1], cause.Tests[:lead], cause.Tests[lead+1:])
			catalog.Causes = append(catalog.Causes, &own)
		}
	}
	for _, regression := range r.Regressions {
		if slices.ContainsFunc(regression.Tests, func(test history.TestID) bool { return owned[r.TestOf(test)] }) {
			own := regression.narrowed(func(k *state.Streak) bool { return owned[r.TestOf(k.Test)] })
			catalog.Regressions = append(catalog.Regressions, own)
		}
	}
	return &narrowed
}

// HarmOf counts, for each week, the farm's tested builds, and the builds that an owner's flakes hit and turned red.
// A build counts once, however many of the owner's tests flaked in it.
func (r *Report) HarmOf(o *Owner) []Counts {
	var hit, failed bitset.BitSet
	for _, test := range o.Tests {
		for _, i := range test.Records.Failures() {
			if f := &r.History.Failures[i]; r.Verdicts.Hit.Test(uint(f.Build)) {
				hit.Set(uint(f.Build))
				failed.SetTo(uint(f.Build), failed.Test(uint(f.Build)) || f.FailedTheJob())
			}
		}
	}
	weeks := make([]Counts, len(r.Weeks))
	for i, w := range r.Weeks {
		weeks[i].Runs = w.Runs
	}
	for id := range hit.EachSet() {
		build, harm := history.BuildID(id), Counts{}
		if failed.Test(id) {
			harm = r.totalsOf(buildRange{build, build + 1}).Counts
		}
		harm.Rate = stats.Rate{Flaky: 1}
		weeks[r.WeekOf(build).Index] = weeks[r.WeekOf(build).Index].Plus(harm)
	}
	return weeks
}
