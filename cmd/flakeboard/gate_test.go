package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/report/check"
)

// gateSite has 120 builds of go test, in which some tests flake.
func gateSite(t *testing.T, settings string) *testSite {
	site := newTestSite(t, filesSite+settings)
	for build := range 120 {
		failures := map[string]string{}
		for test, fails := range map[string]bool{
			"TestDial": build%4 == 1, "TestOnce": build == 50, "TestLockA": build%20 == 2, "TestLockB": build%20 == 11,
		} {
			if fails {
				failures[test] = gateMessages()[test]
			}
		}
		folder := fmt.Sprintf("results/linux/%d/", build)
		site.write(folder+"test.log", goLog(gateTests(), failures))
		site.write(folder+"run.json", fmt.Sprintf(`{"time": %q, "branch": "main"}`, plantedTime(build).Format("2006-01-02T15:04:05Z")))
	}
	site.want(0, "collect")
	return site
}

func gateMessages() map[string]string {
	const locked = "cannot take the schema lock of the database"
	return map[string]string{
		"TestDial": "the gateway refused with status 503", "TestOnce": "the invoice total is wrong",
		"TestLockA": locked, "TestLockB": locked,
	}
}

func gateTests() []string {
	return strings.Fields("TestDial TestLockA TestLockB TestOnce TestV TestW TestX TestY TestZ")
}

// goLog is the log of `go test -v`.
func goLog(tests []string, failures map[string]string) string {
	var log strings.Builder
	for _, test := range tests {
		fmt.Fprintf(&log, "=== RUN   %s\n", test)
		result := "PASS"
		for line := range strings.Lines(failures[test]) {
			fmt.Fprintf(&log, "    shop_test.go:12: %s\n", strings.TrimSpace(line))
			result = "FAIL"
		}
		fmt.Fprintf(&log, "--- %s: %s (0.00s)\n", result, test)
	}
	if len(failures) > 0 {
		return log.String() + "FAIL\nFAIL\tshop\t0.01s\nFAIL\n"
	}
	return log.String() + "PASS\nok  \tshop\t0.01s\n"
}

func (s *testSite) check(logs []string, flags ...string) (result check.Result, code int) {
	s.t.Helper()
	args := append([]string{"check", "--format", "json"}, flags...)
	for i, log := range logs {
		args = append(args, fmt.Sprint("fresh", i, ".log"))
		s.write(args[len(args)-1], log)
	}
	got := s.run(args...)
	if err := json.Unmarshal([]byte(got.stdout), &result); err != nil {
		s.t.Fatalf("%v\n%s%s", err, got.stdout, got.stderr)
	}
	return result, got.code
}

func TestTheGateLetsOnlyTheSamePlausibleFlakeThrough(t *testing.T) {
	t.Parallel()
	site := gateSite(t, "")
	all, usual := gateTests(), gateMessages()
	dial := func(output string) string { return goLog(all, map[string]string{"TestDial": output}) }
	flake := dial(usual["TestDial"])
	locked := map[string]string{}
	for _, test := range all[4:] {
		locked[test] = usual["TestLockA"]
	}
	for name, c := range map[string]struct {
		logs []string
		// want is part of a reason, and empty for a run that passes.
		want string
	}{
		"the usual flake":                {[]string{flake}, ""},
		"twice in three runs":            {[]string{flake, goLog(all, nil), flake}, ""},
		"a flake of two other tests":     {[]string{goLog(all, map[string]string{"TestX": usual["TestLockA"]})}, "never failed"},
		"that flake in five tests":       {[]string{goLog(all, locked)}, "never failed"},
		"eight runs in a row":            {strings.Split(strings.Repeat(flake+"\x00", 7)+flake, "\x00"), "does not explain 8"},
		"another status":                 {[]string{dial("the gateway refused with status 404")}, "404 where the flake has always had 503"},
		"a longer status":                {[]string{dial("the gateway refused with status 5030")}, "5030 where the flake has always had 503"},
		"a new error beside the usual":   {[]string{dial("balance is odd\n" + usual["TestDial"])}, "balance is odd"},
		"what was seen once":             {[]string{goLog(all, map[string]string{"TestOnce": usual["TestOnce"]})}, "only once"},
		"a log cut before its summary":   {[]string{strings.Split(flake, "FAIL\t")[0]}, "may be cut off"},
		"a later check that fails":       {[]string{flake + "FAIL: 3 sockets are open\n"}, "outside any test"},
		"a flake that ended its package": {[]string{goLog(all[:1], map[string]string{"TestDial": usual["TestDial"]})}, "8 of the 8 tests"},
	} {
		result, code := site.check(c.logs)
		if said := fmt.Sprint(result.Stopped, result.Failures); (code == exitDone) != (c.want == "") || !strings.Contains(said, c.want) {
			t.Errorf("%s: exit code %d with %s", name, code, said)
		}
	}

	result, _ := site.check([]string{flake}, "--branch", "mian", "--builder", "lunix")
	wantAll(t, strings.Join(result.Notes, " "), `the answers are for "main"`, `no builder "lunix"`)

	site.write("site.toml", filesSite+"[check]\nmin_flakes = 1\nmax_failures = 1\n")
	if result, _ := site.check([]string{goLog(all, map[string]string{"TestOnce": usual["TestOnce"]})}); !result.OK {
		t.Errorf("with min_flakes = 1: %v", result.Stopped)
	}
	site.write("two.log", goLog(all, map[string]string{"TestDial": usual["TestDial"], "TestLockA": usual["TestLockA"]}))
	wantAll(t, site.want(4, "check", "two.log").stdout, "Stopped: 2 failures are more than flakes explain")
}

// So many issues make a store large enough for collect to prepare it.
func TestAPreparedStoreGivesTheSameAnswersAndNeverOldOnes(t *testing.T) {
	t.Parallel()
	issues := make([]string, 120)
	for i := range issues {
		issues[i] = fmt.Sprintf(`{"number": %d, "title": "TestDial is flaky", "state": "open"}`, i+1)
	}
	site := gateSite(t, "")
	site.write("issues.json", "["+strings.Join(issues, ",")+"]")
	settings := filesSite + "[[source]]\ntype = 'issues'\npaths = ['issues.json']\n"
	site.write("site.toml", settings)
	site.want(0, "collect")
	site.write("fresh.log", goLog(gateTests(), gateMessages()))
	prepared, stored := site.want(4, "check", "fresh.log", "--format", "json").stdout, site.read("history.db")
	if site.want(0, "collect"); site.read("history.db") != stored || !strings.Contains(stored, "index.json") {
		t.Error("the store should be prepared once")
	}
	site.write("site.toml", settings+"# Another text.\n")
	if afresh := site.want(4, "check", "fresh.log", "--format", "json").stdout; afresh != prepared {
		t.Errorf("prepared:\n%s\nafresh:\n%s", prepared, afresh)
	}

	site.write("site.toml", settings)
	for build := 120; build < 132; build++ {
		folder := fmt.Sprintf("results/linux/%d/", build)
		site.write(folder+"test.log", goLog(gateTests(), map[string]string{"TestDial": gateMessages()["TestDial"]}))
		site.write(folder+"run.json", fmt.Sprintf(`{"time": %q}`, plantedTime(build).Format("2006-01-02T15:04:05Z")))
	}
	site.want(0, "collect")
	wantAll(t, site.want(4, "check", "fresh.log").stdout, "Already broken")
}

func TestAStreakStopsTheGateWhereVerdictsMayMislead(t *testing.T) {
	t.Parallel()
	end := time.Date(2026, time.September, 1, 0, 0, 0, 0, time.UTC)
	// builds gives hourly builds of a flake, which is broken in the last few, and one of which is dated a day late.
	builds := func(builder, branch string, first, count, broken, late int, last time.Time) (rows string) {
		for i := range count {
			start, status := last.Add(time.Duration(i-count)*time.Hour), "pass,"
			if i%9 == 4 || i >= count-broken {
				status = "fail,expected 1 but got 2"
			}
			if i == late {
				start = start.AddDate(0, 0, 1)
			}
			rows += fmt.Sprintf("a,%s,%s,%d,%s,%s\n", builder, branch, first+i, start.Format(time.RFC3339), status)
		}
		return rows
	}
	for name, history := range map[string]func(broken int) string{
		"a misdated pass": func(broken int) string { return builds("linux", "main", 1, 120, broken, 105, end) },
		"a silent builder": func(broken int) string {
			return builds("linux", "main", 1, 120, broken, -1, end.AddDate(0, -2, 0)) + builds("mac", "main", 1, 120, 0, -1, end)
		},
		"a busier branch": func(broken int) string {
			return builds("linux", "main", 1, 120, broken, -1, end) + builds("linux", "release", 200, 200, 0, -1, end)
		},
	} {
		for broken, want := range map[int]string{0: "known flake", 12: "Already broken"} {
			site := newTestSite(t, filesSite)
			site.write("results/history.csv", "test,builder,branch,build,time,status,output\n"+history(broken))
			site.want(0, "collect")
			site.write("fresh.xml", `<testsuite><testcase name="a"><failure>expected 1 but got 2</failure></testcase></testsuite>`)
			if got := site.run("check", "fresh.xml", "--builder", "linux", "--branch", "main"); !strings.Contains(got.stdout, want) {
				t.Errorf("%s, broken in %d builds:\n%s", name, broken, got.stdout)
			}
		}
	}
}

func TestAStaleHistoryIsNamed(t *testing.T) {
	site := newTestSite(t, filesSite)
	site.write("results/old.csv", "test,builder,build,time,status\na,linux,1,2020-01-06,pass\n")
	site.want(0, "collect")
	site.write("fresh.log", goLog(gateTests(), nil))
	wantAll(t, site.want(0, "check", "fresh.log").stdout, "stale: its newest build is from 2020-01-06")
}
