package view

import (
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/analysis/trend"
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
		State: stateName(i), Opened: i.Opened, Closed: i.FixTime, Flaky: i.Flaky, Fix: i.Fix.Outcome.String(),
		Tests: len(i.Tests), Outputs: v.pastedOutputs(i),
		Measured: isMeasured(i),
	}
	if issue.Answer, issue.Evidence = fixAnswer(i.Fix); issue.Answer == "" {
		issue.Answer, issue.Evidence = standing(i), sentences(reportedSentence(i), fixedBySentence(i), v.measuredSentence(i))
	}
	if i.Fix.Since.Flaky == 0 {
		issue.Caveats = doubtSentences(i.Fix.Caveats)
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

// fixAnswer answers "did the fix hold?", or is empty where the runs cannot.
func fixAnswer(fix trend.Fix) (answer, evidence string) {
	before, since := Rate(fix.Before), Rate(fix.Since)
	was := when(before.Runs > 0, ", against %s before", before)
	quiet := sentences(fmt.Sprintf("No flake in the last %s%s.", plain.Count(fix.QuietRuns, "run"), was),
		when(fix.Forgiven > 0, "It had %s in the day after it was closed, when builds may not have had the fix.",
			plain.Count(fix.Forgiven, "flake")))
	switch fix.Outcome {
	case trend.OutcomeHeld:
		return "The fix held", quiet
	case trend.OutcomeTooEarly:
		return "Too early to tell", sentences(quiet,
			when(fix.RunsToHeld > 0, "It takes %s more to say that the fix held.", plain.Number(fix.RunsToHeld)),
			when(fix.RunsToHeld == 0, "It flaked too seldom to say how many more it takes."))
	case trend.OutcomeStillFailing:
		return "Still failing", fmt.Sprintf("Since it was closed, %s of runs have flaked%s.", since, was)
	case trend.OutcomeDisabled:
		return "Hidden, not fixed", fmt.Sprintf("The test no longer runs where it flaked in %s of runs.", before)
	case trend.OutcomeMasked:
		return "Hidden, not fixed", fmt.Sprintf("Since it was closed, %s of runs have flaked and passed on retry%s.",
			since, was)
	}
	return "", ""
}

func standing(i *report.Issue) string {
	switch {
	case !i.Flaky:
		return "Not a report of a flake"
	case i.IsClosed():
		return "A flake, reported and closed"
	case i.State == "open":
		return "An open report of a flake"
	}
	return "A report of a flake"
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

func (v *View) measuredSentence(i *report.Issue) string {
	var all, recent report.Counts
	for _, test := range i.Tests {
		if all = all.Plus(test.Counts); len(test.Builders) > 0 {
			recent = recent.Plus(v.RunsOf(test.ID).LastDays(30, test.Builders...))
		}
	}
	switch {
	case len(i.Tests) == 0:
		return ""
	case all.Runs == 0:
		return "No run is on record, so no rate is known."
	case all.Flaky == 0:
		return fmt.Sprintf("The history has no flake in %s.", plain.Count(all.Runs, "run"))
	case recent.Runs == 0:
		return "The history has flakes, but no run on the same builders in its last 30 days."
	}
	return fmt.Sprintf("In the last 30 days, %s of runs flaked on the builders where it occurs.", Rate(recent.Rate))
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
