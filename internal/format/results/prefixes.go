package results

import (
	"bytes"
	"slices"

	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/textfile"
)

const escape = '\x1b'

// withoutEscapes removes colours, cursor moves, Buildkite's timestamps and Jenkins's hidden notes.
func withoutEscapes(line []byte) []byte {
	if bytes.IndexByte(line, escape) < 0 {
		return line
	}
	for {
		before, note, found := bytes.Cut(line, []byte("\x1b[8mha:"))
		if !found {
			return []byte(plain.Text(textfile.String(line)))
		}
		_, after, _ := bytes.Cut(note, []byte("\x1b[0m"))
		line = slices.Concat(before, after)
	}
}

// withoutJobColumns removes the "job<tab>step<tab>" that `gh run view --log` puts before each timestamp.
func withoutJobColumns(line []byte) []byte {
	_, rest, _ := bytes.Cut(line, []byte("\t"))
	_, rest, _ = bytes.Cut(rest, []byte("\t"))
	if rest = bytes.TrimPrefix(rest, []byte("\ufeff")); hasShape(rest, "0000-00-00T00:00:00.0000000Z") {
		return rest
	}
	return line
}

// withoutTimestamps removes the times that CI systems put before each line. It
// also removes a time that the line itself starts with, which looks the same.
func withoutTimestamps(line []byte) []byte {
	for len(line) >= len("00:00:00") && mayStartTimestamp(line[0]) {
		unmarked, _ := cutPrefix(line, "\ufeff")
		rest, ok := cutTimestamp(unmarked)
		if !ok {
			break
		}
		line = rest
	}
	return line
}

func mayStartTimestamp(b byte) bool {
	return plain.IsDigit(b) || b == '[' || b == '#' || b == "\ufeff"[0]
}

// cutTimestamp knows a time of day, with or without a date, a fraction, a zone and square brackets.
func cutTimestamp(line []byte) ([]byte, bool) {
	if hasShape(line, "#0") {
		return cutDockerClock(line)
	}
	rest, bracketed := cutPrefix(line, "[")
	dated := hasShape(rest, "0000-00-00T") || hasShape(rest, "0000-00-00 ") || hasShape(rest, "0000/00/00 ")
	if dated {
		rest = rest[len("0000-00-00T"):]
	}
	if !hasShape(rest, "00:00:00") {
		return nil, false
	}
	rest = bytes.TrimLeft(rest, "0123456789:.,+-Z")
	if bracketed {
		rest = bytes.TrimPrefix(rest, []byte(" UTC"))
		if rest, bracketed = bytes.CutPrefix(rest, []byte("]")); !bracketed {
			return nil, false
		}
	}
	// After ten hours, regrtest's own clock has this shape too.
	if !dated && !bracketed && bytes.HasPrefix(rest, []byte(" load avg: ")) {
		return nil, false
	}
	if len(rest) == 0 {
		return rest, true
	}
	return withoutRunnerMarks(rest[1:]), rest[0] == ' ' || rest[0] == '\t'
}

// cutDockerClock removes the stage and the seconds of `docker build`, such as "#12 3.456 ".
func cutDockerClock(line []byte) ([]byte, bool) {
	_, rest, _ := cutNumber(line[len("#"):])
	rest, spaced := bytes.CutPrefix(rest, []byte(" "))
	_, rest, whole := cutNumber(rest)
	rest, pointed := bytes.CutPrefix(rest, []byte("."))
	_, rest, fraction := cutNumber(rest)
	rest, ended := bytes.CutPrefix(rest, []byte(" "))
	return rest, spaced && whole && pointed && fraction && (ended || len(rest) == 0)
}

// linePrefixOf returns what MSBuild or `ctest -V` has put before the header of a run,
// such as "  ", "12>  " or "12: ". For any other line it is nil.
func linePrefixOf(line []byte) []byte {
	text := line
	if _, rest, numbered := cutNumber(line); numbered && hasAnyPrefix(rest, ">", ": ") {
		text = rest[1:]
	}
	if text = bytes.TrimLeft(text, " "); len(text) == len(line) {
		return nil
	}
	isPytestHeader := string(pytestTitle(text, '=')) == "test session starts"
	if isLitHeader(text) || isPytestHeader || bytes.HasPrefix(text, []byte("[==========] Running ")) {
		return bytes.Clone(line[:len(line)-len(text)])
	}
	return nil
}

// opensOtherRun knows the header of a run under another number than the prefix's. If
// the two ran side by side, ending the first one there reports it, and hides neither.
func opensOtherRun(line, prefix []byte) bool {
	return hasShape(prefix, "0") && hasShape(line, "0") && !bytes.HasPrefix(line, prefix) && linePrefixOf(line) != nil
}

func withoutPrefix(line, prefix []byte) []byte {
	if bytes.HasPrefix(prefix, line) { // An empty line has lost its spaces.
		return nil
	}
	return bytes.TrimPrefix(line, prefix)
}

// withoutRunnerMarks removes what follows the timestamp on GitLab (the stream) and on GitHub (a level).
func withoutRunnerMarks(line []byte) []byte {
	if text, ok := cutGitLabMark(line); ok {
		return text
	}
	line, _ = bytes.CutPrefix(line, []byte("##[error]"))
	return line
}
