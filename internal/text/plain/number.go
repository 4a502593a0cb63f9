package plain

import (
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Integer is any kind of count.
type Integer interface {
	~int | ~int32 | ~int64 | ~uint32 | ~uint64
}

// Number writes n with commas between thousands: "1,204".
func Number[N Integer](n N) string { return humanize.Comma(int64(n)) }

// Count writes n with a regular English noun: "1 build", "1,204 builds", "2 retries".
func Count[N Integer](n N, noun string) string {
	if strings.HasSuffix(noun, "ch") { // The library would write "branchs".
		return english.Plural(int(n), noun, noun+"es")
	}
	return english.Plural(int(n), noun, "")
}

// Percent writes a fraction with two significant digits: "3.1%", "42%", "0.04%". It never rounds to 0% or to 100%.
func Percent(fraction float64) string {
	percent := 100 * fraction
	decimals := 0
	switch {
	case percent <= 0 || percent >= 100:
	case percent < 0.01:
		return "<0.01%"
	case percent < 0.995:
		decimals = 2
	case percent < 9.95:
		decimals = 1
	case percent >= 99.5:
		return ">99%"
	}
	return strconv.FormatFloat(percent, 'f', decimals, 64) + "%"
}

// Rate writes a share with its counts: "3.1% (12 of 387)".
func Rate(part, whole int) string {
	if whole == 0 {
		return "no runs"
	}
	return Percent(float64(part)/float64(whole)) + " (" + Number(part) + " of " + Number(whole) + ")"
}

// Revision abbreviates a commit hash, and leaves any other revision whole.
func Revision(revision string) string {
	const shortestHash, abbreviated = 32, 10
	if len(revision) >= shortestHash && strings.Trim(revision, "0123456789abcdef") == "" {
		return revision[:abbreviated]
	}
	return revision
}
