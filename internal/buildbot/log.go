package buildbot

import (
	"context"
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
	Type   logType `json:"type"`
	Lines  int     `json:"num_lines"`
}

// mainLog is the name of the log that has a command's output.
const mainLog = "stdio"

type logType string

const (
	// A stream's lines each begin with a mark: h for the header, o for standard output, e for standard error.
	streamLog  logType = "s"
	textLog    logType = "t"
	deletedLog logType = "d"
)

type logChunk struct {
	LogID     int
	FirstLine int
	Content   string
}

// errPruned means that the janitor deleted a log after it was listed.
var errPruned = errors.New("the log was pruned")

// chunk returns up to count lines of a log as the master keeps them, with their marks.
// It asks for "contents" and never for "raw", in which nothing tells the header from the output.
func (c *Client) chunk(ctx context.Context, l log, first, count int) (string, error) {
	query := url.Values{"offset": {strconv.Itoa(first)}, "limit": {strconv.Itoa(count)}}
	chunks, err := list(ctx, c, fmt.Sprintf("logs/%d/contents", l.ID), query, func(r *reply) []logChunk {
		if len(r.LogChunks) != 1 || r.LogChunks[0].LogID != l.ID || r.LogChunks[0].FirstLine != first {
			return nil
		}
		return r.LogChunks
	})
	if err != nil {
		return "", err
	}
	if chunks[0].Content == "" {
		return "", errPruned
	}
	return firstLines(chunks[0].Content, count), nil
}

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
	log   log
	// end is the lines from the log's endStart on, which were fetched before.
	end string

	next, pageLines int
	page, unread    []byte
	// err is kept apart from what a parser makes of it, so that a failed request never passes for a cut-off log.
	err error
}

func (c *Client) openLog(ctx context.Context, l log, end string) *logReader {
	const firstPage = 4000
	fetch := func(first, count int) (string, error) { return c.chunk(ctx, l, first, count) }
	return &logReader{fetch: fetch, log: l, end: end, pageLines: firstPage}
}

func (r *logReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		if r.next >= r.log.Lines {
			return 0, io.EOF
		}
		var chunk string
		chunk, r.err = r.nextChunk()
		r.page = appendOutput(r.page[:0], r.log.Type, chunk)
		r.unread = r.page
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *logReader) nextChunk() (string, error) {
	const pageBytes, minLines, maxLines = 2 << 20, 100, 20_000
	stop := r.log.endStart()
	if r.next >= stop {
		r.next = r.log.Lines
		return r.end, nil
	}
	chunk, err := r.fetch(r.next, min(r.pageLines, stop-r.next))
	// Going by what came, and not by what was asked for, a short page loses nothing.
	count := strings.Count(strings.TrimSuffix(chunk, "\n"), "\n") + 1
	r.next += count
	r.pageLines = min(max(pageBytes/(1+len(chunk)/count), minLines), maxLines)
	return chunk, err
}
