package tracker

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// merge joins two exports of one issue. It keeps the newer state, and the posts of both exports. The order of the
// arguments does not matter.
func merge(a, b history.Issue) history.Issue {
	older, newer := a, b
	if compareVersions(a, b) > 0 {
		older, newer = b, a
	}
	merged := newer
	merged.Number = cmp.Or(newer.Number, older.Number)
	merged.Title = cmp.Or(newer.Title, older.Title)
	merged.URL = cmp.Or(newer.URL, older.URL)
	merged.Opened = earliest(newer.Opened, older.Opened)
	if newer.Updated.IsZero() {
		merged.Updated = older.Updated
	}
	if newer.State == older.State {
		merged.StateReason = cmp.Or(newer.StateReason, older.StateReason)
		merged.Closed = cmp.Or(newer.Closed, older.Closed)
	}
	if len(newer.Labels) == 0 {
		merged.Labels = older.Labels
	}
	if newer.Assignees == nil {
		merged.Assignees = older.Assignees
	}
	merged.Posts = mergePosts(older.Posts, newer.Posts)
	return merged
}

// compareVersions orders by the time of the last change, and then by content to break ties. A mail has no state, so it
// is never newer than a tracker's own export.
func compareVersions(a, b history.Issue) int {
	return cmp.Or(
		cmp.Compare(min(len(a.State), 1), min(len(b.State), 1)),
		stateTime(a).Compare(stateTime(b)),
		cmp.Compare(stateRank(a), stateRank(b)),
		strings.Compare(a.Title, b.Title),
		strings.Compare(a.URL, b.URL),
		strings.Compare(a.StateReason, b.StateReason),
		a.Closed.Compare(b.Closed),
		a.Updated.Compare(b.Updated),
		slices.Compare(a.Labels, b.Labels),
		slices.Compare(a.Assignees, b.Assignees),
		slices.CompareFunc(a.Posts, b.Posts, comparePosts),
	)
}

// stateTime returns the last time at which the issue's state is known. Comments do not count, because a comment may
// come from an export that has no state.
func stateTime(issue history.Issue) time.Time {
	return slices.MaxFunc([]time.Time{issue.Opened, issue.Updated, issue.Closed}, time.Time.Compare)
}

func stateRank(issue history.Issue) int { return slices.Index([]string{"open", "closed"}, issue.State) }

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func comparePosts(a, b history.Post) int {
	return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(len(a.Text), len(b.Text)),
		strings.Compare(a.Text, b.Text), strings.Compare(a.Author, b.Author))
}

// mergePosts keeps the newer version of each post, and the posts that only the older export has.
func mergePosts(older, newer []history.Post) []history.Post {
	if len(older) == 0 || len(newer) == 0 {
		return slices.Concat(older, newer)
	}
	posts := slices.Clone(newer)
	posts[0] = fillPost(posts[0], older[0])
	byText, byMoment := map[string][]int{}, map[int64][]int{}
	for i := 1; i < len(posts); i++ {
		byText[posts[i].Text] = append(byText[posts[i].Text], i)
		if !posts[i].Time.IsZero() {
			byMoment[posts[i].Time.Unix()] = append(byMoment[posts[i].Time.Unix()], i)
		}
	}
	for _, old := range older[1:] {
		alike := slices.Concat(byMoment[old.Time.Unix()], byText[old.Text])
		if i := slices.IndexFunc(alike, func(i int) bool { return samePost(newer[i], old) }); i >= 0 {
			posts[alike[i]] = fillPost(posts[alike[i]], old)
		} else {
			posts = append(posts, old)
		}
	}
	sortComments(posts)
	return posts
}

// sortComments puts the posts after the first in order of time, if they all have one.
func sortComments(posts []history.Post) {
	if !slices.ContainsFunc(posts[1:], func(post history.Post) bool { return post.Time.IsZero() }) {
		slices.SortStableFunc(posts[1:], func(a, b history.Post) int { return a.Time.Compare(b.Time) })
	}
}

func fillPost(post, from history.Post) history.Post {
	post.Author = cmp.Or(post.Author, from.Author)
	post.Time = earliest(post.Time, from.Time)
	post.Text = cmp.Or(post.Text, from.Text)
	return post
}

// samePost allows for an edit, and for a mail that was sent a moment after the comment was made.
func samePost(a, b history.Post) bool {
	if a.Time.IsZero() || b.Time.IsZero() {
		return a.Text == b.Text
	}
	return a.Time.Equal(b.Time) && a.Author == b.Author || a.Text == b.Text && a.Time.Sub(b.Time).Abs() < time.Hour
}
