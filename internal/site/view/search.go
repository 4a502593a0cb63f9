package view

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"
	"unicode"

	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// searchGroup is a heading of the results. An entry is a name, a note, a page, and other words to find it by.
type searchGroup struct {
	Title   string     `json:"title"`
	Entries [][]string `json:"entries"`
}

// WriteSearchIndex writes the script that the search page loads.
func (v *View) WriteSearchIndex(w io.Writer) error {
	signatures, err := v.signatureEntries()
	if err != nil {
		return err
	}
	places := transform(v.Platforms, func(p *report.Platform) []string { return placeEntry(&p.Place, "Platform") })
	places = append(places, transform(v.Builders,
		func(b *report.Builder) []string { return placeEntry(&b.Place, "Builder") })...)
	groups := []searchGroup{
		{"Flaky and reported tests", transform(v.Tests, v.testEntry)},
		{"Issues", transform(v.Issues, v.issueEntry)},
		{"Failures", signatures},
		{"Platforms and builders", places},
		{"Tests that have never flaked", v.otherTestEntries()},
	}
	if _, err := io.WriteString(w, "window.flakeboardSearch = "); err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(groups)
}

func (v *View) testEntry(test *report.Test) []string {
	words := transform(test.Issues, (*report.Issue).Ref)
	if test.Signature != nil {
		words = append(words, v.signatureLink(test.Signature.Signature).Name)
	}
	return []string{plain.Line(test.Name), plain.Line(v.verdictSentence(test)), test.Path, strings.Join(words, " ")}
}

func (v *View) issueEntry(issue *report.Issue) []string {
	answer, _ := fixAnswer(issue.Fix)
	words := transform(first(issue.Tests, maxReportedTests), func(test report.IssueTest) string {
		return shortName(test.Name)
	})
	for _, output := range v.pastedOutputs(issue) {
		words = append(words, output.Signature.Name, distinctWords(output.Text))
	}
	return []string{
		plain.Line(issueTitle(issue)), cmp.Or(answer, standing(issue)) + ".", issue.Path, strings.Join(words, " "),
	}
}

func placeEntry(place *report.Place, kind string) []string {
	return []string{
		plain.Line(place.Name), kind + ". Builds that a flake hit: " + Rate(place.Rate).String() + ".", place.Path,
	}
}

func (v *View) signatureEntries() ([][]string, error) {
	entries := make([][]string, len(v.Signatures))
	for i, s := range v.Signatures {
		signature, err := v.signatureData(s)
		if err != nil {
			return nil, err
		}
		entries[i] = []string{
			plain.Line(signature.Title), plain.Line(signature.Verdict), s.Path,
			s.Key + " " + distinctWords(signature.Output.Text),
		}
	}
	return entries, nil
}

// distinctWords keeps what someone might search an output for, within a bound.
func distinctWords(output string) string {
	const most = 200
	var words []string
	seen := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(output),
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		if !seen[word] && len(word) <= 40 && len(words) < most {
			seen[word], words = true, append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// otherTestEntries says what is on record for each test without a page.
func (v *View) otherTestEntries() [][]string {
	entries := [][]string{}
	for i, name := range v.History.Tests {
		if id := history.TestID(i); v.TestOf(id) == nil {
			entries = append(entries, []string{plain.Line(name), v.recordSentence(v.TestSummary(id))})
		}
	}
	return entries
}

func (v *View) recordSentence(record report.TestSummary) string {
	switch {
	case record.LastFailure != history.NoBuild:
		return plain.Count(record.Runs, "run") + "; " + verdictCounts(record.Failures) + ", last on " +
			v.dateOf(record.LastFailure) + "."
	case record.Runs == 0:
		return "No run is on record."
	}
	return plain.Count(record.Runs, "run") + ", no failure."
}
