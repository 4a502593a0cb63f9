package view

import (
	"net/url"
	"slices"
	"strings"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/report"
	"flakeboard/internal/site/markdown"
	"flakeboard/internal/text/plain"
)

const (
	maxReportedTests  = 20
	maxReportedBuilds = 5
	maxReportedOutput = 2500
	// maxAddress is what GitHub and the servers before it are known to take.
	maxAddress = 7500
)

func (v *View) issueDraft(subject *report.Draft) (*Report, error) {
	group, err := v.failureGroupOf(subject.Tests[0], subject.Signature)
	if err != nil {
		return nil, err
	}
	draft := &Report{Platform: shortName(subject.Platform.Name), Count: len(subject.Tests), Output: v.output(group)}
	draft.Output.Text = bothEnds(draft.Output.Text, maxReportedOutput)
	for _, test := range first(subject.Tests, maxReportedTests) {
		on := test.Platforms[slices.IndexFunc(test.Platforms,
			func(on report.TestPlatform) bool { return on.Platform == subject.Platform })]
		draft.Tests = append(draft.Tests, ReportedTest{
			Link: Link{test.Name, "/" + test.Path}, Rate: Rate(on.Rate), Platforms: test.FlakyPlatforms(),
			FirstSeen: v.Build(test.FirstSeen).Time(), LastSeen: v.Build(test.LastSeen).Time(),
			Change: when(test.Status != trend.StatusSteady, "%s", v.courseSentences(test)),
		})
	}
	for _, failure := range group.Failures {
		if v.Verdicts.Of(int(failure)) == verdict.Flaky && len(draft.Builds) < maxReportedBuilds {
			draft.Builds = append(draft.Builds, v.buildLink(v.History.Failures[failure].Build))
		}
	}
	return draft, nil
}

// bothEnds shortens output by whole lines from its middle, where the least is said.
func bothEnds(output string, limit int) string {
	if len(output) <= limit {
		return output
	}
	head, tail := output[:limit/2], output[len(output)-limit/2:]
	if i := strings.LastIndexByte(head, '\n'); i > 0 {
		head = head[:i]
	}
	if _, rest, found := strings.Cut(tail, "\n"); found && rest != "" {
		tail = rest
	}
	return strings.ToValidUTF8(head+"\n[…]\n"+tail, "")
}

// Finish gives a report its text, and a link that opens a new issue with it. The page's title is the issue's.
func (v *View) Finish(draft *Report, text markdown.Page) {
	draft.Markdown = string(text.Markdown)
	tracker := v.Config.Tracker.URL
	if tracker == "" {
		return
	}
	body := draft.Markdown
	if strings.HasPrefix(body, "# ") {
		_, body, _ = strings.Cut(body, "\n\n")
	}
	form, titleKey, bodyKey := tracker+"/issues/new?", "title", "body"
	if strings.Contains(tracker, "gitlab") {
		form, titleKey, bodyKey = tracker+"/-/issues/new?", "issue[title]", "issue[description]"
	}
	form += url.Values{titleKey: {plain.Clip(text.Title, 200)}}.Encode() + "&" + url.QueryEscape(bodyKey) + "="
	draft.NewIssue = form + url.QueryEscape(fitAddress(body, maxAddress-len(form)))
}

// fitAddress cuts Markdown to what an address has room for: at the end of a line, and never within a fence.
func fitAddress(body string, room int) string {
	if len(url.QueryEscape(body)) <= room {
		return body
	}
	const notice = "\n(The rest did not fit in a link. Copy it from the test's page.)\n"
	var kept strings.Builder
	room -= len(url.QueryEscape(notice))
	for line := range strings.Lines(body) {
		if room -= len(url.QueryEscape(line)); room < 0 || strings.HasPrefix(line, "```") {
			break
		}
		kept.WriteString(line)
	}
	return kept.String() + notice
}
