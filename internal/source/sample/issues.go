package sample

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// report is an issue of the scenario. In its text, {test}, {source}, {builder},
// {build} and {output} come from the last failure before it was opened.
type report struct {
	number      int
	test        uint
	title, body string
	label       string
	// opened and closed are in days before now. An open issue has no closing words.
	opened, closed float64
	closing        string
}

const pasted = "\n\nSeen in {build}\n\n```\n{output}```"

var reports = []report{
	{
		number: 412, test: crashingReduction, opened: 61, label: "flaky-test",
		title: "Three OpenMP tests crash now and then on Windows on Arm",
		body: "These tests fail intermittently on {builder}, and pass in the next build:\n\n" +
			"- fortran/test/Lower/OpenMP/reduction-kinds.f90\n- fortran/test/Semantics/OpenMP/loop-binding.f90\n" +
			"- fortran/test/Parser/OpenMP/user-operator.f90" + pasted,
	},
	{
		number: 398, test: quietTest, opened: 66, label: "flaky-test",
		title: "type-units.ir is flaky on AArch64 Linux",
		body:  "`{test}` sometimes emits its type units in another order on {builder}." + pasted,
	},
	{
		number: 431, test: fixedTest, opened: 52, closed: fixedDays, label: "flaky-test",
		title: "kiln-ld sometimes crashes in parallel-relocations.s",
		body: "`{source}` crashes about once in twenty runs on {builder}. " +
			"It looks like a race between the scanner's threads." + pasted,
		closing: "Fixed by #455, which gives each thread its own relocation list.",
	},
	{
		number: 447, test: disabledTest, opened: 41, closed: disabledDays, label: "flaky-test",
		title:   "alarm-during-read.cpp times out at random",
		body:    "`{test}` occasionally hangs until lit stops it on {builder}." + pasted,
		closing: "Fixed by #478.",
	},
	{
		number: 460, test: maskedTest, opened: 36, closed: maskedDays, label: "flaky-test",
		title:   "Flaky test: shared-library-reload.test",
		body:    "`{test}` fails sporadically on {builder}, with no related change." + pasted,
		closing: "Fixed by #486. The bots have been green since.",
	},
	{
		number: 469, test: unfixedTest, opened: 33, closed: unfixedDays, label: "flaky-test",
		title:   "step-over-exit.test is flaky on macOS",
		body:    "`{test}` fails intermittently on {builder}: the thread exits before the step ends." + pasted,
		closing: "Fixed by #493, which waits for the thread first.",
	},
	{
		number: 538, test: brokenTest, opened: 0.5, label: "regression",
		title: "long-section-names.s fails on Windows since the string table change",
		body:  "`{test}` has failed in every build of {builder} since #535 landed. It reproduces every time." + pasted,
	},
}

// Issues returns Kiln's issues. A farm that is too small or too young to show a failure has no issue about it.
func (f *Farm) Issues() (issues []history.Issue) {
	for _, r := range reports {
		if b, x := f.lastFailure(r.test, daysAgo(r.opened)); b != nil {
			issues = append(issues, r.issue(f.fillIn(r.body, b, x)))
		}
	}
	return issues
}

func (r report) issue(body string) history.Issue {
	opened := time.Unix(daysAgo(r.opened), 0).UTC()
	issue := history.Issue{
		Number: r.number, Title: r.title, URL: fmt.Sprintf("%s/issues/%d", trackerURL, r.number),
		Labels: []string{r.label}, State: "open", Opened: opened, Updated: opened,
		Posts: []history.Post{{Author: "user1", Time: opened, Text: body}},
	}
	if r.closing != "" {
		issue.State, issue.StateReason = "closed", "completed"
		issue.Closed = time.Unix(daysAgo(r.closed), 0).UTC()
		issue.Updated = issue.Closed
		issue.Posts = append(issue.Posts, history.Post{Author: "user2", Time: issue.Closed, Text: r.closing})
	}
	return issue
}

func (f *Farm) fillIn(body string, b *build, x failure) string {
	t := f.tests.all[x.test]
	var output strings.Builder
	f.writeFailure(&output, b, x, fmt.Sprintf("%d of %d", x.test+1, len(f.tests.all)))
	return strings.NewReplacer("{test}", t.name, "{source}", t.source(), "{builder}", b.builder.name,
		"{build}", b.url(), "{output}", output.String()).Replace(body)
}

// lastFailure finds the newest main-line build before a moment in which a test of the scenario showed its own fault.
func (f *Farm) lastFailure(id uint, before int64) (*build, failure) {
	at := slices.IndexFunc(f.scenario, func(planted *fault) bool { return slices.Contains(planted.tests, id) })
	for i := len(f.builds) - 1; at >= 0 && i >= 0; i-- {
		b := &f.builds[i]
		if b.end > before || b.status != completed || b.pull != 0 || !f.scenario[at].where(b.builder) {
			continue
		}
		for _, x := range f.run(b).failures {
			if x.test == id && x.mode == f.scenario[at].mode {
				return b, x
			}
		}
	}
	return nil, failure{}
}
