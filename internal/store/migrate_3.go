package store

// toFormat3 adds the counts of repeated tests. It reads and rewrites no row, so its cost does not grow with the store.
func toFormat3(db *session) error {
	return db.exec(`
		CREATE TABLE repetitions (
		  build INTEGER NOT NULL REFERENCES builds, place INTEGER NOT NULL, runs INTEGER NOT NULL, failed INTEGER NOT NULL,
		  pattern INTEGER NOT NULL, tests BLOB NOT NULL, PRIMARY KEY (build, place, runs, failed, pattern)
		) WITHOUT ROWID;`)
}
