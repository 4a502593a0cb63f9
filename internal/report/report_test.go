package report

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

const buildsAWeek = 28

// startOf is when a build starts: one every six hours from Monday 2026-09-07.
func startOf(build int) time.Time { return time.Date(2026, 9, 7, 6*build, 0, 0, 0, time.UTC) }

// farm holds each test's results on each builder, a letter a build: "." passed, "F" failed, "-" was left out and "_" was not built.
type farm map[string]map[string]string

// weeks returns the results of weeks in which a test fails once in so many runs, or never for zero.
func weeks(n, every int) string {
	results := []byte(strings.Repeat(".", n*buildsAWeek))
	for i := every / 2; every > 0 && i < len(results); i += every {
		results[i] = 'F'
	}
	return string(results)
}

func idle(n int) string { return strings.Repeat("_", n*buildsAWeek) }

func (f farm) report(t *testing.T, issues ...history.Issue) *Report {
	t.Helper()
	check := func(_ any, err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	site := &config.Config{Store: filepath.Join(t.TempDir(), "history.db")}
	writer, err := store.OpenWriter(t.Context(), site.Store, false, func() {})
	check(nil, err)
	for builder, tests := range f {
		for _, build := range buildsOf(builder, tests) {
			check(writer.Put(store.Entry{Source: "ci", Build: build}))
		}
	}
	check(writer.PutIssues(issues))
	check(nil, writer.Close())
	r, err := Open(site, Options{})
	check(nil, err)
	t.Cleanup(func() { check(nil, r.Close()) })
	return r
}

func buildsOf(builder string, tests map[string]string) map[int]*history.Build {
	builds, names := map[int]*history.Build{}, history.NewNames()
	for test, results := range tests {
		for i, result := range results {
			if result == '_' {
				continue
			}
			if builds[i] == nil {
				builds[i] = &history.Build{
					BuildKey: history.BuildKey{Builder: builder, Number: strconv.Itoa(i)}, Start: startOf(i), Duration: time.Hour,
					Steps: []history.Step{{Name: "test", Coverage: history.Named, Passed: names.NewSet()}},
				}
			}
			step := &builds[i].Steps[0]
			step.Counts.Tests++
			switch result {
			case 'F':
				step.Failures = append(step.Failures, history.Failure{Test: test, Signature: signature.Of(test, history.KindFail, "")})
			case '.':
				step.Passed.Add(test)
			}
		}
	}
	return builds
}

func TestAWeekIsComparedLikeForLike(t *testing.T) {
	seldom := strings.Repeat("F"+strings.Repeat("_", 6)+"."+strings.Repeat("_", 6), 2)
	for name, c := range map[string]struct {
		a, b    string
		want    Direction
		leftOut int
	}{
		"a rise":                           {weeks(3, 28) + weeks(1, 2), weeks(4, 0), Up, 0},
		"a fall":                           {weeks(3, 2) + weeks(1, 28), weeks(4, 0), Down, 0},
		"one more flake":                   {weeks(3, 14) + weeks(1, 9), weeks(4, 0), Level, 0},
		"a flaky builder joined":           {idle(3) + weeks(1, 2), weeks(4, 0), Level, 1},
		"a flaky builder built more often": {weeks(2, 2) + seldom + weeks(1, 2), weeks(4, 0), Level, 0},
		"nothing was built before":         {weeks(2, 4) + idle(1) + weeks(1, 4), "", Incomparable, 1},
	} {
		r := farm{"a": {"x": c.a}, "b": {"x": c.b}}.report(t)
		if got := r.Compare(r.Builders, 3); got.Direction != c.want || got.LeftOut != c.leftOut {
			t.Errorf("%s: got %+v, want %q with %d left out", name, got, c.want, c.leftOut)
		}
	}
}

func TestABuilderIsSilentOnlyBeyondItsHabit(t *testing.T) {
	weekly := strings.Repeat("."+idle(1)[1:], 4)
	r := farm{"busy": {"x": weeks(4, 0)}, "stopped": {"x": weeks(3, 0)}, "weekly": {"x": weekly}}.report(t)
	for _, builder := range r.Builders {
		if builder.Silent != (builder.Name == "stopped") {
			t.Errorf("%s: silent is %v", builder.Name, builder.Silent)
		}
	}
}

func TestBrokenMeansTheSameInStatusesAndLists(t *testing.T) {
	before, failing := weeks(3, 9), strings.Repeat("F", 12)
	for name, c := range map[string]struct {
		results string
		want    bool
	}{
		"it fails every run":      {before + "...." + failing, true},
		"it passed again":         {before + failing + "....", false},
		"the test was removed":    {before + failing + "----", true},
		"the builder was retired": {before[:40] + failing, true},
	} {
		other := strings.Repeat(".", len(c.results))
		r := farm{"a": {"x": c.results, "y": other}, "b": {"y": weeks(3, 0) + other[:16]}}.report(t)
		listed, status := r.BrokenAt(nil), r.Tests[0].Status
		if (len(listed) > 0) != c.want || (status == state.Broken) != c.want {
			t.Errorf("%s: the status is %q, and %d regressions are listed", name, status, len(listed))
		}
	}
}

// issueOn reports a flake in the first week, and is closed at the end of another, or never for zero.
func issueOn(number int, title string, closedIn int) history.Issue {
	issue := history.Issue{Key: strconv.Itoa(number), Number: number, Title: title, State: "open", Opened: startOf(buildsAWeek / 2)}
	if closedIn > 0 {
		issue.State, issue.Closed = "closed", startOf(closedIn*buildsAWeek)
	}
	return issue
}

func TestWorkLists(t *testing.T) {
	// Tests that failed in the same builds would be one cause.
	always := func(shift int) string { return weeks(9, 7)[shift:][:8*buildsAWeek] }
	mended := func(shift int) string { return weeks(3, 5)[shift:] + weeks(6, 0)[:5*buildsAWeek+shift] }
	r := farm{
		"linux": {
			"test_untracked": always(0), "test_open": always(1), "test_unmended": always(2),
			"test_mended": mended(0), "test_quiet": mended(1), "test_both": mended(3),
		},
		"windows": {"test_both": weeks(8, 9)},
	}.report(t,
		issueOn(1, "test_open is flaky", 0), issueOn(2, "test_unmended is flaky", 3), issueOn(3, "test_mended is flaky", 3),
		issueOn(4, "test_quiet is flaky", 0), issueOn(5, "test_both is flaky on Linux", 3))
	for week, want := range map[int]string{
		1: "untracked [test_untracked], still failing [], quiet []",
		7: "untracked [test_both test_untracked], still failing [2], quiet [4]",
	} {
		w := r.Weeks[week]
		var untracked []string
		for _, share := range r.Untracked(w) {
			untracked = append(untracked, share.Lead().Name)
		}
		slices.Sort(untracked)
		if got := fmt.Sprintf("untracked %v, still failing %v, quiet %v", untracked, refs(r.StillFailing(w)), refs(r.Quiet(w))); got != want {
			t.Errorf("week %d: got %s, want %s", week, got, want)
		}
	}

	both := r.Issues[0].Tests[0]
	if both.TrackerOn(r.Builders[0]) == nil || both.TrackerOn(r.Builders[1]) != nil || both.Draft.Platforms[0] != r.Builders[1].Platform {
		t.Error("a fix for Linux should track the flake there, and leave that on Windows to be reported")
	}
}

func TestMailWithoutAStateIsJudgedFromThePostThatNamesTheFix(t *testing.T) {
	mail := history.Issue{Key: "mail", Title: "test_a is flaky", Posts: []history.Post{{}, {Text: "Fixed by #12.", Time: startOf(3 * buildsAWeek)}}}
	if got := (farm{"linux": {"test_a": weeks(3, 5) + weeks(3, 0)}}).report(t, mail).Issues[0].Answer; got != AnswerHeld {
		t.Errorf("got %+v", got)
	}
}

func TestAFlakeThatNowAlwaysFailsWasNotFixed(t *testing.T) {
	results := weeks(3, 5) + weeks(2, 0) + strings.Repeat("F", 20)
	r := farm{"linux": {"test_a": results}}.report(t, issueOn(1, "test_a is flaky", 3))
	if got := r.Issues[0].Answer; got != AnswerBroken {
		t.Errorf("got %+v", got)
	}
}

func refs(issues []*Issue) (refs []string) {
	for _, issue := range issues {
		refs = append(refs, issue.Ref())
	}
	return refs
}

func TestDidTheFixHold(t *testing.T) {
	before := weeks(3, 5)
	for name, c := range map[string]struct {
		after    string
		want     Answer
		returned bool
	}{
		"it stayed quiet":               {weeks(3, 0), AnswerHeld, false},
		"it has passed a few times":     {"........", AnswerTooEarly, false},
		"it went on":                    {weeks(3, 5), AnswerStillFailing, false},
		"it flaked on the closing day":  {"..F" + weeks(3, 0), AnswerHeld, false},
		"it went on, and stopped later": {weeks(1, 5) + weeks(3, 0), AnswerHeld, false},
		"it came back":                  {weeks(6, 0) + weeks(2, 5), AnswerStillFailing, true},
		"it was skipped":                {strings.Repeat("-", 60), AnswerDisabled, false},
	} {
		results := before + c.after
		r := farm{"linux": {"test_a": results, "test_b": strings.Repeat(".", len(results))}}.report(t, issueOn(1, "test_a is flaky", 3))
		link := r.Issues[0].Tests[0]
		if link.Answer != c.want || (link.Fix.Returned != history.NoBuild) != c.returned || math.Abs(link.Fix.Before.Value()-0.2) > 0.02 {
			t.Errorf("%s: got %s, %+v", name, link.Answer, link.Fix)
		}
		if c.returned && link.Fix.Since.Value() < 0.19 {
			t.Errorf("%s: the rate since its return is %+v", name, link.Fix.Since)
		}
	}
}

func TestAnIssueGivesTheRateOfThePlatformThatItNames(t *testing.T) {
	r := farm{"linux": {"test_a": weeks(3, 5) + weeks(4, 0)}, "windows": {"test_a": weeks(7, 3)}}.
		report(t, issueOn(1, "test_a is flaky on Linux", 0))
	if link := r.Issues[0].Tests[0]; link.Answer != AnswerQuiet || link.Rate.Flaky != 17 {
		t.Errorf("got %s at %+v", link.Answer, link.Rate)
	}
}
