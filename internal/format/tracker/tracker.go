// Package tracker reads the exports of issue trackers, and detects their formats by content. It removes mail addresses,
// unsubscribe links and images.
package tracker

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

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
	// Issues holds each issue once, in the file's order. An issue without a title holds only comments, and the rest of
	// that issue is in another export.
	Issues []history.Issue
}

type format struct {
	name string
	// matches looks at the start of the file.
	matches func(head string) bool
	read    func(r *parser, text string) error
}

const mailbox = "mbox"

// A format that can quote another comes before it.
var formats = []format{
	{"bugzilla-json", isBugzilla, readBugzilla},
	{"github-json", isJSON, readGitHubJSON},
	{mailbox, isMailbox, readMailbox},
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
	start := strings.TrimSpace(ordinarySpaces(textfile.String(head)))
	at := slices.IndexFunc(formats, func(f format) bool { return f.matches(start) })
	switch {
	case at < 0 && (headErr == nil || len(head) > 0):
		return Export{}, ErrUnknownFormat
	case headErr != nil:
		return Export{}, headErr
	}
	found := formats[at]
	data, err := textfile.ReadBytes(buffered, maxExport)
	if err != nil {
		return Export{}, err
	}
	var text string
	if found.name == mailbox && !utf8.Valid(data) {
		text = string(data)
	} else {
		text = ordinarySpaces(textfile.String(data))
	}
	r := &parser{order: dates.Order(dateOrder), issues: NewSet(nil), threadOf: map[reference]*history.Issue{}}
	if err := found.read(r, text); err != nil {
		return Export{}, err
	}
	for _, issue := range r.threads {
		r.add(*issue)
	}
	return Export{Format: found.name, Issues: r.issues.All()}, nil
}

// ordinarySpaces replaces the no-break spaces that mailing list archives put in a mail.
func ordinarySpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

// parser gathers the issues of one export.
type parser struct {
	order  dates.Order
	issues *Set
	// threads gathers the posts that come one by one, so that each issue is merged once. threadOf indexes it.
	threads  []*history.Issue
	threadOf map[reference]*history.Issue
}

// reference holds the fields by which a comment identifies its issue.
type reference struct {
	number     int
	url, title string
}

func (r *parser) add(issue history.Issue) {
	if !isPullRequest(issue.URL) {
		r.issues.Add(tidy(issue))
	}
}

// thread returns the issue to which separate posts are added. Its first post is empty until the issue's report is read.
func (r *parser) thread(on reference) *history.Issue {
	if r.threadOf[on] == nil {
		r.threadOf[on] = &history.Issue{Number: on.number, URL: on.url, Title: on.title, Posts: []history.Post{{}}}
		r.threads = append(r.threads, r.threadOf[on])
	}
	return r.threadOf[on]
}

func (r *parser) comment(on reference, post history.Post) {
	issue := r.thread(on)
	issue.Posts = append(issue.Posts, post)
}

// lineAt returns the number of the line that holds an offset.
func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}
