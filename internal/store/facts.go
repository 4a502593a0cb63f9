package store

import (
	"encoding/json"
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// upsert is a row to store unless the store has it already.
type upsert struct {
	// same selects a row if nothing needs to change, and write stores it. Both take the values.
	same, write string
	values      []any
}

// putChanged stores the rows that differ, and returns how many did. If none does, the file is not touched.
func (w *Writer) putChanged(rows []upsert) (int, error) {
	if len(rows) == 0 {
		return 0, nil // Without waiting for another goroutine's write.
	}
	var changed []upsert
	err := w.read(func() error {
		for _, row := range rows {
			if same, err := w.db.one(row.same, columns{new(int)}, row.values...); err != nil {
				return err
			} else if !same {
				changed = append(changed, row)
			}
		}
		return nil
	})
	if err != nil || len(changed) == 0 {
		return 0, err
	}
	return len(changed), w.write(func() error {
		for _, row := range changed {
			if err := w.db.exec(row.write, row.values...); err != nil {
				return err
			}
		}
		return w.db.dropPrepared()
	})
}

// PutBuilders stores the hints at each builder's platform. An empty Host keeps the stored one.
func (w *Writer) PutBuilders(source string, builders []history.Builder) error {
	rows := make([]upsert, len(builders))
	for i, b := range builders {
		rows[i] = upsert{
			same: "SELECT 1 FROM builders WHERE source = ?1 AND name = ?2 AND platform = ?3 AND tags = ?4 AND ?5 IN ('', host)",
			write: `INSERT INTO builders (source, name, platform, tags, host) VALUES (?1, ?2, ?3, ?4, ?5)
				ON CONFLICT DO UPDATE SET tags = ?4, host = iif(?5 = '', host, ?5)`,
			values: []any{source, b.Name, b.Platform, strings.Join(slices.Sorted(slices.Values(b.Tags)), "\n"), b.Host},
		}
	}
	_, err := w.putChanged(rows)
	return err
}

// PutCommits stores the order of commits. A revision that is announced
// twice, as on a new branch, keeps its lowest position.
func (w *Writer) PutCommits(source string, commits []history.Commit) error {
	rows := make([]upsert, len(commits))
	for i, c := range commits {
		rows[i] = upsert{
			same: `SELECT 1 FROM commits WHERE source = ?1 AND revision = ?2 AND position <= ?3 AND ?5 IN ('', subject)`,
			write: `INSERT INTO commits (source, revision, position, time, subject, files) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
				ON CONFLICT DO UPDATE SET position = min(position, ?3), time = iif(position > ?3, ?4, time),
					subject = iif(?5 = '', subject, ?5), files = iif(?5 = '', files, ?6)`,
			values: []any{source, c.Revision, c.Position, c.Time.Unix(), c.Subject, c.Files},
		}
	}
	_, err := w.putChanged(rows)
	return err
}

// PutIssues stores issues by their keys, and returns how many were new or different.
func (w *Writer) PutIssues(issues []history.Issue) (int, error) {
	rows := make([]upsert, len(issues))
	for i, issue := range issues {
		encoded, err := json.Marshal(issue)
		if err != nil {
			return 0, err
		}
		rows[i] = upsert{
			same:   "SELECT 1 FROM issues WHERE key = ? AND issue = ?",
			write:  "INSERT OR REPLACE INTO issues VALUES (?, ?)",
			values: []any{issue.Key, string(encoded)},
		}
	}
	return w.putChanged(rows)
}

// Issues returns the stored issues, ordered by key.
func (w *Writer) Issues() (issues []history.Issue, err error) {
	err = w.read(func() error {
		issues, err = loadIssues(w.db)
		return err
	})
	return issues, err
}

func loadIssues(db *session) ([]history.Issue, error) {
	var issues []history.Issue
	var encoded []byte
	var texts textBlock
	err := db.each("SELECT issue FROM issues ORDER BY key", columns{&encoded}, func() error {
		var issue history.Issue
		if json.Unmarshal(encoded, &issue) != nil {
			return damageError("an issue cannot be read")
		}
		issue.StateReason = history.StateReasonOf(issue.StateReason) // Format 1 kept the tracker's own word.
		for i := range issue.Posts {
			issue.Posts[i].Text = texts.keep(issue.Posts[i].Text)
		}
		issues = append(issues, issue)
		return nil
	})
	return issues, err
}
