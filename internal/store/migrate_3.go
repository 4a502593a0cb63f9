package store

// toFormat3 adds the counts of repeated tests, and the details of failures.
// It reads and rewrites no row, so its cost does not grow with the store.
func toFormat3(db *session) error {
	return db.exec(`
		ALTER TABLE failures ADD COLUMN detail TEXT NOT NULL DEFAULT '';
		CREATE TABLE repetitions (
		  build INTEGER NOT NULL REFERENCES builds, place INTEGER NOT NULL, runs INTEGER NOT NULL, failed INTEGER NOT NULL,
		  pattern INTEGER NOT NULL, tests BLOB NOT NULL, PRIMARY KEY (build, place, runs, failed, pattern)
		) WITHOUT ROWID;`)
}
