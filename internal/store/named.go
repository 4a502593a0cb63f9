package store

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// NamedTests are the tests that a build's steps name, indexed by TestID. Failures may be among Ran.
type NamedTests struct{ Ran, Skipped *bitset.BitSet }

// EachRoster calls visit, in order, for each wanted build.
// The sets are valid only during the call.
func (r *Reader) EachRoster(wanted func(history.BuildID) bool, visit func(history.BuildID, NamedTests) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.db.consistently(func() error { return r.eachRoster(wanted, visit) })
}

func (r *Reader) eachRoster(wanted func(history.BuildID) bool, visit func(history.BuildID, NamedTests) error) error {
	var lastRow int
	if _, err := r.db.one("SELECT count(*) FROM tests", columns{&lastRow}); err != nil {
		return fault(r.path, err)
	}
	slots := newTable[int32](lastRow)
	for id, row := range r.rows.tests {
		slots[row] = int32(id)
	}
	tests := NamedTests{Ran: bitset.New(0), Skipped: bitset.New(0)}
	for _, builder := range r.Snapshot.Builders {
		chains := newChains(r.db, slots)
		for build := builder.First; build < builder.End; build++ {
			if !wanted(build) {
				continue
			}
			if err := r.fillNamed(build, chains, tests); err != nil {
				return fault(r.path, err)
			}
			if err := visit(build, tests); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reader) fillNamed(build history.BuildID, chains chains, tests NamedTests) error {
	steps, err := list(r.db, "SELECT series, roster FROM steps WHERE build = ?",
		func(s *step) columns { return columns{&s.series, &s.roster} }, r.rows.buildRows[build])
	if err != nil {
		return err
	}
	tests.Ran.ClearAll()
	tests.Skipped.ClearAll()
	for _, s := range steps {
		chain, err := chains.at(s.series, s.roster)
		if err != nil {
			return err
		}
		tests.Ran.InPlaceUnion(chain.ran)
		tests.Skipped.InPlaceUnion(chain.skipped)
	}
	return nil
}
