package store

import (
	"cmp"
	"fmt"
)

// toFormat2 makes room for signatures that are learned, and for durations, guessed times, requested
// revisions and the subjects of commits. The signatures of format 1 become variants, which signAgain then refines.
func toFormat2(db *session) error {
	err := db.exec(`
		ALTER TABLE builds ADD COLUMN guessed INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE builds ADD COLUMN requested TEXT NOT NULL DEFAULT '';
		ALTER TABLE omissions ADD COLUMN assumed INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE commits ADD COLUMN subject TEXT NOT NULL DEFAULT '';
		ALTER TABLE commits ADD COLUMN files TEXT NOT NULL DEFAULT '';

		ALTER TABLE signatures RENAME TO variants;
		ALTER TABLE failures RENAME COLUMN signature TO variant;
		ALTER TABLE failures ADD COLUMN numbers TEXT NOT NULL DEFAULT '';
		CREATE TABLE new_variants (
		  id INTEGER PRIMARY KEY, digest INTEGER UNIQUE, key TEXT NOT NULL, version INTEGER NOT NULL, title TEXT NOT NULL,
		  weak INTEGER NOT NULL, blank INTEGER NOT NULL, basis INTEGER NOT NULL, lines TEXT NOT NULL,
		  former_key TEXT NOT NULL
		);
		INSERT INTO new_variants SELECT id, NULL, key, version, title, weak, blank, 0, '', iif(blank, '', key) FROM variants;
		DROP TABLE variants;
		ALTER TABLE new_variants RENAME TO variants;

		CREATE TABLE outputs (
		  test INTEGER NOT NULL REFERENCES tests, variant INTEGER NOT NULL REFERENCES variants, day INTEGER NOT NULL,
		  branch INTEGER NOT NULL, build INTEGER NOT NULL REFERENCES builds, finish INTEGER NOT NULL,
		  output BLOB NOT NULL, UNIQUE (test, variant, day, branch)
		);
		INSERT OR IGNORE INTO outputs
		  SELECT test, signature, finish / 86400, iif(change = '', branch, -1), build, finish, output
		  FROM excerpts JOIN builds ON builds.id = build;
		CREATE INDEX outputs_by_finish ON outputs (finish, test, variant, build);
		DROP TABLE excerpts;

		CREATE TABLE durations (
		  build INTEGER NOT NULL REFERENCES builds, place INTEGER NOT NULL, tests BLOB NOT NULL, PRIMARY KEY (build, place)
		) WITHOUT ROWID;
		CREATE TABLE prepared (key TEXT PRIMARY KEY, value BLOB NOT NULL);`)
	if err != nil {
		return err
	}
	return cmp.Or(rewindBuildbotMarks(db), markGuessedTimes(db))
}

// rewindBuildbotMarks makes the next collection list each builder's builds and the master's changes again. A builder's
// mark in format 1 may cover builds that were never stored, and its commits have no subjects or files.
func rewindBuildbotMarks(db *session) error {
	return db.exec(`
		UPDATE marks SET value = json_remove(value, '$.From', '$.To') WHERE key GLOB 'builder/*' AND json_valid(value);
		UPDATE marks SET value = json_set(json_remove(value, '$.Reached'), '$.Oldest', (value ->> 'Newest') + 1)
		  WHERE key = 'commits' AND json_valid(value);`)
}

// markGuessedTimes finds the builds that were dated by their files' times, which format 1 records only in its marks.
func markGuessedTimes(db *session) error {
	type mark struct{ source, key string }
	marks, err := list(db, `SELECT source, key FROM marks WHERE key GLOB 'build "*' AND value NOT GLOB '*"dating":*'`,
		func(m *mark) columns { return columns{&m.source, &m.key} })
	for _, m := range marks {
		var builder, platform, number string
		var epoch int64
		if _, err := fmt.Sscanf(m.key, "build %q %q %q %d", &builder, &platform, &number, &epoch); err != nil {
			continue
		}
		err := db.exec(`UPDATE builds SET guessed = 1 WHERE number = ? AND epoch = ?
			AND builder = (SELECT id FROM builders WHERE source = ? AND name = ? AND platform = ?)`,
			number, epoch, m.source, builder, platform)
		if err != nil {
			return err
		}
	}
	return err
}
