package tracker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/history"
)

var (
	// bugzillaReply matches a list of bugs, a list of comments, or an error.
	bugzillaReply = regexp.MustCompile(`"bugs"\s*:\s*(?:\[\s*[\]{]|\{\s*"\d+")|` +
		`"documentation"\s*:\s*"[^"]*(?:bugzilla|bmo)`)
	bugSummary = regexp.MustCompile(`"summary"\s*:\s*"`)
	bugField   = regexp.MustCompile(`"(?:creation_time|last_change_time|dupe_of|is_open|assigned_to)"\s*:`)
)

func isBugzilla(head string) bool {
	return jsonStart.MatchString(head) &&
		(bugzillaReply.MatchString(head) || bugSummary.MatchString(head) && bugField.MatchString(head))
}

// bug is a bug of Bugzilla's REST API, or a whole reply. Its "url" is whatever the reporter typed, so is not read.
type bug struct {
	ID          scalar `json:"id"`
	Summary     string `json:"summary"`
	Description string `json:"description"`
	Status      string `json:"status"`
	Resolution  string `json:"resolution"`
	IsOpen      bool   `json:"is_open"`
	Keywords    names  `json:"keywords"`
	System      string `json:"op_sys"`
	Hardware    string `json:"platform"`
	// A login is a mail address, so the details, which hold a name, come first.
	Creator        name   `json:"creator"`
	CreatorDetail  name   `json:"creator_detail"`
	Assignee       name   `json:"assigned_to"`
	AssigneeDetail name   `json:"assigned_to_detail"`
	Created        scalar `json:"creation_time"`
	Changed        scalar `json:"last_change_time"`
	// Mozilla's and Red Hat's trackers add the time of the closing.
	LastResolved scalar `json:"cf_last_resolved"`
	LastClosed   scalar `json:"cf_last_closed"`

	Comments list[bugComment] `json:"comments"`
	Bugs     list[bug]        `json:"bugs"`
	Message  string           `json:"message"`
}

type bugComment struct {
	Bug scalar `json:"bug_id"`
	// Count is zero for the report itself.
	Count   *int   `json:"count"`
	Text    string `json:"text"`
	Creator name   `json:"creator"`
	Created scalar `json:"creation_time"`
	Private bool   `json:"is_private"`
}

// list is an array, or an object with the ids as keys.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*[]T)(l))
	}
	var byID map[string]T
	err := json.Unmarshal(data, &byID)
	*l = list[T]{}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		*l = append(*l, byID[id])
	}
	return err
}

func readBugzilla(r *parser, text string) error { return readJSON(text, r.bug) }

func (r *parser) bug(b *bug) error {
	switch {
	case b.Bugs != nil:
		for _, one := range b.Bugs {
			if err := r.bug(&one); err != nil {
				return err
			}
		}
		return nil
	case b.Message != "":
		return fmt.Errorf("the tracker answered %.200q; export the bugs again", b.Message)
	case b.Summary == "" && b.Comments == nil:
		return errors.New(`a bug has no "summary"; export the bugs again with that field`)
	case b.Summary == "" && len(b.Comments) == 0:
		return nil
	case b.Summary == "":
		b.ID = cmp.Or(b.ID, b.Comments[0].Bug)
	}
	times := dateReader{order: r.order}
	issue := b.issue(&times)
	number, err := b.ID.number()
	issue.Number = number
	r.add(issue)
	return cmp.Or(err, times.err)
}

func (b *bug) issue(times *dateReader) history.Issue {
	issue := history.Issue{
		Title: b.Summary, Labels: b.Keywords, State: b.Status, StateReason: b.Resolution,
		Opened:  times.read(string(b.Created)),
		Updated: times.read(string(b.Changed)),
		Closed:  times.read(string(cmp.Or(b.LastResolved, b.LastClosed))),
	}
	// Each tracker has statuses of its own.
	if b.IsOpen {
		issue.State = "open"
	} else if strings.Trim(b.Resolution, "- ") != "" {
		issue.State = "closed"
	}
	for _, platform := range []string{b.System, b.Hardware} {
		if !slices.Contains([]string{"", "All", "Unspecified", "Other"}, platform) {
			issue.Labels = append(issue.Labels, "platform:"+platform)
		}
	}
	if isNobody(string(b.Assignee)) && b.Assignee != "" {
		issue.Assignees = []string{}
	} else if assignee := cmp.Or(b.AssigneeDetail, b.Assignee); assignee != "" {
		issue.Assignees = []string{string(assignee)}
	}
	report := history.Post{Author: string(cmp.Or(b.CreatorDetail, b.Creator)), Time: issue.Opened, Text: b.Description}
	issue.Posts = []history.Post{report}
	for i, comment := range b.Comments {
		created := times.read(string(comment.Created))
		post := history.Post{Author: string(comment.Creator), Time: created, Text: comment.Text}
		switch {
		case comment.Private:
		case comment.Count == nil && i == 0, comment.Count != nil && *comment.Count == 0:
			issue.Posts[0] = fillPost(report, post)
		default:
			issue.Posts = append(issue.Posts, post)
		}
	}
	return issue
}
