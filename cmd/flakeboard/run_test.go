//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"flakeboard/internal/dev/testenv"
)

func TestRunNeedsTheHistoryOnlyAfterAFailure(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, "")
	if got := site.want(exitDone, "run", "--", "sh", "-c", "echo out; echo err >&2"); got.stdout != "out\n" || got.stderr != "err\n" {
		t.Errorf("the output was changed: %+v", got)
	}
	site.want(exitFailed, "run", "--", "sh", "-c", "exit 1")
	site.want(exitFailed, "run", "--", "./no-such-program")
	site.want(exitFailed, "run", "--report", "[", "--", "true")
	site.want(exitUsage, "run")
	site.want(exitUsage, "run", "--retries", "-1", "--", "true")
}

func TestRunWarnsOfFailuresThatThePassingCommandHides(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, "")
	site.write("red.log", goLog(gateTests(), map[string]string{"TestDial": "refused"}))
	if got := site.want(exitDone, "run", "--", "cat", "red.log"); !strings.Contains(got.stderr, "1 failed test") {
		t.Errorf("no warning: %q", got.stderr)
	}
}

func TestRunWantsProofOfAPass(t *testing.T) {
	t.Parallel()
	site := gateSite(t, "")
	all := gateTests()
	green, flake := goLog(all, nil), goLog(all, map[string]string{"TestDial": gateMessages()["TestDial"]})
	otherFlake := goLog(all, map[string]string{"TestLockA": gateMessages()["TestLockA"]})
	for name, c := range map[string]struct {
		// logs are those of the attempts. The last is repeated.
		logs           []string
		code, attempts int
	}{
		"a pass":                 {[]string{flake, green}, exitDone, 2},
		"a second known flake":   {[]string{flake, otherFlake, green}, exitDone, 3},
		"flakes that take turns": {[]string{flake, otherFlake, flake, otherFlake, green}, exitNotAFlake, 4},
		"a cached pass":          {[]string{flake, strings.Replace(green, "\t0.01s", "\t(cached)", 1)}, exitNotAFlake, 0},
		"an unnamed pass":        {[]string{flake, "ok  \tshop\t0.01s\n"}, exitNotAFlake, 0},
		"a test that is gone":    {[]string{flake, goLog(all[1:], nil)}, exitNotAFlake, 0},
		"no output":              {[]string{flake, ""}, exitNotAFlake, 2},
		"a run cut short":        {[]string{strings.Split(flake, "=== RUN   TestV")[0], green}, exitNotAFlake, 1},
	} {
		site.write("attempts", "")
		for i := range 5 {
			site.write(fmt.Sprint(i+1, ".log"), c.logs[min(i, len(c.logs)-1)])
		}
		got := site.run("run", "--", "sh", "-c", `echo >>attempts; log=$(($(wc -l <attempts))).log; cat $log; ! grep -q FAIL $log`)
		if attempts := len(site.read("attempts")); got.code != c.code || c.attempts > 0 && attempts != c.attempts {
			t.Errorf("%s: exit code %d after %d attempts\n%s", name, got.code, attempts, got.stderr)
		}
	}

	site.write("flake.log", flake)
	site.write("green.log", green)
	site.want(exitNotAFlake, "run", "--retries", "0", "--", "sh", "-c", "cat flake.log; exit 1")
	if got := site.want(exitNotAFlake, "run", "--report", "flake.log", "--", "false"); !strings.Contains(got.stderr, "no such report") {
		t.Errorf("a stale report was read:\n%s", got.stderr)
	}
	const once = "if [ ! -e $0 ]; then cp flake.log $0; exit 1; fi; "
	site.want(exitDone, "run", "--report", "a.out", "--", "sh", "-c", once+"cp green.log $0", "a.out")
	site.want(exitNotAFlake, "run", "--report", "b.out", "--", "sh", "-c", once, "b.out")
	site.want(exitNotAFlake, "run", "--report", "c.out", "--", "sh", "-c", once+"cp green.log $0; exit 1", "c.out")
}

func TestRunForwardsSignalsAndLeavesNoChild(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	// The child holds the write end of a pipe, so the pipe ends only when the child does.
	const child = `(trap "" INT TERM; echo started; exec sleep 3600) & `
	for name, c := range map[string]struct {
		script, wantOutput string
		signal             os.Signal
		code               int
	}{
		"a command that ends":   {child, "", nil, exitDone},
		"a forwarded signal":    {`trap "echo hung up; exit 0" HUP; ` + child + "wait", "hung up\n", syscall.SIGHUP, exitFailed},
		"a signal that is lost": {`trap "" TERM; ` + child + "wait", "", syscall.SIGTERM, exitFailed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			alive, held, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer alive.Close()
			command := newTestSite(t, "").command("run", "--", "sh", "-c", "exec 3<&0; "+c.script)
			command.Stdin = held
			stdout, _ := command.StdoutPipe()
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			held.Close()
			output := bufio.NewReader(stdout)
			if line, _ := output.ReadString('\n'); line != "started\n" {
				t.Fatalf("the first line is %q", line)
			}
			if c.signal != nil {
				_ = command.Process.Signal(c.signal)
			}
			rest, _ := io.ReadAll(output)
			_ = command.Wait()
			if code := command.ProcessState.ExitCode(); code != c.code || string(rest) != c.wantOutput {
				t.Errorf("exit code %d with %q", code, rest)
			}
			_, _ = io.ReadAll(alive)
		})
	}
}
