// Package tracker reads the exports of issue trackers, and tells their formats
// by content. What it returns holds no mail address, unsubscribe link or image.
package tracker

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/history"
	"flakeboard/internal/text/dates"
	"flakeboard/internal/text/textfile"
)

// maxExport is the most text in one export, which is read into memory.
const maxExport = 1 << 30

// ErrUnknownFormat means that a file is no issue export.
var ErrUnknownFormat = errors.New("no issues in a known format")

// Export is what one file holds.
type Export struct {
	Format string
	// Issues holds each issue once, in the file's order. One without a title is
	// only comments, whose issue another export has.
	Issues []history.Issue
}

type format struct {
	name string
	// matches looks at the start of the file.
	matches func(head string) bool
	read    func(r *reading, text string) error
}

// A format that can quote another comes before it.
var formats = []format{
	{"github-json", isJSON, readJSON},
	{"mbox", isMailbox, readMailbox},
	{"list-html", isListHTML, readListHTML},
	{"thread", isThread, readThread},
	{"issues-csv", isCSV, readCSV},
}

// Read reads a whole export, or nothing of it. dateOrder is the source's
// date_order. Any error but ErrUnknownFormat gives the place and the remedy.
func Read(source io.Reader, dateOrder string) (Export, error) {
	buffered := bufio.NewReaderSize(textfile.OpenLines(source), csvfile.HeadSize)
	head, headErr := buffered.Peek(csvfile.HeadSize)
	if errors.Is(headErr, io.EOF) {
		headErr = nil
	}
	found, ok := formatOf(head)
	switch {
	case !ok && (headErr == nil || len(head) > 0):
		return Export{}, ErrUnknownFormat
	case headErr != nil:
		return Export{}, headErr
	}
	text, err := textfile.ReadAll(buffered, maxExport)
	if err != nil {
		return Export{}, err
	}
	r := &reading{order: dates.Order(dateOrder), issues: NewSet(nil), threadOf: map[reference]int{}}
	if err := found.read(r, ordinarySpaces(text)); err != nil {
		return Export{}, err
	}
	return Export{Format: found.name, Issues: r.finish()}, nil
}

func formatOf(head []byte) (format, bool) {
	text := ordinarySpaces(textfile.String(head))
	for _, f := range formats {
		if f.matches(strings.TrimSpace(text)) {
			return f, true
		}
	}
	return format{}, false
}

// ordinarySpaces undoes what a list's archive does to every space of a mail.
func ordinarySpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

// reading gathers the issues of one export.
type reading struct {
	order  dates.Order
	issues *Set
	// threads gathers the posts that come one by one, so that each issue is merged once. threadOf indexes it.
	threads  []history.Issue
	threadOf map[reference]int
}

// reference is what a comment knows of its issue.
type reference struct {
	number     int
	url, title string
}

func (r *reading) add(issue history.Issue) {
	if !isPullRequest(issue.URL) {
		r.issues.Add(tidy(issue))
	}
}

func (r *reading) comment(on reference, post history.Post) {
	i, ok := r.threadOf[on]
	if !ok {
		i, r.threadOf[on] = len(r.threads), len(r.threads)
		r.threads = append(r.threads, history.Issue{Number: on.number, URL: on.url, Title: on.title, Posts: []history.Post{{}}})
	}
	r.threads[i].Posts = append(r.threads[i].Posts, post)
}

func (r *reading) finish() []history.Issue {
	for _, issue := range r.threads {
		r.add(issue)
	}
	return r.issues.All()
}

// lineAt returns the number of the line that holds an offset.
func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}
