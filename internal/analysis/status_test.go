package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/history"
)

const week = 7 * 24

func skips(n int) string { return strings.Repeat("-", n) }

func noBuilds(n int) string { return strings.Repeat("_", n) }

func TestStatus(t *testing.T) {
	often, seldom := every(10, 1000, "a"), every(50, 1000, "a")
	for _, tc := range []struct {
		name string
		// builders are the test's results on each, with a space between them.
		builders string
		want     string
	}{
		{"never flaked", passes(100), ""},
		{"the same all along", often, "steady"},
		{"began this week", passes(1000) + every(10, 50, "a"), "new"},
		{"flaky since it was added this week", skips(1000) + every(10, 50, "a"), "new"},
		{"began long ago", passes(1000) + often, "steady"},
		{"five times as often", seldom + every(10, 200, "a"), "worse"},
		{"worse long ago", seldom + often, "steady"},
		{"a fifth as often", often + every(40, 400, "a"), "better"},
		{"quiet for a little", often + passes(30), "steady"},
		{"quiet for long enough", often + passes(50), "fixed"},
		{"one early flake says little of a rate", "..R" + passes(40), "steady"},
		{"a short burst says little of a rate", passes(1000) + "RR.R" + passes(20), "new"},
		{"a fall after a long gap", every(4, 1000, "R") + passes(55) + every(20, 100, "R"), "better"},
		{"stray flakes after a fall", every(4, 400, "R") + passes(55) + "R" + every(40, 80, "R"), "better"},
		{"one flake long after a fix", every(4, 400, "R") + passes(400) + "R" + passes(40), "returned"},
		{"three flakes and eleven quiet runs", "R.R.R" + passes(11), "steady"},
		{"a retry in every run", every(50, 1000, "R") + strings.Repeat("R", 80), "worse"},
		{"it always comes and goes", strings.Repeat(every(3, 30, "R")+passes(90), 12), "steady"},
		{"a burst long ago", passes(1000) + every(4, 24, "R") + passes(1000), "fixed"},
		{"back after a fix", often + passes(300) + "a..", "returned"},
		{"no longer run", often + skips(300), "disabled"},
		{"no longer run where it flaked", often + skips(300) + " " + passes(1300), "disabled"},
		{"no longer run where it mostly flaked", often + skips(900) + " " + seldom + passes(900), "disabled"},
		{"often left out", strings.Repeat("..---a.--.", 50) + skips(4), "steady"},
		{"its builder was retired", often + noBuilds(300) + " " + passes(1300), "steady"},
		{"quiet where it was rare", often + "." + noBuilds(150) + " " + "." + every(250, 1000, "a") + passes(150), "steady"},
		{"a worse builder joined", seldom + every(50, 300, "a") + " " + noBuilds(1000) + every(5, 300, "a"), "steady"},
		{"retries were turned on", often + every(10, 50, "R"), "masked"},
		{"retries sometimes run out", often + every(10, 100, "R") + "..a..R", "masked"},
		{"always retried", every(10, 1000, "R"), "steady"},
		{"broken, then removed", often + "..bbbbb" + skips(20), "broken"},
		{"broken, then its builder went silent", often + "..aaaaaaaaaaaa" + noBuilds(100) + " " + passes(1114), "broken"},
		{"fixed, then removed", often + passes(100) + skips(20), "fixed"},
		{"skipped on one platform, quiet on another", often + skips(300) + " " + often + passes(300), "disabled"},
		{"another error took over", often + every(10, 500, "c"), "steady"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := onBuilders(strings.Fields(tc.builders)...).summary(); got.Status.String() != tc.want {
				t.Errorf("status is %s, want %s: %+v", got.Status, tc.want, got.Phases)
			}
		})
	}
}

func onBuilders(results ...string) *story {
	lines := make([]storyLine, len(results))
	for i := range results {
		lines[i] = storyLine{fmt.Sprint("linux-arch", i), "x", results[i]}
	}
	return tellLines(lines...)
}

func TestATestAndItsPlatformsTellOneStory(t *testing.T) {
	quiet, often, long := passes(300), every(10, 300, "R"), every(8, 800, "R")
	for name, tc := range map[string]struct {
		a, b string
		want string
	}{
		"it began on both":            {quiet + every(8, 96, "R"), quiet + passes(95) + "R", "new: new new"},
		"it began long ago":           {quiet + long, quiet + long, "steady: steady steady"},
		"it ended, and was rare on b": {often + quiet, every(150, 300, "R") + quiet, "fixed: fixed fixed"},
		"it ended only on a":          {often + passes(60), often + every(10, 60, "R"), "steady: fixed steady"},
		"it rose only on a":           {often + every(2, 200, "R"), often + every(10, 200, "R"), "worse: worse steady"},
		"it came back only on a":      {often + quiet + "R..R", often + quiet + "....", "returned: returned fixed"},
	} {
		s := onBuilders(tc.a, tc.b)
		whole, a, b := s.summary(), s.summary(0), s.summary(1)
		if got := fmt.Sprintf("%s: %s %s", whole.Status, a.Status, b.Status); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestAFixNeedsAQuietDay(t *testing.T) {
	for quiet, want := range map[int]state.Status{100: state.Steady, 150: state.Fixed} {
		s := onBuilders(every(5, 1000, "R") + passes(quiet)).each(func(column int, build *history.BuildRecord) {
			build.Start = at(0).Unix() + 600*int64(column)
		})
		if got := s.summary().Status; got != want {
			t.Errorf("after %d passes, ten minutes apart, it is %s, want %s", quiet, got, want)
		}
	}
}

func TestACauseThatAnotherReplacedIsNeitherFixedNorWorse(t *testing.T) {
	st := onBuilders(every(20, 1000, "a") + every(4, 100, "a") + every(4, 120, "c")).state()
	if got := st.OfCause(st.CauseOf(0)).Summary(); got.Status != state.Steady {
		t.Errorf("status is %s, want steady: %+v", got.Status, got.Phases)
	}
}

func TestAFlakeThatHasJustBegunNeverReturned(t *testing.T) {
	for seed := range uint64(100) {
		s := onBuilders(passes(2000) + flakyRuns(seeded(seed), 0.1, 2*week))
		summary := s.summary()
		for column := 2000; column < 2000+2*week; column += 24 {
			if got := summary.At(at(column).Unix()); got == state.Returned {
				t.Errorf("seed %d, column %d: %+v", seed, column, got)
			}
		}
	}
}

func TestAChangeOnAWeeklyBuilderIsNewsOnceItShows(t *testing.T) {
	s := onBuilders(every(50, 200, "R") + every(4, 100, "R")).each(func(column int, build *history.BuildRecord) {
		build.Start = at(column * week).Unix()
	})
	s.End = at(300 * week)
	summary, weeks := s.summary(), 0
	for column := 200; column < 300; column++ {
		if summary.At(at(column*week).Unix()) == state.Worse {
			weeks++
		}
	}
	if weeks < 13 || weeks > 16 {
		t.Errorf("it was worse for %d weeks, want about 91 days", weeks)
	}
}

func TestTooFewFlakesGiveNoRunsToFixed(t *testing.T) {
	got := onBuilders(every(40, 80, "R") + passes(8)).summary()
	if got.Status != state.Steady || got.RunsToFixed != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestAFlakeFromOnsetToEnd(t *testing.T) {
	s := onBuilders(passes(500) + every(10, 1000, "a") + passes(500))
	summary := s.summary()
	statuses := map[int]state.Status{400: state.None, 600: state.New, 1400: state.Steady}
	for column, want := range statuses {
		if got := summary.At(at(column).Unix()); got != want {
			t.Errorf("status at %d is %s, want %s", column, got, want)
		}
	}
	// 0.9^44 is the first power under 0.01.
	if got := onBuilders(passes(500) + every(10, 1000, "a") + passes(10)).summary().RunsToFixed; got != 34 {
		t.Errorf("after 10 quiet runs it needs %d more", got)
	}
	before, after := summary.At(at(1542).Unix()), summary.At(at(1543).Unix())
	if before == state.Fixed || after != state.Fixed {
		t.Errorf("after 43 quiet runs it is %s, and after 44 %s", before, after)
	}
	onset, end := summary.Onset(), summary.Window()
	got := [...]int{s.column(onset.After), s.column(onset.By), s.column(end.After), s.column(end.By)}
	if want := [...]int{472, 509, 1499, 1536}; got != want {
		t.Errorf("onset and end are at %v, want %v", got, want)
	}
}

func TestAChangeIsDatedWhenItBeganAndWhenItShowed(t *testing.T) {
	s := onBuilders(every(50, 1000, "a") + "." + every(5, 200, "a"))
	phase := s.summary().Phase()
	window, shown := phase.Change.Window, s.column(phase.Change.Shown)
	if s.column(window.After) > 999 || s.column(window.By) < 1000 || shown < 1010 || shown > 1030 || phase.From != at(shown).Unix() {
		t.Errorf("it began in %+v, and showed at %d", window, shown)
	}
}

func TestAnAssumedPassProvesAFixOnlyIfTheTestStillRan(t *testing.T) {
	for name, tc := range map[string]struct {
		afterLastFlake history.Counts
		lastIsNamed    bool
		want           state.Status
	}{
		"as many tests ran":    {history.Counts{Tests: 4}, false, state.Fixed},
		"more tests ran":       {history.Counts{Tests: 6}, false, state.Fixed},
		"one more was skipped": {history.Counts{Tests: 5, Skipped: 1}, false, state.Steady},
		"one test fewer ran":   {history.Counts{Tests: 3}, false, state.Steady},
		"the log has no count": {history.Counts{}, false, state.Steady},
		"a later log names it": {history.Counts{Tests: 3}, true, state.Fixed},
	} {
		s := onBuilders(every(10, 200, "a") + passes(100)).each(func(column int, build *history.BuildRecord) {
			if build.Counts.Tests = 4; column >= 200 {
				build.Counts = tc.afterLastFlake
			}
			if column < 299 || !tc.lastIsNamed {
				build.Coverage = history.Assumed
			}
		})
		if got := s.summary().Status; got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestACauseIsNotFixedWhileAnotherErrorTakesItsPlace(t *testing.T) {
	other := every(10, 500, "c")
	for results, want := range map[string]state.Status{
		every(10, 500, "a") + other:              state.Steady,
		strings.Repeat("....a....c", 50) + other: state.Fixed,
	} {
		st := onBuilders(results).state()
		if got := st.OfCause(st.CauseOf(0)).Summary().Status; got != want || len(st.Causes) != 2 {
			t.Errorf("the first of %d causes is %s, want %s", len(st.Causes), got, want)
		}
	}
}

func TestWhere(t *testing.T) {
	builders := strings.Fields("linux-arm linux-x64-debug linux-x64-release mac-arm win-arm win-x64 zos-s390")
	flaky, rare := every(10, 300, "R"), passes(150)+"R"+passes(149)
	for _, tc := range []struct {
		results map[string]string
		want    string
	}{
		{map[string]string{"win-arm": flaky, "win-x64": flaky}, "os win"},
		{map[string]string{"win-arm": flaky, "mac-arm": flaky, "linux-arm": flaky}, "arch arm"},
		{map[string]string{"win-arm": flaky}, "platform win-arm"},
		{map[string]string{"zos-s390": flaky}, "platform zos-s390"},
		{map[string]string{"win-arm": flaky, "mac-arm": rare}, "platform win-arm"},
		{map[string]string{"linux-x64-debug": flaky, "linux-x64-release": flaky}, "platform linux-x64"},
		{map[string]string{"linux-x64-debug": flaky}, "builder linux-x64-debug"},
		{map[string]string{"mac-arm": every(15, 300, "R")[5:] + passes(5)}, "worker mac-arm/0"},
		{map[string]string{"win-arm": flaky, "linux-x64-debug": flaky}, "anywhere "},
		{map[string]string{"win-arm": rare}, "anywhere "},
	} {
		var lines []storyLine
		for _, builder := range builders {
			lines = append(lines, storyLine{builder, "x", passes(300)})
			if results, ok := tc.results[builder]; ok {
				lines[len(lines)-1].results = results
			}
		}
		s := tellLines(lines...)
		s.each(func(column int, build *history.BuildRecord) {
			build.Worker = fmt.Sprint(builders[build.Builder], "/", column%3)
		})
		got := s.record().OnWorker(s.record().Where(), "mac-arm/0")
		if name := got.Scope.String() + " " + got.Name; name != tc.want || got.Here.Runs+got.Elsewhere.Runs != 2100 {
			t.Errorf("got %s %+v, want %s", name, got, tc.want)
		}
	}
}
