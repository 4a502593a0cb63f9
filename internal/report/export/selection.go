package export

import (
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/progress"
)

// selection is a Filter, applied to one report.
type selection struct {
	filter Filter
	// chosenTests is indexed by TestID, and is nil if every test is chosen.
	chosenTests    *bitset.BitSet
	chosenBuilders []*report.Builder
	isChosen       []bool
}

func newSelection(r *report.Report, filter Filter) selection {
	s := selection{filter: filter, isChosen: make([]bool, len(r.Builders))}
	for _, builder := range r.Builders {
		if len(filter.Builders) == 0 || matches(filter.Builders, builder.Name) {
			s.chosenBuilders, s.isChosen[builder.ID] = append(s.chosenBuilders, builder), true
		}
	}
	if len(filter.Tests) > 0 {
		s.chosenTests = findTests(r.History, filter.Tests)
	}
	return s
}

// matches takes a pattern as a name first, since names hold brackets too.
func matches(patterns []string, name string) bool {
	return slices.Contains(patterns, name) || config.Globs(patterns).Match(name)
}

func findTests(s *history.Snapshot, spellings []string) *bitset.BitSet {
	found := bitset.New(uint(len(s.Tests)))
	for _, spelling := range spellings {
		if id, ok := s.FindTest(spelling); ok {
			found.Set(uint(id))
		} else if strings.ContainsAny(spelling, "*?") {
			for id, name := range s.Tests {
				found.SetTo(uint(id), found.Test(uint(id)) || config.Globs{spelling}.Match(name))
			}
		} else {
			for _, id := range testname.NewIndex(s.Tests).Find(spelling) {
				found.Set(uint(id))
			}
		}
	}
	return found
}

// Warn names the rules of site.toml, and the filter's tests and builders, that match nothing in the report.
func (f Filter) Warn(r *report.Report, log *progress.Reporter) {
	for _, remark := range r.Unmatched {
		log.Say("%v", remark)
	}
	const unmatched = "Nothing matches %q. A short name must match exactly one test. Use a glob to match several."
	for _, test := range f.Tests {
		if s := newSelection(r, Filter{Tests: []string{test}}); s.chosenTests.None() &&
			!slices.ContainsFunc(r.Tests, s.hasTest) {
			log.Say(unmatched, test)
		}
	}
	for _, builder := range f.Builders {
		if len(newSelection(r, Filter{Builders: []string{builder}}).chosenBuilders) == 0 {
			log.Say(unmatched, builder)
		}
	}
}

func (s *selection) hasTestID(id history.TestID) bool {
	return s.chosenTests == nil || s.chosenTests.Test(uint(id))
}

func (s *selection) hasTest(test *report.Test) bool {
	if test.ID != history.NoTest {
		return s.hasTestID(test.ID)
	}
	return s.chosenTests == nil || matches(s.filter.Tests, test.Name) ||
		slices.ContainsFunc(s.filter.Tests, func(spelling string) bool { return testname.Same(spelling, test.Name) })
}

func (s *selection) hasBuild(build *history.BuildRecord) bool {
	return s.isChosen[build.Builder] && (s.filter.Since.IsZero() || build.Start >= s.filter.Since.Unix())
}

// hasWeek keeps whole weeks: the one that holds Since, and those after it.
func (s *selection) hasWeek(week *report.Week) bool { return week.End.After(s.filter.Since) }

func (s *selection) buildersOn(platform *report.Platform) []*report.Builder {
	return slices.DeleteFunc(slices.Clone(platform.Builders), func(b *report.Builder) bool { return !s.isChosen[b.ID] })
}

// narrowsBuilds reports whether figures must be counted again, over fewer builds.
func (s *selection) narrowsBuilds() bool {
	return len(s.filter.Builders) > 0 || !s.filter.Since.IsZero()
}
