package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"flakeboard/internal/report/check"
	"flakeboard/internal/site/markdown"
	"flakeboard/internal/text/plain"
)

// These keep a comment well under GitHub's 65,536 characters.
const (
	mostInComment = 40
	longestCell   = 300
)

func answerLabel(a check.Answer) string {
	return map[check.Answer]string{
		check.KnownFlake:    "Known flake",
		check.AlreadyBroken: "Already broken",
		check.NewWay:        "Known flaky test, but failing in a new way",
		check.NewPlatform:   "Known flaky test, but not on this platform or branch",
		check.NotOnRecord:   "Not a known flake",
	}[a]
}

// headline is the answer in one sentence.
func headline(r *check.Result) string {
	text := fmt.Sprintf("All %s are known flakes.", plain.Count(len(r.Failures), "failure"))
	switch {
	case !r.OK:
		text = "Stopped: " + plain.Clip(r.Stopped[0].Reason, longestCell) + ". " + r.Stopped[0].Remedy + "."
	case len(r.Failures) == 0:
		text = "No test failed."
	case len(r.Failures) == 1:
		text = "The one failure is a known flake."
	}
	if r.Simulated {
		text += " The history is simulated."
	}
	return text
}

// footnotes tell of the tests that have no answer, and of what the answers rest on.
func footnotes(r *check.Result) []string {
	const mostStops = 5
	var notes []string
	for _, stop := range r.Stopped[min(1, len(r.Stopped)):min(mostStops, len(r.Stopped))] {
		notes = append(notes, "Also: "+plain.Clip(stop.Reason, longestCell)+".")
	}
	notes = append(notes, r.Notes...)
	if len(r.Retried) > 0 {
		notes = append(notes, fmt.Sprintf("%s failed and then passed on a retry.", plain.Count(len(r.Retried), "test")))
	}
	if r.Since != "" && len(r.Failures) > 0 {
		notes = append(notes, "These answers use the builds since "+r.Since+".")
	}
	return notes
}

func issueLabel(i *check.Issue) string {
	label := i.Title
	if i.Number != nil {
		label = fmt.Sprintf("#%d %s", *i.Number, label)
	}
	if i.Closed {
		return plain.Clip(label, 100) + " (closed)"
	}
	return plain.Clip(label, 100)
}

// checkText is the result for a terminal.
func checkText(r *check.Result) string {
	var text strings.Builder
	line := func(parts ...string) { text.WriteString(plain.Line(strings.Join(parts, "")) + "\n") }
	for _, f := range r.Failures {
		line(f.Test)
		line("  ", answerLabel(f.Answer), ". ", f.Reason, ".")
		line("  Failure: ", f.Title)
		if f.Issue != nil {
			line("  Issue:   ", issueLabel(f.Issue), ", ", f.Issue.URL)
		}
		if f.Page != nil {
			line("  Page:    ", *f.Page)
		}
		line()
	}
	for _, note := range append(footnotes(r), headline(r)) {
		line(note)
	}
	return text.String()
}

// checkMarkdown is the result as a comment on a pull request. It mentions nobody, and links only to web addresses.
func checkMarkdown(r *check.Result) string {
	link := func(label markdown.Text, address string) markdown.Text {
		if !strings.Contains(address, "://") {
			return label
		}
		return markdown.Link(label, address)
	}
	text := "**" + markdown.Quiet(markdown.Escape(headline(r))) + "**\n"
	if len(r.Failures) > 0 {
		text += "\n| Test | Answer | Issue |\n|---|---|---|\n"
	}
	for _, f := range r.Failures[:min(len(r.Failures), mostInComment)] {
		test, issue := markdown.Code(plain.Clip(f.Test, longestCell)), markdown.Text("")
		if !strings.HasPrefix(string(test), "`") {
			test = markdown.Quiet(test)
		}
		if f.Page != nil {
			test = link(test, *f.Page)
		}
		if f.Issue != nil {
			issue = link(markdown.Quiet(markdown.Escape(issueLabel(f.Issue))), f.Issue.URL)
		}
		text += "| " + test + " | **" + markdown.Escape(answerLabel(f.Answer)) + ".** " +
			markdown.Quiet(markdown.Escape(plain.Clip(f.Reason+".", longestCell))) + " | " + issue + " |\n"
	}
	notes := footnotes(r)
	if more := len(r.Failures) - mostInComment; more > 0 {
		notes = append(notes, fmt.Sprintf("The table leaves out %s.", plain.Count(more, "more failure")))
	}
	for _, note := range notes {
		text += "\n" + markdown.Quiet(markdown.Escape(note)) + "\n"
	}
	return string(text)
}

// checkJSON is the result as one object.
func checkJSON(r *check.Result) (string, error) {
	encoded, err := json.MarshalIndent(r, "", "  ")
	return string(encoded) + "\n", err
}
