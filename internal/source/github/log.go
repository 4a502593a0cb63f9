package github

import (
	"bytes"
	"regexp"
	"strconv"
)

// logSteps splits a job's log into what each of the workflow's steps printed. It drops the runner's own markers, and
// the header of each step, which repeats the script and the environment. Timestamps are left to the readers.
func logSteps(log []byte) (steps [][]byte) {
	var step []byte
	endStep := func() {
		if len(step) > 0 {
			steps = append(steps, step)
		}
		step = nil
	}
	for len(log) > 0 {
		var line []byte
		line, log = cutLine(log)
		stamp, text := cutTimestamp(line)
		title, isGroup := bytes.CutPrefix(text, []byte("##[group]"))
		switch {
		case isGroup && bytes.HasPrefix(title, []byte("Run ")):
			if rest, isHeader := afterHeader(log); isHeader {
				log = rest
				endStep()
			}
		case isGroup:
			step = append(append(step, stamp...), title...)
		case bytes.HasPrefix(text, []byte("Post job cleanup.")):
			endStep()
		case !bytes.HasPrefix(text, []byte("##[endgroup]")) && !bytes.HasPrefix(text, []byte("##[debug]")):
			step = append(step, line...)
		}
	}
	endStep()
	return steps
}

var headerField = regexp.MustCompile(`^(?:shell: |(?:with|env):\s*$)`)

// afterHeader skips the rest of a group if that is a step's header, and not a group that a script has opened.
func afterHeader(log []byte) (rest []byte, isHeader bool) {
	// A header is the script, in colour, and then the fields. It is empty for an action without inputs.
	hasFields := false
	for len(log) > 0 {
		var line []byte
		line, log = cutLine(log)
		switch _, text := cutTimestamp(line); {
		case bytes.HasPrefix(text, []byte("##[endgroup]")):
			return log, true
		case headerField.Match(text):
			hasFields = true
		case bytes.HasPrefix(text, []byte("##[group]")), !hasFields && !bytes.HasPrefix(text, []byte("\x1b[36;1m")):
			return nil, false
		}
	}
	return nil, false
}

func cutLine(log []byte) (line, rest []byte) {
	end := bytes.IndexByte(log, '\n') + 1
	if end == 0 {
		return log, nil
	}
	return log[:end], log[end:]
}

// cutTimestamp cuts after a stamp such as "2026-09-14T08:30:00.1234567Z ", which may follow a byte order mark.
func cutTimestamp(line []byte) (stamp, text []byte) {
	const shortest, longest = len("2026-09-14T08:30:00"), len("\ufeff2026-09-14T08:30:00.123456789Z ")
	end := bytes.IndexByte(line[:min(len(line), longest)], ' ')
	if end <= shortest || line[end-1] != 'Z' {
		return nil, line
	}
	return line[:end+1], line[end+1:]
}

// uploadLine is what actions/upload-artifact prints from version 4 on.
var uploadLine = regexp.MustCompile(`Artifact (?:ID (?:is )?|download URL: \S+/artifacts/)(\d+)`)

// uploadedIn returns the ids of the artifacts that a log says it uploaded.
func uploadedIn(log []byte) (ids []int64) {
	for _, match := range uploadLine.FindAllSubmatch(log, -1) {
		if id, err := strconv.ParseInt(string(match[1]), 10, 64); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}
