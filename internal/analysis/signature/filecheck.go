package signature

import (
	"regexp"
	"slices"
	"strings"
)

// mismatch is a FileCheck directive that the input did not meet.
type mismatch struct {
	file, directive, problem string
	// source is the directive's line in the check file, where the output quotes it.
	source string
}

var (
	mismatchPattern = regexp.MustCompile(`^(.*?):\d+(?::\d+)?: error: (?:([\w-]+): )?(.*)`)
	// mismatchProblems pairs FileCheck's wording with that of a title.
	mismatchProblems = [][2]string{
		{"expected string not found in input", "not found"},
		{"excluded string found in input", "found"},
		{"is not on the line after the previous match", "on the wrong line"},
		{"is on the same line as previous match", "on the wrong line"},
		{"is not on the same line as the previous match", "on the wrong line"},
	}
)

// readFileCheckDiagnostic returns how many lines at the start are one of
// FileCheck's errors or notes, with the line that it quotes. It keeps the first error.
func (t *transcript) readFileCheckDiagnostic(lines []string) int {
	length := 1
	if len(lines) > 2 && strings.HasPrefix(lines[2], "^") {
		length = 3
	}
	if t.mismatch != nil && strings.Contains(lines[0], ": note: ") {
		return length
	}
	if !strings.Contains(lines[0], ": error: ") {
		return 0
	}
	problem := slices.IndexFunc(mismatchProblems, func(p [2]string) bool { return strings.Contains(lines[0], p[0]) })
	if problem < 0 {
		return 0
	}
	if match := mismatchPattern.FindStringSubmatch(lines[0]); match != nil && t.mismatch == nil {
		t.mismatch = &mismatch{
			file: strings.ToLower(baseName(match[1])), directive: match[2], problem: mismatchProblems[problem][1],
		}
		if len(lines) > 1 && (length == 3 || strings.Contains(lines[1], match[2]+":")) {
			t.mismatch.source = lines[1]
		}
	}
	return length
}

// fileCheckInput reads FileCheck's annotated copy of its input, if the lines start with one.
func fileCheckInput(lines []string) (input []string, length int) {
	if lines[0] != "<<<<<<" {
		return nil, 0
	}
	for i, line := range lines {
		if line == ">>>>>>" {
			return input, i + 1
		}
		if text, ok := strings.CutPrefix(strings.TrimLeft(line, "0123456789"), ":"); ok {
			input = append(input, strings.TrimSpace(text))
		}
	}
	return input, len(lines)
}

// fileCheckMismatch knows a mismatch by its directive. The file is part of the
// key, since unrelated tests expect the same text.
func fileCheckMismatch(t *transcript) (finding, bool) {
	m := t.mismatch
	if m == nil {
		return finding{}, false
	}
	pattern := m.source
	if _, after, ok := strings.Cut(m.source, m.directive+":"); ok {
		pattern = after
	}
	expected := withMessage(m.directive, strings.Join(strings.Fields(pattern), " "))
	return finding{title: "FileCheck: " + m.problem + ": " + expected, details: []string{m.file}}, true
}
