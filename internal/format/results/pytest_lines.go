package results

import (
	"bytes"
	"regexp"
	"time"
)

var pytestWords = map[string]outcome{
	"PASSED": passedOutcome, "XPASS": passedOutcome,
	"FAILED": failedOutcome, "ERROR": failedOutcome, "SUBFAIL": failedOutcome, "SUBFAILED": failedOutcome,
	"RERUN": rerunOutcome, "SKIPPED": skippedOutcome, "XFAIL": expectedOutcome, "xfail": expectedOutcome,
}

// firstPytestOutcome reads the word that text starts with.
func firstPytestOutcome(text []byte) outcome {
	if end := bytes.IndexAny(text, " (["); end >= 0 {
		text = text[:end]
	}
	return pytestWords[string(text)]
}

// lastPytestOutcome reads the word that ends a line, straight after whatever the test printed.
func lastPytestOutcome(text []byte) outcome {
	if hasAnyPrefix(text, "SKIPPED (", "XFAIL (", "XPASS (") {
		return firstPytestOutcome(text)
	}
	for _, word := range []string{"PASSED", "FAILED", "ERROR", "RERUN", "SKIPPED", "XFAIL", "XPASS"} {
		// After a space, the word is more likely the end of the test's own sentence.
		if before, ok := bytes.CutSuffix(text, []byte(word)); ok && !bytes.HasSuffix(before, []byte(" ")) {
			return pytestWords[word]
		}
	}
	return noOutcome
}

// cutPytestID reads the "tests/test_x.py::test_y[a b]" that text starts with, or gives nil.
func cutPytestID(text []byte) (id, rest []byte) {
	word, rest, _ := bytes.Cut(text, []byte(" "))
	if file, _, ok := bytes.Cut(word, []byte("::")); !ok || !bytes.Contains(file, []byte(".")) {
		return nil, nil
	}
	// Parameters may hold spaces and brackets.
	for depth, i := 0, bytes.IndexByte(word, '['); i >= 0 && i < len(text); i++ {
		if text[i] == '[' {
			depth++
		} else if text[i] == ']' {
			depth--
			after, spaced := bytes.CutPrefix(text[i+1:], []byte(" "))
			endsID := depth <= 0 || firstPytestOutcome(after) != noOutcome || bytes.HasPrefix(after, []byte("- "))
			if len(after) == 0 || spaced && endsID {
				word, rest = text[:i+1], after
				break
			}
		}
	}
	if origin, ok := bytes.CutPrefix(rest, []byte("<- ")); ok { // With -vv, an inherited test says where it is defined.
		_, rest, _ = bytes.Cut(origin, []byte(" "))
	}
	return word, rest
}

// withoutPytestProgress removes the "[ 12%]" or "[ 3/25]" at the end of a line.
func withoutPytestProgress(line []byte) []byte {
	start := bytes.LastIndex(line, []byte(" ["))
	if start < 0 || !bytes.HasSuffix(line, []byte("]")) || len(bytes.Trim(line[start:], " []0123456789")) != 1 ||
		!bytes.ContainsAny(line[start:], "%/") {
		return line
	}
	return trimEnd(line[:start])
}

func isPytestLetters(text []byte) bool {
	return len(text) > 0 && len(bytes.Trim(text, ".FEsxXRu,-")) == 0
}

// pytestTitle returns the words of "=== words ===", or nil.
func pytestTitle(line []byte, fill byte) []byte {
	if len(line) == 0 || line[0] != fill || line[len(line)-1] != fill {
		return nil
	}
	title := bytes.Trim(line, string(fill))
	if len(title) < len(" x ") || title[0] != ' ' || title[len(title)-1] != ' ' {
		return nil
	}
	return title[1 : len(title)-1]
}

// pytestCounts is the closing line. Errors count as failed, and unexpected passes as passed.
type pytestCounts struct {
	passed, failed, skipped, expected, reruns int
	elapsed                                   time.Duration
}

var pytestClosing = regexp.MustCompile(`^(no tests ran|\d+ [a-z -]+(?:, \d+ [a-z -]+)*) in (\d+\.\d+)(?:s| seconds)` +
	`(?: \(.*\))?$`)

func parsePytestCounts(line []byte) *pytestCounts {
	if title := pytestTitle(line, '='); title != nil {
		line = title
	}
	if !hasShape(line, "0") && !bytes.HasPrefix(line, []byte("no tests ran")) || !bytes.Contains(line, []byte(" in ")) {
		return nil
	}
	match := pytestClosing.FindSubmatch(line)
	if match == nil {
		return nil
	}
	counts := &pytestCounts{elapsed: seconds(match[2])}
	known := bytes.HasPrefix(line, []byte("no"))
	for part := range bytes.SplitSeq(match[1], []byte(", ")) {
		number, word, _ := cutNumber(part)
		switch string(word) {
		case " passed", " xpassed":
			counts.passed += number
		case " failed", " error", " errors":
			counts.failed += number
		case " skipped":
			counts.skipped += number
		case " xfailed":
			counts.expected += number
		case " rerun":
			counts.reruns += number
		case " deselected", " warning", " warnings":
		default:
			continue
		}
		known = true
	}
	if !known {
		return nil
	}
	return counts
}
