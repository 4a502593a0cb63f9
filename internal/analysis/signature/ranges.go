package signature

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Range is the values that one number in a flake's error has taken, over Count failures.
type Range struct {
	Low, High float64
	Count     int
}

// value is a number in an error line. Its key stands for the line's words and the number's position.
type value struct {
	key    string
	number float64
	// hasUnit marks a duration or a size, which depends on the machine.
	hasUnit bool
}

// valuePattern matches a word that is a number, such as "97,", "<97>", "n=0.5" or "30ms". An extract has N for a large number.
// A place such as "queue.py:12" does not match, since any edit moves it.
var valuePattern = regexp.MustCompile(`^[(\[{<"']*(?:[\w.]+=|(?i:was|got|expected|want):)?[(\[{<]*(-?\d{1,9}(?:\.\d+)?(?:e[-+]?\d+)?|N)([a-zA-Zµ]{0,2})[)\]}>"',.;:!]*$`)

// valuesOf returns the numbers of a line, given as printed and as masked. A line with many numbers is data, and has none.
func valuesOf(text, masked string) (values []value) {
	words := strings.Fields(text)
	var matches [][]string
	for i, word := range words {
		isPlaceOrDate := i > 0 && (strings.EqualFold(words[i-1], "line") || slices.Contains(calendarWords, words[i-1]) ||
			slices.Contains(idLabels, strings.ToLower(strings.Trim(words[i-1], "(:,"))))
		if match := valuePattern.FindStringSubmatch(word); match != nil && !isPlaceOrDate {
			if i+1 < len(words) && unitPattern.MatchString(words[i+1]) {
				match[2] = words[i+1]
			}
			matches = append(matches, match)
		}
	}
	if len(matches) > maxLineNumbers {
		return nil
	}
	for i, match := range matches {
		if n, err := strconv.ParseFloat(match[1], 64); err == nil {
			key := hashOf(append(wordsOf(masked), match[2], fmt.Sprint(i, len(matches)))...)
			values = append(values, value{key, n, match[2] != ""})
		}
	}
	return values
}

// idLabels come before a number that names something, and so has no range.
var idLabels = strings.Fields("port pid id seed goroutine thread process")

// values returns the numbers in the lines that report an error.
func (r *reading) values() (values []value) {
	for _, l := range r.lines {
		if (l.role == roleError || l.role == roleActual) && !opensCrash(l.text) ||
			l.role == roleUnknown && severityOf(l.text) >= troubled {
			values = append(values, valuesOf(l.text, l.masked)...)
		}
	}
	return values
}

// valuesOfExtract returns the small numbers of a stored failure, which are kept even if its output is not.
func valuesOfExtract(lines, all string) (values []value) {
	for line, numbers := range numbersByLine(lines, all) {
		text := line
		for _, n := range numbers {
			text = strings.Replace(text, smallNumber, n, 1)
		}
		values = append(values, valuesOf(text, line)...)
	}
	return values
}

// addValues widens the ranges by the values of one failure.
func addValues(ranges map[string]Range, values []value) {
	counted := map[string]bool{}
	for _, v := range values {
		r, seen := ranges[v.key]
		if !seen && len(ranges) >= maxItems {
			continue
		} else if !seen {
			r = Range{Low: v.number, High: v.number}
		}
		if !counted[v.key] {
			counted[v.key] = true
			r.Count++
		}
		ranges[v.key] = Range{min(r.Low, v.number), max(r.High, v.number), r.Count}
	}
}

// excludes reports whether a value is far outside the range. For 97 to 98, 90 is near and 12 is far.
func (r Range) excludes(v value) bool {
	nearest := max(r.Low, min(r.High, v.number))
	distance := math.Abs(v.number - nearest)
	spreads := max(minSpreads, spreadsOfOneValue/float64(r.Count))
	switch {
	case distance <= spreads*(r.High-r.Low):
		return false
	case v.hasUnit:
		return r.Low > 0 && (v.number > farMeasurement*r.High || v.number < r.Low/farMeasurement)
	case r.Low == r.High && r.Low == math.Trunc(r.Low) && math.Abs(r.Low) < maxCode:
		return true
	}
	return distance > farShare*math.Abs(nearest)
}

func (r Range) String() string {
	if r.Low == r.High {
		return formatValue(r.Low)
	}
	return formatValue(r.Low) + " to " + formatValue(r.High)
}

func formatValue(n float64) string { return strconv.FormatFloat(n, 'g', 12, 64) }
