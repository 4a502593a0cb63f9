// Package check answers "is this failure mine?" for each failure in a fresh log.
//
// Excusing a real regression is the worst error, so a failure is a known flake only
// if the same test, or a crash that strikes many tests, has flaked the same way in the same place.
package check

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/store"
	"flakeboard/internal/text/secret"
)

// recentDays is how far back a large store is read, so that an answer takes no longer as the history grows.
const recentDays = 90

// Answer is what the history says of a failure. The values are promised.
type Answer string

// The answers.
const (
	KnownFlake    Answer = "known_flake"
	AlreadyBroken Answer = "already_broken"
	NewWay        Answer = "new_way"
	NewPlatform   Answer = "new_platform"
	NotOnRecord   Answer = "not_on_record"
)

// Origin is where a log came from. Either part may be empty.
type Origin struct{ Builder, Branch string }

// Result is the answer for some logs. The JSON names are promised.
type Result struct {
	// OK means that every failure is a known flake.
	OK        bool `json:"ok"`
	Simulated bool `json:"simulated"`
	// Since is the first day of the history that the answers rest on, or empty without builds.
	Since string `json:"since"`
	Tests int    `json:"tests"`
	// Failures are those that need a look first, and then the known flakes.
	Failures []Finding `json:"failures"`
	// Unnamed counts failures that a log counted but did not name.
	Unnamed int `json:"unnamed"`
	// Retried are the tests that failed and then passed, which no answer is needed for.
	Retried []string `json:"retried"`
}

// Finding is the answer for one failure.
type Finding struct {
	Test   string `json:"test"`
	Answer Answer `json:"answer"`
	// Reason is a sentence that names the evidence.
	Reason string `json:"reason"`
	// Signature and Title are those of the fresh failure.
	Signature string `json:"signature"`
	Title     string `json:"title"`
	// Flake is the test's record, if it has flaked.
	Flake *Flake `json:"flake"`
	Issue *Issue `json:"issue"`
	// Page is the address of the test's page or, without a base_url, its path under the site.
	Page *string `json:"page"`
}

// Flake is a test's record on the builders where it flakes.
type Flake struct {
	Platforms []string `json:"platforms"`
	Status    string   `json:"status"`
	Runs      int      `json:"runs"`
	Flaky     int      `json:"flaky"`
	Rate      float64  `json:"rate"`
	Low       float64  `json:"low"`
	High      float64  `json:"high"`
}

// Issue tracks a flake.
type Issue struct {
	// Number is nil where the export gave none.
	Number *int   `json:"number"`
	Title  string `json:"title"`
	Closed bool   `json:"closed"`
	// URL is the issue in its tracker or, failing that, its page on the site.
	URL string `json:"url"`
}

// Steps answers for the failures of finished test runs. It never changes the store.
func Steps(site *config.Config, steps []history.Step, origin Origin) (result Result, err error) {
	fresh := gather(steps, secret.NewMasker(site.FailureOutput.Mask))
	names, err := store.TestNames(site.Store)
	if err != nil {
		return Result{}, err
	}
	r, err := report.Open(site, report.Options{Focus: fresh.focus(names)})
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()

	result = fresh.Result
	result.Simulated, result.OK = r.History.Simulated, result.Unnamed == 0
	if !r.Start.IsZero() {
		result.Since = r.Start.Format(time.DateOnly)
	}
	checker := newChecker(r, origin)
	for _, failure := range fresh.failures {
		finding, err := checker.answer(failure)
		if err != nil {
			return Result{}, err
		}
		result.Failures = append(result.Failures, finding)
		result.OK = result.OK && finding.Answer == KnownFlake
	}
	order := []Answer{NotOnRecord, NewWay, NewPlatform, AlreadyBroken, KnownFlake}
	slices.SortStableFunc(result.Failures, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Answer), slices.Index(order, b.Answer)), cmp.Compare(a.Test, b.Test))
	})
	return result, nil
}

// freshFailure is a failure of the logs.
type freshFailure struct {
	history.Failure
	// recorded is the name under which the history knows the test, if it does.
	recorded string
}

// freshLogs is what the logs alone say.
type freshLogs struct {
	Result
	failures []*freshFailure
}

// gather keeps each way in which a test failed once, though a log and a report may both tell of it.
func gather(steps []history.Step, masker *secret.Masker) freshLogs {
	logs := freshLogs{Result: Result{Failures: []Finding{}, Retried: []string{}}}
	type key struct{ test, signature string }
	seen := map[key]bool{}
	for _, step := range steps {
		logs.Tests += int(step.Counts.Tests)
		unnamed := int(step.Counts.Failed)
		for _, f := range step.Failures {
			if f.Retried {
				logs.Retried = append(logs.Retried, f.Test)
				continue
			}
			unnamed--
			f.Output = masker.Mask(f.Output)
			f.Signature = signature.Of(f.Test, f.Kind, f.Output)
			if k := (key{f.Test, f.Signature.Key}); !seen[k] {
				seen[k], logs.failures = true, append(logs.failures, &freshFailure{Failure: f})
			}
		}
		logs.Unnamed += max(0, unnamed)
	}
	slices.Sort(logs.Retried)
	logs.Retried = slices.Compact(logs.Retried)
	return logs
}

// focus asks the store for the failing tests, and notes the name that each has there.
func (l freshLogs) focus(names []string) *store.Focus {
	// Up to here a whole history is judged in about a second, and the answers agree with the site's exactly.
	const smallStore = 100_000
	focus := &store.Focus{Tests: l.pick(names), Recent: recentDays * 24 * time.Hour, WholeUpTo: smallStore}
	for _, f := range l.failures {
		if !f.Signature.Weak {
			focus.Signatures = append(focus.Signatures, f.Signature.Key)
		}
	}
	return focus
}

func (l freshLogs) pick(names []string) []int {
	places := map[string]int{}
	for _, f := range l.failures {
		places[f.Test] = -1
	}
	for place, name := range names {
		if _, failed := places[name]; failed {
			places[name] = place
		}
	}
	var picked []int
	var index *testname.Index
	for _, f := range l.failures {
		found := []int{places[f.Test]}
		if found[0] < 0 {
			if index == nil {
				index = testname.NewIndex(names)
			}
			// The index also finds a case's parent or module, which is another test.
			found = slices.DeleteFunc(index.Find(f.Test), func(place int) bool { return !testname.Same(f.Test, names[place]) })
		}
		if len(found) == 1 {
			f.recorded, picked = names[found[0]], append(picked, found[0])
			// A signature without useful output is the test's own.
			f.Signature = signature.Of(f.recorded, f.Kind, f.Output)
		}
	}
	return picked
}
