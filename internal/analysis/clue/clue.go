// Package clue finds what goes with a flake: a worker, a time, slow builds, other tests or a growing duration.
//
// Every kind except Duration marks some of the flake's runs, such as the runs on one worker (kinds.go, together.go).
// survey.go cuts each builder's runs into short periods. chance.go then asks how often the marked runs would have
// so many flakes if each period's results were shifted along its runs. duration.go has a rule of its own.
// The thresholds are in params.go, and docs/method.md gives the measured error rates.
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

// Clue is one finding about a flake. Its rates cover the builders where the test has flaked, from the first flaky
// failure to the last.
type Clue struct {
	Kind Kind
	// Here is the rate in the marked runs, and Elsewhere the rate in the other runs. A Duration clue has neither.
	Here, Elsewhere stats.Rate
	// Parts are each worker, hour from midnight, weekday from Sunday, step of slowness or other test.
	Parts []Part
	// The marked hours or weekdays are Length from First on, in UTC. They may wrap around.
	First, Length int
	// Creep is set for a Duration.
	Creep *Creep
}

// Part is a set of runs with something in common, such as a worker. The parts of a Together clue may overlap.
type Part struct {
	stats.Rate
	Marked bool
	// Name is the name of a worker or of another test.
	Name string
	// Slowness is the least multiple of their usual time that these builds took, and zero for the rest.
	Slowness float64
}

// Marked returns the parts that make up Here.
func (c *Clue) Marked() []Part {
	return slices.DeleteFunc(slices.Clone(c.Parts), func(p Part) bool { return !p.Marked })
}

// Durations calls visit with every stored duration. The durations of one build are consecutive.
type Durations func(visit func(history.TestID, history.BuildID, time.Duration)) error

// Finder holds the indexes that the searches for all flakes share. It is safe for concurrent use.
type Finder struct {
	*verdict.Verdicts
	// dated holds the builds whose start time is known and not guessed.
	dated   *bitset.BitSet
	workers []string
	// workerOf indexes workers, and loadOf slowSteps. Both are indexed by BuildID, and may hold unknown.
	workerOf, loadOf []int32
	company          company
	timings          []*timing
	// paces says, by BuildID, how slowly a build ran: the median ratio of a pass's duration to its test's mean.
	// Zero means unknown.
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
	// A worker that builds only at night should give one clue and not two. So each weaker lead is tested again,
	// comparing only runs that the stronger clues do not tell apart.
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

// standsOut reports whether the overall rates, which the reader sees, also differ by leastRatio.
func (c *Clue) standsOut() bool { return c.Here.Value() >= leastRatio*c.Elsewhere.Value() }
