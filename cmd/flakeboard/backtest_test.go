package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/report/backtest"
)

// backtestSite has one build a day, in which the tests that fail print their usual message.
func backtestSite(t *testing.T, settings string, days int, fails func(test string, day int) bool) *testSite {
	site := newTestSite(t, filesSite+settings)
	for day := range days {
		failures := map[string]string{}
		for test, message := range gateMessages() {
			if fails(test, day) {
				failures[test] = message
			}
		}
		folder := fmt.Sprintf("results/linux/%d/", day)
		site.write(folder+"test.log", goLog(gateTests(), failures))
		site.write(folder+"run.json", fmt.Sprintf(`{"time": %q, "branch": "main", "revision": "%040x"}`,
			time.Date(2026, 6, 1+day, 9, 0, 0, 0, time.UTC).Format(time.RFC3339), day+1))
	}
	site.want(0, "collect")
	return site
}

func (s *testSite) backtest(flags ...string) (result backtest.Result) {
	s.t.Helper()
	got := s.want(0, append([]string{"backtest", "--format", "json"}, flags...)...)
	if err := json.Unmarshal([]byte(got.stdout), &result); err != nil {
		s.t.Fatal(err)
	}
	return result
}

func TestBacktestListsABreakThatLookedLikeAFlake(t *testing.T) {
	// TestDial flakes 8 times, and breaks on day 50 with the same message. Only later builds show the break.
	site := backtestSite(t, "", 62, func(test string, day int) bool {
		return test == "TestDial" && (day < 48 && day%6 == 3 || day >= 50)
	})
	got := site.backtest()
	if got.RedBuilds != 20 || got.BrokenBuilds != 12 || got.Breaks != 1 || got.FlakyBuilds != 8 || got.MaxAgeHours != 10 {
		t.Errorf("wrong counts: %+v", got)
	}
	if got.WronglyPassed < 1 || got.WronglyPassed > 3 || len(got.MissedBreaks) != got.WronglyPassed {
		t.Fatalf("only the first builds of the break should pass: %+v", got)
	}
	missed := got.MissedBreaks[0]
	if missed.Builder != "linux" || missed.Build != "50" || missed.Date != "2026-07-21" ||
		!strings.HasSuffix(missed.Tests[0].Test, "TestDial") || !strings.Contains(missed.Tests[0].Page, "tests/") {
		t.Errorf("wrong build: %+v", missed)
	}
	text := site.want(0, "backtest").stdout
	for _, want := range []string{"Do not trust check alone", "2026-07-21  linux, build 50", "flakeboard run", "10 hours old"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	// With one refresh, the history ends before the first red build.
	if got := site.backtest("--refreshes", "1"); got.Refreshes != 1 || got.Passed != 0 || got.MaxAgeHours != 58*24+10 {
		t.Errorf("with one refresh: %+v", got)
	}
}

func TestBacktestDoesNotKnowAFlakeFromTheFuture(t *testing.T) {
	const hindsight = "\n[[verdict]]\ntest = \"shop.TestDial\"\nis = \"flaky\"\nwhy = \"found out later\"\n"
	for _, settings := range []string{"", hindsight} {
		site := backtestSite(t, settings, 40, func(test string, day int) bool { return test == "TestDial" && day%6 == 5 })
		log := goLog(gateTests(), map[string]string{"TestDial": gateMessages()["TestDial"]})
		if _, code := site.check([]string{log}, "--builder", "linux"); code != 0 {
			t.Fatalf("with the whole history, check exits with %d", code)
		}
		// A flake is known once it has occurred twice.
		if got := site.backtest(); got.FlakyBuilds != 6 || got.FlakyStopped != 2 || got.Passed != 4 {
			t.Errorf("with settings %q: %+v", settings, got)
		}
	}
}

func TestBacktestDoesNotUseARerunThatMayHaveComeLater(t *testing.T) {
	// Build 21 fails, and passes when run again. The next failure is on the next day, or on the day after that.
	for nextDay, wantPassed := range map[int]int{22: 0, 23: 1} {
		site := newTestSite(t, "[[source]]\ntype = \"files\"\npaths = [\"history.csv\"]\n")
		rows := "builder,build,attempt,time,test,status,message\n"
		addRow := func(day, attempt int, result string) {
			rows += fmt.Sprintf("linux,%d,%d,2026-06-%02dT09:00:00Z,dial,%s\n", day, attempt, day, result)
		}
		for day := 1; day <= 21; day++ {
			if day == 21 {
				addRow(day, 1, "fail,the gateway refused the connection")
				addRow(day, 2, "pass,")
			} else {
				addRow(day, 1, "pass,")
			}
		}
		addRow(nextDay, 1, "fail,the gateway refused the connection")
		site.write("history.csv", rows)
		site.want(0, "collect")
		if got := site.backtest(); got.RedBuilds != 2 || got.Passed != wantPassed {
			t.Errorf("next failure on day %d: %+v", nextDay, got)
		}
	}
}

func TestBacktestOfAnEmptyStore(t *testing.T) {
	site := newTestSite(t, filesSite)
	site.write("results/.keep", "")
	site.run("collect")
	if got := site.backtest(); got.RedBuilds != 0 || got.MissedBreaks == nil {
		t.Errorf("got %+v", got)
	}
	if text := site.want(0, "backtest").stdout; !strings.Contains(text, "no failed builds") {
		t.Errorf("got %s", text)
	}
	site.want(2, "backtest", "--refreshes", "0")
}
