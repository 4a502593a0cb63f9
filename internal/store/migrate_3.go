package store

// toFormat3 adds the counts of repeated tests, the details of failures, and what git sources read.
// It reads and rewrites no row, so its cost does not grow with the store.
func toFormat3(db *session) error {
	return db.exec(`
		ALTER TABLE failures ADD COLUMN detail TEXT NOT NULL DEFAULT '';
		CREATE TABLE git_commits (
		  revision TEXT PRIMARY KEY, parents TEXT NOT NULL, time INTEGER NOT NULL, subject TEXT NOT NULL, files TEXT NOT NULL
		) WITHOUT ROWID;
		CREATE TABLE clones (
		  source TEXT PRIMARY KEY, url TEXT NOT NULL, ref TEXT NOT NULL, tree TEXT NOT NULL, tags TEXT NOT NULL, files BLOB NOT NULL
		);
		CREATE TABLE repetitions (
		  build INTEGER NOT NULL REFERENCES builds, place INTEGER NOT NULL, runs INTEGER NOT NULL, failed INTEGER NOT NULL,
		  pattern INTEGER NOT NULL, tests BLOB NOT NULL, PRIMARY KEY (build, place, runs, failed, pattern)
		) WITHOUT ROWID;`)
}
