package buildbot

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// webPageStart is stricter than isWebPage, since a log may hold XML.
var webPageStart = regexp.MustCompile(`(?i)\A\s*<(?:!doctype html|html)`)

// rawSighting fetches a log in one piece. That is the last resort: it saves no
// bytes, and no mark tells the header from the output.
func (c *Client) rawSighting(ctx context.Context, s step, l log) (sighting, error) {
	seen := sighting{log: log{Name: l.Name, Type: textLog}, finding: mustBeRead}
	path := fmt.Sprintf("api/v2/%s/logs/%s/raw", s.path(), url.PathEscape(cmp.Or(l.Slug, l.Name)))
	err := c.get(ctx, path, func(body []byte) error {
		if webPageStart.Match(body) {
			return errWebPage
		}
		DropEnvironment(body)
		seen.end = string(body)
		return nil
	})
	if err == nil && seen.end == "" {
		err = errPruned
	}
	return seen, err
}

// environment finds the worker's environment in a raw log: up to the line that ends it, or else while lines are indented.
var environment = regexp.MustCompile(`^ environment:\r?\n(?:(?s:.*?)\n using PTY: |(?:  .*\n?)*)`)

// DropEnvironment blanks each environment in a raw log, so that nothing in one
// is read as a result or kept as output.
func DropEnvironment(raw []byte) {
	for {
		start := bytes.Index(raw, []byte("\n environment:"))
		if start < 0 {
			return
		}
		raw = raw[start+1:]
		for i, b := range environment.Find(raw) {
			if b != '\n' {
				raw[i] = ' '
			}
		}
	}
}

// SavedLog returns the output in a saved reply to logs/ID/contents.
func SavedLog(data []byte) (output []byte, ok bool) {
	var saved reply
	if !bytes.Contains(data, []byte(`"logchunks"`)) || json.Unmarshal(data, &saved) != nil || saved.LogChunks == nil {
		return nil, false
	}
	var whole strings.Builder
	for _, chunk := range saved.LogChunks {
		whole.WriteString(chunk.Content)
	}
	kind := streamLog
	for line := range strings.Lines(whole.String()) {
		// Only the logs of commands mark their lines.
		if !strings.ContainsAny(line[:1], "oehi\n") {
			kind = textLog
		}
	}
	return appendOutput(nil, kind, whole.String()), true
}
