package store

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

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
	origin      string
	series      int64
	attempt     int
	format      uint32
	coverage    history.Coverage
	counts      history.Counts
	digest      int64
	tested      *testSet
	failures    []failureRow
	durations   []byte
	repetitions []repetitionRow
	// stored means that the test set already has its number.
	stored bool
}

type failureRow struct {
	test    uint32
	kind    history.Kind
	outcome outcome
	variant int64
	numbers string
	detail  string
	// read is set only on a step that was just read.
	read *history.Failure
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
		coverage: step.Coverage, counts: step.StoredCounts(),
		tested: c.testSetOf(step), durations: c.encodeDurations(step.Durations),
	}
	failures := slices.SortedStableFunc(slices.Values(step.Failures), func(a, b history.Failure) int {
		return cmp.Compare(a.Test, b.Test)
	})
	for _, failure := range slices.CompactFunc(failures, func(a, b history.Failure) bool { return a.Test == b.Test }) {
		variant, err := c.variantID(&failure)
		if err != nil {
			return nil, err
		}
		f := failureRow{test: c.tests.id(failure.Test), kind: failure.Kind, variant: variant, numbers: failure.Numbers, detail: failure.Detail}
		f.read = &failure
		if failure.Retried && step.Repetitions[failure.Test].Failed == 0 {
			f.outcome = passedOnRetry
		}
		row.failures = append(row.failures, f)
		// With the failures in it, a test set stays the same whether the build is red or green.
		if step.Coverage == history.Named {
			row.tested.ran.Add(f.test)
		}
	}
	var err error
	row.repetitions, err = c.repetitionRows(step)
	row.digest = row.contentDigest()
	return row, err
}

func (s *stepRow) contentDigest() int64 {
	content := fmt.Appendln(nil, s.origin, s.series, s.attempt, s.format, uint8(s.coverage), s.counts, len(s.failures))
	for _, f := range s.failures {
		content = binary.AppendUvarint(content, uint64(f.test))
		content = binary.AppendVarint(content, f.variant)
		content = append(content, byte(f.kind), byte(f.outcome))
		content = append(content, f.numbers...)
		content = append(content, f.detail...)
	}
	content = append(content, s.durations...)
	for _, row := range s.repetitions {
		content = append(fmt.Append(content, row.Repetitions), row.tests...)
	}
	// Equal sets may be held in different ways, so each is written as bits or as ids, by its density.
	for _, tests := range []*roaring.Bitmap{s.tested.ran, s.tested.skipped} {
		content = binary.AppendUvarint(content, tests.GetCardinality())
		var members any
		if tests.DenseSize() < tests.GetCardinality() {
			members = tests.ToDense()
		} else {
			members = tests.ToArray()
		}
		content, _ = binary.Append(content, binary.LittleEndian, members) // Slices of numbers always encode.
	}
	return digestOf(content)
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
	chain, err := loadDeltaChain(db, s.series)
	if err != nil {
		return err
	}
	if err := chain.seek(s.tested.number); err != nil {
		return err
	}
	s.tested = &chain.testSet
	s.failures, err = list(db, "SELECT test, kind, outcome, variant, numbers, detail FROM failures WHERE build = ? AND place = ?",
		func(f *failureRow) columns {
			return columns{&f.test, &f.kind, &f.outcome, &f.variant, &f.numbers, &f.detail}
		}, build, place)
	if err != nil {
		return err
	}
	if s.repetitions, err = storedRepetitions(db, build, place); err != nil {
		return err
	}
	_, err = db.one("SELECT tests FROM durations WHERE build = ? AND place = ?", columns{&s.durations}, build, place)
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
	if err == nil && len(s.durations) > 0 {
		err = c.db.exec("INSERT INTO durations (build, place, tests) VALUES (?, ?, ?)", build, place, s.durations)
	}
	if err == nil && len(s.repetitions) > 0 {
		err = saveRepetitions(c.db, build, place, s.repetitions)
	}
	if err != nil {
		return err
	}
	const width = 8
	values := make([]any, 0, width*len(s.failures))
	for _, f := range s.failures {
		values = append(values, build, int64(place), int64(f.test), int64(f.kind), int64(f.outcome), f.variant, f.numbers, f.detail)
	}
	return c.db.insertRows("failures", width, values)
}
