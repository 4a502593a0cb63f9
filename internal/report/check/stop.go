package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/secret"
)

// staleDays without a build are long enough for a flake to have turned into a regression unseen.
const staleDays = 7

// Stop is a reason not to let a run through. The JSON names are promised.
type Stop struct {
	Reason string `json:"reason"`
	Remedy string `json:"remedy"`
}

// wholeness lists the signs that a run did not end well, other than its named failures.
func wholeness(run *Run, masker *secret.Masker) (stops []Stop) {
	const remedy = "A flake does not explain this. Fix it, and run the tests again"
	for _, problem := range run.Problems {
		stops = append(stops, Stop{run.File + ": " + masker.Mask(problem), remedy})
	}
	if len(stops) == 0 && run.Coverage == history.NoTests {
		stops = append(stops, Stop{run.File + ": no test ran", remedy})
	} else if len(stops) == 0 && !run.Coverage.Finished() {
		stops = append(stops, Stop{run.File + ": the run did not finish", remedy})
	}
	if n := unnamed(&run.Step); n > 0 {
		stops = append(stops, Stop{
			fmt.Sprintf("%s: it counts %s that it does not name", run.File, plain.Count(n, "failure")),
			"Make the runner name every failure, or check the log by hand",
		})
	}
	return stops
}

func unnamed(step *history.Step) int {
	n := int(step.Counts.Failed)
	for _, f := range step.Failures {
		if !f.Retried {
			n--
		}
	}
	return max(0, n)
}

// endedEarly finds a failure that may have kept other tests from running, where its runner does not say.
func (x *index) endedEarly(runs []Run, t target) ([]Stop, error) {
	for i := range runs {
		step := &runs[i].Step
		for _, f := range step.Failures {
			if !step.MayHaveStopped {
				break
			}
			if isGo(step.Format) && step.Coverage != history.Named {
				return []Stop{{
					f.Test + " failed, and the log does not show that the tests after it ran", "Run go test with -v or -json",
				}}, nil
			}
			record, err := x.findPresent(f.Test)
			if err != nil {
				return nil, err
			}
			if missing := record.missingPeers(step, f.Test, t.builder); missing != "" {
				return []Stop{{
					f.Test + " failed, and " + missing + " that usually run with it did not",
					"Run them all, without an option that stops at the first failure",
				}}, nil
			}
		}
	}
	return nil, nil
}

// missingPeers words how many fewer tests a run has than the smallest that is usual here, or is empty.
func (r *testRecord) missingPeers(step *history.Step, test string, builder history.BuilderID) string {
	if r == nil {
		return ""
	}
	var usual *peers
	for _, on := range r.Builders {
		// A table of results does not say which tests shared a run.
		comparable := on.Format != "" && on.Format != "csv" && isGo(on.Format) == isGo(step.Format)
		if comparable && (on.Builder == builder || r.on(builder) == nil) && (usual == nil || on.Peers.Run < usual.Run) {
			usual = &on.Peers
		}
	}
	if usual == nil {
		return ""
	}
	ran := peersIn(step, test)
	for _, counts := range [][2]int{{usual.Package, ran.Package}, {usual.Run, ran.Run}} {
		if counts[0] > counts[1] {
			return plain.Number(counts[0]-counts[1]) + " of the " + plain.Count(counts[0], "test")
		}
	}
	return ""
}

// failureStops words the failures that no flake excuses, and a number of flakes that luck does not.
func failureStops(findings []Finding, most int) (stops []Stop) {
	counts := map[Answer]int{}
	for _, finding := range findings {
		counts[finding.Answer]++
	}
	if slices.ContainsFunc(findings, func(f Finding) bool { return f.needsBuilder }) {
		stops = append(stops, Stop{"the answer depends on the builder", "Run the command again with --builder NAME"})
	}
	some := func(n int) string {
		if len(findings) == 1 {
			return "the failure"
		}
		return plain.Number(n) + " of " + plain.Count(len(findings), "failure")
	}
	if mine := len(findings) - counts[KnownFlake] - counts[AlreadyBroken]; mine > 0 {
		stops = append(stops, Stop{
			some(mine) + " may come from this change", "Look at the output, starting with the first",
		})
	}
	if n := counts[AlreadyBroken]; n > 0 {
		stops = append(stops, Stop{
			some(n) + " began before this change", "Run the tests again once the branch is fixed",
		})
	}
	if len(findings) > most && len(stops) == 0 {
		stops = append(stops, Stop{
			fmt.Sprintf("%s are more than flakes explain (max_failures is %d)", plain.Count(len(findings), "failure"), most), "Run the tests again",
		})
	}
	return stops
}

func staleness(f *farm, now time.Time) []string {
	if days := int(now.Sub(f.End).Hours() / 24); days > staleDays && !f.End.IsZero() && !f.Simulated {
		return []string{strings.Join([]string{
			"The history is stale: its newest build is from " + f.End.Format(time.DateOnly) + ",", plain.Count(days, "day"),
			"ago. A test may have broken since then. The site's owner can update it with `flakeboard build`.",
		}, " ")}
	}
	return nil
}
