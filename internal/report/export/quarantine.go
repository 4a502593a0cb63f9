package export

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"flakeboard/internal/report"
)

type quarantineRow struct {
	Test         string       `json:"test"`
	Reason       string       `json:"reason"`
	Date         text         `json:"date"`
	Issue        id           `json:"issue"`
	Owner        text         `json:"owner"`
	Rate         *json.Number `json:"rate"`
	SkippedSince text         `json:"skipped_since"`
	Fixed        bool         `json:"fixed"`
	Page         string       `json:"page"`
}

// WriteQuarantine writes the entries of a quarantine list as JSON.
func WriteQuarantine(w io.Writer, entries []*report.QuarantineEntry) error {
	day := func(t time.Time) text {
		date, _, _ := strings.Cut(string(timestamp(t)), "T")
		return text(date)
	}
	rows := []quarantineRow{}
	for _, e := range entries {
		rows = append(rows, quarantineRow{
			Test: e.Test.Name, Reason: e.Reason(), Date: day(e.Since), Issue: issueID(e.Issue),
			Owner: text(strings.Join(e.Test.Owners, " ")), Rate: intervalOf(e.Rate.Rate).Rate,
			SkippedSince: day(e.SkippedSince), Fixed: e.IsFixed(), Page: e.Test.Path,
		})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(rows)
}
