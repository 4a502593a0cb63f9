package main

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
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

// variedSite builds the site of a random history of that shape.
func variedSite(t *testing.T, shape historyShape, seed uint64) *testSite {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, uint64(shape.builds)))
	fates := strings.Fields("steady steady fixed new skipped deleted broken renamed retried")
	things := strings.Fields("socket cache mirror lock queue index journal table pool broker socket socket cache")
	var tests []variedTest
	issues := []variedIssue{}
	for i := range 27 {
		test := variedTest{
			name: fmt.Sprintf("test_%s_%c%c", fates[i%9], 'a'+i%26, 'k'+i/9), fate: fates[i%9],
			output: fmt.Sprintf("error: the %s refused the %s after the handshake", things[i%13], things[i/2%13]),
			rate:   []float64{0.01, 0.05, 0.2}[random.IntN(3)], turn: random.IntN(shape.builds + 1), builders: 1 + random.IntN(3),
		}
		if tests = append(tests, test); random.IntN(3) > 0 {
			issues = append(issues, shape.issueOn(random, i+1, test))
		}
	}
	if shape.alwaysRed {
		tests = append(tests, variedTest{name: "test_never_passes", fate: "broken"})
	}
	rows := [][]string{{"builder", "build", "time", "revision", "test", "status", "output"}}
	for b, builder := range []string{"linux-x86_64", "windows-arm64", "linux-x86_64-asan"} {
		for build := range shape.builds {
			for _, test := range tests {
				if name, status, output := test.result(random, build, b); name != "" {
					rows = append(rows, []string{
						builder, strconv.Itoa(build), shape.timeOf(build).Format(time.RFC3339), fmt.Sprintf("%07x%033d", build, 1),
						name, status, output,
					})
				}
			}
		}
	}
	var history strings.Builder
	export, err := json.Marshal(issues)
	if err := cmp.Or(err, csv.NewWriter(&history).WriteAll(rows)); err != nil {
		t.Fatal(err)
	}
	site := newTestSite(t, filesSite+issuesSource)
	site.write("results/history.csv", history.String())
	site.write("issues/export.json", string(export))
	site.want(0, "build")
	return site
}
