package store

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

const failureColumns = "SELECT build, place, test, kind, outcome, signature FROM failures "

// loadFailures chooses the wanted tests, and reads their failures: one for each
// test and build, ordered by the build's row. Signatures are still row ids.
func (l *loader) loadFailures(names []string) error {
	l.slots = newTable[int32](len(names))
	if l.filter.Focus != nil {
		if err := l.focus(names); err != nil {
			return err
		}
	}
	if l.rows.partial {
		return l.readFailures(failureColumns+`WHERE build IN (SELECT build FROM failures WHERE test IN (SELECT value FROM json_each(?)))
			ORDER BY build, place, test`, jsonArray(l.rows.focused))
	}
	for row := range names {
		l.slot(row)
	}
	var count int
	if _, err := l.db.one("SELECT count(*) FROM failures", columns{&count}); err != nil {
		return err
	}
	l.snapshot.Failures = make([]history.FailureRecord, 0, count)
	return l.readFailures(failureColumns + "ORDER BY build, place, test")
}

// focus gives the tests in focus the first slots.
func (l *loader) focus(names []string) error {
	focus := l.filter.Focus
	for _, row := range focus.Tests {
		l.slot(row)
	}
	if len(focus.Signatures) > 0 {
		var row int
		err := l.db.each(`SELECT DISTINCT test FROM excerpts WHERE +test BETWEEN 0 AND ? AND
				signature IN (SELECT id FROM signatures WHERE key IN (SELECT value FROM json_each(?)))`,
			columns{&row}, func() error { l.slot(row); return nil }, len(names)-1, jsonArray(focus.Signatures))
		if err != nil {
			return err
		}
	}
	l.rows.focused = slices.Sorted(slices.Values(l.slotRows))
	return nil
}

// jsonArray is how a list reaches SQLite as one value.
func jsonArray[T string | uint32 | uint](items []T) string {
	encoded, _ := json.Marshal(items) // Strings and numbers always encode.
	return string(encoded)
}

// slot returns a test's slot, and gives it one if it has none.
func (l *loader) slot(row int) int32 {
	if l.slots[row] < 0 {
		l.slots[row] = int32(len(l.slotRows))
		l.slotRows = append(l.slotRows, uint32(row))
	}
	return l.slots[row]
}

func (l *loader) readFailures(query string, args ...any) error {
	s := l.snapshot
	// first is where the current build's failures start.
	first := 0
	var row, place, test, kind, result, signature int64
	err := l.db.each(query, columns{&row, &place, &test, &kind, &result, &signature}, func() error {
		build := lookUp(l.rows.builds, int(row))
		if build < 0 {
			return nil
		}
		steps := l.steps.of(build)
		if min(place, test, kind) < 0 || int(place) >= len(steps) || int(test) >= len(l.slots) ||
			kind > int64(history.KindTimeout) {
			return damageError("a failure refers to something that is missing")
		}
		if first < len(s.Failures) && s.Failures[first].Build != build {
			l.closeBuild(first)
			first = len(s.Failures)
		}
		s.Failures = append(s.Failures, history.FailureRecord{
			Test: history.TestID(l.slot(int(test))), Build: build, Signature: history.SignatureID(signature),
			Step: l.series[steps[place].series].name, Kind: history.Kind(kind),
			Retried: outcome(result) != stayedFailed, Rerun: outcome(result) == passedInLaterAttempt,
		})
		if steps[place].coverage == history.Assumed {
			l.ranUnnamed[build] = append(l.ranUnnamed[build], l.slots[test])
		}
		return nil
	}, args...)
	l.closeBuild(first)
	return err
}

// closeBuild leaves one failure for each test of the build whose failures start
// at first: that of the first step in which it stayed failed, or else the first.
func (l *loader) closeBuild(first int) {
	s := l.snapshot
	failures := s.Failures[first:]
	if len(failures) == 0 {
		return
	}
	if len(l.steps.of(failures[0].Build)) > 1 {
		slices.SortStableFunc(failures, func(a, b history.FailureRecord) int {
			return cmp.Or(cmp.Compare(a.Test, b.Test), cmp.Compare(rank(a), rank(b)))
		})
		failures = slices.CompactFunc(failures, func(a, b history.FailureRecord) bool { return a.Test == b.Test })
		s.Failures = s.Failures[:first+len(failures)]
	}
	build, named := &s.Builds[failures[0].Build], int32(0)
	for _, f := range failures {
		l.known.Set(uint(f.Test))
		if f.Retried {
			named++
		}
	}
	build.UnnamedRetries = build.Counts.Retried > named
}

func rank(f history.FailureRecord) int {
	if f.Retried {
		return 1
	}
	return 0
}

// loadSignatures keeps the signatures of the loaded failures, and turns their row ids into SignatureIDs.
func (l *loader) loadSignatures() error {
	s := l.snapshot
	var lastRow int
	if _, err := l.db.one("SELECT coalesce(max(id), 0) FROM signatures", columns{&lastRow}); err != nil {
		return err
	}
	var used bitset.BitSet
	for _, f := range s.Failures {
		if f.Signature < 0 || int(f.Signature) > lastRow {
			return damageError("a signature is missing")
		}
		used.Set(uint(f.Signature))
	}
	type stored struct {
		row int
		history.Signature
	}
	var found []stored
	var next stored
	err := l.db.each("SELECT id, key, version, title, weak, blank FROM signatures WHERE id IN (SELECT value FROM json_each(?))",
		columns{&next.row, &next.Key, &next.Version, &next.Title, &next.Weak, &next.Blank},
		func() error { found = append(found, next); return nil }, jsonArray(used.AsSlice(make([]uint, used.Count()))))
	if err != nil {
		return err
	} else if len(found) != int(used.Count()) {
		return damageError("a signature is missing")
	}
	slices.SortFunc(found, func(a, b stored) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(b.Version, a.Version))
	})
	l.rows.signatures = newTable[history.SignatureID](lastRow + 1)
	for _, signature := range found {
		// A key that two versions of the algorithm both give is one signature.
		if n := len(s.Signatures); n == 0 || s.Signatures[n-1].Key != signature.Key {
			s.Signatures = append(s.Signatures, signature.Signature)
		}
		l.rows.signatures[signature.row] = history.SignatureID(len(s.Signatures) - 1)
	}
	for i := range s.Failures {
		s.Failures[i].Signature = l.rows.signatures[s.Failures[i].Signature]
	}
	return nil
}
