package buildbot

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"time"

	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/source/httpclient"
)

// commitsMark records that the store has the master's changes with ids from Oldest to Newest.
type commitsMark struct {
	Oldest, Newest int64
	// Revision is the revision of change Newest. If the master now has another revision for that id, it was reset.
	Revision string
	// Reached, if set, means that all changes below Oldest were committed before this time.
	Reached time.Time
	// Offset is added to each id, so that changes after a reset sort after the earlier changes.
	Offset int64
}

const commitsMarkKey = "commits"

// withCommits collects commits and builds. If there is a deadline, commits get the first quarter of the time, then
// builds are fetched, and then commits get any time that is left.
func (c *collector) withCommits(ctx context.Context, fetchBuilds func() error) error {
	commits := commitReader{collector: c}
	c.sink.Marks().Decode(commitsMarkKey, &commits.mark)
	share, cancel := source.ShareOfTime(ctx, 4)
	defer cancel()
	commitsErr := commits.read(share)
	if err := fetchBuilds(); err != nil {
		return err
	}
	if errors.Is(commitsErr, context.DeadlineExceeded) {
		commitsErr = commits.read(ctx)
	}
	if commitsErr == nil || ctx.Err() != nil {
		return commitsErr
	}
	c.omitForNow("the order of commits", commitsErr)
	return nil
}

// commitReader reads the master's list of changes, newest first. It does not use each build's own list, which is slow
// to fetch and reaches back to the last green build.
type commitReader struct {
	*collector
	mark commitsMark
}

func (r *commitReader) read(ctx context.Context) error {
	if err := r.checkForReset(ctx); err != nil {
		return err
	}
	if err := r.readNew(ctx); err != nil || r.mark.Newest == 0 {
		return err
	}
	return r.readOld(ctx)
}

func (r *commitReader) checkForReset(ctx context.Context) error {
	if r.mark.Newest == 0 {
		return nil
	}
	// If there is no page, the change was pruned, or the master was reset and has no changes yet. A later collection
	// detects the reset.
	return r.eachPage(ctx, r.mark.Newest+1, func(page []history.Commit) (bool, error) {
		if len(page) == 0 || page[0].Position != r.mark.Newest || page[0].Revision != r.mark.Revision {
			r.mark = commitsMark{Offset: r.mark.Offset + r.mark.Newest}
		}
		return false, nil
	})
}

// readNew reads the changes that are newer than the mark. Without a mark, it reads a single page.
func (r *commitReader) readNew(ctx context.Context) error {
	var newest history.Commit
	err := r.eachPage(ctx, 0, func(page []history.Commit) (bool, error) {
		if len(page) == 0 {
			return true, nil
		}
		newest = cmp.Or(newest, page[0])
		last := page[len(page)-1].Position
		if r.mark.Newest == 0 {
			r.mark.Oldest = last
		}
		return r.mark.Newest > 0 && last > r.mark.Newest, r.put(page)
	})
	if err != nil || newest.Position == 0 {
		return err
	}
	r.mark.Newest = newest.Position
	r.mark.Revision = newest.Revision
	return r.put(nil)
}

// readOld reads on below the mark, until a whole page is older than any build that is wanted.
func (r *commitReader) readOld(ctx context.Context) error {
	const daysInQueue = 7 // How long a commit may have waited for its build.
	oldestWanted := r.since.AddDate(0, 0, -daysInQueue)
	if !r.mark.Reached.IsZero() && !r.mark.Reached.After(oldestWanted) {
		return nil
	}
	err := r.eachPage(ctx, r.mark.Oldest, func(page []history.Commit) (more bool, err error) {
		for _, commit := range page {
			r.mark.Oldest = commit.Position
			more = more || !commit.Time.Before(oldestWanted)
		}
		return more || len(page) == 0, r.put(page)
	})
	if err != nil {
		return err
	}
	r.mark.Reached = oldestWanted
	return r.put(nil)
}

// put stores a page of commits, and then the mark.
func (r *commitReader) put(page []history.Commit) error {
	for i := range page {
		page[i].Position += r.mark.Offset
	}
	marks := source.Marks{}
	marks.Encode(commitsMarkKey, r.mark)
	return r.sink.Put(source.Update{Commits: page, Marks: marks})
}

// eachPage passes the master's changes to take, newest first, until take returns false. If below is positive, only
// changes with lower ids are read.
func (c *client) eachPage(ctx context.Context, below int64, take func([]history.Commit) (more bool, err error)) error {
	pages := pager[api.Change]{
		client: c, path: "changes", key: "changeid", query: url.Values{}, reversed: true,
		// Each change costs the master several queries, so the first page, which is often the only one, is short.
		sizes: []int{10, 200},
		id:    func(c api.Change) int64 { return c.ID },
		pick:  func(r *api.Reply) []api.Change { return r.Changes },
	}
	var takeErr error
	err := pages.each(ctx, below, func(page []api.Change) (more bool, _ error) {
		more, takeErr = take(api.Commits(page))
		return more, takeErr
	})
	if takeErr != nil {
		return takeErr // The store failed, as on a full disk. The master has more changes to read next time.
	}
	if httpclient.IsPermanent(err) || errors.Is(err, errUnlisted) {
		return nil // The order of builds has to do.
	}
	return err
}
