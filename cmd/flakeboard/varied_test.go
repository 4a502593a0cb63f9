package main

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// historyShape is when a farm builds.
type historyShape struct {
	name   string
	builds int
	every  time.Duration
	// gap comes halfway.
	gap       time.Duration
	alwaysRed bool
	// troubled adds a builder that goes silent, outages, an import error, more fates, and logs that name no passes.
	troubled bool
}

func troubledShapes() []historyShape {
	return []historyShape{
		{name: "daily", builds: 160, every: 25 * time.Hour, troubled: true},
		{name: "frequent", builds: 200, every: 5 * time.Hour, troubled: true},
	}
}

func historyShapes() []historyShape {
	const day = 24 * time.Hour
	return []historyShape{
		{name: "empty"},
		{name: "three days", builds: 24, every: 3 * time.Hour},
		{name: "sparse", builds: 60, every: 9 * day},
		{name: "a gap", builds: 200, every: 5 * time.Hour, gap: 365 * day},
		{name: "always red", builds: 200, every: 7 * time.Hour, alwaysRed: true},
		{name: "busy", builds: 400, every: 6 * time.Hour},
	}
}

// variedTest flakes at a rate until a turn, from which it has its fate.
type variedTest struct {
	name, output, fate string
	rate               float64
	turn, builders     int
}

func (v variedTest) result(random *rand.Rand, build, builder int) (name, status, output string) {
	name, rate, failed := v.name, v.rate, "fail"
	if build < v.turn && v.fate == "new" {
		rate = 0
	} else if build >= v.turn {
		switch v.fate {
		case "fixed":
			rate = 0
		case "skipped":
			return name, "skip", ""
		case "deleted":
			return "", "", ""
		case "broken":
			return name, failed, "error: undefined symbol in the module " + v.name
		case "renamed":
			name += "_v2"
		case "retried":
			failed = "flaky"
		case "reworded":
			v.output = "panic: nil map in the worker of " + v.name
		case "returned":
			if build < v.turn+60 {
				rate = 0
			}
		case "repaired", "abandoned", "partly":
			// An abandoned test is skipped while it is broken. A partly broken test passes on all builders but one.
			if v.fate == "partly" && builder == v.turn%3 || v.fate != "partly" && build < v.turn+12 {
				return name, failed, "error: undefined symbol in the module " + v.name
			} else if v.fate == "abandoned" {
				return name, "skip", ""
			}
		}
	}
	if builder < v.builders && random.Float64() < rate {
		return name, failed, v.output
	}
	return name, "pass", ""
}

type variedIssue struct {
	Number      int       `json:"number"`
	Title       string    `json:"title"`
	State       string    `json:"state"`
	StateReason string    `json:"stateReason,omitempty"`
	Created     time.Time `json:"createdAt"`
	Closed      time.Time `json:"closedAt,omitzero"`
}

func (s historyShape) timeOf(build int) time.Time {
	start := time.Date(2024, 3, 6, 10, 0, 0, 0, time.UTC).Add(time.Duration(build) * s.every)
	if build >= s.builds/2 {
		return start.Add(s.gap)
	}
	return start
}

func (s historyShape) issueOn(random *rand.Rand, number int, test variedTest) variedIssue {
	titles := []string{" is flaky", " is flaky", " is flaky on Windows", " fails on Solaris"}
	opened := random.IntN(s.builds + 1)
	issue := variedIssue{Number: number, Title: test.name + titles[random.IntN(4)], State: "OPEN", Created: s.timeOf(opened)}
	if kind := random.IntN(9); kind < 6 {
		issue.State, issue.Closed = "CLOSED", s.timeOf(opened+1+random.IntN(s.builds-opened+5))
		issue.StateReason = map[int]string{0: "DUPLICATE", 1: "NOT_PLANNED"}[kind]
		if kind == 2 {
			issue.Closed = time.Time{}
		}
	}
	return issue
}

// variedResult is what really happened to a test in a build.
type variedResult struct {
	builder, test, status, output string
	build                         int
}

// variedHistory is a random history.
type variedHistory struct {
	historyShape
	// results are oldest first for each builder.
	results []variedResult
	issues  []variedIssue
}

// quietBuilder gives pytest logs. Only its first log names the tests that passed.
const quietBuilder = "macos-arm64"

func variedBuilders() []string { return []string{"linux-x86_64", "windows-arm64", "linux-x86_64-asan"} }

func newVariedHistory(shape historyShape, seed uint64) *variedHistory {
	random := rand.New(rand.NewPCG(seed, uint64(shape.builds)))
	h := &variedHistory{historyShape: shape, issues: []variedIssue{}}
	fates := strings.Fields("steady steady fixed new skipped deleted broken renamed retried")
	rates := []float64{0.01, 0.05, 0.2}
	if shape.troubled {
		fates, rates = append(fates, "fixed", "reworded", "returned", "repaired", "abandoned", "partly"), []float64{0.02, 0.1, 0.25}
	}
	things := strings.Fields("socket cache mirror lock queue index journal table pool broker socket socket cache")
	var tests []variedTest
	for i := range 27 {
		fate := fates[i%len(fates)]
		test := variedTest{
			name: fmt.Sprintf("test_%s_%c%c", fate, 'a'+i%26, 'k'+i/9), fate: fate,
			output: fmt.Sprintf("error: the %s refused the %s after the handshake", things[i%13], things[i/2%13]),
			rate:   rates[random.IntN(3)], turn: random.IntN(shape.builds + 1), builders: 1 + random.IntN(3),
		}
		if tests = append(tests, test); random.IntN(3) > 0 {
			h.issues = append(h.issues, shape.issueOn(random, i+1, test))
		}
	}
	if shape.alwaysRed {
		tests = append(tests, variedTest{name: "test_never_passes", fate: "broken"})
	}
	for b, builder := range variedBuilders() {
		h.addBuilder(random, b, builder, tests)
	}
	if shape.troubled {
		h.addTroubles(random)
	}
	return h
}

func (h *variedHistory) addBuilder(random *rand.Rand, index int, builder string, tests []variedTest) {
	for build := range h.builds {
		for _, test := range tests {
			if name, status, output := test.result(random, build, index); name != "" {
				h.results = append(h.results, variedResult{builder, name, status, output, build})
			}
		}
	}
}

func (h *variedHistory) addTroubles(random *rand.Rand) {
	anyBuilder := func() string { return variedBuilders()[random.IntN(3)] }

	// For eight builds a module cannot be imported, and the runner reports the module in place of its test.
	unloadable := 1 + random.IntN(h.builds)
	for _, builder := range variedBuilders() {
		for build := range h.builds {
			result := variedResult{builder, "tests.test_cart.test_total", "pass", "", build}
			if unloadable <= build && build < unloadable+8 {
				result = variedResult{builder, "tests.test_cart", "fail", "ImportError: cannot import name 'Cart'", build}
			}
			h.results = append(h.results, result)
		}
	}
	for range 2 {
		builder, build := anyBuilder(), random.IntN(h.builds)
		for i := range h.results {
			if r := &h.results[i]; r.builder == builder && r.build == build && r.status != "skip" {
				r.status, r.output = "fail", "OSError: [Errno 28] No space left on device"
			}
		}
	}
	silent, last := anyBuilder(), h.builds/3+random.IntN(h.builds*2/3)
	h.results = slices.DeleteFunc(h.results, func(r variedResult) bool { return r.builder == silent && r.build > last })

	var quiet []variedTest
	for _, fate := range strings.Fields("steady fixed skipped") {
		quiet = append(quiet, variedTest{
			name: "tests/test_quiet.py::test_" + fate + "_quietly", fate: fate, output: "OSError: the " + fate + " pipe was closed early",
			rate: 0.2, turn: h.builds/4 + random.IntN(h.builds/2), builders: 1,
		})
	}
	h.addBuilder(random, 0, quietBuilder, quiet)
}

// pytestLog is the log of one build. Only a verbose log names the tests that did not fail.
func pytestLog(results []variedResult, verbose bool) string {
	var progress, summary string
	counts := map[string]int{}
	for _, r := range results {
		word := map[string]string{"pass": "passed", "fail": "failed", "skip": "skipped"}[r.status]
		if counts[word]++; verbose {
			progress += fmt.Sprintf("%s %s [100%%]\n", r.test, strings.ToUpper(word))
		}
		if r.status == "fail" {
			summary += fmt.Sprintf("FAILED %s - %s\n", r.test, r.output)
		}
	}
	if summary != "" {
		summary = "===== short test summary info =====\n" + summary
	}
	var totals []string
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		totals = append(totals, fmt.Sprint(counts[word], " ", word))
	}
	return fmt.Sprintf("===== test session starts =====\ncollected %d items\n\n%s\n%s===== %s in 0.10s =====\n",
		len(results), progress, summary, strings.Join(totals, ", "))
}

// site builds the site of the history. The tables follow its sources in site.toml.
func (h *variedHistory) site(t *testing.T, tables string) *testSite {
	t.Helper()
	site := newTestSite(t, filesSite+issuesSource+tables)
	revision := func(build int) string { return fmt.Sprintf("%07x%033d", build, 1) }
	rows := [][]string{{"builder", "build", "time", "revision", "test", "status", "output"}}
	logs := map[int][]variedResult{}
	for _, r := range h.results {
		if r.builder == quietBuilder {
			logs[r.build] = append(logs[r.build], r)
			continue
		}
		rows = append(rows, []string{
			r.builder, strconv.Itoa(r.build), h.timeOf(r.build).Format(time.RFC3339), revision(r.build), r.test, r.status, r.output,
		})
	}
	for build, results := range logs {
		folder := fmt.Sprintf("results/%s/%d/", quietBuilder, build)
		site.write(folder+"test.log", pytestLog(results, build == 0))
		site.write(folder+"run.json", fmt.Sprintf(`{"builder": %q, "time": %q, "revision": %q}`,
			quietBuilder, h.timeOf(build).Format(time.RFC3339), revision(build)))
	}
	var history strings.Builder
	export, err := json.Marshal(h.issues)
	if err := cmp.Or(err, csv.NewWriter(&history).WriteAll(rows)); err != nil {
		t.Fatal(err)
	}
	site.write("results/history.csv", history.String())
	site.write("issues/export.json", string(export))
	site.want(0, "build")
	return site
}
