package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// outcome is what became of a failure. The values are stored.
type outcome uint8

const (
	stayedFailed outcome = iota
	passedOnRetry
	passedInLaterAttempt
)

// stepRow is a step in the store's own ids.
type stepRow struct {
	origin   string
	series   int64
	attempt  int
	format   uint32
	coverage history.Coverage
	counts   history.Counts
	digest   int64
	tested   *testSet
	failures []failureRow
	// stored means that the test set already has its number.
	stored bool
}

type failureRow struct {
	test      uint32
	kind      history.Kind
	outcome   outcome
	signature int64
	// output is set only on a step that was just read.
	output string
}

// stepRows translates the steps that a source read.
func (c *cache) stepRows(builder int64, steps []history.Step) ([]*stepRow, error) {
	type repeat struct {
		name    string
		attempt int
	}
	ordinals := map[repeat]int{}
	rows := make([]*stepRow, len(steps))
	for i := range steps {
		step := &steps[i]
		key := repeat{step.Name, step.Attempt}
		series, err := c.seriesID(seriesKey{builder, step.Name, ordinals[key], namesPasses(step)})
		if err != nil {
			return nil, err
		}
		ordinals[key]++
		if rows[i], err = c.stepRow(series, step); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// namesPasses is also true of a step that names most passes, as lit does all but those of GoogleTest.
func namesPasses(step *history.Step) bool {
	return step.Coverage == history.Named || step.Coverage == history.Assumed && step.Passed.Len() > 0
}

func (c *cache) stepRow(series int64, step *history.Step) (*stepRow, error) {
	row := &stepRow{
		origin: step.Origin, series: series, attempt: step.Attempt, format: c.labels.id(step.Format),
		coverage: step.Coverage, counts: step.Counts,
		tested: c.testSetOf(step),
	}
	failures := slices.SortedStableFunc(slices.Values(step.Failures), func(a, b history.Failure) int {
		return cmp.Compare(a.Test, b.Test)
	})
	for _, failure := range slices.CompactFunc(failures, func(a, b history.Failure) bool { return a.Test == b.Test }) {
		signature, err := c.signatureID(failure.Signature)
		if err != nil {
			return nil, err
		}
		f := failureRow{test: c.tests.id(failure.Test), kind: failure.Kind, signature: signature, output: failure.Output}
		if failure.Retried {
			f.outcome = passedOnRetry
		}
		row.failures = append(row.failures, f)
		// With the failures in it, a test set stays the same whether the build is red or green.
		if step.Coverage == history.Named {
			row.tested.ran.Set(uint(f.test))
		}
	}
	row.digest = row.contentDigest()
	return row, nil
}

func (s *stepRow) contentDigest() int64 {
	content := fmt.Appendln(nil, s.origin, s.series, s.attempt, s.format, uint8(s.coverage), s.counts, len(s.failures))
	for _, f := range s.failures {
		content = binary.AppendUvarint(content, uint64(f.test))
		content = binary.AppendVarint(content, f.signature)
		content = append(content, byte(f.kind), byte(f.outcome))
	}
	for _, tests := range []*bitset.BitSet{s.tested.ran, s.tested.skipped} {
		words := tests.Words()
		for len(words) > 0 && words[len(words)-1] == 0 {
			words = words[:len(words)-1]
		}
		content = binary.AppendUvarint(content, uint64(len(words)))
		content, _ = binary.Append(content, binary.LittleEndian, words) // Words always encode.
	}
	sum := sha256.Sum256(content)
	return int64(binary.LittleEndian.Uint64(sum[:]))
}

// storedSteps reads a build's steps, without their tests.
func storedSteps(db *session, build int64) ([]*stepRow, error) {
	var steps []*stepRow
	var s stepRow
	var number int32
	err := db.each(`SELECT series, roster, origin, attempt, format, coverage, tests, failed, skipped, retried, digest
		FROM steps WHERE build = ? ORDER BY place`,
		columns{&s.series, &number, &s.origin, &s.attempt, &s.format, &s.coverage,
			&s.counts.Tests, &s.counts.Failed, &s.counts.Skipped, &s.counts.Retried, &s.digest},
		func() error {
			step := s
			step.tested, step.stored = &testSet{number: number}, true
			steps = append(steps, &step)
			return nil
		}, build)
	return steps, err
}

// loadTests fills in the test set and failures of a stored step.
func (s *stepRow) loadTests(db *session, build int64, place int) error {
	chain, err := loadDeltaChain(db, s.series, nil)
	if err != nil {
		return err
	}
	if err := chain.seek(s.tested.number); err != nil {
		return err
	}
	s.tested = &chain.testSet
	s.failures, err = list(db, "SELECT test, kind, outcome, signature FROM failures WHERE build = ? AND place = ?",
		func(f *failureRow) columns { return columns{&f.test, &f.kind, &f.outcome, &f.signature} }, build, place)
	return err
}

// saveStep stores a step with its test set and failures.
func (c *cache) saveStep(build int64, place int, s *stepRow) error {
	if !s.stored {
		if err := c.addTestSet(s.series, s.tested); err != nil {
			return err
		}
	}
	err := c.db.exec("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		build, place, s.series, s.tested.number, s.origin, s.attempt, s.format, int64(s.coverage),
		s.counts.Tests, s.counts.Failed, s.counts.Skipped, s.counts.Retried, s.digest)
	if err != nil {
		return err
	}
	const width = 6
	values := make([]any, 0, width*len(s.failures))
	for _, f := range s.failures {
		values = append(values, build, int64(place), int64(f.test), int64(f.kind), int64(f.outcome), f.signature)
	}
	return c.db.insertRows("failures", width, values)
}
