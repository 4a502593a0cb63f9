package buildbot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"
)

// log is one of a step's logs.
type log struct {
	ID     int     `json:"logid"`
	StepID int     `json:"stepid"`
	Name   string  `json:"name"`
	Slug   string  `json:"slug"`
	Type   logType `json:"type"`
	Lines  int     `json:"num_lines"`
}

// UnmarshalJSON tells a log of unknown length, whose Lines are -1, from an empty one.
func (l *log) UnmarshalJSON(data []byte) error {
	type fieldsOnly log
	l.Lines = -1
	return json.Unmarshal(data, (*fieldsOnly)(l))
}

// mainLog is the name of the log that has a command's output.
const mainLog = "stdio"

type logType string

const (
	// A stream's lines each begin with a mark: h for the header, o for standard output, e for standard error.
	streamLog  logType = "s"
	textLog    logType = "t"
	htmlLog    logType = "h"
	deletedLog logType = "d"
)

type logChunk struct {
	LogID     int
	FirstLine int
	Content   string
}

// errPruned means that the janitor deleted a log after it was listed.
var errPruned = errors.New("the log was pruned")

// chunk returns count lines of a log as the master keeps them, with their marks.
func (c *Client) chunk(ctx context.Context, l log, first, count int) (string, error) {
	var text strings.Builder
	for end := min(first+count, l.Lines); first < end; {
		page, err := c.logPage(ctx, l, first, end-first)
		if errors.Is(err, errPruned) && text.Len() > 0 && first == l.Lines-1 {
			break // The line after the last newline was counted.
		} else if err != nil {
			return "", err
		}
		text.WriteString(page)
		first += countLines(page)
	}
	return text.String(), nil
}

// logPage may return fewer lines than were asked for.
func (c *Client) logPage(ctx context.Context, l log, first, count int) (string, error) {
	query := url.Values{"offset": {strconv.Itoa(first)}, "limit": {strconv.Itoa(count)}}
	chunks, err := list(ctx, c, fmt.Sprintf("logs/%d/contents", l.ID), query, func(r *reply) []logChunk {
		chunks := ownedBy(l.ID, r.LogChunks, func(chunk logChunk) int { return chunk.LogID })
		if len(chunks) != 1 || chunks[0].FirstLine != first && !chunks[0].isAllOf(l) {
			return nil
		}
		return chunks
	})
	if err != nil {
		return "", err
	}
	text := chunks[0].Content
	if text == "" {
		return "", errPruned
	}
	text = text[len(firstLines(text, first-chunks[0].FirstLine)):]
	return firstLines(text, count), nil
}

// isAllOf knows the reply of a server that takes no notice of offset and limit.
func (chunk logChunk) isAllOf(l log) bool {
	return chunk.FirstLine == 0 && countLines(chunk.Content) == l.Lines
}

func countLines(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }

func firstLines(text string, count int) string {
	length := 0
	for line := range strings.Lines(text) {
		if count--; count < 0 {
			break
		}
		length += len(line)
	}
	return text[:length]
}

// unmark returns a line's text, and whether the command printed it.
func (kind logType) unmark(line string) (text string, isOutput bool) {
	if kind == streamLog {
		if line[0] != 'o' && line[0] != 'e' {
			return "", false
		}
		line = line[1:]
	}
	return strings.TrimSuffix(line, "\n"), true
}

// appendOutput appends what the command printed: no header, no marks, and long lines in one piece again.
func appendOutput(output []byte, kind logType, chunk string) []byte {
	for line := range strings.Lines(chunk) {
		if text, isOutput := kind.unmark(line); isOutput {
			output = append(output, text...)
			if !wasSplit(text) {
				output = append(output, '\n')
			}
		}
	}
	return output
}

// wasSplit knows the pieces of a long line by their length: a worker cuts at 4,095 characters, a master at 4,096.
func wasSplit(line string) bool {
	const piece = 4095
	if len(line) < piece {
		return false
	}
	length := utf8.RuneCountInString(line)
	return length == piece || length == piece+1
}

// logReader streams a log's output page by page. A master builds each reply in
// memory, so pages spare it too, and a broken connection costs only one of them.
type logReader struct {
	fetch func(first, count int) (string, error)
	kind  logType

	next, stop, pageLines int
	page, unread          []byte
	// err is kept apart from what a parser makes of it, so that a failed request never passes for a cut-off log.
	err error
}

// openLog reads the lines above a log's end, which the first look has fetched.
func (c *Client) openLog(ctx context.Context, l log) *logReader {
	const firstPage = 4000
	fetch := func(first, count int) (string, error) { return c.chunk(ctx, l, first, count) }
	return &logReader{fetch: fetch, kind: l.Type, stop: l.endStart(), pageLines: firstPage}
}

func (r *logReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		if r.next >= r.stop {
			return 0, io.EOF
		}
		r.err = r.nextPage()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *logReader) nextPage() error {
	const pageBytes, minLines, maxLines = 2 << 20, 100, 20_000
	count := min(r.pageLines, r.stop-r.next)
	chunk, err := r.fetch(r.next, count)
	r.next += count
	r.pageLines = min(max(pageBytes/(1+len(chunk)/count), minLines), maxLines)
	r.page = appendOutput(r.page[:0], r.kind, chunk)
	r.unread = r.page
	return err
}
