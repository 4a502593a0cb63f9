package store

import "flakeboard/internal/history"

// Commits returns, by source and in order, the commits of which a subject or files are known.
func (r *Reader) Commits() (map[string][]history.Commit, error) {
	commits := map[string][]history.Commit{}
	var source string
	var c history.Commit
	return commits, r.read(func() error {
		return r.db.each(`SELECT source, revision, position, subject, files FROM commits
				WHERE subject != '' OR files != '' ORDER BY position, revision`,
			columns{&source, &c.Revision, &c.Position, &c.Subject, &c.Files},
			func() error {
				commits[source] = append(commits[source], c)
				return nil
			})
	})
}
