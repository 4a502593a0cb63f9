package results

import (
	"bytes"

	"flakeboard/internal/history"
)

const (
	litHeader = "-- Testing: "
	litRow    = "********************"
)

// litOutcome is what one of lit's result codes means to us.
type litOutcome uint8

const (
	// litOther is a code of the project's own. It is a failure if lit lists it as one.
	litOther litOutcome = iota
	litPassed
	litRetried
	litSkipped
	litExpectedFailure
	litFailed
	litTimedOut
)

func litOutcomeOf(code []byte) litOutcome {
	switch string(code) {
	case "PASS":
		return litPassed
	case "FLAKYPASS":
		return litRetried
	case "UNSUPPORTED", "SKIPPED", "EXCLUDED":
		return litSkipped
	case "XFAIL":
		return litExpectedFailure
	case "FAIL", "XPASS", "UNRESOLVED":
		return litFailed
	case "TIMEOUT":
		return litTimedOut
	}
	return litOther
}

func (r *run) recordLit(test testID, outcome litOutcome, output *excerpt) {
	switch outcome {
	case litPassed:
		r.passed.Set(uint(test)) // Lit runs a name twice only for two tests, so this is no retry.
	case litRetried:
		r.passOnRetry(test, nil) // Lit keeps only the output of the attempt that passed.
	case litSkipped:
		r.skip(test)
	case litExpectedFailure, litOther:
		r.excuse(test)
	case litFailed:
		r.fail(test, history.KindFail, output)
	case litTimedOut:
		r.fail(test, history.KindTimeout, output)
	}
}

func isLitHeader(line []byte) bool {
	return hasShape(line, litHeader+"0") && hasSuffix(line, " --")
}

// isLitProgress knows the progress bars of -s: the plain one, and the two lines of a terminal's.
func isLitProgress(line []byte) bool {
	return hasPrefix(line, "Testing:") || contains(line, "% [") || contains(line, " :: ") || contains(line, litHeader)
}

// litResult is "CODE: name (index of total)", perhaps with ", 2 of 3 attempts" in the brackets.
type litResult struct {
	code, name   []byte
	index, total int
}

func parseLitResult(line []byte) (result litResult, ok bool) {
	rest, ok := cutSuffix(line, ")")
	if !ok {
		return result, false
	}
	if attempts, ok := cutSuffix(rest, " attempts"); ok {
		rest = attempts[:max(0, bytes.LastIndexByte(attempts, ','))]
	}
	rest, result.total, _ = cutLastNumber(rest)
	if rest, ok = cutSuffix(rest, " of "); !ok {
		return result, false
	}
	rest, result.index, _ = cutLastNumber(rest)
	if rest, ok = cutSuffix(rest, " ("); !ok || result.index == 0 {
		return result, false
	}
	end := 0
	for end < len(rest) && (isUpper(rest[end]) || end > 0 && (rest[end] == '_' || rest[end] == '-' || isDigit(rest[end]))) {
		end++
	}
	result.code = rest[:end]
	result.name, ok = cutPrefix(rest[end:], ": ")
	return result, ok && end > 0
}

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
	return label, size, ok && len(label) > 0 && isUpper(label[0])
}
