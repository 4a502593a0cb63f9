package collect

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

// commitsMark says which of a master's changes are in the store: those with ids from Oldest to Newest.
type commitsMark struct {
	Oldest, Newest int64
	// Revision is that of Newest. If the master has another under that id, it was reset.
	Revision string
	// Reached, once set, is a time after which nothing below Oldest was committed.
	Reached time.Time
	// Offset is added to each id, to put the changes after a reset behind those before it.
	Offset int64
}

const commitsMarkKey = "commits"

// withCommits collects the order of commits around the fetching of builds. Under
// a deadline they get a quarter of the time first, and whatever the builds leave.
func (s *buildbotSource) withCommits(ctx context.Context, fetchBuilds func() error) error {
	walk := commitWalk{buildbotSource: s}
	// Without a mark that can be read, the walk is only longer.
	_ = json.Unmarshal([]byte(s.marks[commitsMarkKey]), &walk.mark)

	share := ctx
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		share, cancel = context.WithTimeout(ctx, time.Until(deadline)/4)
		defer cancel()
	}
	walkErr := walk.run(share)
	if _, storeFailed := errors.AsType[*store.Error](walkErr); storeFailed {
		return walkErr
	}
	if err := fetchBuilds(); err != nil {
		return err
	}
	if errors.Is(walkErr, context.DeadlineExceeded) {
		walkErr = walk.run(ctx)
	}
	if _, storeFailed := errors.AsType[*store.Error](walkErr); walkErr == nil || storeFailed || ctx.Err() != nil {
		return walkErr
	}
	s.omitForNow("the order of commits", walkErr)
	return nil
}

// commitWalk reads changes from the newest down. It asks for the master's own
// list, since that of a build is slow, and reaches back to the last green one.
type commitWalk struct {
	*buildbotSource
	mark commitsMark
}

func (w *commitWalk) run(ctx context.Context) error {
	if err := w.checkForReset(ctx); err != nil {
		return err
	}
	if err := w.takeNew(ctx); err != nil || w.mark.Newest == 0 {
		return err
	}
	return w.takeOld(ctx)
}

func (w *commitWalk) checkForReset(ctx context.Context) error {
	if w.mark.Newest == 0 {
		return nil
	}
	// With no page at all, the change was pruned, or there is none yet after a reset. The latter shows next time.
	return w.client.Commits(ctx, w.mark.Newest+1, func(page []history.Commit) (bool, error) {
		if len(page) == 0 || page[0].Position != w.mark.Newest || page[0].Revision != w.mark.Revision {
			w.mark = commitsMark{Offset: w.mark.Offset + w.mark.Newest}
		}
		return false, nil
	})
}

// takeNew reads down to the mark or, without one, a single page.
func (w *commitWalk) takeNew(ctx context.Context) error {
	var newest history.Commit
	err := w.client.Commits(ctx, 0, func(page []history.Commit) (bool, error) {
		if len(page) == 0 {
			return true, nil
		}
		if newest.Position == 0 {
			newest = page[0]
		}
		last := page[len(page)-1].Position
		if w.mark.Newest == 0 {
			w.mark.Oldest = last
		}
		return w.mark.Newest > 0 && last > w.mark.Newest, w.putCommits(page)
	})
	if err != nil || newest.Position == 0 {
		return err
	}
	w.mark.Newest, w.mark.Revision = newest.Position, newest.Revision
	return w.saveMark()
}

// takeOld reads on below the mark, until a whole page is older than any build that is wanted.
func (w *commitWalk) takeOld(ctx context.Context) error {
	const daysInQueue = 7 // How long a commit may have waited for its build.
	horizon := w.since.AddDate(0, 0, -daysInQueue)
	if !w.mark.Reached.IsZero() && !w.mark.Reached.After(horizon) {
		return nil
	}
	err := w.client.Commits(ctx, w.mark.Oldest, func(page []history.Commit) (more bool, err error) {
		if err := w.putCommits(page); err != nil {
			return false, err
		}
		for _, commit := range page {
			w.mark.Oldest = commit.Position
			more = more || !commit.Time.Before(horizon)
		}
		return more || len(page) == 0, w.saveMark()
	})
	if err != nil {
		return err
	}
	w.mark.Reached = horizon
	return w.saveMark()
}

func (w *commitWalk) putCommits(page []history.Commit) error {
	commits := make([]history.Commit, len(page))
	for i, commit := range page {
		commits[i] = history.Commit{Revision: w.clean(commit.Revision), Position: commit.Position + w.mark.Offset, Time: commit.Time}
	}
	return w.store.PutCommits(w.source.Name, commits)
}

func (w *commitWalk) saveMark() error {
	return w.store.SetMarks(w.source.Name, map[string]string{commitsMarkKey: encodeMark(w.mark)})
}
