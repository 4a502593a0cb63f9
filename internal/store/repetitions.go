package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"flakeboard/internal/history"
)

// repetitionRow holds the tests of one step that have the same counts, as an encoded bitmap.
type repetitionRow struct {
	history.Repetitions
	tests []byte
}

func (c *cache) repetitionRows(step *history.Step) ([]repetitionRow, error) {
	groups := map[history.Repetitions]*roaring.Bitmap{}
	for _, test := range slices.Sorted(maps.Keys(step.Repetitions)) {
		counts := step.Repetitions[test]
		if groups[counts] == nil {
			groups[counts] = roaring.New()
		}
		groups[counts].Add(c.tests.id(test))
	}
	var rows []repetitionRow
	for counts, tests := range groups {
		encoded, err := encodeDifference(roaring.New(), tests)
		if err != nil {
			return nil, err
		}
		rows = append(rows, repetitionRow{counts, encoded})
	}
	slices.SortFunc(rows, func(a, b repetitionRow) int {
		return cmp.Or(cmp.Compare(a.Runs, b.Runs), cmp.Compare(a.Failed, b.Failed), cmp.Compare(a.Pattern, b.Pattern))
	})
	return rows, nil
}

func saveRepetitions(db *session, build int64, place int, rows []repetitionRow) error {
	const width = 6
	values := make([]any, 0, width*len(rows))
	for _, row := range rows {
		values = append(values, build, int64(place), int64(row.Runs), int64(row.Failed), int64(row.Pattern), row.tests)
	}
	return db.insertRows("repetitions", width, values)
}

func storedRepetitions(db *session, build int64, place int) ([]repetitionRow, error) {
	return list(db, "SELECT runs, failed, pattern, tests FROM repetitions WHERE build = ? AND place = ?",
		func(r *repetitionRow) columns { return columns{&r.Runs, &r.Failed, &r.Pattern, &r.tests} }, build, place)
}

// loadRepetitions fills Snapshot.Repeats, with row ids for tests. It leaves out the tests that never failed,
// which have no rate and would need an entry for every build.
func (l *loader) loadRepetitions() error {
	s := l.snapshot
	var failedTests *roaring.Bitmap
	var buildRow int
	var row repetitionRow
	return l.db.each("SELECT build, runs, failed, pattern, tests FROM repetitions",
		columns{&buildRow, &row.Runs, &row.Failed, &row.Pattern, &row.tests}, func() error {
			build := lookUp(l.rows.builds, buildRow)
			tests, err := decodeDifference(row.tests)
			if err != nil || tests == nil || build < 0 {
				return err
			}
			if row.Failed < 0 || row.Runs < max(1, row.Failed) {
				return damageError("the counts of a repeated test do not add up")
			}
			if failedTests == nil {
				failedTests = roaring.New()
				for _, f := range s.Failures {
					failedTests.Add(uint32(f.Test))
				}
			}
			for _, test := range roaring.And(tests, failedTests).ToArray() {
				repeat := history.RepeatedTest{Test: history.TestID(test), Build: build, Repetitions: row.Repetitions}
				s.Repeats = append(s.Repeats, repeat)
			}
			return nil
		})
}
