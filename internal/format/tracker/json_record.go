package tracker

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/dates"
)

// post holds the fields that issues and comments share. Where a field has two names, the first is from the REST API and
// the second is from gh.
type post struct {
	Body        string `json:"body"`
	Description string `json:"description"` // GitLab's
	User        name   `json:"user"`
	Author      name   `json:"author"`
	RESTCreated scalar `json:"created_at"`
	Created     scalar `json:"createdAt"`
}

func (p post) read(times *dateReader) history.Post {
	created := times.read(string(cmp.Or(p.RESTCreated, p.Created)))
	return history.Post{Author: string(cmp.Or(p.User, p.Author)), Time: created, Text: cmp.Or(p.Body, p.Description)}
}

// record is an issue, a comment, a page of search results or an error, as GitHub, gh or GitLab writes it.
type record struct {
	post
	Number    scalar   `json:"number"`
	Title     string   `json:"title"`
	State     string   `json:"state"`
	Labels    names    `json:"labels"`
	Assignees names    `json:"assignees"`
	Assignee  name     `json:"assignee"`
	Comments  comments `json:"comments"`
	URL       string   `json:"url"`

	// The REST API's names.
	HTMLURL        string `json:"html_url"`
	IssueURL       string `json:"issue_url"`
	RESTReason     string `json:"state_reason"`
	RESTUpdated    scalar `json:"updated_at"`
	RESTClosed     scalar `json:"closed_at"`
	PullRequestURL string `json:"pull_request_url"`
	// PullRequest is present in a pull request, which the API lists among the issues.
	PullRequest *struct{} `json:"pull_request"`

	// gh's names.
	Reason        string `json:"stateReason"`
	Updated       scalar `json:"updatedAt"`
	Closed        scalar `json:"closedAt"`
	IsPullRequest bool   `json:"isPullRequest"`

	// GitLab's names.
	IID    scalar `json:"iid"`
	WebURL string `json:"web_url"`
	Links  struct {
		DuplicateOf string `json:"closed_as_duplicate_of"`
	} `json:"_links"`

	Items   []record `json:"items"`
	Issues  []record `json:"issues"`
	Message string   `json:"message"`
}

func (rec *record) issue(order dates.Order) (history.Issue, error) {
	number, err := cmp.Or(rec.Number, rec.IID).number()
	if err != nil {
		return history.Issue{}, err
	}
	times := dateReader{order: order}
	issue := history.Issue{
		Number: number, Title: rec.Title, URL: cmp.Or(rec.HTMLURL, rec.WebURL, rec.URL),
		Labels: rec.Labels, Assignees: rec.Assignees,
		State: rec.State, StateReason: cmp.Or(rec.RESTReason, rec.Reason),
		Opened:  rec.read(&times).Time,
		Updated: times.read(string(cmp.Or(rec.RESTUpdated, rec.Updated))),
		Closed:  times.read(string(cmp.Or(rec.RESTClosed, rec.Closed))),
	}
	if rec.Assignee != "" {
		issue.Assignees = append(issue.Assignees, string(rec.Assignee))
	}
	if rec.Links.DuplicateOf != "" {
		issue.StateReason = history.Duplicate
	}
	for _, p := range append([]post{rec.post}, rec.Comments...) {
		issue.Posts = append(issue.Posts, p.read(&times))
	}
	return issue, times.err
}

// dateReader reads a record's dates, and keeps the first error.
type dateReader struct {
	order dates.Order
	err   error
}

func (c *dateReader) read(text string) time.Time {
	// gh writes Go's zero time for an issue that is not closed.
	if strings.HasPrefix(text, "0001-01-01") || isNothing(text) {
		return time.Time{}
	}
	moment, err := dates.Parse(text, c.order)
	c.err = cmp.Or(c.err, err)
	return moment
}

// isNothing reports whether text is a placeholder for a missing value.
func isNothing(text string) bool {
	switch strings.ToLower(text) {
	case "", "-", "null", "none", "n/a", "na", "nan", "nat", "#n/a":
		return true
	}
	return false
}

// scalar is a string or a number.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || '0' <= data[0] && data[0] <= '9' {
		*s = scalar(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

func (s scalar) number() (int, error) {
	number, ok := parseNumber(string(s))
	if !ok && s != "" {
		return 0, fmt.Errorf("%.60q is not an issue's number; export the issues again", s)
	}
	return number, nil
}

// name is a string, or an object for a user or a label.
type name string

func (n *name) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(n))
	}
	var object struct {
		Login, Username, Nick, Name string
		RealName                    string `json:"real_name"`
	}
	err := json.Unmarshal(data, &object)
	*n = name(cmp.Or(object.Login, object.Username, object.Nick, object.RealName, object.Name))
	return err
}

// names is an array of names, or several names in one string. It is nil only if the record lacks the field.
type names []string

func (l *names) UnmarshalJSON(data []byte) error {
	*l = names{}
	if data[0] == '"' {
		var joined string
		err := json.Unmarshal(data, &joined)
		*l = append(*l, splitNames(joined)...)
		return err
	}
	var each []name
	err := json.Unmarshal(data, &each)
	for _, one := range each {
		*l = append(*l, string(one))
	}
	return err
}

func splitNames(joined string) []string {
	return strings.FieldsFunc(joined, func(r rune) bool { return r == ',' || r == ';' || r == '\n' })
}

// comments is an array of posts. The REST API gives only their number.
type comments []post

func (c *comments) UnmarshalJSON(data []byte) error {
	if strings.Trim(string(data), `"0123456789`) == "" {
		return nil
	}
	return json.Unmarshal(data, (*[]post)(c))
}
