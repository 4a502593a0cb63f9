package plain

import (
	"strconv"
	"strings"
)

// Integer is any kind of count.
type Integer interface {
	~int | ~int32 | ~int64 | ~uint32 | ~uint64
}

// Number writes n with commas between thousands: "1,204".
func Number[N Integer](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes n with a regular English noun: "1 build", "1,204 builds", "2 retries".
func Count[N Integer](n N, noun string) string {
	if n != 1 {
		noun = plural(noun)
	}
	return Number(n) + " " + noun
}

func plural(noun string) string {
	for _, ending := range []string{"s", "x", "ch", "sh"} {
		if strings.HasSuffix(noun, ending) {
			return noun + "es"
		}
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok && stem == strings.TrimRight(stem, "aeiou") {
		return stem + "ies"
	}
	return noun + "s"
}
