package buildbotjson

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"unicode/utf8"

	"flakeboard/internal/format/results"
)

// Log is one of a step's logs.
type Log struct {
	ID     int     `json:"logid"`
	StepID int     `json:"stepid"`
	Name   string  `json:"name"`
	Slug   string  `json:"slug"`
	Type   LogType `json:"type"`
	Lines  int     `json:"num_lines"`
}

// UnmarshalJSON tells a log of unknown length, whose Lines are -1, from an empty one.
func (l *Log) UnmarshalJSON(data []byte) error {
	type fieldsOnly Log
	l.Lines = -1
	return json.Unmarshal(data, (*fieldsOnly)(l))
}

// LogChunk is some of a log's lines, as the master keeps them.
type LogChunk struct {
	LogID     int    `json:"logid"`
	FirstLine int    `json:"firstline"`
	Content   string `json:"content"`
}

// LogType says how a log's lines are kept.
type LogType string

// Each line of a StreamLog has a prefix: h for the header, o for standard output, e for standard error.
const (
	StreamLog  LogType = "s"
	TextLog    LogType = "t"
	HTMLLog    LogType = "h"
	DeletedLog LogType = "d"
)

// Text returns a line without its prefix, and whether the command printed it.
func (kind LogType) Text(line string) (text string, isOutput bool) {
	if kind == StreamLog {
		// Keep this one header line, because it shows that a test hung. The rest of the line is the command.
		if strings.HasPrefix(line, "hcommand timed out: ") {
			text, _, _ = strings.Cut(strings.TrimSpace(line[1:]), " running ")
			return text, true
		}
		if line[0] != 'o' && line[0] != 'e' {
			return "", false
		}
		line = line[1:]
	}
	return strings.TrimSuffix(line, "\n"), true
}

// AppendOutput appends what the command printed, with long lines in one piece again. It drops the header, which
// holds the worker's environment.
func (kind LogType) AppendOutput(output []byte, chunk string) []byte {
	for line := range strings.Lines(chunk) {
		if text, isOutput := kind.Text(line); isOutput {
			// A test result always starts a new line. The previous line only looked split, because it had the length of
			// a piece. At the start of a chunk, the previous line is not available.
			if !bytes.HasSuffix(output, []byte("\n")) && results.IsResult([]byte(text)) {
				output = append(output, '\n')
			}
			output = append(output, text...)
			if !wasSplit(text) {
				output = append(output, '\n')
			}
		}
	}
	return output
}

// wasSplit reports whether a line is a piece of a longer line. A worker splits at 4,095 characters, and a master at
// 4,096.
func wasSplit(line string) bool {
	const piece = 4095
	if len(line) < piece {
		return false
	}
	length := utf8.RuneCountInString(line)
	return length == piece || length == piece+1
}

// environment finds the worker's environment in a raw log: up to the line that ends it, or while lines are indented.
var environment = regexp.MustCompile(`^ environment:\r?\n(?:(?s:.*?)\n using PTY: |(?:  .*\n?)*)`)

// DropEnvironment blanks each environment in a raw log, so that nothing in one is read as a result or kept as output.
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
	var saved Reply
	if !bytes.Contains(data, []byte(`"logchunks"`)) || json.Unmarshal(data, &saved) != nil || saved.LogChunks == nil {
		return nil, false
	}
	var whole strings.Builder
	for _, chunk := range saved.LogChunks {
		whole.WriteString(chunk.Content)
	}
	kind := StreamLog
	for line := range strings.Lines(whole.String()) {
		// Only the logs of commands give their lines a prefix.
		if !strings.ContainsAny(line[:1], "oehi\n") {
			kind = TextLog
		}
	}
	return bytes.TrimLeft(kind.AppendOutput(nil, whole.String()), "\n"), true
}
