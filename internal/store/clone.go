package store

import (
	"encoding/json"
	"maps"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// PutGitCommits stores commits from a clone. A commit that is stored already only gains its files.
func (w *Writer) PutGitCommits(commits []history.GitCommit) error {
	rows := make([]upsert, len(commits))
	for i, c := range commits {
		rows[i] = upsert{
			same:   "SELECT 1 FROM git_commits WHERE revision = ?1 AND ?5 IN ('', files)",
			write:  "INSERT OR REPLACE INTO git_commits VALUES (?1, ?2, ?3, ?4, ?5)",
			values: []any{c.Revision, strings.Join(c.Parents, " "), c.Time.Unix(), c.Subject, c.Files},
		}
	}
	_, err := w.putChanged(rows)
	return err
}

// PutClone replaces what is stored of a source's clone.
func (w *Writer) PutClone(source string, clone *history.Clone) error {
	tags, err := json.Marshal(clone.Tags)
	if err != nil {
		return err
	}
	var files []byte
	if err := w.read(func() (err error) { files, err = w.db.compress(clone.Files + "\n"); return err }); err != nil {
		return err
	}
	_, err = w.putChanged([]upsert{{
		same:   "SELECT 1 FROM clones WHERE (source, url, ref, tree, tags, files) = (?, ?, ?, ?, ?, ?)",
		write:  "INSERT OR REPLACE INTO clones VALUES (?, ?, ?, ?, ?, ?)",
		values: []any{source, clone.URL, clone.Ref, clone.Tree, string(tags), files},
	}})
	return err
}

// StoredClone returns what is stored of a source's clone, and the commits of all clones.
func (w *Writer) StoredClone(source string) (clone history.Clone, commits []history.GitCommit, err error) {
	err = w.read(func() error {
		clones, err := w.db.clones("WHERE source = ?", source)
		if err != nil {
			return err
		} else if len(clones) > 0 {
			clone = clones[0]
		}
		commits, err = w.db.gitCommits("subject, files")
		return err
	})
	return clone, commits, err
}

// BuiltRevisions returns the revisions of all builds, and the start of the oldest build that has a revision.
// A start before git existed is ignored, since it cannot be right.
func (w *Writer) BuiltRevisions() (revisions []string, oldest time.Time, err error) {
	firstGit := time.Date(2005, time.April, 1, 0, 0, 0, 0, time.UTC)
	var revision string
	var start int64
	err = w.read(func() error {
		return w.db.each("SELECT revision, min(start) FROM builds WHERE revision != '' AND start > ? GROUP BY revision",
			columns{&revision, &start}, func() error {
				revisions = append(revisions, revision)
				if built := time.Unix(start, 0); oldest.IsZero() || built.Before(oldest) {
					oldest = built
				}
				return nil
			}, firstGit.Unix())
	})
	return revisions, oldest, err
}

// Clones returns what the git sources have read: the clones, ordered by source, and their commits.
func (r *Reader) Clones() (clones []history.Clone, graph *history.CommitGraph, err error) {
	err = r.read(func() error {
		if clones, err = r.db.clones("ORDER BY source"); err == nil {
			graph, err = r.db.commitGraph("subject, files")
		}
		return err
	})
	return clones, graph, err
}

func (s *session) clones(clause string, args ...any) (clones []history.Clone, err error) {
	var c history.Clone
	var files []byte
	err = s.each("SELECT url, ref, tree, files FROM clones "+clause, columns{&c.URL, &c.Ref, &c.Tree, &files}, func() error {
		text, err := s.decompress(files)
		c.Files = strings.TrimSuffix(text, "\n")
		clones = append(clones, c)
		return err
	}, args...)
	return clones, err
}

// gitCommits takes the SQL for each commit's subject and files, so that a caller can leave them out.
func (s *session) gitCommits(texts string) (commits []history.GitCommit, err error) {
	var c history.GitCommit
	var parents string
	var moment int64
	err = s.each("SELECT revision, parents, time, "+texts+" FROM git_commits ORDER BY time, revision",
		columns{&c.Revision, &parents, &moment, &c.Subject, &c.Files}, func() error {
			c.Parents, c.Time = strings.Fields(parents), time.Unix(moment, 0)
			commits = append(commits, c)
			return nil
		})
	return commits, err
}

func (s *session) commitGraph(texts string) (*history.CommitGraph, error) {
	commits, err := s.gitCommits(texts)
	if err != nil {
		return nil, err
	}
	tags := map[string]string{}
	var encoded []byte
	err = s.each("SELECT tags FROM clones ORDER BY source", columns{&encoded}, func() error {
		var own map[string]string
		if json.Unmarshal(encoded, &own) != nil {
			return damageError("the tags of a clone cannot be read")
		}
		maps.Copy(tags, own)
		return nil
	})
	return history.NewCommitGraph(commits, tags), err
}

// placeByClones gives builds their positions from the git sources. Positions of two kinds cannot be compared, so a
// source keeps its own positions if the clones know under half as many of its builds, as a very shallow clone does.
func (l *loader) placeByClones(list *buildList) error {
	graph, err := l.db.commitGraph("'', ''")
	if err != nil || graph.IsEmpty() {
		return err
	}
	positions, lead := map[string]int64{}, map[string]int{}
	for i := range list.Builds {
		b := &list.Builds[i]
		if _, seen := positions[b.Revision]; !seen {
			positions[b.Revision] = graph.Position(b.Revision)
		}
		if positions[b.Revision] != 0 {
			lead[b.Source] += 2
		}
		if b.Position != 0 && b.Change == "" {
			lead[b.Source]--
		}
	}
	for i := range list.Builds {
		b := &list.Builds[i]
		if lead[b.Source] <= 0 {
			continue
		}
		b.Position = positions[b.Revision]
		if request, ok := list.requests[list.rows[i]]; ok {
			request.Position = graph.Position(request.Revision)
			list.requests[list.rows[i]] = request
		}
	}
	return nil
}
