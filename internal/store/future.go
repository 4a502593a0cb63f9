package store

import (
	"cmp"
	"time"

	"flakeboard/internal/history"
)

// futureStart returns the earliest start that lay in the future at the last collection, or else history.End.
// Keeping it spares the readers of a store a clock.
func (s *session) futureStart() (int64, error) {
	start := int64(history.End)
	_, err := s.one("SELECT CAST(value AS INTEGER) FROM settings WHERE key = 'future'", columns{&start})
	return start, err
}

// CheckTimes notes which builds claim to have started after now. If the collection changed the store, it names all
// whose times are not taken as given.
func (w *Writer) CheckTimes(now time.Time, sources []string) (assumptions []history.Omission, err error) {
	var noted, future int64
	err = w.read(func() error {
		future, err = w.db.findFuture(now)
		if err == nil {
			noted, err = w.db.futureStart()
		}
		return err
	})
	if err == nil && noted != future {
		err = w.write(func() error {
			return cmp.Or(w.db.exec("INSERT OR REPLACE INTO settings VALUES ('future', ?)", future), w.db.dropPrepared())
		})
	}
	if err != nil {
		return nil, err
	}
	err = w.read(func() error {
		if !w.written && w.oldFormat == w.format {
			return nil
		}
		snapshot, err := loadOnlyBuilds(w.db, sources)
		assumptions = snapshot.Assumptions
		return err
	})
	return assumptions, err
}

// findFuture passes over the starts that follow on from now: a report may give its local time without a zone, and
// the clock that is wrong may be this one.
func (s *session) findFuture(now time.Time) (int64, error) {
	starts, err := list(s, "SELECT start FROM builds WHERE start > ? ORDER BY start",
		func(start *int64) columns { return columns{start} }, now.Unix())
	reached := now.Unix()
	for _, start := range starts {
		if start > reached+maxDisorder {
			return start, err
		}
		reached = start
	}
	return history.End, err
}
