// Package check answers "is this failure mine?" for each failure in a fresh log.
//
// Excusing a real regression is the worst error. So a run passes only if it can be shown to have
// been whole, and every failure in it is a flake that has been seen in the same way and place.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/text/secret"
)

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

// Origin is where a log came from.
type Origin struct {
	// Builder and Branch may be empty.
	Builder, Branch string
	// Partial means that the job ran only some of the builder's tests on purpose.
	Partial bool
	// Guess fills in an empty Builder and Branch, if the history has the guessed builder.
	Guess Guess
}

// Result is the answer for some logs. The JSON names are promised.
type Result struct {
	// OK means that nothing stops the run.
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
	// Stopped has the reasons why OK is false, the weightiest first.
	Stopped []Stop `json:"stopped"`
	// Notes say what was assumed, and whether the history is stale.
	Notes []string `json:"notes"`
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

	// needsBuilder means that the failure is a known flake on some builders only, and no builder was given.
	needsBuilder bool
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

// Run is a test run, and the file that it was read from.
type Run struct {
	File string
	history.Step
}

// Gate answers for fresh test runs, from a history.
type Gate struct {
	index *index
	site  *config.Config
}

// Open reads the history from a site's store, which it never changes.
func Open(site *config.Config) (*Gate, error) {
	x, err := openIndex(site)
	if err != nil {
		return nil, err
	}
	return &Gate{x, site}, nil
}

// Close lets go of the history.
func (g *Gate) Close() { g.index.close() }

// Check answers for the test runs of one job.
func (g *Gate) Check(runs []Run, origin Origin, now time.Time) (result Result, err error) {
	err = g.read(func() (err error) {
		if !g.lacksMasks() {
			result, err = g.check(runs, origin, now)
			return err
		}
		if result, err = g.check(withoutQuotes(runs), origin, now); err != nil {
			return err
		}
		if !result.OK {
			result.Notes = append(result.Notes, lacksMasksNote)
		}
		return g.index.hideUnknownNames(&result)
	})
	return result, err
}

func (g *Gate) check(runs []Run, origin Origin, now time.Time) (result Result, err error) {
	x, site := g.index, g.site
	t := locate(&x.farm, x.withGuess(origin), site.Platforms)
	masker := site.Masker()
	maskNames(runs, masker)
	result = summarise(runs, masker)
	result.Simulated = x.Simulated
	result.Notes = slices.Concat(result.Notes, t.assumed, staleness(&x.farm, now))
	if !x.Start.IsZero() {
		result.Since = x.Start.Format(time.DateOnly)
	}
	failures := gather(runs, masker)
	alike := map[string]int{}
	for _, f := range failures {
		alike[f.Signature.Title]++
	}
	byName := slices.SortedFunc(slices.Values(failures), func(a, b *freshFailure) int { return cmp.Compare(a.name, b.name) })
	var parents []*freshFailure
	for _, f := range failures {
		q := question{target: t, fresh: f, minFlakes: site.Check.MinFlakes, alike: alike[f.Signature.Title]}
		q.rules, q.now, q.lacksMasks = site.Verdicts, now, g.lacksMasks()
		if err := x.lookUp(&q); err != nil {
			return Result{}, err
		}
		if q.isIgnored(site.Tests) {
			result.Notes = append(result.Notes, fmt.Sprintf("%s failed, but site.toml says to ignore it.", f.name))
			continue
		}
		if q.failedOnlyAsParent(byName) {
			parents = append(parents, f)
			continue
		}
		result.Failures = append(result.Failures, q.answer())
	}
	result.Failures = worstOfEachTest(result.Failures)
	result.Stopped = slices.Concat(result.Stopped, failureStops(result.Failures, site.Check.MaxFailures))
	result.Failures = worstOfEachTest(append(result.Failures, parentFindings(parents, result.Failures)...))
	if len(result.Stopped) == 0 && !origin.Partial {
		if result.Stopped, err = x.endedEarly(runs, t); err != nil {
			return Result{}, err
		}
		result.Stopped = append(result.Stopped, t.missingTests(runs)...)
	}
	result.OK = len(result.Stopped) == 0
	// A reader of the JSON gets lists, never null.
	result.Stopped, result.Notes = append([]Stop{}, result.Stopped...), append([]string{}, result.Notes...)
	return result, nil
}

// summarise is what the logs alone say.
func summarise(runs []Run, masker *secret.Masker) Result {
	result := Result{Failures: []Finding{}, Retried: []string{}}
	for i := range runs {
		run := &runs[i]
		result.Tests += int(run.Counts.Tests)
		result.Unnamed += unnamed(&run.Step)
		result.Stopped = append(result.Stopped, wholeness(run, masker)...)
		for _, f := range run.Failures {
			if !f.FailsTheRun() {
				result.Retried = append(result.Retried, f.Test)
			}
		}
	}
	slices.Sort(result.Retried)
	result.Retried = slices.Compact(result.Retried)
	return result
}

// findPresent returns the record of a test under the name that it now has, or nil.
func (x *index) findPresent(name string) (*testRecord, error) {
	record, err := x.findTest(name)
	if stable := testname.Stable(name); stable != name && err == nil && (record == nil || record.Name != name) {
		var joined *testRecord
		joined, err = x.findTest(stable)
		record = cmp.Or(joined, record)
	}
	if record != nil && record.NewName != "" {
		return x.findTest(record.NewName)
	}
	return record, err
}

// lookUp gives a question what is on record.
func (x *index) lookUp(q *question) (err error) {
	if q.record, err = x.findPresent(q.fresh.name); err != nil {
		return err
	}
	if q.record == nil {
		q.record = &testRecord{Name: q.fresh.name}
	} else if q.record.Name != q.fresh.name {
		// A signature without useful output is the test's own.
		q.fresh.Test = q.record.Name
		q.fresh.Fresh = signature.NewFresh(q.fresh.Failure)
	}
	s, err := x.shard(q.fresh.Signature.Key)
	q.shared = s.Shared
	return err
}

// worstOfEachTest puts first what needs a look most, and keeps one finding for each test and signature.
func worstOfEachTest(findings []Finding) []Finding {
	order := []Answer{NotOnRecord, NewWay, NewPlatform, AlreadyBroken, KnownFlake}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Answer), slices.Index(order, b.Answer)), cmp.Compare(a.Test, b.Test))
	})
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		key := [2]string{f.Test, f.Signature}
		defer func() { seen[key] = true }()
		return seen[key]
	})
}
