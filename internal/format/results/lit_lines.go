package results

import (
	"bytes"
	"time"

	"flakeboard/internal/text/plain"
)

const (
	litHeader = "-- Testing: "
	litTotal  = "Total Discovered Tests: "
	litRow    = "********************"
)

// litOutcomeOf gives noOutcome for a code of the project's own, which is a failure if lit lists it as one.
func litOutcomeOf(code []byte) outcome {
	switch string(code) {
	case "PASS":
		return passedOutcome
	case "FLAKYPASS":
		return retriedOutcome
	case "UNSUPPORTED", "SKIPPED", "EXCLUDED":
		return skippedOutcome
	case "XFAIL":
		return expectedOutcome
	case "FAIL", "XPASS", "UNRESOLVED":
		return failedOutcome
	case "TIMEOUT":
		return timeoutOutcome
	}
	return noOutcome
}

func isLitHeader(line []byte) bool {
	return hasShape(line, litHeader+"0") && bytes.HasSuffix(line, []byte(" --"))
}

func isLitInterruption(line []byte) bool {
	return bytes.HasSuffix(line, []byte(", skipping remaining tests"))
}

// litResult is "CODE: name (index of total)", perhaps with ", 2 of 3 attempts" in the brackets.
type litResult struct {
	code, name   []byte
	index, total int
}

// parse reports whether the line is a result. It fills r in place: a copy for each line took a sixth of the time.
func (r *litResult) parse(line []byte) bool {
	rest, ok := cutSuffix(line, ")")
	if !ok {
		return false
	}
	if attempts, ok := cutSuffix(rest, " attempts"); ok {
		rest = attempts[:max(0, bytes.LastIndexByte(attempts, ','))]
	}
	rest, r.total, _ = cutLastNumber(rest)
	if rest, ok = cutSuffix(rest, " of "); !ok {
		return false
	}
	rest, r.index, _ = cutLastNumber(rest)
	if rest, ok = cutSuffix(rest, " ("); !ok || r.index == 0 {
		return false
	}
	end := 0
	for end < len(rest) && (plain.IsUpper(rest[end]) || end > 0 && continuesCode(rest[end])) {
		end++
	}
	r.code = rest[:end]
	r.name, ok = cutPrefix(rest[end:], ": ")
	return ok && end > 0
}

func continuesCode(b byte) bool { return b == '_' || b == '-' || plain.IsDigit(b) }

// parseLitBanner returns the test whose failure output starts after this line.
func parseLitBanner(line []byte) (name []byte, ok bool) {
	if name, ok = cutPrefix(line, litRow+" TEST '"); !ok {
		return nil, false
	}
	return cutSuffix(name, "' FAILED "+litRow)
}

// parseLitGroup reads a heading such as "Failed Tests (2):".
func parseLitGroup(line []byte) (label []byte, size int, ok bool) {
	if label, ok = cutSuffix(line, "):"); !ok {
		return nil, 0, false
	}
	label, size, _ = cutLastNumber(label)
	label, ok = cutSuffix(label, " Tests (")
	return label, size, ok && len(label) > 0 && plain.IsUpper(label[0])
}

// parseLitTime reads "1.25s: Suite :: name" in the list of --time-tests. A shard is no test.
func parseLitTime(line []byte) (elapsed time.Duration, name []byte, ok bool) {
	if !hasShape(line, "0") {
		return 0, nil, false
	}
	number, name, _ := bytes.Cut(line, []byte("s: "))
	_, isShard := shardBinary(name)
	return seconds(number), name, seconds(number) > 0 && !isShard && bytes.Contains(name, []byte(" :: "))
}
