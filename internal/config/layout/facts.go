// Package layout works out which build a result belongs to: from a run.json,
// from the layout key, or from the names of its folders.
package layout

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"flakeboard/internal/history"
	"flakeboard/internal/text/dates"
	"flakeboard/internal/text/plain"
)

// Field is a fact about a build. It has one name in a layout, a run.json and a CSV header.
type Field int

// The fields.
const (
	Builder Field = iota
	Build
	Attempt
	Revision
	Branch
	Change
	Time
	URL
	Platform
	Worker
	// FieldCount bounds a loop over the fields.
	FieldCount
)

// fieldNames holds each field's own name, and then what other tools call it, likeliest first.
var fieldNames = [FieldCount][]string{
	Builder: {"builder", "builder name", "job name", "job", "workflow name", "workflow", "pipeline name"},
	Build: {"build", "build number", "build no", "build num", "build id", "run number", "run id", "run",
		"pipeline id", "job id"},
	Attempt: {"attempt", "run attempt", "attempt number", "attempt no"},
	Revision: {"revision", "commit", "commit sha", "commit hash", "commit id", "git commit", "git sha", "head sha",
		"sha", "rev"},
	Branch: {"branch", "branch name", "git branch", "head branch", "ref"},
	Change: {"change", "pull request", "pr", "pr number", "merge request"},
	Time: {"time", "timestamp", "datetime", "started at", "start time", "started", "start", "build time", "run at",
		"executed at", "created at", "created", "finished at"},
	URL:      {"url", "build url", "run url", "link"},
	Platform: {"platform", "os", "operating system"},
	Worker:   {"worker", "worker name", "runner", "runner name", "agent", "host", "hostname", "machine"},
}

func (f Field) String() string { return fieldNames[f][0] }

// Names returns the field's name and its usual synonyms.
func (f Field) Names() []string { return slices.Clip(fieldNames[f]) }

// Facts are what is known of a build. The zero value of each is "not known".
type Facts struct {
	Builder, Build, Revision, Branch, Change, URL, Platform, Worker string
	Attempt                                                         int
	Time                                                            time.Time
	// Duration comes only from a run.json. In a CSV history, that column is a test's.
	Duration time.Duration
	// End and Result come only from Prow's finished.json.
	End    time.Time
	Result history.Result
}

// Set reads one field from text.
func (f *Facts) Set(field Field, text string, order dates.Order) (err error) {
	switch text = strings.TrimSpace(norm.NFKC.String(plain.Line(text))); {
	case text == "":
	case field == Time:
		f.Time, err = dates.Parse(text, order)
	case field == Attempt:
		const mostAttempts = 1 << 20
		if f.Attempt, err = strconv.Atoi(wholeNumber(text)); err != nil || f.Attempt < 0 || f.Attempt > mostAttempts {
			return fmt.Errorf("%.60q is not an attempt; number the attempts 1, 2, 3", text)
		}
	case field == Builder:
		f.Builder = text
	case field == Platform:
		f.Platform = text
	case isPlaceholder(text):
	case field == Build:
		if f.Build = wholeNumber(text); strings.Contains(f.Build, "+") && exponentPattern.MatchString(f.Build) {
			return fmt.Errorf("a spreadsheet has rounded the build to %q; export that column as text", text)
		}
	case field == Revision:
		f.Revision = text
	case field == Branch:
		f.Branch = strings.TrimPrefix(text, "refs/heads/")
	case field == Change && text != "0":
		f.Change = wholeNumber(text)
	case field == URL:
		f.URL = webAddress(text)
	case field == Worker:
		f.Worker = text
	}
	return err
}

var exponentPattern = regexp.MustCompile(`^(\d)(?:[.,](\d+))?[eE]\+(\d\d?)$`)

// wholeNumber undoes what a spreadsheet or pandas does to a number, where no digit is lost: 41.0 or 4.1E+01.
func wholeNumber(text string) string {
	if whole, cut := strings.CutSuffix(text, ".0"); cut && whole != "" && strings.Trim(whole, digits) == "" {
		return whole
	}
	if !strings.Contains(text, "+") {
		return text
	}
	if m := exponentPattern.FindStringSubmatch(text); m != nil {
		if places, _ := strconv.Atoi(m[3]); places <= len(m[2]) && strings.Trim(m[2][places:], "0") == "" {
			return m[1] + m[2][:places]
		}
	}
	return text
}

var placeholders = strings.Fields(`- n/a na nan null none nil false unknown undefined head \n #n/a #ref! #value! #name?
	#div/0!`)

// isPlaceholder knows the words that exports write for nothing. Taken for a
// revision, one would make every build a rebuild of every other.
func isPlaceholder(text string) bool {
	return slices.Contains(placeholders, strings.ToLower(text))
}

// webAddress returns a link without its credentials, or nothing for what is no web address.
func webAddress(text string) string {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return ""
	}
	address.User = nil
	return address.String()
}

// Or fills in what f does not know from other.
func (f Facts) Or(other Facts) Facts {
	return Facts{
		Builder: cmp.Or(f.Builder, other.Builder), Build: cmp.Or(f.Build, other.Build),
		Revision: cmp.Or(f.Revision, other.Revision), Branch: cmp.Or(f.Branch, other.Branch),
		Change: cmp.Or(f.Change, other.Change), URL: cmp.Or(f.URL, other.URL),
		Platform: cmp.Or(f.Platform, other.Platform), Worker: cmp.Or(f.Worker, other.Worker),
		Attempt: cmp.Or(f.Attempt, other.Attempt), Time: cmp.Or(f.Time, other.Time),
		Duration: cmp.Or(f.Duration, other.Duration), End: cmp.Or(f.End, other.End), Result: cmp.Or(f.Result, other.Result),
	}
}

// Fill sets the fields of a build that are still empty.
func (f Facts) Fill(b *history.Build) {
	b.Builder = cmp.Or(b.Builder, f.Builder)
	b.Number = cmp.Or(b.Number, f.Build)
	b.Platform = cmp.Or(b.Platform, f.Platform)
	b.Revision = cmp.Or(b.Revision, f.Revision)
	b.Branch = cmp.Or(b.Branch, f.Branch)
	b.Change = cmp.Or(b.Change, f.Change)
	b.URL = cmp.Or(b.URL, f.URL)
	b.Worker = cmp.Or(b.Worker, f.Worker)
	b.Start = cmp.Or(b.Start, f.Time)
	b.Duration = cmp.Or(b.Duration, f.Duration)
	b.Result = cmp.Or(b.Result, f.Result)
}

// StandInNumber names a build that has no number: by its time, or else its revision.
func (f Facts) StandInNumber() string {
	if f.Time.IsZero() {
		return f.Revision
	}
	return strings.TrimSuffix(f.Time.UTC().Format(time.RFC3339Nano), "T00:00:00Z")
}
