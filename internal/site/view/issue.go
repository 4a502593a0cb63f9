package view

import (
	"slices"
	"strings"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

const (
	maxPosts      = 12
	maxPostLength = 6000
)

// issueName is its number or, without one, the start of its title.
func issueName(issue *report.Issue) string {
	if issue.Number > 0 {
		return "#" + issue.Ref()
	}
	return plain.Clip(issue.Title, 24)
}

// issueTitle is its number and its title.
func issueTitle(issue *report.Issue) string {
	return sentences(when(issue.Number > 0, "#%d", issue.Number), shortName(issue.Title))
}

// sightingName is "windows", not "windows-unknown", where an issue gives no arch.
func sightingName(seen issuefacts.PlatformMention) string {
	return strings.TrimPrefix(strings.TrimSuffix(seen.Name, "-"+history.Unknown), history.Unknown+"-")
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
	issue.Answer, issue.Evidence = v.answerWords(i, i.Decisive()), v.issueEvidence(i)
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
	platforms := sightedPlatforms(i)
	if len(i.Tests) == 0 {
		return "It names no test."
	}
	return "It names " + plain.Count(len(i.Tests), "test") + when(len(platforms) > 0, " on %s", listed(platforms, 3)) + "."
}

func fixedBySentence(i *report.Issue) string {
	fixes := transform(i.Facts.FixedBy, func(fix issuefacts.Mention) string { return changeName(fix.Name) })
	return when(len(fixes) > 0, "It says that %s fixed it.", listed(fixes, 3))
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
		Summary: plain.Count(len(alike), "pasted failure") + when(len(alike) > 1, " with this one signature") +
			when(len(tests) > 0, ", of %s", listed(tests, 3)) + ".",
		Text: when(v.Config.FailureOutput.Publish, "%s", alike[0].Output),
	}
}
