package history

import (
	"strings"
	"time"
	"unicode"
)

// Issue is a report from a tracker, as it was exported. What it says about
// flakes is worked out from its text on each run. Times are zero where the
// export gives none. The JSON names are stored.
type Issue struct {
	// Key is the issue's lasting identity, the same from every export that holds it.
	Key string `json:"key"`
	// Number is zero where the export gives none.
	Number int      `json:"number,omitzero"`
	Title  string   `json:"title"`
	URL    string   `json:"url,omitzero"`
	Labels []string `json:"labels,omitzero"`
	// Assignees is nil where the export does not say, and empty where it says that there are none.
	Assignees []string `json:"assignees,omitzero"`
	// State is "open", "closed" or, where the export does not say, empty.
	State string `json:"state,omitzero"`
	// StateReason is why the issue was closed: Completed, Duplicate, NotPlanned or, if that is not known, empty.
	StateReason string    `json:"state_reason,omitzero"`
	Opened      time.Time `json:"opened,omitzero"`
	Updated     time.Time `json:"updated,omitzero"`
	Closed      time.Time `json:"closed,omitzero"`
	// Posts are the report itself and then its comments, oldest first.
	Posts []Post `json:"posts"`
}

// Masked returns the issue with a function applied to all that people wrote in it. It reuses the issue's lists.
func (i Issue) Masked(mask func(text string) string) Issue {
	i.Title = mask(i.Title)
	if mask(i.URL) != i.URL {
		i.URL = ""
	}
	for _, names := range [][]string{i.Labels, i.Assignees} {
		for n, name := range names {
			names[n] = mask(name)
		}
	}
	for n, post := range i.Posts {
		i.Posts[n].Author = mask(post.Author)
		i.Posts[n].Text = mask(post.Text)
	}
	return i
}

// The values of StateReason, which are GitHub's.
const (
	Completed  = "completed"
	Duplicate  = "duplicate"
	NotPlanned = "not_planned"
)

// StateReasonOf returns the StateReason that a tracker's resolution stands for, or nothing.
func StateReasonOf(resolution string) string {
	words := strings.FieldsFunc(strings.ToLower(resolution), func(r rune) bool { return !unicode.IsLetter(r) })
	switch strings.Join(words, "") {
	case "completed", "fixed", "done", "implemented", "delivered", "errata", "doneerrata", "currentrelease",
		"nextrelease", "rawhide":
		return Completed
	case "duplicate", "duplicated", "moved":
		return Duplicate
	case "notplanned", "wontfix", "wontdo", "cantfix", "invalid", "notabug", "notaproblem", "worksforme",
		"worksasdesigned", "cannotreproduce", "cantreproduce", "incomplete", "insufficientdata", "inactive", "expired",
		"eol", "obsolete", "abandoned", "autoclosed", "later", "deferred", "declined", "rejected", "canceled",
		"cancelled":
		return NotPlanned
	}
	return ""
}

// Post is the text of an issue or of one comment on it.
type Post struct {
	Author string    `json:"author,omitzero"`
	Time   time.Time `json:"time,omitzero"`
	Text   string    `json:"text"`
}
