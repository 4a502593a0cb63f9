package buildbot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"

	api "flakeboard/internal/format/buildbotjson"
)

// errPruned means that the janitor deleted a log after it was listed.
var errPruned = errors.New("the log was pruned")

// chunk returns count lines of a log as the master keeps them, with their prefixes.
func (c *client) chunk(ctx context.Context, l api.Log, first, count int) (string, error) {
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
func (c *client) logPage(ctx context.Context, l api.Log, first, count int) (string, error) {
	query := url.Values{"offset": {strconv.Itoa(first)}, "limit": {strconv.Itoa(count)}}
	chunks, err := list(ctx, c, fmt.Sprintf("logs/%d/contents", l.ID), query, func(r *api.Reply) []api.LogChunk {
		chunks := ownedBy(l.ID, r.LogChunks, func(chunk api.LogChunk) int { return chunk.LogID })
		if len(chunks) != 1 || chunks[0].FirstLine != first && !isWholeLog(chunks[0], l) {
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

// isWholeLog reports whether the server ignored offset and limit, and sent the whole log.
func isWholeLog(chunk api.LogChunk, l api.Log) bool {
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

// logReader streams a log's output page by page. Pages save memory on the master, and a broken connection loses only
// one page.
type logReader struct {
	fetch func(first, count int) (string, error)
	kind  api.LogType

	next, stop, pageLines int
	page                  []byte
	unread                bytes.Reader
	// err keeps a request's error apart from the parser's error, so that a failed request is not mistaken for a cut-off
	// log.
	err error
}

// openLog reads the lines above a log's tail.
func (c *client) openLog(ctx context.Context, l api.Log) *logReader {
	const firstPage = 4000
	fetch := func(first, count int) (string, error) { return c.chunk(ctx, l, first, count) }
	return &logReader{fetch: fetch, kind: l.Type, stop: tailStart(l), pageLines: firstPage}
}

func (r *logReader) Read(p []byte) (int, error) {
	for r.unread.Len() == 0 {
		if r.err != nil {
			return 0, r.err
		}
		if r.next >= r.stop {
			return 0, io.EOF
		}
		r.err = r.nextPage()
	}
	return r.unread.Read(p)
}

func (r *logReader) nextPage() error {
	const pageBytes, minLines, maxLines = 2 << 20, 100, 20_000
	count := min(r.pageLines, r.stop-r.next)
	chunk, err := r.fetch(r.next, count)
	r.next += count
	r.pageLines = min(max(pageBytes/(1+len(chunk)/count), minLines), maxLines)
	r.page = r.kind.AppendOutput(r.page[:0], chunk)
	r.unread.Reset(r.page)
	return err
}
