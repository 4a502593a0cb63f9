package git

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"flakeboard/internal/history"
)

// walk reads the commits that the store lacks. It passes through the stored commits in memory, so it needs no mark:
// it finds where a stopped collection ended, and what a shallow clone has gained.
type walk struct {
	repo   *repository
	sink   Sink
	cutoff time.Time
	known  map[string]history.GitCommit
	// seen holds the lowest visit.old with which each commit was visited.
	seen  map[string]int
	queue []visit
	batch []history.GitCommit
	read  int
	// missing is a commit that the clone lacks, though it is the parent of a commit after the cutoff.
	missing string
	// lacksTrees means that the clone has a commit and its parent, but not the names of their files.
	lacksTrees bool
}

// visit is a commit to look at. old counts the commits before the cutoff that led to it, in a row.
type visit struct {
	hash string
	old  int
}

func newWalk(repo *repository, sink Sink, known []history.GitCommit, cutoff time.Time) *walk {
	w := &walk{repo: repo, sink: sink, cutoff: cutoff, known: map[string]history.GitCommit{}, seen: map[string]int{}}
	for _, commit := range known {
		w.known[commit.Revision] = commit
	}
	return w
}

// run starts from full hashes, and ignores other revisions. Of a start before the cutoff, only that commit is read.
func (w *walk) run(ctx context.Context, starts []string) (err error) {
	for _, start := range starts {
		if plumbing.IsHash(start) {
			w.queue = append(w.queue, visit{strings.ToLower(start), oldInARow})
		}
	}
	for err == nil && len(w.queue) > 0 && w.read < maxCommits {
		next := w.queue[len(w.queue)-1]
		w.queue = w.queue[:len(w.queue)-1]
		if err = ctx.Err(); err == nil {
			err = w.visit(next)
		}
		if err == nil && len(w.batch) == commitsInBatch {
			err, w.batch = w.sink.PutGitCommits(w.batch), nil
		}
	}
	if w.read >= maxCommits {
		w.sink.Omit(history.Omission{Harmless: true, Reason: "the clone has very many new commits; the next collection reads more"})
	}
	w.noteGaps()
	return errors.Join(err, w.sink.PutGitCommits(w.batch))
}

// noteGaps says what the clone lacks, and how to get it.
func (w *walk) noteGaps() {
	const effect = ", so some builds may lack their order and suspect commits; "
	if shallow, _ := w.repo.Shallow(); w.missing != "" && len(shallow) > 0 {
		w.sink.Omit(history.Omission{Harmless: true, Reason: "the clone is shallow" + effect +
			"run `git fetch --shallow-since=" + w.cutoff.UTC().Format(time.DateOnly) + "` in it"})
	} else if w.missing != "" {
		w.sink.Omit(history.Omission{Harmless: true, Reason: "the clone lacks commit " + w.missing + effect +
			"check the clone with `git fsck`, or clone it again"})
	}
	if w.lacksTrees {
		w.sink.Omit(history.Omission{Harmless: true, Reason: "the clone lacks the changed files of some commits, so suspect commits " +
			"cannot be ranked by their files; clone it again with --filter=blob:none, or with no filter"})
	}
}

func (w *walk) visit(v visit) error {
	before, seen := w.seen[v.hash]
	if seen && before <= v.old {
		return nil
	}
	w.seen[v.hash] = v.old
	commit, isKnown := w.known[v.hash]
	// The files were unknown if the commit was the last of a shallow clone, or was before the cutoff.
	if lacksFiles := !seen && commit.Files == "" && !commit.Time.Before(w.cutoff); !isKnown || lacksFiles {
		read, err := w.readCommit(v)
		switch {
		case err == nil:
			commit, w.known[v.hash], w.batch = read, read, append(w.batch, read)
			w.read++
		case !errors.Is(err, plumbing.ErrObjectNotFound):
			return fmt.Errorf("commit %s cannot be read: %w; check the clone with `git fsck`, or clone it again", v.hash, err)
		case !isKnown:
			if v.old == 0 {
				w.missing = v.hash
			}
			return nil
		}
	}
	old := v.old + 1
	if !commit.Time.Before(w.cutoff) {
		old, w.seen[v.hash] = 0, 0
	}
	for _, parent := range slices.Backward(commit.Parents) {
		if old < oldInARow {
			w.queue = append(w.queue, visit{parent, old})
		}
	}
	return nil
}

// mailAddress does not match a version, as in "Bump left-pad@1.3.0".
var mailAddress = regexp.MustCompile(`[\pL\d._%+\[\]-]+@[\pL\d-]+(?:\.[\pL\d-]+)*\.\pL{2,}`)

func (w *walk) readCommit(v visit) (commit history.GitCommit, err error) {
	read, err := object.GetCommit(w.repo, plumbing.NewHash(v.hash))
	if err != nil {
		return commit, err
	}
	subject, _, _ := strings.Cut(strings.TrimSpace(read.Message), "\n")
	commit.Revision, commit.Time, commit.Subject = v.hash, read.Committer.When, mailAddress.ReplaceAllString(subject, "(e-mail)")
	for _, parent := range read.ParentHashes {
		commit.Parents = append(commit.Parents, parent.String())
	}
	if v.old < oldInARow || !commit.Time.Before(w.cutoff) {
		// A shallow clone lacks the parent, and a partial clone may lack the trees.
		if commit.Files, err = w.repo.changedFiles(read); errors.Is(err, plumbing.ErrObjectNotFound) {
			_, parentErr := read.Parent(0)
			w.lacksTrees, err = w.lacksTrees || parentErr == nil, nil
		}
	}
	return commit, err
}
