package buildbotjson

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"flakeboard/internal/format/teststatus"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// ResultSet is a list of results that a step gave to the master.
type ResultSet struct {
	ID       int    `json:"test_result_setid"`
	StepID   int    `json:"stepid"`
	Category string `json:"category"`
	Unit     string `json:"value_unit"`
	Complete bool   `json:"complete"`
	Passed   int32  `json:"tests_passed"`
}

// TestResult is a row of a ResultSet.
type TestResult struct {
	ID    int    `json:"test_resultid"`
	Name  string `json:"test_name"`
	Path  string `json:"test_code_path"`
	Value string `json:"value"`
}

// The standard categories that hold tests.
const passFail, passOnly, failOnly = "pass_fail", "pass_only", "fail_only"

// HoldsTests is false for lint findings and measurements. A category may be any word.
func (s ResultSet) HoldsTests() bool {
	return !slices.Contains([]string{"code_issue", "performance", "binary_size", "memory_use"}, s.Category)
}

// status parses a result's value. Buildbot defines only 0 and 1, so projects choose their own words.
func (s ResultSet) status(value string) (status teststatus.Status, known bool) {
	word := strings.ToLower(strings.TrimSpace(value))
	isBoolean := s.Category == passFail || s.Unit == "boolean"
	switch {
	case s.Category == passOnly, s.Category != failOnly && (word == "true" || word == "1" && isBoolean):
		return teststatus.Status{Passed: true}, true
	case s.Category == failOnly, word == "false", word == "0" && isBoolean:
		return teststatus.Status{Failed: true}, true
	}
	return teststatus.Parse(word)
}

// Run turns a set's rows into a run of tests. The rows of one test are its attempts, in the order of their ids.
func (s ResultSet) Run(names *history.Names, rows []TestResult) (run history.Step, ranTests bool) {
	lastPassed := map[string]bool{}
	failures := map[string]history.Failure{}
	slices.SortStableFunc(rows, func(a, b TestResult) int { return cmp.Compare(a.ID, b.ID) })
	for _, row := range rows {
		test := plain.Line(cmp.Or(row.Name, row.Path))
		status, known := s.status(row.Value)
		if test == "" || !known {
			continue
		}
		// A skip leaves an earlier pass standing.
		lastPassed[test] = status.Passed || lastPassed[test] && !status.Failed
		if status.Failed {
			failures[test] = history.Failure{Test: test, Kind: status.Kind, Output: s.output(row)}
		}
	}
	run = history.Step{Format: "buildbot-results", Coverage: history.Named}
	run.Passed, run.Skipped = names.NewSet(), names.NewSet()
	for _, test := range slices.Sorted(maps.Keys(lastPassed)) {
		addResult(&run, test, lastPassed[test], failures[test])
	}
	if s.Category == failOnly {
		run.Coverage = history.Assumed
		run.Counts.Tests += max(0, s.Passed)
	}
	if !s.Complete {
		run.Coverage = history.Incomplete
	}
	return run, run.Counts.Tests > 0 || s.Category == failOnly
}

func (s ResultSet) output(row TestResult) string {
	if s.Category != failOnly || s.Unit != "message" {
		return ""
	}
	return plain.Clip(plain.Text(row.Value), history.MaxOutput/4)
}

func addResult(run *history.Step, test string, lastPassed bool, failure history.Failure) {
	failed := failure.Test != ""
	run.Counts.Tests++
	switch {
	case failed && lastPassed:
		run.Counts.Retried++
	case failed:
		run.Counts.Failed++
	case lastPassed:
		run.Passed.Add(test)
	default:
		run.Skipped.Add(test)
		run.Counts.Skipped++
	}
	if failed {
		failure.Retried = lastPassed
		run.Failures = append(run.Failures, failure)
	}
}
