// Package clue finds what goes with a flake: a worker, a time, slow builds, other tests or a growing duration.
//
// Each kind but the last marks some of the flake's runs (kinds.go, together.go). survey.go cuts the runs into short
// periods on each builder, and chance.go asks how often the marked ones would hold so many flakes if each period's
// results were shifted along its runs. duration.go has a rule of its own. docs/method.md gives the measured errors.
package clue

import (
	"cmp"
	"slices"
	"time"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

const (
	// falseClues is the share of flakes that chance may give a clue. Each of the kinds gets an equal part.
	falseClues = 0.01
	kindChance = falseClues / float64(Together+1)
	// leastRatio is how many times the rate elsewhere the marked runs need, to be worth telling.
	leastRatio = 2
	// fewestFlakes are needed among the marked runs.
	fewestFlakes = 3
)

// Kind is what a clue is about.
type Kind uint8

// The kinds.
const (
	Worker Kind = iota
	Hour
	Weekday
	Duration
	Load
	Together
)

func (k Kind) String() string {
	return [...]string{"worker", "hour", "weekday", "duration", "load", "together"}[k]
}

// Clue is one finding about a flake. Its rates cover the builders on which that has flaked, from its first
// flake to its last.
type Clue struct {
	Kind Kind
	// Here are the runs that it marks, and Elsewhere the others. A Duration has neither.
	Here, Elsewhere stats.Rate
	// Parts are each worker, hour from midnight, weekday from Sunday, step of slowness or other test.
	Parts []Part
	// The marked hours or weekdays are Length from First on, in UTC. They may wrap around.
	First, Length int
	// Creep is set for a Duration.
	Creep *Creep
}

// Part is the runs that have something in common. Those of other tests may overlap.
type Part struct {
	stats.Rate
	Marked bool
	// Name is that of a worker or another test.
	Name string
	// Slowness is the least multiple of their usual time that these builds took, and zero for the rest.
	Slowness float64
}

// Marked returns the parts that make up Here.
func (c *Clue) Marked() []Part {
	return slices.DeleteFunc(slices.Clone(c.Parts), func(p Part) bool { return !p.Marked })
}

// Durations calls visit with every duration on record, those of one build in a row.
type Durations func(visit func(history.TestID, history.BuildID, time.Duration)) error

// Finder is what the search for every flake's clues shares. It is safe for concurrent use.
type Finder struct {
	*verdict.Verdicts
	// dated holds the builds whose start a report or a server gave.
	dated   *bitset.BitSet
	workers []string
	// workerOf indexes workers, and loadOf slowSteps. Both are indexed by BuildID, and may hold unknown.
	workerOf, loadOf []int32
	company          company
	timings          []*timing
	// paces is, by BuildID, the median multiple of their mean time that its passes took, or zero.
	paces []float32
}

// NewFinder indexes a history. Summaries are the rows that fail whenever any test does.
func NewFinder(v *verdict.Verdicts, summaries map[history.TestID]bool, durations Durations) (*Finder, error) {
	f := &Finder{Verdicts: v, dated: bitset.New(uint(len(v.Snapshot.Builds))), company: newCompany(v, summaries)}
	if err := f.readDurations(durations); err != nil {
		return nil, err
	}
	f.indexBuilds()
	f.indexLoad()
	return f, nil
}

// Flake is a test, or the tests of one cause with the commonest first. Its sets are indexed by BuildID.
type Flake struct {
	Tests       []history.TestID
	Runs, Flaky *bitset.BitSet
}

// Find returns a flake's clues, the strongest first, and the tests that it fails with last.
func (f *Finder) Find(flake Flake) (clues []Clue) {
	if flake.Flaky.Count() < fewestFlakes {
		return nil
	}
	if creep := f.creep(flake); creep != nil {
		clues = append(clues, Clue{Kind: Duration, Creep: creep})
	}
	s := f.newSearch(flake)
	// A worker that builds only at night is one clue, so each must hold where the stronger ones are alike.
	for factors := f.factors(); ; {
		var leads []*lead
		for _, factor := range factors {
			if found := s.lead(factor); found != nil {
				leads = append(leads, found)
			}
		}
		if len(leads) == 0 {
			break
		}
		slices.SortStableFunc(leads, func(a, b *lead) int { return cmp.Compare(b.strength, a.strength) })
		clues, s.given = append(clues, leads[0].Clue), append(s.given, leads[0].marks)
		factors = nil
		for _, weaker := range leads[1:] {
			factors = append(factors, weaker.factor)
		}
	}
	if together := s.together(); together != nil {
		clues = append(clues, *together)
	}
	return clues
}

// standsOut holds the plain rates, which the reader sees, to what was asked of those within periods.
func (c *Clue) standsOut() bool { return c.Here.Value() >= leastRatio*c.Elsewhere.Value() }
