package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"flakeboard/internal/analysis/owner"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// Owner is a team or a person that owns a test which has a page, or which was in a regression.
type Owner struct {
	Name, Path string
	// Tests are in the order of Report.Tests.
	Tests []*Test
	// Regressions are oldest first. Each is narrowed to the owner's Tests.
	Regressions []verdict.RegressionRecord
}

// NoOwner is the name of Report.Unowned.
const NoOwner = "no owner"

// ownership is what the report knows of owners.
type ownership struct {
	// ruled holds what the [[test]] tables say.
	ruled map[history.TestID]string
	// finder is nil without a CODEOWNERS file.
	finder *owner.Finder
	byKey  map[string]*Owner
}

func (r *Report) addOwners(options Options) error {
	r.Unowned = &Owner{Name: NoOwner}
	if options.WithoutOwners {
		return nil
	}
	r.owners = ownership{ruled: map[history.TestID]string{}, byKey: map[string]*Owner{}}
	for _, rule := range slices.Backward(r.Config.Tests) {
		if rule.Owner != "" {
			for _, id := range r.FindTests(rule.Name) {
				r.owners.ruled[id] = rule.Owner
			}
		}
	}
	if err := r.readCodeowners(); err != nil {
		return err
	}
	owners := make([][]*Owner, len(r.Tests))
	for i, test := range r.Tests {
		owners[i] = r.enrol(r.owners.written(test.Name, test.Rule.Owner))
	}
	r.addOwnersRegressions()
	for i, test := range r.Tests {
		for _, o := range owners[i] {
			if o.Tests = append(o.Tests, test); o != r.Unowned {
				test.Owners = append(test.Owners, o.Name)
			}
		}
	}
	r.Owners = slices.SortedFunc(maps.Values(r.owners.byKey), func(a, b *Owner) int {
		return cmp.Compare(owner.Key(a.Name), owner.Key(b.Name))
	})
	return nil
}

func (r *Report) readCodeowners() error {
	if r.Config.Owners.Codeowners == "" {
		return nil
	}
	text, err := r.Config.ReadCodeowners()
	if err != nil {
		return err
	}
	var skipped []owner.Skipped
	r.owners.finder, skipped = owner.NewFinder(text, r.History.Tests)
	const mostNamed = 20
	for i, line := range skipped[:min(len(skipped), mostNamed)] {
		message := "this line is skipped: " + line.Reason
		if more := len(skipped) - mostNamed; more > 0 && i == mostNamed-1 {
			message += fmt.Sprintf(" (and so for %s after it)", plain.Count(more, "more line"))
		}
		r.Unmatched = append(r.Unmatched, &config.Error{Path: r.Config.Owners.Codeowners, Line: line.Line, Message: message})
	}
	return nil
}

func (r *Report) addOwnersRegressions() {
	owners := map[history.TestID][]*Owner{}
	for _, regression := range r.Verdicts.Regressions {
		tests := map[*Owner][]history.TestID{}
		for _, id := range regression.Tests {
			if _, known := owners[id]; !known {
				owners[id] = r.enrol(r.OwnersOf(id))
			}
			for _, o := range owners[id] {
				tests[o] = append(tests[o], id)
			}
		}
		for o, own := range tests {
			regression.Tests = own
			o.Regressions = append(o.Regressions, regression)
		}
	}
}

// enrol returns the owners of these names, each once, and gives a page to those that have none.
func (r *Report) enrol(names []string) (owners []*Owner) {
	if len(names) == 0 {
		return []*Owner{r.Unowned}
	}
	for _, name := range names {
		if key := owner.Key(name); r.OwnerNamed(name) == nil {
			// With its @, a name always gets a hash, and so leaves the plain paths to written pages.
			r.owners.byKey[key] = &Owner{Name: name, Path: pagePath("owners", "@"+key)}
		}
		o := r.OwnerNamed(name)
		o.Name = min(o.Name, name) // Of several spellings, one that does not change with the ranking.
		if !slices.Contains(owners, o) {
			owners = append(owners, o)
		}
	}
	return owners
}

// written returns a test's owners as site.toml or else CODEOWNERS spells them.
func (o *ownership) written(test, ruled string) []string {
	if ruled != "" || o.finder == nil {
		return owner.Split(ruled)
	}
	return o.finder.Owners(test)
}

// OwnersOf returns the owners of any test of the history, whether or not it has a page.
func (r *Report) OwnersOf(id history.TestID) []string {
	if test := r.tests[id]; test != nil {
		return test.Owners
	}
	return r.owners.written(r.History.Tests[id], r.owners.ruled[id])
}

// OwnerNamed returns the owner of that name in any spelling, or nil if it is not on record.
func (r *Report) OwnerNamed(name string) *Owner {
	if name == NoOwner {
		return r.Unowned
	}
	return r.owners.byKey[owner.Key(name)]
}
