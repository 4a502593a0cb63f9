package csvhistory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/format/teststatus"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// maxOutput is in runes, of at most four bytes each.
const maxOutput = history.MaxOutput / 4

// testTable numbers each test within its scope, such as its suite.
type testTable struct {
	names, scoped *history.Names
	// nameOf maps the numbers of scoped to those of names.
	nameOf []uint
	key    []byte
}

func newTestTable(names *history.Names) *testTable {
	return &testTable{names: names, scoped: history.NewNames()}
}

func (t *testTable) number(name string, row csvfile.Row, scopes []int) uint {
	t.key = append(t.key[:0], name...)
	for _, column := range scopes {
		t.key = append(append(t.key, 0), row.Cell(column)...)
	}
	number := uint(t.scoped.Number(t.key))
	if number == uint(len(t.nameOf)) {
		t.nameOf = append(t.nameOf, uint(t.names.Number(t.key[:len(name)])))
	}
	return number
}

func (t *testTable) set(scoped *bitset.BitSet) history.TestSet {
	set := t.names.NewSet()
	for number := range scoped.EachSet() {
		set.Bits.Set(t.nameOf[number])
	}
	return set
}

// build gathers the rows of one build.
type build struct {
	facts    layout.Facts
	start    timestamp
	attempts map[int]*attempt
	cutShort bool
}

// attempt holds results by the numbers of a testTable.
type attempt struct {
	seen, passed bitset.BitSet
	failures     map[uint]history.Failure
}

func (b *build) attempt(number int) *attempt {
	if b.attempts[number] == nil {
		b.attempts[number] = &attempt{failures: map[uint]history.Failure{}}
	}
	return b.attempts[number]
}

func (b *build) has(number int, test uint) bool {
	return b.attempts[number] != nil && b.attempts[number].seen.Test(test)
}

func (a *attempt) add(test uint, result teststatus.Status, output string) {
	a.seen.Set(test)
	if result.Passed {
		a.passed.Set(test)
	}
	if result.Failed {
		failure := history.Failure{Kind: result.Kind, Output: plain.Clip(plain.Text(output), maxOutput)}
		a.failures[test] = worse(a.failures[test], failure)
	}
}

// worse chooses between two failures of a test, whichever row came first.
func worse(a, b history.Failure) history.Failure {
	order := cmp.Or(cmp.Compare(a.Kind, b.Kind), len(a.Output)-len(b.Output), cmp.Compare(a.Output, b.Output))
	if !a.Retried && b.Retried || a.Retried == b.Retried && order > 0 {
		return a
	}
	return b
}

func (b *build) steps(tests *testTable) []history.Step {
	var steps []history.Step
	for _, number := range slices.Sorted(maps.Keys(b.attempts)) {
		step := b.attempts[number].step(tests)
		step.Attempt = number
		if b.cutShort {
			step.Coverage = history.Incomplete
		}
		steps = append(steps, step)
	}
	return steps
}

// step counts a test that both failed and passed as retried, since the order of rows means nothing.
func (a *attempt) step(tests *testTable) history.Step {
	step := history.Step{Format: Format, Coverage: history.Named, Passed: tests.set(&a.passed)}
	step.Skipped = tests.set(&a.seen)
	step.Counts.Tests = int32(step.Skipped.Len())
	byName := map[string]history.Failure{}
	for test, failure := range a.failures {
		number := tests.nameOf[test]
		failure.Test = tests.names.Name(uint32(number))
		failure.Retried = a.passed.Test(test)
		if other, ok := byName[failure.Test]; ok {
			failure = worse(other, failure)
		}
		byName[failure.Test] = failure
		step.Passed.Bits.Clear(number)
		step.Skipped.Bits.Clear(number)
	}
	step.Skipped.Bits.InPlaceDifference(step.Passed.Bits)
	step.Counts.Skipped = int32(step.Skipped.Len())
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		step.Failures = append(step.Failures, byName[name])
		if byName[name].Retried {
			step.Counts.Retried++
		} else {
			step.Counts.Failed++
		}
	}
	return step
}
