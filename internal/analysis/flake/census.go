package flake

import (
	"cmp"
	"slices"

	"flakeboard/internal/history"
)

const (
	// companionsKept bounds the work on a break of thousands of tests; a few say as much.
	companionsKept = 8
	// sameOutput is how much likelier two failures are to share a strong signature if they share a cause.
	sameOutput = 20
	// rareOutput is the chance that a new break of a test repeats one of its strong signatures.
	rareOutput = 0.05
)

// census is what is believed of all the tests, as each one's verdicts need it.
type census struct {
	// tests is the size of the suite; flaky and broken sum the saturated counts of each test's causes.
	tests, flaky, broken float64
	// kin holds the causes with each signature, where blankOutput stands for all blank ones.
	kin     map[history.SignatureID]causes
	strains float64
	crowds  map[extent]*crowd
}

// causes are expected numbers of strains that are flakes, and that are not.
type causes struct{ flakes, breaks float64 }

// extent is an episode's first and last build. Tests that broke together share it.
type extent struct{ first, last history.BuildID }

// crowd is the episodes of one extent.
type crowd struct {
	// breaks is the expected number of them that are breaks.
	breaks float64
	// companions are those that are hardest to explain on their own.
	companions []companion
}

type companion struct {
	test      history.TestID
	signature history.SignatureID
	pull      float64
}

func (f *farm) takeCensus(dossiers []*dossier, tests float64) *census {
	c := &census{tests: tests, kin: map[history.SignatureID]causes{}, crowds: map[extent]*crowd{}}
	for _, d := range dossiers {
		flakes, breaks := d.totals()
		c.flaky, c.broken = c.flaky+saturate(flakes), c.broken+saturate(breaks)
		for i := range d.strains {
			s := &d.strains[i]
			key := f.symptom(s.signature)
			c.kin[key] = causes{c.kin[key].flakes + s.flaky, c.kin[key].breaks + min(s.breaks, 1-s.flaky)}
			c.strains++
			for k := range s.exhibits {
				c.enrol(d.test, &s.exhibits[k])
			}
		}
	}
	return c
}

func (c *census) enrol(test history.TestID, e *exhibit) {
	if e.pull == 0 {
		return
	}
	cr := c.crowds[extent{e.first, e.last}]
	if cr == nil {
		cr = &crowd{}
		c.crowds[extent{e.first, e.last}] = cr
	}
	cr.breaks += 1 - e.flaky
	cr.companions = append(cr.companions, companion{test, e.signature, e.pull})
	if len(cr.companions) > companionsKept {
		slices.SortStableFunc(cr.companions, func(a, b companion) int { return cmp.Compare(b.pull, a.pull) })
		cr.companions = cr.companions[:companionsKept]
	}
}

func (c *census) crowdOf(e *exhibit) crowd {
	if cr := c.crowds[extent{e.first, e.last}]; cr != nil {
		return *cr
	}
	return crowd{}
}

// meetings counts how often each test failed together with a strain.
func (c *census) meetings(s *strain) map[history.TestID]int {
	meetings := map[history.TestID]int{}
	for i := range s.exhibits {
		for _, other := range c.crowdOf(&s.exhibits[i]).companions {
			meetings[other.test]++
		}
	}
	return meetings
}
