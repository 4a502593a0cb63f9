package clue

import (
	"cmp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// company lists the tests that flaked in each counted build. Summary rows are left out.
type company struct {
	summaries map[history.TestID]bool
	// tests[starts[b]:starts[b+1]] are the tests that flaked in build b, in rising order.
	tests  []history.TestID
	starts []int32
	// flakes counts each test's flaky failures. flakyTests counts the tests with enough of them to be a companion.
	flakes     []int32
	flakyTests int
}

func newCompany(v *verdict.Verdicts, summaries map[history.TestID]bool) company {
	s := v.Snapshot
	c := company{summaries: summaries, starts: make([]int32, len(s.Builds)+1), flakes: make([]int32, len(s.Tests))}
	var flakes []int32
	for i, f := range s.Failures {
		if v.Of(i) == verdict.Flaky && v.Counted.Test(uint(f.Build)) && !summaries[f.Test] {
			flakes = append(flakes, int32(i))
			c.starts[f.Build]++
			if c.flakes[f.Test]++; c.flakes[f.Test] == fewestFlakes {
				c.flakyTests++
			}
		}
	}
	for build := range s.Builds {
		c.starts[build+1] += c.starts[build]
	}
	c.tests = make([]history.TestID, len(flakes))
	for _, i := range slices.Backward(flakes) {
		f := &s.Failures[i]
		c.starts[f.Build]--
		c.tests[c.starts[f.Build]] = f.Test
	}
	return c
}

func (c *company) in(build history.BuildID) []history.TestID {
	return c.tests[c.starts[build]:c.starts[build+1]]
}

func (c *company) marks(test history.TestID) marks {
	return func(build history.BuildID) bool {
		_, found := slices.BinarySearch(c.in(build), test)
		return found
	}
}

// likelyCompanions are the other tests that share most of their flakes with this one.
func (s *search) likelyCompanions() []history.TestID {
	flakes := int(s.Flaky.Count())
	stride, n := 1+flakes/sampledFlakes, 0
	shared := map[history.TestID]int{}
	for _, on := range s.builders {
		for _, build := range on.flakes {
			if n++; n%stride == 0 {
				for _, other := range s.company.in(build) {
					shared[other] += stride
				}
			}
		}
	}
	var likely []history.TestID
	for other, both := range shared {
		fewer := min(flakes, int(s.company.flakes[other]))
		if both >= fewestFlakes && float64(both) >= companyShare*float64(fewer) && !s.isOwn(other) {
			likely = append(likely, other)
		}
	}
	overlap := func(other history.TestID) float64 {
		return float64(shared[other]) / float64(flakes+int(s.company.flakes[other]))
	}
	slices.SortFunc(likely, func(a, b history.TestID) int {
		return cmp.Or(cmp.Compare(overlap(b), overlap(a)), cmp.Compare(a, b))
	})
	return likely[:min(mostTried, len(likely))]
}

// isOwn reports whether a test is one of the flake's own tests, or a parent or subtest that fails whenever they do.
func (s *search) isOwn(other history.TestID) bool {
	isWithin := func(child, parent history.TestID) bool {
		rest, ok := strings.CutPrefix(s.Snapshot.Tests[child], s.Snapshot.Tests[parent])
		return ok && (rest == "" || rest[0] == '/' || strings.HasPrefix(rest, " > "))
	}
	return slices.ContainsFunc(s.Tests, func(own history.TestID) bool {
		return isWithin(own, other) || isWithin(other, own)
	})
}

func (s *search) together() *Clue {
	likely := s.likelyCompanions()
	if len(likely) == 0 || s.company.summaries[s.Tests[0]] {
		return nil
	}
	lanes := s.survey(0, func(history.BuildID) bool { return true })
	chance := kindChance / float64(max(1, s.company.flakyTests-1))
	c := &Clue{Kind: Together}
	var companions []marks
	for _, other := range likely {
		marked := s.company.marks(other)
		each, all := lanes.counts(2, func(build history.BuildID) int32 {
			if marked(build) {
				return 1
			}
			return 0
		})
		if !isPromising(each[1].strength(all), chance) || !lanes.isRare(marked, chance) {
			continue
		}
		c.Parts = append(c.Parts, Part{Name: s.Snapshot.Tests[other], Marked: true})
		if companions = append(companions, marked); len(companions) == mostCompanions {
			break
		}
	}
	if len(companions) == 0 {
		return nil
	}
	s.tally(func(build history.BuildID, run stats.Rate) {
		withAny := false
		for i, marked := range companions {
			if marked(build) {
				c.Parts[i].Rate, withAny = c.Parts[i].Plus(run), true
			}
		}
		c.add(run, withAny)
	})
	if !c.standsOut() {
		return nil
	}
	return c
}
