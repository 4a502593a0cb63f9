package store

import (
	"flakeboard/internal/history"
)

// EachStep calls visit, in order and until it returns false, with each step of each
// wanted build, and then with nil. The sets are valid only during the call.
func (r *Reader) EachStep(
	wanted func(history.BuildID) bool, visit func(history.BuildID, *history.NamedStep) bool,
) error {
	return r.read(func() error {
		tests, err := r.testsByRow()
		if err != nil {
			return err
		}
		build := history.BuildID(0)
		for _, end := range r.rows.builderEnds {
			for chains := newChains(r.db, tests); build < end; build++ {
				if !wanted(build) {
					continue
				}
				if more, err := r.visitSteps(build, chains, visit); err != nil || !more {
					return err
				}
			}
		}
		return nil
	})
}

func (r *Reader) visitSteps(
	build history.BuildID, chains chains, visit func(history.BuildID, *history.NamedStep) bool,
) (more bool, err error) {
	type row struct {
		step
		history.NamedStep
	}
	steps, err := list(r.db, "SELECT series, roster, text, tests FROM steps JOIN labels ON labels.id = format WHERE build = ?",
		func(s *row) columns { return columns{&s.series, &s.tested, &s.Format, &s.Tests} }, r.rows.buildRows[build])
	if err != nil {
		return false, err
	}
	for _, s := range steps {
		chain, err := chains.at(s.series, s.tested)
		if err != nil {
			return false, err
		}
		s.Ran, s.Skipped = chain.ran, chain.skipped
		if !visit(build, &s.NamedStep) {
			return false, nil
		}
	}
	return visit(build, nil), nil
}
