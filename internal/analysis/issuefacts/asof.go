package issuefacts

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/history"
)

// AsOf returns an issue as it stood at a moment, and false if it was opened
// later. What has no date is kept. Edits to text and labels cannot be undone.
func AsOf(issue history.Issue, moment time.Time) (history.Issue, bool) {
	if issue.Opened.After(moment) {
		return history.Issue{}, false
	}
	if issue.Closed.After(moment) {
		issue.State = "open"
		issue.StateReason = ""
		issue.Closed = time.Time{}
	}
	isLater := func(post history.Post) bool { return post.Time.After(moment) }
	if later := slices.IndexFunc(issue.Posts, isLater); later >= 0 {
		issue.Posts = issue.Posts[:later:later]
	}
	if issue.Updated.After(moment) {
		issue.Updated = cmp.Or(issue.Closed, issue.Opened)
		for _, post := range issue.Posts {
			if post.Time.After(issue.Updated) {
				issue.Updated = post.Time
			}
		}
	}
	return issue, true
}
