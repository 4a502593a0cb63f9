package view

import (
	"cmp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
	"flakeboard/internal/site/search"
	"flakeboard/internal/text/plain"
)

func issueKind() kind {
	return kind{
		key: "issue", isNumbered: true, find: (*View).findIssue, pages: (*View).issuePages, search: (*indexer).addIssues,
		tables: tableSources{
			"issues":        {"test", false, (*query).issueTable},
			"reported":      {"", false, (*query).reported},
			"issue_summary": tableOf("issue", (*query).issueSummary),
			"issue_tests":   tableOf("issue", (*query).issueTests),
			"facts":         tableOf("issue", (*query).facts),
		},
	}
}

type issueSubject struct{ *report.Issue }

func (i issueSubject) identify() (key, name, page string) { return "issue", issueName(i.Issue), i.Path }

func (i issueSubject) fill(v *View, _ Page, data *Data, _ Execute) error {
	data.Issue = v.issueData(i.Issue)
	return nil
}

func (i issueSubject) badge(*View) (label, message string, tone chart.Tone) {
	label = sentences("issue", when(i.Number > 0, "#%d", i.Number))
	switch {
	case i.Answer == report.AnswerHeld:
		return label, "fix held", chart.Good
	case i.Answer > report.AnswerNeverSeen && i.Answer != report.AnswerUnmeasured:
		return label, i.Answer.String(), badgeTone(answerLabel(i.Answer))
	case closingOf(i.Issue) != "":
		return label, "closed, " + closingOf(i.Issue), chart.Undecided
	case !i.Flaky:
		return label, "not a flake", chart.Undecided
	}
	return label, "flake, " + cmp.Or(stateName(i.Issue), "reported"), chart.Flaky
}

func (i issueSubject) rateChart(d drawing) *chart.Chart {
	tests := keep(i.Tests, func(test report.IssueTest) bool { return len(test.Builders) > 0 })
	units := "Share of runs that flaked, on the builders where these tests flake"
	if len(tests) == 0 {
		tests = transform(i.Tests, func(test report.IssueTest) report.IssueTest { test.Builders = d.Builders; return test })
		units = "Share of all runs that flaked"
	}
	return d.rateChart("How often the reported tests flake", units, "runs", d.pooledRate(tests...), i.Issue)
}

func (v *View) findIssue(number string) (Subject, error) {
	issue, err := findNamed(v.Issues, "issue", number, (*report.Issue).Ref)
	return issueSubject{issue}, err
}

func (v *View) issuePages() []Page {
	return transform(v.Issues, func(i *report.Issue) Page {
		return Page{Path: i.Path, Kind: "issue", Section: issuesPath, Snippet: "issue", Subject: issueSubject{i}}
	})
}

func (x *indexer) addIssues() error {
	x.Begin("Issue")
	for _, issue := range x.Issues {
		tests := transform(first(issue.Tests, maxReportedTests), func(test report.IssueTest) string { return test.Name })
		x.Add(search.Entry{Name: issueTitle(issue), Page: issue.Path, Words: strings.Join(tests, " ")})
		for _, output := range x.pastedOutputs(issue) {
			x.AddOutput(output.Text)
		}
	}
	return nil
}

const (
	maxPosts      = 12
	maxPostLength = 6000
)

// issueName is like "#123". For an issue without a number, it is the start of the title.
func issueName(issue *report.Issue) string {
	if issue.Number > 0 {
		return "#" + issue.Ref()
	}
	return plain.Clip(issue.Title, 24)
}

// issueTitle is like "#123 bind.test is flaky".
func issueTitle(issue *report.Issue) string {
	return sentences(when(issue.Number > 0, "#%d", issue.Number), shortName(issue.Title))
}

// sightingName is "arm64", not "unknown-arm64", where an issue gives no os.
func sightingName(seen issuefacts.PlatformMention) string {
	return strings.TrimPrefix(seen.Name, history.Unknown+"-")
}

func sightedPlatforms(issue *report.Issue) []string {
	return transform(issue.Facts.Platforms, sightingName)
}

func stateName(issue *report.Issue) string {
	if issue.IsClosed() {
		return "closed"
	}
	return issue.State
}

func (v *View) issueData(i *report.Issue) *Issue {
	issue := &Issue{
		Name: when(i.Number > 0, "#%d", i.Number), Title: i.Title, Path: "/" + i.Path, URL: webAddress(i.URL),
		State: stateName(i), Opened: i.Opened, Closed: i.FixTime, Flaky: i.Flaky, Fix: i.FixOutcome(),
		Tests: len(i.Tests), Outputs: v.pastedOutputs(i),
		Measured: isMeasured(i),
	}
	issue.Answer, issue.Explanation, issue.Evidence = v.answerWords(i, i.Decisive()), v.issueExplanation(i), v.issueEvidence(i)
	if link := i.Decisive(); link != nil && link.Fix.Since.Flaky == 0 {
		issue.Caveats = v.doubtSentences(&link.There)
	}
	// The text of an issue is mostly pasted output.
	if v.Config.FailureOutput.Publish {
		posts := keep(i.Posts, func(post history.Post) bool { return post.Text != "" })
		issue.PostCount, issue.Posts = len(posts), transform(first(posts, maxPosts), func(post history.Post) Post {
			return Post{Author: shortName(post.Author), Time: post.Time, Text: bothEnds(post.Text, maxPostLength)}
		})
	}
	return issue
}

func reportedSentence(i *report.Issue) string {
	if len(i.Tests) == 0 {
		return "The issue names no test."
	}
	return "The issue names " + plain.Count(len(i.Tests), "test") + "."
}

func fixedBySentence(i *report.Issue) string {
	fixes := transform(i.Facts.FixedBy, func(fix issuefacts.Mention) string { return changeName(fix.Name) })
	return when(len(fixes) > 0, "The issue says that the fix is %s.", listed(fixes, 3))
}

// changeName tells the number of a pull request from a commit's hash.
func changeName(name string) string {
	if len(name) < 7 {
		return "#" + name
	}
	return shortRevision(name)
}

// pastedOutputs groups an issue's pasted failures by signature.
func (v *View) pastedOutputs(i *report.Issue) []Output {
	var outputs []Output
	seen := map[string]bool{}
	for _, failure := range i.Facts.Failures {
		if key := failure.Signature.Key; !seen[key] && len(outputs) < maxOutputs {
			seen[key] = true
			outputs = append(outputs, v.pastedOutput(keep(i.Facts.Failures, func(f issuefacts.PastedFailure) bool {
				return f.Signature.Key == key
			})))
		}
	}
	return outputs
}

func (v *View) pastedOutput(alike []issuefacts.PastedFailure) Output {
	var tests []string
	for _, failure := range alike {
		if failure.Test != "" && !slices.Contains(tests, failure.Test) {
			tests = append(tests, failure.Test)
		}
	}
	signature := alike[0].Signature
	return Output{
		Signature: v.signatureLink(signature), Weak: signature.Weak && !signature.Blank,
		Summary: sentences("Pasted "+plain.Count(len(alike), "time")+".", when(len(tests) > 0, "Seen in %s.", listed(tests, 3))),
		Text:    when(v.Config.FailureOutput.Publish, "%s", alike[0].Output),
	}
}
