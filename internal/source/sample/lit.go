package sample

import (
	"fmt"
	"strconv"
	"strings"
)

const stars = "********************"

// resultGroup is how lit reports one kind of result.
type resultGroup struct{ code, label string }

var (
	unsupportedGroup = resultGroup{"UNSUPPORTED", "Unsupported"}
	passedGroup      = resultGroup{"PASS", "Passed"}
	retriedGroup     = resultGroup{"FLAKYPASS", "Passed With Retry"}
	timedOutGroup    = resultGroup{"TIMEOUT", "Timed Out"}
	failedGroup      = resultGroup{"FAIL", "Failed"}
)

func (x failure) group() resultGroup {
	switch {
	case x.retried:
		return retriedGroup
	case x.mode.form == hang:
		return timedOutGroup
	}
	return failedGroup
}

// litLog is what "lit -v" or "lit -sv" prints in a build. That of a cancelled build stops half way.
func (f *Farm) litLog(b *build) string {
	run := f.run(b)
	tests := run.ran.Union(run.skipped)
	total := int(tests.Count())
	var log strings.Builder
	if !b.builder.succinct {
		log.Grow(80 * total)
	}
	fmt.Fprintf(&log, "[0/1] Running the Kiln regression tests\n-- Testing: %d tests, 32 workers --\n", total)
	if b.builder.succinct {
		log.WriteString("Testing:  0.. 10.. 20.. 30.. 40.. 50.. 60.. 70.. 80.. 90..\n")
	}
	failures := run.failures
	done := 0
	ofTotal := " of " + strconv.Itoa(total)
	for id := range tests.EachSet() {
		if done++; b.status == cancelled && done > total/2 {
			return log.String()
		}
		switch name := f.tests.all[id].name; {
		case len(failures) > 0 && failures[0].test == id:
			f.writeFailure(&log, b, failures[0], strconv.Itoa(done)+ofTotal)
			failures = failures[1:]
		case b.builder.succinct:
		case run.skipped.Test(id):
			writeResult(&log, unsupportedGroup, name, strconv.Itoa(done)+ofTotal)
		default:
			writeResult(&log, passedGroup, name, strconv.Itoa(done)+ofTotal)
		}
	}
	f.writeSummary(&log, b, run)
	return log.String()
}

func writeResult(log *strings.Builder, group resultGroup, name, progress string) {
	for _, part := range [...]string{group.code, ": ", name, " (", progress, ")\n"} {
		log.WriteString(part)
	}
}

func (f *Farm) writeFailure(log *strings.Builder, b *build, x failure, progress string) {
	name := f.tests.all[x.test].name
	if !x.retried {
		writeResult(log, x.group(), name, progress)
		fmt.Fprintf(log, "%s TEST '%s' FAILED %s\n%s\n%s\n", stars, name, stars, f.output(b, x), stars)
	} else if !b.builder.succinct {
		writeResult(log, retriedGroup, name, progress+", 2 of 3 attempts")
	}
}

func (f *Farm) writeSummary(log *strings.Builder, b *build, run testRun) {
	if slowest := f.slowestTests(b, run); slowest != nil {
		log.WriteString("Slowest Tests:\n" + strings.Repeat("-", 74) + "\n")
		for _, timed := range slowest {
			fmt.Fprintf(log, "%.2fs: %s\n", timed.Duration.Seconds(), timed.Test)
		}
		log.WriteString("\n")
	}
	names := map[resultGroup][]string{}
	for _, x := range run.failures {
		names[x.group()] = append(names[x.group()], f.tests.all[x.test].name)
	}
	for _, group := range []resultGroup{timedOutGroup, failedGroup} {
		if listed := names[group]; listed != nil {
			lines := strings.Join(listed, "\n  ")
			fmt.Fprintf(log, "%s\n%s Tests (%d):\n  %s\n\n", stars, group.label, len(listed), lines)
		}
	}
	counts := run.counts()
	fmt.Fprintf(log, "\nTesting Time: %.2fs\n\nTotal Discovered Tests: %d\n", float64(b.end-b.start)/4.1, counts.Tests)
	writeCount := func(group resultGroup, n int) {
		if n > 0 {
			fmt.Fprintf(log, "  %-17s: %d (%.2f%%)\n", group.label, n, 100*float64(n)/float64(counts.Tests))
		}
	}
	writeCount(unsupportedGroup, int(counts.Skipped))
	writeCount(passedGroup, int(counts.Tests-counts.Skipped)-len(run.failures))
	for _, group := range []resultGroup{retriedGroup, timedOutGroup, failedGroup} {
		writeCount(group, len(names[group]))
	}
	if run.red() {
		log.WriteString("FAILED: CMakeFiles/check-all\nninja: build stopped: subcommand failed.\n")
	}
}
