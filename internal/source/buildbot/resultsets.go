package buildbot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// resultSet is a list of results that a step gave to the master.
type resultSet struct {
	ID       int    `json:"test_result_setid"`
	StepID   int    `json:"stepid"`
	Category string `json:"category"`
	Unit     string `json:"value_unit"`
	Complete bool   `json:"complete"`
	Passed   int32  `json:"tests_passed"`
}

type testResult struct {
	ID    int    `json:"test_resultid"`
	Name  string `json:"test_name"`
	Path  string `json:"test_code_path"`
	Value string `json:"value"`
}

// The standard categories that hold tests.
const passFail, passOnly, failOnly = "pass_fail", "pass_only", "fail_only"

// holdsTests is false for lint findings and measurements. A category may be any word.
func (s resultSet) holdsTests() bool {
	return !slices.Contains([]string{"code_issue", "performance", "binary_size", "memory_use"}, s.Category)
}

func (c *Client) resultSets(ctx context.Context, build Build) ([]resultSet, error) {
	sets, err := list(ctx, c, fmt.Sprintf("builds/%d/test_result_sets", build.ID), nil, func(r *reply) []resultSet { return r.ResultSets })
	if isFinal(err) {
		return nil, nil // They came with Buildbot 2.8.
	}
	return sets, err
}

// readResultSets returns a run for each of a step's sets that holds tests.
func (c *Client) readResultSets(ctx context.Context, names *history.Names, sets []resultSet, s step) ([]history.Step, error) {
	var runs []history.Step
	for _, set := range sets {
		if set.StepID != s.ID || !set.holdsTests() {
			continue
		}
		// The master would load the whole set for each page in any fixed order, so it is asked for at once.
		rows, err := list(ctx, c, fmt.Sprintf("test_result_sets/%d/results", set.ID), nil, func(r *reply) []testResult { return r.Results })
		if err != nil {
			return nil, err
		}
		if run := set.run(names, rows); run.Counts.Tests > 0 || set.Category == failOnly {
			runs = append(runs, run)
		}
	}
	return runs, nil
}

type outcome uint8

const (
	unknownOutcome outcome = iota
	passedTest
	skippedTest
	failedTest
	crashedTest
	timedOutTest
	retriedTest
)

// outcomeOf reads a value, for which Buildbot sets no words beyond 0 and 1.
func (s resultSet) outcomeOf(value string) outcome {
	word := strings.ToLower(strings.TrimSpace(value))
	switch {
	case s.Category == passOnly:
		return passedTest
	case s.Category == failOnly:
		return failedTest
	case word == "1" && (s.Category == passFail || s.Unit == "boolean"):
		return passedTest
	case word == "0" && (s.Category == passFail || s.Unit == "boolean"):
		return failedTest
	}
	switch word {
	case "pass", "passed", "success", "ok", "true":
		return passedTest
	case "fail", "failed", "failure", "error", "false", "xpass", "unresolved":
		return failedTest
	case "skip", "skipped", "unsupported", "excluded", "disabled", "xfail":
		return skippedTest
	case "crash", "crashed":
		return crashedTest
	case "timeout":
		return timedOutTest
	case "flaky", "flakypass":
		return retriedTest
	}
	return unknownOutcome
}

// run settles a set's rows. Those of one test are its attempts, in the order of their ids.
func (s resultSet) run(names *history.Names, rows []testResult) history.Step {
	run := history.Step{Format: "buildbot-results", Coverage: history.Named, Passed: names.NewSet(), Skipped: names.NewSet()}
	failures, outcomes := map[string]history.Failure{}, map[string]outcome{}
	slices.SortStableFunc(rows, func(a, b testResult) int { return cmp.Compare(a.ID, b.ID) })
	for _, row := range rows {
		test, result := plain.Line(cmp.Or(row.Name, row.Path)), s.outcomeOf(row.Value)
		if test == "" || result == unknownOutcome || result == skippedTest && outcomes[test] != unknownOutcome {
			continue
		}
		outcomes[test] = result
		if result >= failedTest {
			failures[test] = s.failure(test, result, row.Value)
		}
	}
	for _, test := range slices.Sorted(maps.Keys(outcomes)) {
		addResult(&run, test, outcomes[test], failures[test])
	}
	if s.Category == failOnly {
		run.Coverage = history.Assumed
		run.Counts.Tests += max(0, s.Passed)
	}
	if !s.Complete {
		run.Coverage = history.Incomplete
	}
	return run
}

func (s resultSet) failure(test string, result outcome, value string) history.Failure {
	failure := history.Failure{Test: test, Kind: map[outcome]history.Kind{crashedTest: history.KindCrash, timedOutTest: history.KindTimeout}[result]}
	if s.Category == failOnly && s.Unit == "message" {
		failure.Output = plain.Clip(plain.Text(value), history.MaxOutput/4)
	}
	return failure
}

func addResult(run *history.Step, test string, last outcome, failure history.Failure) {
	failed := failure.Test != ""
	run.Counts.Tests++
	switch {
	case last == skippedTest:
		run.Skipped.Add(test)
		run.Counts.Skipped++
	case !failed:
		run.Passed.Add(test)
	case last == passedTest || last == retriedTest:
		failure.Retried = true
		run.Counts.Retried++
	default:
		run.Counts.Failed++
	}
	if failed {
		run.Failures = append(run.Failures, failure)
	}
}
