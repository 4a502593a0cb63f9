package tracker

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/history"
	"flakeboard/internal/text/dates"
	"flakeboard/internal/text/plain"
)

// columns are the places of an issue's fields in a row.
type columns struct {
	number, title, body, state, reason, url, author, opened, updated, closed, kind int
	labels, assignees, comments                                                    []int
}

func columnsOf(h csvfile.Header) columns {
	return columns{
		number:   h.Find("number", "issue number", "issue key", "#", "no", "issue", "bug id", "issue id", "key", "id"),
		title:    h.Find("title", "summary", "subject", "issue title"),
		body:     h.Find("body", "description", "text", "details"),
		state:    h.Find("state", "status"),
		reason:   h.Find("state reason", "resolution"),
		url:      h.Find("html url", "url", "link", "issue url"),
		author:   h.Find("author", "reporter", "user", "user login", "author login", "created by", "creator"),
		opened:   h.Find("created at", "created", "opened", "opened at", "created on", "date"),
		updated:  h.Find("updated at", "updated", "changed", "last modified", "updated on"),
		closed:   h.Find("closed at", "closed", "resolved", "closed on"),
		kind:     h.Find("type"),
		labels:   h.FindAll("labels", "label", "tags", "keywords"),
		comments: h.FindAll("comment"),

		assignees: assigneeColumns(h),
	}
}

// assigneeColumns prefers GitLab's logins to its full names, and Bugzilla's full names to its mail addresses.
func assigneeColumns(h csvfile.Header) []int {
	if preferred := h.FindAll("assignee username", "assignee real name"); len(preferred) > 0 {
		return preferred
	}
	return h.FindAll("assignees", "assignee", "assigned to", "assignee login")
}

// isIssueHeader tells a table of issues from one of test results, which may have titles too.
func isIssueHeader(h csvfile.Header) bool {
	c := columnsOf(h)
	return c.title != csvfile.Absent && max(c.number, c.body, c.url) != csvfile.Absent &&
		h.Find("test", "test name") == csvfile.Absent
}

func isCSV(head string) bool { return csvfile.Detect([]byte(head), isIssueHeader) }

func readCSV(r *parser, text string) error {
	if r.order == dates.Unsettled {
		// Look for a date such as 25/03/2026, which shows the order of all dates. The next pass reports any errors.
		_ = eachRow(text, func(c columns, row csvfile.Row) error {
			for _, column := range []int{c.opened, c.updated, c.closed} {
				if r.order == dates.Unsettled {
					r.order = dates.OrderOf(row.Cell(column))
				}
			}
			return nil
		})
	}
	return eachRow(text, func(c columns, row csvfile.Row) error {
		issue, err := c.issue(row, r.order)
		if kind := plain.Fold(row.Cell(c.kind)); err == nil && kind != "pullrequest" && kind != "pr" {
			r.add(issue)
		}
		return err
	})
}

func eachRow(text string, visit func(columns, csvfile.Row) error) error {
	table, err := csvfile.Open(strings.NewReader(text), isIssueHeader)
	if errors.Is(err, csvfile.ErrNoHeader) {
		return ErrUnknownFormat
	} else if err != nil {
		return err
	}
	c := columnsOf(table.Header)
	for {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(c, row); err != nil {
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
	}
}

// projectKey is how Jira numbers an issue.
var projectKey = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,19}-\d{1,9}$`)

func (c columns) issue(row csvfile.Row, order dates.Order) (history.Issue, error) {
	times := dateReader{order: order}
	issue := history.Issue{
		Title: row.Cell(c.title), URL: row.Cell(c.url), State: row.Cell(c.state), StateReason: row.Cell(c.reason),
		Opened: times.read(row.Cell(c.opened)), Updated: times.read(row.Cell(c.updated)),
	}
	switch closed := strings.ToLower(row.Cell(c.closed)); closed {
	case "true", "yes":
		issue.State = cmp.Or(issue.State, "closed")
	case "false", "no":
		issue.State = cmp.Or(issue.State, "open")
	default:
		issue.Closed = times.read(row.Cell(c.closed))
	}
	for _, column := range c.labels {
		issue.Labels = append(issue.Labels, splitNames(row.Cell(column))...)
	}
	for _, column := range c.assignees {
		if issue.Assignees == nil {
			issue.Assignees = []string{}
		}
		if cell := row.Cell(column); !isNobody(cell) {
			issue.Assignees = append(issue.Assignees, splitNames(cell)...)
		}
	}
	issue.Posts = []history.Post{{Author: row.Cell(c.author), Time: issue.Opened, Text: row.Cell(c.body)}}
	for _, column := range c.comments {
		if text := row.Cell(column); text != "" {
			issue.Posts = append(issue.Posts, history.Post{Text: text})
		}
	}
	if issue.Title == "" {
		return issue, errors.New("the row has no title; give it one, or delete it")
	}
	return issue, cmp.Or(identify(&issue, row.Cell(c.number)), times.err)
}

func identify(issue *history.Issue, cell string) error {
	number, ok := parseNumber(cell)
	switch inAddress := numberIn(issue.URL); {
	case inAddress != 0: // a column "id" holds GitHub's own id, not the number
		issue.Number = inAddress
	case ok || isNothing(cell):
		issue.Number = number
	case projectKey.MatchString(cell):
		issue.Key = strings.ToLower(cell)
	default:
		return fmt.Errorf("%.60q is not an issue's number; write it like 501, or leave the cell empty", cell)
	}
	return nil
}
