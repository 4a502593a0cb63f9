package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

const week = 7 * 24

func (s *story) state() trend.State { return s.record().Timeline().At(s.End) }

func skips(n int) string { return strings.Repeat("-", n) }

func noBuilds(n int) string { return strings.Repeat("_", n) }

func TestStatus(t *testing.T) {
	often, seldom := every(10, 1000, "a"), every(50, 1000, "a")
	for _, tc := range []struct {
		name string
		// builders are the test's results on each.
		builders []string
		want     trend.Status
	}{
		{"never flaked", []string{passes(100)}, trend.StatusNone},
		{"the same all along", []string{often}, trend.StatusSteady},
		{"began this week", []string{passes(1000) + every(10, 50, "a")}, trend.StatusNew},
		{"flaky since it was added this week", []string{skips(1000) + every(10, 50, "a")}, trend.StatusNew},
		{"began long ago", []string{passes(1000) + often}, trend.StatusSteady},
		{"five times as often", []string{seldom + every(10, 200, "a")}, trend.StatusWorse},
		{"worse long ago", []string{seldom + often}, trend.StatusSteady},
		{"a fifth as often", []string{often + every(40, 400, "a")}, trend.StatusBetter},
		{"quiet for a little", []string{often + passes(30)}, trend.StatusSteady},
		{"quiet for long enough", []string{often + passes(50)}, trend.StatusFixed},
		{"one early flake says little of a rate", []string{"..R" + passes(40)}, trend.StatusSteady},
		{"a short burst says little of a rate", []string{passes(1000) + "RR.R" + passes(20)}, trend.StatusNew},
		{"a fall that began with a long gap", []string{every(4, 1000, "R") + passes(55) + every(20, 100, "R")}, trend.StatusBetter},
		{"a stray flake after a fall is no fix", []string{every(4, 400, "R") + passes(55) + "R" + passes(40)}, trend.StatusBetter},
		{"nor is one long after a fix", []string{every(4, 400, "R") + passes(400) + "R" + passes(40)}, trend.StatusReturned},
		{"back after a fix", []string{often + passes(300) + "a.."}, trend.StatusReturned},
		{"no longer run", []string{often + skips(300)}, trend.StatusDisabled},
		{"no longer run where it flaked", []string{often + skips(300), passes(1300)}, trend.StatusDisabled},
		{"no longer run where it mostly flaked", []string{often + skips(900), seldom + passes(900)}, trend.StatusDisabled},
		{"often left out", []string{strings.Repeat("..---a.--.", 50) + skips(4)}, trend.StatusSteady},
		{"its builder was retired", []string{often + noBuilds(300), passes(1300)}, trend.StatusSteady},
		{"quiet only where it was always rare", []string{often + noBuilds(150), every(250, 1000, "a") + passes(150)}, trend.StatusSteady},
		{"a worse builder joined", []string{seldom + every(50, 300, "a"), noBuilds(1000) + every(5, 300, "a")}, trend.StatusSteady},
		{"retries were turned on", []string{often + every(10, 50, "R")}, trend.StatusMasked},
		{"retries were turned on, and sometimes run out", []string{often + every(10, 100, "R") + "..a..R"}, trend.StatusMasked},
		{"always retried", []string{every(10, 1000, "R")}, trend.StatusSteady},
		{"broken, then removed", []string{often + "..bbbbb" + skips(20)}, trend.StatusDisabled},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := onBuilders(tc.builders...).state(); got.Status != tc.want {
				t.Errorf("status is %s, want %s: %+v", got.Status, tc.want, got)
			}
		})
	}
}

func onBuilders(results ...string) *story {
	lines := make([]storyLine, len(results))
	for i := range results {
		lines[i] = storyLine{fmt.Sprint("linux-x64-", i), "x", results[i]}
	}
	return tellLines(lines...)
}

func TestAFlakeThatStillStrikesElsewhereTakesLongerToBeFixed(t *testing.T) {
	s := onBuilders(every(10, 300, "a")+passes(100), every(7, 399, "a")+".")
	timeline := s.record().Timeline(0)
	if soon, late := timeline.At(at(350)).Status, timeline.At(s.End).Status; soon != trend.StatusSteady || late != trend.StatusFixed {
		t.Errorf("after 50 quiet runs it is %s, and after 100 %s", soon, late)
	}
}

func TestAFlakeFromOnsetToEnd(t *testing.T) {
	s := onBuilders(passes(500) + every(10, 1000, "a") + passes(500))
	timeline := s.record().Timeline()
	for column, want := range map[int]trend.Status{400: trend.StatusNone, 600: trend.StatusNew, 1400: trend.StatusSteady} {
		if got := timeline.At(at(column)).Status; got != want {
			t.Errorf("status at %d is %s, want %s", column, got, want)
		}
	}
	// 0.9^44 is the first power under 0.01.
	if quiet := timeline.At(at(1509)); quiet.QuietRuns != 10 || quiet.RunsToFixed != 34 {
		t.Errorf("after 10 quiet runs: %+v", quiet)
	}
	if before, after := timeline.At(at(1542)), timeline.At(at(1543)); before.Status == trend.StatusFixed || after.Status != trend.StatusFixed {
		t.Errorf("after 43 quiet runs it is %s, and after 44 %s", before.Status, after.Status)
	}
	end := timeline.At(s.End)
	got := [...]int{s.column(end.Onset.After), s.column(end.Onset.By), s.column(end.End.After), s.column(end.End.By)}
	if want := [...]int{480, 509, 1499, 1528}; got != want {
		t.Errorf("onset and end are at %v, want %v", got, want)
	}
}

func TestAChangeHasItsRatesAndDate(t *testing.T) {
	s := onBuilders(every(50, 1000, "a") + "." + every(5, 200, "a"))
	got := s.state()
	if got.Before != (stats.Rate{Flaky: 19, Runs: 999}) || got.Since != (stats.Rate{Flaky: 41, Runs: 202}) ||
		s.column(got.Change.After) > 999 || s.column(got.Change.By) != 999 {
		t.Errorf("got %+v", got)
	}
}

func TestQuietRunsThatCouldHideAFlake(t *testing.T) {
	s := onBuilders(every(10, 200, "a") + passes(100)).each(func(column int, build *history.BuildRecord) {
		build.UnnamedRetries = column == 250
		if column < 100 {
			build.Coverage = history.Assumed
		}
	})
	if got := s.state().Caveats; got != (trend.Caveats{UnnamedRetries: true}) {
		t.Errorf("doubts are %+v", got)
	}
}

func TestDidTheFixHold(t *testing.T) {
	before := every(10, 300, "a")
	for _, tc := range []struct {
		results string
		want    trend.Outcome
		runs    int
	}{
		{before + passes(100), trend.OutcomeHeld, 0},
		{before + passes(10), trend.OutcomeTooEarly, 34},
		{before, trend.OutcomeTooEarly, 44},
		{before + every(10, 100, "a"), trend.OutcomeStillFailing, 0},
		{before + "..a" + passes(100), trend.OutcomeHeld, 0},
		{before + skips(100), trend.OutcomeDisabled, 0},
		{before + "....R...", trend.OutcomeMasked, 0},
		{every(10, 400, "R"), trend.OutcomeStillFailing, 0},
		{passes(400), trend.OutcomeUnknown, 0},
	} {
		if got := onBuilders(tc.results).record().Timeline().Fix(at(299)); got.Outcome != tc.want || got.RunsToHeld != tc.runs {
			t.Errorf("got %s %+v, want %s and %d more runs", got.Outcome, got, tc.want, tc.runs)
		}
	}
}

func TestWhere(t *testing.T) {
	builders := []string{"linux-arm", "linux-x64-debug", "linux-x64-release", "mac-arm", "win-arm", "win-x64", "zos-s390"}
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
		got := s.record().Where()
		if name := got.Scope.String() + " " + got.Name; name != tc.want || got.Here.Runs+got.Elsewhere.Runs != 2100 {
			t.Errorf("got %s %+v, want %s", name, got, tc.want)
		}
	}
}
