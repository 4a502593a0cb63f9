package store

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// EachNamed calls visit, in order and until it returns false, for each wanted build.
// The sets are valid only during the call.
func (r *Reader) EachNamed(
	wanted func(history.BuildID) bool, visit func(history.BuildID, history.NamedTests) bool,
) error {
	return r.read(func() error {
		var lastRow int
		if _, err := r.db.one("SELECT count(*) FROM tests", columns{&lastRow}); err != nil {
			return err
		}
		slots := newTable[int32](lastRow)
		for id, row := range r.rows.tests {
			slots[row] = int32(id)
		}
		tests := history.NamedTests{Ran: bitset.New(0), Skipped: bitset.New(0)}
		build := history.BuildID(0)
		for _, end := range r.rows.builderEnds {
			for chains := newChains(r.db, slots); build < end; build++ {
				if !wanted(build) {
					continue
				}
				if err := r.fillNamed(build, chains, tests); err != nil || !visit(build, tests) {
					return err
				}
			}
		}
		return nil
	})
}

func (r *Reader) fillNamed(build history.BuildID, chains chains, tests history.NamedTests) error {
	steps, err := list(r.db, "SELECT series, roster FROM steps WHERE build = ?",
		func(s *step) columns { return columns{&s.series, &s.tested} }, r.rows.buildRows[build])
	if err != nil {
		return err
	}
	tests.Ran.ClearAll()
	tests.Skipped.ClearAll()
	for _, s := range steps {
		chain, err := chains.at(s.series, s.tested)
		if err != nil {
			return err
		}
		tests.Ran.InPlaceUnion(chain.ran)
		tests.Skipped.InPlaceUnion(chain.skipped)
	}
	return nil
}
