package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const filesSite = `base_url = "https://example.org/flakes/"

[[source]]
type = "files"
paths = ["results"]
`

// litLog is the log of `lit -v` on some passes, and on failures with their output.
func litLog(passes []string, failures map[string]string) string {
	var log strings.Builder
	total, stars := len(passes)+len(failures), strings.Repeat("*", 20)
	fmt.Fprintf(&log, "-- Testing: %d tests, 2 workers --\n", total)
	for i, test := range passes {
		fmt.Fprintf(&log, "PASS: %s (%d of %d)\n", test, i+1, total)
	}
	for i, test := range slices.Sorted(maps.Keys(failures)) {
		fmt.Fprintf(&log, "FAIL: %s (%d of %d)\n%s TEST '%[1]s' FAILED %[4]s\nExit Code: 1\n\n%[5]s\n%[4]s\n", test, len(passes)+i+1, total, stars, failures[test])
	}
	fmt.Fprintf(&log, "\nTesting Time: 1.00s\n\nTotal Discovered Tests: %d\n  Passed: %d\n", total, len(passes))
	if len(failures) > 0 {
		fmt.Fprintf(&log, "  Failed: %d\n", len(failures))
	}
	return log.String()
}

// assertion is the output of a failed C assertion, which has a strong signature.
func assertion(what string) string {
	return "opt: /src/lib/Pass.cpp:12: void run(): Assertion `" + what + " && \"broken invariant\"' failed."
}

// plantedFarm writes the history of builders that each build every revision, one every six hours from Monday 2026-09-07.
type plantedFarm struct {
	builders, tests []string
	builds          int
	// failure returns a test's output in a build, or "" for a pass.
	failure func(builder, test string, build int) string
}

func plantedTime(build int) time.Time {
	return time.Date(2026, 9, 7, 6*build, 0, 0, 0, time.UTC)
}

func (f plantedFarm) write(site *testSite) {
	for _, builder := range f.builders {
		for build := range f.builds {
			var passes []string
			failures := map[string]string{}
			for _, test := range f.tests {
				if output := f.failure(builder, test, build); output != "" {
					failures[test] = output
				} else {
					passes = append(passes, test)
				}
			}
			folder := fmt.Sprintf("results/%s/%d/", builder, build)
			site.write(folder+"test.log", litLog(passes, failures))
			start := plantedTime(build).Unix()
			site.write(folder+"build.json", fmt.Sprintf(`{"builds": [{"builderid": 1, "buildid": 1, "number": %d, "complete": true, "started_at": %d, "complete_at": %d,
				"results": %d, "properties": {"buildername": [%q, ""], "branch": ["main", ""], "got_revision": ["%040x", ""]}}]}`,
				build, start, start+1800, 2*min(1, len(failures)), builder, 0xabc000+build))
		}
	}
}
