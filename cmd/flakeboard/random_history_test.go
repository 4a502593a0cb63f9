package main

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

const randomSite = `
[[source]]
type = "files"
paths = ["history.csv"]
try_builders = ["*-pr"]

[[verdict]]
test = "test_1*"
is = %q
why = "A person has looked at it."
`

// FuzzAnyHistoryGivesASite mixes flakes, breaks, skips, outages and pull requests with no regard for what is likely.
// The planned histories of the other tests miss combinations such as a flake that only one pull request has had.
func FuzzAnyHistoryGivesASite(f *testing.F) {
	seeds := uint64(24)
	if testing.Short() {
		seeds = 3
	}
	for seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		history := randomHistory(random)
		site := newTestSite(t, fmt.Sprintf(randomSite, oneOf(random, "flaky", "regression", "infra")))
		site.write("history.csv", history)
		site.want(0, "build")
		site.want(0, "backtest")
		site.write("fresh.xml", "<testsuite><testcase name='test_0'><failure>KeyError: no such row in ledger.py</failure></testcase></testsuite>")
		if got := site.run("check", "fresh.xml", "--site", "public"); got.code != exitDone && got.code != exitNotAFlake {
			t.Errorf("check gave no answer: exit code %d\n%s", got.code, got.stderr)
		}
	})
}

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// randomTrouble gives a test one status and output in a share of its runs, between two builds.
type randomTrouble struct {
	from, to       int
	share          float64
	status, output string
	// builder is the only builder that has the trouble, or empty for all.
	builder     string
	onlyChanges bool
}

// randomHistory returns a CSV file.
func randomHistory(random *rand.Rand) string {
	builders := []string{"linux-x86_64", "linux-x86_64-pr", "windows-arm64"}[:1+random.IntN(3)]
	outputs := []string{"", "TimeoutError", "KeyError: no such row in ledger.py", "No space left on device"}
	builds, step := oneOf(random, 1, 8, 60, 150), oneOf(random, time.Minute, 6*time.Hour, 7*24*time.Hour)
	troubles := make([][]randomTrouble, oneOf(random, 1, 3, 24))
	for i := range troubles {
		for range random.IntN(4) {
			troubles[i] = append(troubles[i], randomTrouble{
				from: oneOf(random, 0, random.IntN(builds)), to: oneOf(random, builds, random.IntN(builds)),
				share: oneOf(random, 0.02, 0.1, 0.5, 1), status: oneOf(random, "fail", "fail", "flaky", "flaky", "skip"),
				output: oneOf(random, outputs...), builder: oneOf(random, "", oneOf(random, builders...)), onlyChanges: random.IntN(4) == 0,
			})
		}
	}
	rows := [][]string{strings.Fields("builder build time revision change test status output")}
	changeShare := oneOf(random, 0, 0.1, 0.5, 1)
	for build := range builds {
		for _, builder := range builders {
			change, isOutage := "", random.IntN(25) == 0
			if random.Float64() < changeShare {
				change = strconv.Itoa(1 + random.IntN(oneOf(random, 1, 50)))
			}
			start := plantedTime(0).Add(time.Duration(build-builds) * step).Format(time.RFC3339)
			revision := fmt.Sprintf("%07x%s", build/oneOf(random, 1, 2), change)
			for test := range troubles {
				status, output := "pass", ""
				for _, t := range troubles[test] {
					applies := t.from <= build && build < t.to && (t.builder == "" || t.builder == builder) && (!t.onlyChanges || change != "")
					if applies && random.Float64() < t.share {
						status, output = t.status, t.output
					}
				}
				if isOutage {
					status, output = "fail", outputs[len(outputs)-1]
				}
				rows = append(rows, []string{builder, strconv.Itoa(build), start, revision, change, fmt.Sprint("test_", test), status, output})
			}
		}
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(rows) // A strings.Builder never fails.
	return text.String()
}
