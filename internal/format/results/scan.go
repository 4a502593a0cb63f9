package results

import (
	"bytes"
	"math"
	"time"

	"flakeboard/internal/text/plain"
)

// These take the place of regular expressions on the paths that see every line. None allocates.

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func cutPrefix(text []byte, prefix string) ([]byte, bool) {
	if hasPrefix(text, prefix) {
		return text[len(prefix):], true
	}
	return text, false
}

func cutSuffix(text []byte, suffix string) ([]byte, bool) {
	if hasSuffix(text, suffix) {
		return text[:len(text)-len(suffix)], true
	}
	return text, false
}

func cut(text []byte, separator string) (before, after []byte, found bool) {
	return bytes.Cut(text, []byte(separator))
}

func contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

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

// trimEnd removes the spaces that editors and terminals leave at the end of a line.
func trimEnd(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == ' ' || line[len(line)-1] == '\t') {
		line = line[:len(line)-1]
	}
	return line
}

// seconds reads a duration such as "1.25" or "1.25s". Nonsense gives zero.
func seconds(text []byte) time.Duration {
	text, _ = cutSuffix(text, "s")
	duration, err := time.ParseDuration(string(text) + "s")
	if err != nil || duration < 0 || duration > 1000*time.Hour {
		return 0
	}
	return duration
}

func count32(n int) int32 { return int32(max(0, min(n, math.MaxInt32))) }
