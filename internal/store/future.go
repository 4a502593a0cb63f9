package store

import (
	"cmp"
	"time"

	"flakeboard/internal/history"
)

// StartsAfter returns the start times of the builds that started after a moment, in Unix seconds and in order.
func (w *Writer) StartsAfter(moment time.Time) (starts []int64, err error) {
	err = w.read(func() error {
		starts, err = list(w.db, "SELECT start FROM builds WHERE start > ? ORDER BY start",
			func(start *int64) columns { return columns{start} }, moment.Unix())
		return err
	})
	return starts, err
}

// SetFutureStart stores history.StoredBuilds.FutureStart, so that the readers of a store need no clock.
func (w *Writer) SetFutureStart(start int64) error {
	var stored int64
	err := w.read(func() (err error) {
		stored, err = w.db.futureStart()
		return err
	})
	if err != nil || stored == start {
		return err
	}
	return w.write(func() error {
		return cmp.Or(w.db.exec("INSERT OR REPLACE INTO settings VALUES ('future', ?)", start), w.db.dropPrepared())
	})
}

func (s *session) futureStart() (int64, error) {
	start := int64(history.End)
	_, err := s.one("SELECT CAST(value AS INTEGER) FROM settings WHERE key = 'future'", columns{&start})
	return start, err
}
