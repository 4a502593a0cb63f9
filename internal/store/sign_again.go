package store

import (
	"cmp"
	"slices"
	"sort"

	"flakeboard/internal/history"
)

// Signer is the current rules for signatures.
type Signer struct {
	Version int
	Sign    func(*history.Failure)
}

// SignAgain brings the failures that older rules signed up to date, in one transaction. It reports whether any were.
func (w *Writer) SignAgain(signer Signer) (stale bool, err error) {
	err = w.read(func() error {
		stale, err = w.db.one("SELECT 1 FROM variants WHERE version < ? LIMIT 1", columns{new(int)}, signer.Version)
		return err
	})
	if err != nil || !stale {
		return false, err
	}
	return true, w.write(func() error { return signAgain(w.db, signer) })
}

// signAgain signs each kept output anew. A failure whose own output was not kept follows the latest one
// before it of the same test and variant. Where there is none, the variant stays as it is.
func signAgain(db *session, signer Signer) error {
	type stale struct {
		test    int64
		name    string
		variant int64
	}
	all, err := list(db, `SELECT DISTINCT test, name, variant FROM outputs
		JOIN variants ON variants.id = variant JOIN tests ON tests.id = test WHERE version < ?`,
		func(s *stale) columns { return columns{&s.test, &s.name, &s.variant} }, signer.Version)
	if err != nil {
		return err
	}
	c := &cache{db: db, variants: map[int64]int64{}}
	for _, s := range all {
		outputs, err := c.signOutputs(signer, s.test, s.name, s.variant)
		if err == nil && len(outputs) > 0 {
			err = followOutputs(db, s.test, s.variant, outputs)
		}
		if err != nil {
			return err
		}
	}
	return db.exec("UPDATE variants SET version = ?1 WHERE version < ?1", signer.Version)
}

// signedOutput is a row of the outputs table, with its new variant.
type signedOutput struct {
	row, build, finish, variant int64
	compressed                  []byte
	formerKey                   string
	history.Failure
}

// signOutputs returns a test's outputs of one variant, oldest first.
func (c *cache) signOutputs(signer Signer, test int64, name string, variant int64) ([]signedOutput, error) {
	outputs, err := list(c.db, `SELECT o.rowid, build, finish, output, former_key, kind
		FROM outputs o JOIN failures USING (build, test, variant) JOIN variants ON variants.id = variant
		WHERE test = ? AND variant = ? GROUP BY o.rowid ORDER BY finish`,
		func(o *signedOutput) columns {
			return columns{&o.row, &o.build, &o.finish, &o.compressed, &o.formerKey, &o.Kind}
		}, test, variant)
	if err != nil {
		return nil, err
	}
	for i := range outputs {
		o := &outputs[i]
		o.Test = name
		if o.Output, _, err = c.db.unpackOutput(o.compressed); err != nil {
			return nil, err
		}
		signer.Sign(&o.Failure)
		if o.variant, err = c.variantID(&o.Failure); err != nil {
			return nil, err
		}
		err := c.db.exec("UPDATE variants SET former_key = ?1 WHERE id = ?2 AND ?1 != ''", o.formerKey, o.variant)
		if err == nil {
			err = c.db.exec("UPDATE OR REPLACE outputs SET variant = ? WHERE rowid = ?", o.variant, o.row)
		}
		if err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

func followOutputs(db *session, test, variant int64, outputs []signedOutput) error {
	type failure struct {
		build, place, finish int64
		numbers, detail      string
	}
	failures, err := list(db, `SELECT build, place, start + seconds, numbers, detail FROM failures JOIN builds ON builds.id = build
		WHERE test = ? AND variant = ?`,
		func(f *failure) columns { return columns{&f.build, &f.place, &f.finish, &f.numbers, &f.detail} }, test, variant)
	for _, f := range failures {
		if err != nil {
			return err
		}
		later := sort.Search(len(outputs), func(i int) bool { return outputs[i].finish > f.finish })
		o, numbers := &outputs[max(0, later-1)], ""
		if o.build == f.build {
			numbers = o.Numbers
		} else if o.variant == variant {
			numbers = f.numbers
		}
		err = db.exec("UPDATE failures SET variant = ?, numbers = ?, detail = ? WHERE build = ? AND place = ? AND test = ?",
			o.variant, numbers, cmp.Or(f.detail, detailOfDay(outputs, f.build, f.finish)), f.build, f.place, test)
	}
	return err
}

// detailOfDay returns the detail of a build's own output. If that output was not kept, the last output of the same
// day took its place, and gives the detail.
func detailOfDay(outputs []signedOutput, build, finish int64) string {
	const day = 24 * 60 * 60
	rest := outputs[sort.Search(len(outputs), func(i int) bool { return outputs[i].finish >= finish }):]
	rest = rest[:sort.Search(len(rest), func(i int) bool { return rest[i].finish/day > finish/day })]
	if len(rest) == 0 {
		return ""
	}
	return rest[max(0, slices.IndexFunc(rest, func(o signedOutput) bool { return o.build == build }))].Detail
}
