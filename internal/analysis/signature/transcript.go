package signature

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

// transcript is a failure's output, with what the test printed told apart from
// what its runner echoed. A command line or an expected pattern may well hold
// the words of a crash.
type transcript struct {
	test string
	// lines are what the test printed, trimmed, without empty lines.
	lines []string
	// text is the lines joined, for ruling a recogniser out with one search.
	text string
	// ending is how the first command that did not exit by itself was ended, such as "SIGSEGV".
	ending string
	// tool is the program of that command, where the runner names it.
	tool string
	// message is the last that was scrubbed: for a rule that finds a message, the one in its title.
	message string
	// mismatch is FileCheck's first complaint.
	mismatch *mismatch
}

func newTranscript(test, output string) *transcript {
	t := &transcript{test: test}
	// Mail and web pages keep the layout of pasted output with no-break spaces.
	lines := splitLines(strings.ReplaceAll(output, "\u00a0", " "))
	var command string
	var dumped []string
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if rest, ok := strings.CutPrefix(line, "# executed command: "); ok {
			command = rest
		} else if ending, ok := exitStatus(line); ok {
			t.noteEnding(ending, command)
		} else if n := t.readFileCheckDiagnostic(lines[i:]); n > 0 {
			i += n - 1
		} else if input, n := fileCheckInput(lines[i:]); n > 0 {
			dumped = append(dumped, input...)
			i += n - 1
		} else if n := echoLength(lines[i:]); n > 0 {
			i += n - 1
		} else {
			t.lines = append(t.lines, line)
		}
	}
	// With "2>&1 | FileCheck", the only trace of a crash is in FileCheck's copy of its input.
	if t.ending != "" || slices.ContainsFunc(dumped, isCrashBanner) {
		t.lines = append(t.lines, dumped...)
	}
	t.text = strings.Join(t.lines, "\n")
	return t
}

func (t *transcript) noteEnding(ending, command string) {
	if t.ending == "" && ending != "" {
		t.ending, t.tool = ending, programOf(command)
	}
}

// splitLines drops empty lines, and the margins that lit and quoted mail put before the others.
func splitLines(output string) []string {
	lines := make([]string, 0, strings.Count(output, "\n")+1)
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line[:min(len(line), maxLine)])
		line = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(line, "> "), "# |"))
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// echoLength returns how many lines at the start are the runner's own.
func echoLength(lines []string) int {
	switch more := len(lines) > 1; {
	case more && lines[0] == "Script:" && lines[1] == "--":
		// An older lit lists all the commands first.
		return slices.Index(lines[2:], "--") + 3
	case more && strings.HasPrefix(lines[0], "# RUN: at line") && !strings.HasPrefix(lines[1], "#"):
		// The command follows on a line of its own.
		return 2
	case isRunnerNoise(lines[0]):
		return 1
	}
	return 0
}

var runnerPrefixes = []string{
	// lit
	"RUN: ", "# RUN: ", ": 'RUN: ", "$ ", "+ ", "++ ", "# .---", "# `---", "# note: command had no output",
	"# command stderr:", "# command output:", "# redirected output", "Command Output (", "********************",
	"FAIL: ", "XPASS: ", "UNRESOLVED: ", "FLAKYPASS: ", "TIMEOUT: ", "Script(shard):", "GTEST_OUTPUT=",
	// FileCheck
	"FileCheck error: '<stdin>' is empty", "FileCheck command line:", "Input file: ", "Check file: ",
	"-dump-input=help", "Input was:", "Full input was:",
	// go test
	"=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "--- FAIL", "--- PASS", "--- SKIP", "FAIL\t", "exit status ",
	// GoogleTest
	"[ RUN      ]", "[  FAILED  ]", "[       OK ]", "[  PASSED  ]", "[==========]", "[----------]",
	"Note: Google Test filter", "Note: This is test shard", "Running main() from",
}

func isRunnerNoise(line string) bool {
	return line == "FAIL" || strings.TrimLeft(line, "-=*_~^ ") == "" || hasAnyPrefix(line, runnerPrefixes) ||
		strings.Contains(line, " # RUN: at line ")
}

// mentions reports whether any of the words occurs in what the test printed.
func (t *transcript) mentions(words ...string) bool { return plain.ContainsAny(t.text, words...) }

// find returns the submatches and the index of the first line that holds the
// marker and matches. The marker spares most lines the regexp.
func (t *transcript) find(marker string, pattern *regexp.Regexp) ([]string, int) {
	if t.mentions(marker) {
		for i, line := range t.lines {
			if !strings.Contains(line, marker) {
				continue
			}
			if match := pattern.FindStringSubmatch(line); match != nil {
				return match, i
			}
		}
	}
	return nil, -1
}

// line returns the line at an index, or nothing outside the transcript.
func (t *transcript) line(i int) string {
	if i < 0 || i >= len(t.lines) {
		return ""
	}
	return t.lines[i]
}

func hasAnyPrefix(s string, prefixes []string) bool {
	for _, prefix := range prefixes {
		// The first byte rules out most, without a call.
		if s != "" && s[0] == prefix[0] && strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// baseName is the last element of a Unix or Windows path.
func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }
