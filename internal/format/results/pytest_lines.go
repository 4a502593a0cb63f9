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
	if hasPrefix(text, "SKIPPED (") || hasPrefix(text, "XFAIL (") || hasPrefix(text, "XPASS (") {
		return firstPytestOutcome(text)
	}
	for _, word := range []string{"PASSED", "FAILED", "ERROR", "RERUN", "SKIPPED", "XFAIL", "XPASS"} {
		// After a space, the word is more likely the end of the test's own sentence.
		if before, ok := cutSuffix(text, word); ok && !hasSuffix(before, " ") {
			return pytestWords[word]
		}
	}
	return noOutcome
}

// cutPytestID reads the "tests/test_x.py::test_y[a b]" that text starts with, or gives nil.
func cutPytestID(text []byte) (id, rest []byte) {
	word, rest, _ := cut(text, " ")
	if file, _, ok := cut(word, "::"); !ok || !contains(file, ".") {
		return nil, nil
	}
	// Parameters may hold spaces and brackets.
	for depth, i := 0, bytes.IndexByte(word, '['); i >= 0 && i < len(text); i++ {
		if text[i] == '[' {
			depth++
		} else if text[i] == ']' {
			depth--
			after, spaced := cutPrefix(text[i+1:], " ")
			if len(after) == 0 || spaced && (depth <= 0 || firstPytestOutcome(after) != noOutcome || hasPrefix(after, "- ")) {
				word, rest = text[:i+1], after
				break
			}
		}
	}
	if origin, ok := cutPrefix(rest, "<- "); ok { // With -vv, an inherited test says where it is defined.
		_, rest, _ = cut(origin, " ")
	}
	return word, rest
}

// withoutPytestProgress removes the "[ 12%]" or "[ 3/25]" at the right margin.
func withoutPytestProgress(line []byte) []byte {
	start := bytes.LastIndex(line, []byte(" ["))
	if start < 0 || !hasSuffix(line, "]") || len(bytes.Trim(line[start:], " []0123456789")) != 1 || !bytes.ContainsAny(line[start:], "%/") {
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

var pytestClosing = regexp.MustCompile(`^(no tests ran|\d+ [a-z -]+(?:, \d+ [a-z -]+)*) in (\d+\.\d+)(?:s| seconds)(?: \(.*\))?$`)

func parsePytestCounts(line []byte) *pytestCounts {
	if title := pytestTitle(line, '='); title != nil {
		line = title
	}
	if !hasShape(line, "0") && !hasPrefix(line, "no tests ran") || !contains(line, " in ") {
		return nil
	}
	match := pytestClosing.FindSubmatch(line)
	if match == nil {
		return nil
	}
	counts, known := &pytestCounts{elapsed: seconds(match[2])}, hasPrefix(line, "no")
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
