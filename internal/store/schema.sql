-- Format 3. The store holds what was observed; platforms, verdicts and links
-- are worked out on each run. Times are Unix seconds. The numbers for result,
-- coverage, kind and basis are those of package history.

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Text that many builds repeat: branches, workers, formats and URL patterns.
CREATE TABLE labels (id INTEGER PRIMARY KEY, text TEXT NOT NULL);

-- Ids are dense, since they are the bits of a roster. The one writer keeps the
-- names unique, which saves an index as large as the table.
CREATE TABLE tests (id INTEGER PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE builders (
  id       INTEGER PRIMARY KEY,
  source   TEXT NOT NULL,
  name     TEXT NOT NULL,
  platform TEXT NOT NULL,            -- only where the input states it
  tags     TEXT NOT NULL DEFAULT '', -- one a line
  host     TEXT NOT NULL DEFAULT '',
  UNIQUE (source, name, platform)
);

CREATE TABLE builds (
  id       INTEGER PRIMARY KEY,
  builder  INTEGER NOT NULL REFERENCES builders,
  number   TEXT NOT NULL,
  epoch    INTEGER NOT NULL,         -- tells apart builds that share a number
  start    INTEGER NOT NULL,
  seconds  INTEGER NOT NULL,
  result   INTEGER NOT NULL,
  branch   INTEGER NOT NULL REFERENCES labels,
  revision TEXT NOT NULL,
  change   TEXT NOT NULL,
  worker   INTEGER NOT NULL REFERENCES labels,
  url      INTEGER NOT NULL REFERENCES labels,
  -- Distinct tests over all steps and attempts.
  tests    INTEGER NOT NULL,
  failed   INTEGER NOT NULL,
  skipped  INTEGER NOT NULL,
  retried  INTEGER NOT NULL,
  guessed  INTEGER NOT NULL DEFAULT 0, -- no report or server gave the start
  requested TEXT NOT NULL DEFAULT '',  -- the revision that was asked for, or '=' if that is the one checked out
  UNIQUE (builder, number, epoch)
);

-- A series is one step of one builder, from build to build. Finished steps
-- that name their passes are a series apart from the others.
CREATE TABLE series (
  id      INTEGER PRIMARY KEY,
  builder INTEGER NOT NULL REFERENCES builders,
  name    TEXT NOT NULL,
  ordinal INTEGER NOT NULL,          -- among the build's steps of that name
  named   INTEGER NOT NULL,
  UNIQUE (builder, name, ordinal, named)
);

-- A pass is never a row. Roster N of a series is the exclusive or of its rows
-- 1 to N, each a portable Roaring bitmap of test ids, or empty for no change.
CREATE TABLE rosters (
  series  INTEGER NOT NULL REFERENCES series,
  number  INTEGER NOT NULL,
  ran     BLOB,                      -- passed or failed
  skipped BLOB,
  PRIMARY KEY (series, number)
) WITHOUT ROWID;

CREATE TABLE steps (
  build    INTEGER NOT NULL REFERENCES builds,
  place    INTEGER NOT NULL,
  series   INTEGER NOT NULL REFERENCES series,
  roster   INTEGER NOT NULL,         -- 0 is the empty roster
  origin   TEXT NOT NULL,
  attempt  INTEGER NOT NULL,
  format   INTEGER NOT NULL REFERENCES labels,
  coverage INTEGER NOT NULL,
  tests    INTEGER NOT NULL,
  failed   INTEGER NOT NULL,
  skipped  INTEGER NOT NULL,
  retried  INTEGER NOT NULL,
  digest   INTEGER NOT NULL,         -- of the content, to know a step that is read again unchanged
  PRIMARY KEY (build, place)
) WITHOUT ROWID;

-- What is kept of every failure's output: the signature that the rules give it,
-- and its few lines that may say what went wrong, with their values masked.
CREATE TABLE variants (
  id         INTEGER PRIMARY KEY,
  digest     INTEGER UNIQUE,         -- of key and lines; null in one from format 1
  key        TEXT NOT NULL,
  version    INTEGER NOT NULL,
  title      TEXT NOT NULL,
  weak       INTEGER NOT NULL,
  blank      INTEGER NOT NULL,
  basis      INTEGER NOT NULL,
  lines      TEXT NOT NULL,
  former_key TEXT NOT NULL           -- in format 1, whose pages must lead on
);

CREATE TABLE failures (
  build   INTEGER NOT NULL REFERENCES builds,
  place   INTEGER NOT NULL,
  test    INTEGER NOT NULL REFERENCES tests,
  kind    INTEGER NOT NULL,
  outcome INTEGER NOT NULL,          -- 0 failed, 1 passed on a retry, 2 passed in a later attempt
  variant INTEGER NOT NULL REFERENCES variants,
  numbers TEXT NOT NULL DEFAULT '',  -- the small ones in the variant's lines
  detail  TEXT NOT NULL DEFAULT '',  -- the line that explains a general message, such as what a timeout waited for
  PRIMARY KEY (build, place, test)
) WITHOUT ROWID;
CREATE INDEX failures_by_test ON failures (test);

-- Each day's last whole output for each way in which a test fails on a branch, under zstd.
-- If the log gave a shuffle seed, a NUL and the options that repeat the order follow the output.
CREATE TABLE outputs (
  test    INTEGER NOT NULL REFERENCES tests,
  variant INTEGER NOT NULL REFERENCES variants,
  day     INTEGER NOT NULL,          -- since 1970
  branch  INTEGER NOT NULL,          -- a label, or -1 for all unlanded changes
  build   INTEGER NOT NULL REFERENCES builds,
  finish  INTEGER NOT NULL,
  output  BLOB NOT NULL,
  UNIQUE (test, variant, day, branch)
);
-- Lists the outputs, and finds the old ones, without reading any.
CREATE INDEX outputs_by_finish ON outputs (finish, test, variant, build);

-- A step's failures and slowest passes, as pairs of varints: a test, and hundredths of a second.
CREATE TABLE durations (
  build INTEGER NOT NULL REFERENCES builds,
  place INTEGER NOT NULL,
  tests BLOB NOT NULL,
  PRIMARY KEY (build, place)
) WITHOUT ROWID;

-- The tests that a step ran more than once, as `go test -count=20` does. One row
-- holds all the tests with the same counts, as a portable Roaring bitmap of ids.
CREATE TABLE repetitions (
  build   INTEGER NOT NULL REFERENCES builds,
  place   INTEGER NOT NULL,
  runs    INTEGER NOT NULL,
  failed  INTEGER NOT NULL,
  pattern INTEGER NOT NULL,          -- see history.Repetitions
  tests   BLOB NOT NULL,
  PRIMARY KEY (build, place, runs, failed, pattern)
) WITHOUT ROWID;

CREATE TABLE commits (
  source   TEXT NOT NULL,
  revision TEXT NOT NULL,
  position INTEGER NOT NULL,
  time     INTEGER NOT NULL,
  subject  TEXT NOT NULL DEFAULT '',
  files    TEXT NOT NULL DEFAULT '', -- one a line
  PRIMARY KEY (source, revision)
) WITHOUT ROWID;

-- The commits that git sources read. Their order is worked out from their parents on each run.
CREATE TABLE git_commits (
  revision TEXT PRIMARY KEY,
  parents  TEXT NOT NULL,            -- hashes, with spaces between
  time     INTEGER NOT NULL,
  subject  TEXT NOT NULL,
  files    TEXT NOT NULL             -- one a line
) WITHOUT ROWID;

-- See history.Clone.
CREATE TABLE clones (
  source TEXT PRIMARY KEY,
  url    TEXT NOT NULL,
  ref    TEXT NOT NULL,
  tree   TEXT NOT NULL,
  tags   TEXT NOT NULL,              -- JSON
  files  BLOB NOT NULL               -- under zstd
);

-- The JSON is history.Issue.
CREATE TABLE issues (key TEXT PRIMARY KEY, issue TEXT NOT NULL);

-- Where each source stopped. Only the source knows what its keys mean.
CREATE TABLE marks (
  source TEXT NOT NULL,
  key    TEXT NOT NULL,
  value  TEXT NOT NULL,
  PRIMARY KEY (source, key)
) WITHOUT ROWID;

-- What the latest collection from each source left out.
CREATE TABLE omissions (
  source   TEXT NOT NULL,
  subject  TEXT NOT NULL,
  reason   TEXT NOT NULL,
  harmless INTEGER NOT NULL,
  assumed  INTEGER NOT NULL DEFAULT 0
);

-- What collect worked out so that check need not. It can always be made again from the rest.
CREATE TABLE prepared (key TEXT PRIMARY KEY, value BLOB NOT NULL);
