package store

import (
	"cmp"
	"slices"

	"flakeboard/internal/history"
)

// KeptOutput is a failure whose whole output the store has.
type KeptOutput struct {
	Test    history.TestID
	Build   history.BuildID
	Variant history.VariantID

	testRow     int32
	row, finish int64
}

// listOutputs lists the outputs by test, the newest first.
func (r *Reader) listOutputs() (all []KeptOutput, err error) {
	var row, test, build, variant, finish int64
	err = r.read(func() error {
		const query = "SELECT rowid, test, build, variant, finish FROM outputs"
		return r.db.each(query, columns{&row, &test, &build, &variant, &finish}, func() error {
			kept := KeptOutput{
				Test:  history.TestID(lookUp(r.testsByRow, int(test))),
				Build: lookUp(r.rows.builds, int(build)), Variant: lookUp(r.rows.variants, int(variant)),
				testRow: int32(test), row: row, finish: finish,
			}
			if kept.Test >= 0 && kept.Build >= 0 && kept.Variant >= 0 {
				all = append(all, kept)
			}
			return nil
		})
	})
	slices.SortFunc(all, func(a, b KeptOutput) int {
		return cmp.Or(cmp.Compare(a.Test, b.Test), cmp.Compare(b.finish, a.finish), cmp.Compare(a.Variant, b.Variant),
			cmp.Compare(a.Build, b.Build))
	})
	return all, err
}

// EachOutput offers the builds of a test's kept outputs, newest first, and gives visit each that is wanted.
func (r *Reader) EachOutput(
	test history.TestID, wanted func(history.BuildID, history.VariantID) bool, visit func(history.BuildID, string),
) error {
	return r.EachOutputAndShuffle(test, wanted, func(build history.BuildID, output, _ string) { visit(build, output) })
}

// EachOutputAndShuffle is like EachOutput, and also gives visit the failure's Shuffle.
func (r *Reader) EachOutputAndShuffle(
	test history.TestID, wanted func(history.BuildID, history.VariantID) bool, visit func(history.BuildID, string, string),
) error {
	all, err := r.kept()
	i, _ := slices.BinarySearchFunc(all, test, func(k KeptOutput, test history.TestID) int { return int(k.Test - test) })
	for ; i < len(all) && all[i].Test == test && err == nil; i++ {
		if kept := all[i]; wanted(kept.Build, kept.Variant) {
			err = r.readOutputs(all[i:i+1], func(output, shuffle string) { visit(kept.Build, output, shuffle) })
		}
	}
	return err
}

// ReadOutputs gives visit each output, but for one that a collection has since dropped. It may not use the Reader.
func (r *Reader) ReadOutputs(wanted []KeptOutput, visit func(string)) error {
	return r.readOutputs(wanted, func(output, _ string) { visit(output) })
}

func (r *Reader) readOutputs(wanted []KeptOutput, visit func(output, shuffle string)) error {
	if len(wanted) == 0 {
		return nil
	}
	return r.read(func() error {
		for _, kept := range wanted {
			var compressed []byte
			const query = "SELECT output FROM outputs WHERE rowid = ? AND test = ? AND finish = ?"
			err := r.db.each(query, columns{&compressed}, func() error {
				output, shuffle, err := r.db.unpackOutput(compressed)
				visit(output, shuffle)
				return err
			}, kept.row, kept.testRow, kept.finish)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
