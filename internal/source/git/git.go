// Package git reads a clone: the parents, subjects and changed files of its commits, and the names of its files.
// It changes nothing in the clone, uses no network, and never reads who wrote a commit.
package git

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
)

// Source is a git source. It must be collected after the sources of builds.
type Source struct{ Config config.Source }

// Sink is what a git source needs of the store, beside source.Sink.
type Sink interface {
	source.Sink
	// StoredClone returns the clone as the last collection left it, and all stored commits.
	StoredClone() (history.Clone, []history.GitCommit, error)
	// BuiltRevisions returns the revisions that any source has built, and the start of the oldest such build.
	BuiltRevisions() ([]string, time.Time, error)
	// PutClone and PutGitCommits mask secrets, and store the rest.
	PutClone(clone history.Clone, filesAreNew bool) error
	PutGitCommits(commits []history.GitCommit) error
}

// Collect implements source.Source.
func (s Source) Collect(ctx context.Context, general source.Sink) error {
	sink, ok := general.(Sink)
	if !ok {
		return errors.New("this store cannot hold a clone")
	}
	repo, err := open(s.Config.Clone)
	if err != nil {
		return err
	}
	defer func() { _ = repo.Close() }() // It was only read.
	stored, known, err := sink.StoredClone()
	if err != nil {
		return err
	}
	refs, err := repo.references()
	if errors.Is(err, errNoHead) {
		return fmt.Errorf("%w, so the clone is empty or has no branch checked out; fetch and check out a branch, "+
			"or in a bare clone run `git symbolic-ref HEAD refs/heads/BRANCH`", errNoHead)
	} else if err != nil {
		return fmt.Errorf("the branches of the clone cannot be read: %w; check it with `git fsck`, or clone it again", err)
	}
	clone := history.Clone{URL: repo.webPage(), Ref: refs.headName, Tree: refs.head.TreeHash.String(), Files: stored.Files, Tags: refs.tags}
	if clone.Tree != stored.Tree {
		clone.Files, err = repo.listFiles(ctx, refs.head.TreeHash)
		if errors.Is(err, plumbing.ErrObjectNotFound) && repo.isPartial() {
			return errors.New("this partial clone lacks the names of its files; clone it again with --filter=blob:none, or with no filter")
		} else if err != nil {
			return fmt.Errorf("the files of HEAD cannot be listed: %w; check the clone with `git fsck`, or clone it again", err)
		}
	}
	if err := sink.PutClone(clone, clone.Tree != stored.Tree); err != nil {
		return err
	}
	built, oldest, err := sink.BuiltRevisions()
	if err != nil || len(built) == 0 {
		return err
	}
	return newWalk(repo, sink, known, oldest.Add(-margin)).run(ctx, append(built, refs.tips...))
}
