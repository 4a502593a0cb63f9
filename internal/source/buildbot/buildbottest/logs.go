package buildbottest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/source/buildbot/fakemaster"
)

// Shell returns a step with one log.
func Shell(name string, result history.Result, output string) *fakemaster.Step {
	return &fakemaster.Step{Name: name, Result: result, Logs: []*fakemaster.Log{{Name: "stdio", Output: output}}}
}

// Lit is a run of lit -v over numbered tests.
type Lit struct {
	// Suite defaults to "Demo".
	Suite                    string
	Tests                    int
	Failed, Retried, Skipped []int
	Seconds                  int
	// TimeTests adds what --time-tests prints.
	TimeTests bool
}

// Test returns the name of one of the tests.
func (l Lit) Test(n int) string {
	return fmt.Sprintf("%s :: Transforms/folder%d/some-long-name-%d.ll", cmp.Or(l.Suite, "Demo"), n/50, n)
}

// Step returns a step that ran lit, and failed if a test did.
func (l Lit) Step(name string) *fakemaster.Step {
	if len(l.Failed) > 0 {
		return Shell(name, history.ResultFailure, l.String())
	}
	return Shell(name, history.ResultSuccess, l.String())
}

// String returns what lit prints.
func (l Lit) String() string {
	const stars = "********************"
	var log strings.Builder
	fmt.Fprintf(&log, "-- Testing: %d tests, 8 workers --\n", l.Tests)
	for n := 1; n <= l.Tests; n++ {
		fmt.Fprintf(&log, "%s: %s (%d of %d)\n", l.code(n), l.Test(n), n, l.Tests)
		if slices.Contains(l.Failed, n) {
			fmt.Fprintf(&log, "%s TEST '%s' FAILED %[1]s\n", stars, l.Test(n))
			fmt.Fprintf(&log, "Exit Code: 1\n\nerror: check %d did not match\n\n%s\n", n, stars)
		}
	}
	if l.TimeTests {
		log.WriteString("Slowest Tests:\n-----\n")
		for n := 20; n > 0; n-- {
			fmt.Fprintf(&log, "%d.50s: %s\n", n, l.Test(n))
		}
		log.WriteString("\nTests Times:\n-----\n[ Range ] :: [ Percentage ] :: [Count]\n-----\n")
		log.WriteString(strings.Repeat("[0s,1s) :: [***   ] :: [1/9]\n", 20) + "-----\n")
	}
	if len(l.Failed) > 0 {
		fmt.Fprintf(&log, "%s\nFailed Tests (%d):\n", stars, len(l.Failed))
		for _, n := range l.Failed {
			fmt.Fprintf(&log, "  %s\n", l.Test(n))
		}
	}
	fmt.Fprintf(&log, "\nTesting Time: %d.00s\n\nTotal Discovered Tests: %d\n", l.Seconds, l.Tests)
	labels := []string{"Unsupported", "Passed", "Passed With Retry", "Failed"}
	passed := l.Tests - len(l.Skipped) - len(l.Retried) - len(l.Failed)
	for i, count := range []int{len(l.Skipped), passed, len(l.Retried), len(l.Failed)} {
		if count > 0 {
			fmt.Fprintf(&log, "  %s: %d (%.2f%%)\n", labels[i], count, 100*float64(count)/float64(l.Tests))
		}
	}
	return log.String()
}

func (l Lit) code(n int) string {
	switch {
	case slices.Contains(l.Failed, n):
		return "FAIL"
	case slices.Contains(l.Retried, n):
		return "FLAKYPASS"
	case slices.Contains(l.Skipped, n):
		return "UNSUPPORTED"
	}
	return "PASS"
}

// Compiling returns so many lines of a build tool's output.
func Compiling(lines int) string {
	var log strings.Builder
	for n := 1; n <= lines; n++ {
		fmt.Fprintf(&log, "[%d/%d] Building CXX object lib/CMakeFiles/Core.dir/File%[1]d.cpp.o\n", n, lines)
	}
	return log.String()
}

// Farm returns a master whose three builders each have so many builds, two hours
// apart up to now: with flakes, retries, a regression, a disabled test, failed
// compiles and cancelled builds. testBytes is the size of the test logs that hold
// a failure or a retry, and of one more for each builder and day.
func Farm(now time.Time, builds, tests int) (m *fakemaster.Master, testBytes int) {
	m = &fakemaster.Master{Version: "3.11.7"}
	random := rand.New(rand.NewPCG(1, 2))
	days := map[string]bool{}
	for n := range builds {
		start := now.Add(time.Duration(n-builds) * 2 * time.Hour).UTC()
		revision := fmt.Sprintf("%040x", random.Uint64())
		m.Changes = append(m.Changes, history.Commit{Revision: revision, Time: start})
		for _, builder := range []string{"demo-x86_64-linux", "demo-arm64-windows", "demo arm64 macos"} {
			run := farmRun(random, tests, float64(n)/float64(builds))
			test := run.Step("check")
			compile := Shell("compile", history.ResultSuccess, Compiling(tests))
			build := &fakemaster.Build{
				Start: start, Result: test.Result, Steps: []*fakemaster.Step{compile, test},
				Properties: map[string]any{"got_revision": revision, "branch": "main", "workername": "worker1"},
			}
			switch random.IntN(25) {
			case 0:
				build.Result, compile.Result = history.ResultFailure, history.ResultFailure
				build.Steps = build.Steps[:1]
				compile.Logs[0].Output += "ninja: build stopped\n"
			case 1:
				build.Result, test.Result = history.ResultCancelled, history.ResultCancelled
				test.Logs[0].Output = strings.Join(strings.SplitAfter(run.String(), "\n")[:tests/10], "")
			default:
				if len(run.Failed)+len(run.Retried) > 0 {
					testBytes += len(test.Logs[0].Output)
				}
			}
			if day := builder + start.Format(time.DateOnly); !days[day] {
				days[day] = true
				testBytes += len(run.String())
			}
			m.Add(builder, build)
		}
	}
	return m, testBytes
}

// farmRun plants results by how far through the history a build is.
func farmRun(random *rand.Rand, tests int, progress float64) Lit {
	run := Lit{Tests: tests, Skipped: []int{1}, Seconds: 60 + random.IntN(60)}
	if progress > 0.7 {
		run.Skipped = append(run.Skipped, 2)
	} else if random.IntN(10) == 0 {
		run.Failed = append(run.Failed, 2)
	}
	if progress > 0.4 && progress < 0.55 {
		run.Failed = append(run.Failed, 3)
	}
	if random.IntN(10) == 0 {
		run.Retried = append(run.Retried, 4)
	}
	return run
}
