package export

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/report"
)

// What is not known is empty in CSV and null in JSON: a nil pointer, or an empty text.
type text string

func (t text) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(t))
}

// id is a number in JSON if JSON holds it exactly, and otherwise text.
type id string

func (i id) MarshalJSON() ([]byte, error) {
	if n, err := strconv.Atoi(string(i)); err == nil && n >= 0 && n < 1<<53 && strconv.Itoa(n) == string(i) {
		return []byte(i), nil
	}
	return text(i).MarshalJSON()
}

func issueID(issue *report.Issue) id {
	if issue == nil {
		return ""
	}
	return id(issue.Ref())
}

// list is an array in JSON, and one cell with semicolons in CSV.
type list []string

func (l list) MarshalJSON() ([]byte, error) { return json.Marshal(append([]string{}, l...)) }

func (l list) MarshalCSV() ([]byte, error) { return []byte(strings.Join(l, "; ")), nil }

// rounded has at most so many decimals, and no exponent.
func rounded(value float64, decimals int) *json.Number {
	digits := strings.TrimRight(strconv.FormatFloat(value, 'f', decimals, 64), "0")
	return new(json.Number(strings.TrimSuffix(digits, ".")))
}

// positive is unknown for zero.
func positive(n int) *int {
	if n <= 0 {
		return nil
	}
	return &n
}

func timestamp(t time.Time) text {
	if t.IsZero() {
		return ""
	}
	return text(t.UTC().Format(time.RFC3339))
}

// interval is a rate and the bounds of its interval. Without runs they are unknown, not zero.
type interval struct {
	Rate *json.Number `json:"rate"`
	Low  *json.Number `json:"low"`
	High *json.Number `json:"high"`
}

func intervalOf(rate stats.Rate) interval {
	if rate.Runs == 0 {
		return interval{}
	}
	low, high := rate.Interval()
	return interval{rounded(rate.Value(), 9), rounded(low, 9), rounded(high, 9)}
}
