package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/dev/testenv"
)

// playLogs returns a test command whose nth run prints the nth log, or else the last log. It adds a line to "calls".
func (s *testSite) playLogs(logs ...string) []string {
	s.write("calls", "")
	for i, log := range logs {
		s.write(fmt.Sprint("play", i+1), log)
	}
	script := fmt.Sprintf(`echo >>calls; n=$(($(wc -l <calls))); [ $n -le %d ] || n=%[1]d; cat play$n; ! grep -q FAIL play$n`, len(logs))
	return []string{"--", testenv.Program(s.t, "sh"), "-c", script}
}

func TestRepeatStopsAtAFailureOrAtEnoughPasses(t *testing.T) {
	site := gateSite(t, "")
	green, red := goLog(gateTests(), nil), goLog(gateTests(), map[string]string{"TestDial": "refused"})
	otherRed := goLog(gateTests(), map[string]string{"TestV": "wrong"})
	for _, c := range []struct {
		args        string
		logs        []string
		code, calls int
		says        string
	}{
		// The recorded rate is 1 in 4, and 0.75 to the power of 11 is under 0.05.
		{"shop.TestDial", []string{green}, 0, 11, "30 failures in 120 runs"},
		{"TestDial", []string{green, green, red}, 4, 3, "failed in run 3 of 11"},
		{"TestDial --times 2", []string{otherRed}, 0, 2, "prove little"},
		{"TestV", []string{green}, 0, 59, "No rate was found"},
		{"TestMissing", []string{green}, 1, 1, "did not run"},
		{"TestDial", []string{green, "ok  \tshop\t(cached)\n"}, 1, 2, "run 2 of 11"},
		{"TestDial", []string{green, "=== RUN   TestV\n"}, 1, 2, "proves nothing"},
		{"TestDial --times 0", []string{green}, 2, 0, "1 or more"},
	} {
		got := site.want(c.code, append(strings.Fields("repeat "+c.args), site.playLogs(c.logs...)...)...)
		if calls := len(site.read("calls")); calls != c.calls || !strings.Contains(got.stdout+got.stderr, c.says) {
			t.Errorf("repeat %s: %d runs, want %d and %q:\n%s%s", c.args, calls, c.calls, c.says, got.stdout, got.stderr)
		}
	}
}

func TestADraftGivesTheRepeatCommandWithTheSeedOfItsPackage(t *testing.T) {
	const test = "TestDial/it's_$HOME"
	site := newTestSite(t, filesSite)
	for build := range 40 {
		failures := map[string]string{}
		if build%4 == 1 {
			failures[test] = "the gateway refused the call"
		}
		log := "-test.shuffle 7\n=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tcart\t0.01s\n" +
			fmt.Sprintf("-test.shuffle %d\n", 9000+build) + goLog([]string{test, "TestV"}, failures)
		site.write(fmt.Sprintf("results/linux/%d/test.log", build), log)
		site.write(fmt.Sprintf("results/linux/%d/run.json", build), fmt.Sprintf(`{"time": %q}`, plantedTime(build).Format(time.RFC3339)))
	}
	site.want(0, "build")
	body := site.table("drafts")[0]["body"]
	_, line, _ := strings.Cut(body, "```sh\n")
	line, _, _ = strings.Cut(line, "\n")
	words, err := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-c", "printf '%s|' "+line).Output()
	want := "flakeboard|repeat|shop." + test + "|--site|https://example.org/flakes/|--whole|--|go|test|-v|-count=1|shop|-shuffle=9037|"
	if string(words) != want || err != nil {
		t.Errorf("a shell reads %q, %v; want %q, in:\n%s", words, err, want, body)
	}
	if page := site.read("public/" + site.table("tests")[0]["page"]); !strings.Contains(page, "Reproduce it") {
		t.Errorf("the test's page lacks the command:\n%s", page)
	}
}
