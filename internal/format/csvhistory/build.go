package csvhistory

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/format/results"
	"flakeboard/internal/format/teststatus"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// testTable numbers each test within its scope, such as its suite.
type testTable struct {
	names, scoped *history.Names
	// nameOf maps a test's number in scoped to its number in names. Without scopes it is nil, and the numbers are
	// equal.
	nameOf []uint32
	key    []byte
}

func newTestTable(names *history.Names) *testTable {
	return &testTable{names: names, scoped: history.NewNames()}
}

func (t *testTable) number(name string, row csvfile.Row, scopes []int) uint32 {
	t.key = append(t.key[:0], name...)
	if len(scopes) == 0 {
		return t.names.Number(t.key)
	}
	for _, column := range scopes {
		t.key = append(append(t.key, 0), row.Cell(column)...)
	}
	number := t.scoped.Number(t.key)
	if int(number) == len(t.nameOf) {
		t.nameOf = append(t.nameOf, t.names.Number(t.key[:len(name)]))
	}
	return number
}

func (t *testTable) unscoped(test uint32) uint32 {
	if t.nameOf == nil {
		return test
	}
	return t.nameOf[test]
}

func (t *testTable) name(test uint32) string { return t.names.Name(t.unscoped(test)) }

func (t *testTable) unscopedSet(tests *roaring.Bitmap) *roaring.Bitmap {
	if t.nameOf == nil {
		return tests
	}
	numbers := roaring.New()
	for test := range roaring.Values(tests) {
		numbers.Add(t.nameOf[test])
	}
	return numbers
}

// build gathers the rows of one build.
type build struct {
	facts    layout.Facts
	start    timestamp
	attempts map[int]*attempt
	cutShort bool
}

// attempt holds the results of one attempt at a build, by each test's number in the testTable.
type attempt struct {
	// passed holds the tests that have a passing row. other holds the tests that have a row with any other result.
	passed, other roaring.Bitmap
	failures      map[uint32]history.Failure
	durations     durations
}

func (b *build) attempt(number int) *attempt {
	found := b.attempts[number]
	if found == nil {
		found = &attempt{failures: map[uint32]history.Failure{}}
		b.attempts[number] = found
	}
	return found
}

func (b *build) has(number int, test uint32) bool {
	a := b.attempts[number]
	return a != nil && (a.passed.Contains(test) || a.other.Contains(test))
}

func (a *attempt) add(test uint32, result teststatus.Status, output string, duration time.Duration) {
	if result.Passed {
		a.passed.Add(test)
	} else {
		a.other.Add(test)
	}
	if result.Failed {
		failure := history.Failure{Kind: result.Kind, Output: results.BothEnds(plain.Text(output))}
		a.failures[test] = worse(a.failures[test], failure)
	}
	if duration > 0 && (result.Passed || result.Failed) {
		a.durations.add(timedTest{test, duration}, a.failures)
	}
}

// worse returns the more serious of two failures of a test. The result does not depend on the order of the rows.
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
	step := history.Step{Format: Format, Coverage: history.Named, Durations: a.durations.named(tests, a.failures)}
	byName := map[string]history.Failure{}
	failed := roaring.New()
	for test, failure := range a.failures {
		failure.Test = tests.name(test)
		failure.Retried = a.passed.Contains(test)
		if other, ok := byName[failure.Test]; ok {
			failure = worse(other, failure)
		}
		byName[failure.Test] = failure
		failed.Add(tests.unscoped(test))
	}
	passed, skipped := tests.unscopedSet(&a.passed), tests.unscopedSet(&a.other)
	passed.AndNot(failed)
	skipped.AndNot(failed)
	skipped.AndNot(passed)
	step.Passed, step.Skipped = tests.names.SetOf(passed.ToArray()), tests.names.SetOf(skipped.ToArray())
	step.Counts.Skipped = int32(step.Skipped.Len())
	step.Counts.Tests = int32(step.Passed.Len() + step.Skipped.Len() + len(byName))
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
