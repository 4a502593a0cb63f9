package store

import (
	"maps"
	"slices"

	"flakeboard/internal/history"
)

// Marks returns what a source noted about where it stopped.
func (w *Writer) Marks(source string) (map[string]string, error) {
	marks := map[string]string{}
	var key, value string
	return marks, w.read(func() error {
		return w.db.each("SELECT key, value FROM marks WHERE source = ?", columns{&key, &value},
			func() error { marks[key] = value; return nil }, source)
	})
}

// SetMarks sets some of a source's marks; an empty value removes one. If none differs, nothing is written.
func (w *Writer) SetMarks(source string, marks map[string]string) error {
	marks = maps.Clone(marks)
	err := w.read(func() error {
		for key, value := range marks {
			var stored string
			if _, err := w.db.one("SELECT value FROM marks WHERE source = ? AND key = ?", columns{&stored}, source,
				key); err != nil {
				return err
			}
			if stored == value {
				delete(marks, key)
			}
		}
		return nil
	})
	if err != nil || len(marks) == 0 {
		return err
	}
	return w.write(func() error { return setMarks(w.db, source, marks) })
}

func setMarks(db *session, source string, marks map[string]string) (err error) {
	for _, key := range slices.Sorted(maps.Keys(marks)) {
		if marks[key] == "" {
			err = db.exec("DELETE FROM marks WHERE source = ? AND key = ?", source, key)
		} else {
			err = db.exec("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", source, key, marks[key])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// StoredBuilds returns the keys of the builds that a source has for a builder.
func (w *Writer) StoredBuilds(source, builder string) (map[history.BuildKey]bool, error) {
	keys := map[history.BuildKey]bool{}
	key := history.BuildKey{Builder: builder}
	return keys, w.read(func() error {
		return w.db.each(
			"SELECT number, epoch FROM builds JOIN builders ON builders.id = builder WHERE source = ? AND name = ?",
			columns{&key.Number, &key.Epoch}, func() error { keys[key] = true; return nil }, source, builder)
	})
}

// SetOmissions replaces the list of what collection left out. If it is the same, nothing is written.
func (w *Writer) SetOmissions(omissions []history.Omission) error {
	var stored []history.Omission
	err := w.read(func() (err error) {
		stored, err = loadOmissions(w.db)
		return err
	})
	if err != nil || slices.Equal(stored, omissions) {
		return err
	}
	return w.write(func() error {
		if err := w.db.exec("DELETE FROM omissions"); err != nil {
			return err
		}
		var values []any
		for _, o := range omissions {
			values = append(values, o.Source, o.Subject, o.Reason, o.Harmless, o.Assumed)
		}
		return w.db.insertRows("omissions", 5, values)
	})
}

func loadOmissions(db *session) ([]history.Omission, error) {
	return list(db, "SELECT source, subject, reason, harmless, assumed FROM omissions ORDER BY rowid",
		func(o *history.Omission) columns {
			return columns{&o.Source, &o.Subject, &o.Reason, &o.Harmless, &o.Assumed}
		})
}
