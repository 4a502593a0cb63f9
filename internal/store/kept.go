package store

import "flakeboard/internal/history"

// KeptOutput is a failure whose whole output the store has.
type KeptOutput struct {
	Test    history.TestID
	Build   history.BuildID
	Variant history.VariantID

	row, testRow int
}

// KeptOutputs lists the outputs of all tests, in no order.
func (r *Reader) KeptOutputs() (all []KeptOutput, err error) {
	var row, test, build, variant int
	err = r.read(func() error {
		const query = "SELECT rowid, test, build, variant FROM outputs"
		return r.db.each(query, columns{&row, &test, &build, &variant}, func() error {
			kept := KeptOutput{
				Test:  history.TestID(lookUp(r.testsByRow, test)),
				Build: lookUp(r.rows.builds, build), Variant: lookUp(r.rows.variants, variant), row: row, testRow: test,
			}
			if kept.Test >= 0 && kept.Build >= 0 && kept.Variant >= 0 {
				all = append(all, kept)
			}
			return nil
		})
	})
	return all, err
}

// ReadOutputs gives visit each output, but for one that a collection has since dropped. It may not use the Reader.
func (r *Reader) ReadOutputs(wanted []KeptOutput, visit func(string)) error {
	return r.read(func() error {
		for _, kept := range wanted {
			var compressed []byte
			err := r.db.each("SELECT output FROM outputs WHERE rowid = ? AND test = ?", columns{&compressed}, func() error {
				output, err := r.db.decompress(compressed)
				visit(output)
				return err
			}, kept.row, kept.testRow)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
