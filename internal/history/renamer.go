package history

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// Renamer renames the tests of steps that were just read. It asks about each name of a reader's Names once, however
// many steps have it, and so belongs to that reader's goroutine.
type Renamer struct {
	// NewName must leave its own results as they are.
	NewName func(name string) string

	names *Names
	// asked counts the names that were asked about. Those in changed have the number that renamed gives.
	asked   int
	changed bitset.BitSet
	renamed map[uint]uint
}

// Names returns the table behind a step's sets of tests, or nil.
func (s *Step) Names() *Names { return cmp.Or(s.Passed.Names, s.Skipped.Names) }

// Rename changes a step in place. Of tests that get one name, a failure outranks a pass, and a pass a skip.
func (r *Renamer) Rename(step *Step) {
	r.askAbout(step.Names())
	passed, skipped := r.renameSet(step.Passed), r.renameSet(step.Skipped)
	isChanged := passed.Bits != step.Passed.Bits || skipped.Bits != step.Skipped.Bits
	for i, failure := range step.Failures {
		step.Failures[i].Test = r.NewName(failure.Test)
		isChanged = isChanged || step.Failures[i].Test != failure.Test
	}
	if !isChanged {
		return
	}
	for i, duration := range step.Durations {
		step.Durations[i].Test = r.NewName(duration.Test)
	}
	repetitions := map[string]Repetitions{}
	for test, counts := range step.Repetitions {
		name := r.NewName(test)
		repetitions[name] = repetitions[name].Plus(counts)
	}
	step.Repetitions = repetitions
	// The store keeps the first failure of a name.
	slices.SortStableFunc(step.Failures, func(a, b Failure) int { return falseFirst(a.Retried, b.Retried) })
	step.Passed = passed.without(step.Failures)
	step.Skipped = skipped.without(step.Failures)
	if step.Passed.Bits != nil && step.Skipped.Bits != nil {
		step.Skipped.Bits.InPlaceDifference(step.Passed.Bits)
	}
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (r *Renamer) askAbout(names *Names) {
	if names == nil {
		return
	}
	if names != r.names {
		*r = Renamer{NewName: r.NewName, names: names, renamed: map[uint]uint{}}
	}
	for ; r.asked < names.Len(); r.asked++ {
		name := names.Name(uint32(r.asked))
		if newName := r.NewName(name); newName != name {
			r.changed.Set(uint(r.asked))
			r.renamed[uint(r.asked)] = uint(names.Number([]byte(newName)))
		}
	}
}

// renameSet returns the set itself if none of its names changes.
func (r *Renamer) renameSet(set TestSet) TestSet {
	if set.Bits == nil || set.Bits.IntersectionCardinality(&r.changed) == 0 {
		return set
	}
	bits := set.Bits.Difference(&r.changed)
	for number := range set.Bits.Intersection(&r.changed).EachSet() {
		bits.Set(r.renamed[number])
	}
	return TestSet{Names: set.Names, Bits: bits}
}

// without returns a copy of the set that lacks some failed tests.
func (s TestSet) without(failures []Failure) TestSet {
	if s.Bits == nil {
		return s
	}
	s.Bits = s.Bits.Clone()
	for _, failure := range failures {
		if number, ok := s.Names.Find([]byte(failure.Test)); ok {
			s.Bits.Clear(uint(number))
		}
	}
	return s
}
