package results

import (
	"bytes"
	"math"

	"flakeboard/internal/text/plain"
)

// These take the place of regular expressions on the paths that see every line. None allocates.

// cutPrefix and cutSuffix are for what runs on each line of a log. The compiler compares
// a constant string in line, where the bytes package makes a call.
func cutPrefix(text []byte, prefix string) ([]byte, bool) {
	if len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix {
		return text[len(prefix):], true
	}
	return text, false
}

func cutSuffix(text []byte, suffix string) ([]byte, bool) {
	if end := len(text) - len(suffix); end >= 0 && string(text[end:]) == suffix {
		return text[:end], true
	}
	return text, false
}

// trimEnd removes the spaces that editors and terminals leave at the end of a line, quicker than bytes.TrimRight.
func trimEnd(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == ' ' || line[len(line)-1] == '\t') {
		line = line[:len(line)-1]
	}
	return line
}

func hasAnyPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(text) > 0 && text[0] == prefix[0] && bytes.HasPrefix(text, []byte(prefix)) {
			return true
		}
	}
	return false
}

func containsAny(text []byte, parts ...string) bool {
	for _, part := range parts {
		if bytes.Contains(text, []byte(part)) {
			return true
		}
	}
	return false
}

// hasShape reports whether text starts like shape, in which 0 stands for any digit.
func hasShape(text []byte, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || !plain.IsDigit(text[i])) {
			return false
		}
	}
	return true
}

// maxDigits keeps every number within an int32.
const maxDigits = 9

// cutNumber reads the number that text starts with.
func cutNumber(text []byte) (number int, rest []byte, ok bool) {
	i := 0
	for ; i < len(text) && i < maxDigits && plain.IsDigit(text[i]); i++ {
		number = number*10 + int(text[i]-'0')
	}
	return number, text[i:], i > 0
}

// cutLastNumber reads the number that text ends with.
func cutLastNumber(text []byte) (rest []byte, number int, ok bool) {
	i := len(text)
	for scale := 1; i > 0 && len(text)-i < maxDigits && plain.IsDigit(text[i-1]); scale *= 10 {
		i--
		number += scale * int(text[i]-'0')
	}
	return text[:i], number, i < len(text)
}

func count32(n int) int32 { return int32(max(0, min(n, math.MaxInt32))) }
