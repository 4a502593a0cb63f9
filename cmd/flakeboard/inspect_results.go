package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/format/input"
	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/secret"
)

type inspectedResults struct {
	Format  string `json:"format"`
	Tests   int32  `json:"tests"`
	Failed  int32  `json:"failed"`
	Skipped int32  `json:"skipped"`
	Retried int32  `json:"retried"`
	// Coverage is the least that any run tells about its passes.
	Coverage string `json:"coverage"`
	// Runs counts the runs of a test runner, and Builds those of a history or a saved reply.
	Runs     int        `json:"runs"`
	Builds   int        `json:"builds"`
	Time     *time.Time `json:"time"`
	Revision *string    `json:"revision"`
	// Failures holds each test that failed on any attempt, once.
	Failures []inspectedFailure `json:"failures"`
	// Problems are the signs of failure that no named test accounts for.
	Problems []string `json:"problems"`
	// MayHaveStopped means that the runner can stop at a failure without saying so, and nothing shows that it went on.
	MayHaveStopped bool `json:"may_have_stopped"`
}

type inspectedFailure struct {
	Test      string `json:"test"`
	Signature string `json:"signature"`
	Title     string `json:"title"`
	Kind      string `json:"kind"`
	Retried   bool   `json:"retried"`
}

func inspectResults(documents []input.Document) (*inspectedResults, []error) {
	found := &inspectedResults{}
	var formats []string
	var faults []error
	for _, doc := range documents {
		if doc.Format != "" && !slices.Contains(formats, doc.Format) {
			formats = append(formats, doc.Format)
		}
		found.describe(doc)
		for _, fault := range doc.Faults {
			if doc.Member != "" {
				fault = fmt.Errorf("%s: %w", doc.Member, fault)
			}
			faults = append(faults, fault)
		}
	}
	steps := input.Steps(documents)
	counts := results.Totals(steps)
	found.Format = strings.Join(formats, ", ")
	found.Runs = len(steps)
	found.Tests, found.Failed = counts.Tests, counts.Failed
	found.Skipped, found.Retried = counts.Skipped, counts.Retried
	found.Coverage = leastCoverage(steps).String()
	found.Failures = inspectFailures(steps)
	found.Problems = append([]string{}, input.EmptyShards(documents)...)
	masker := secret.NewMasker(nil)
	for _, step := range steps {
		found.MayHaveStopped = found.MayHaveStopped || step.MayHaveStopped
		for _, problem := range step.Problems {
			found.Problems = append(found.Problems, masker.Mask(problem))
		}
	}
	return found, faults
}

func (r *inspectedResults) describe(doc input.Document) {
	r.Builds += len(doc.History) + len(doc.Reply.Builds)
	if start := doc.Report.Start; !start.IsZero() && (r.Time == nil || start.Before(*r.Time)) {
		start = start.Truncate(time.Second)
		r.Time = &start
	}
	if doc.Report.Revision != "" {
		r.Revision = &doc.Report.Revision
	}
}

func leastCoverage(steps []history.Step) history.Coverage {
	least := history.NoTests
	for _, step := range steps {
		if least == history.NoTests || step.Coverage != history.NoTests && step.Coverage < least {
			least = step.Coverage
		}
	}
	return least
}

// inspectFailures signs failures as collect does for a site without masks of its own.
func inspectFailures(steps []history.Step) []inspectedFailure {
	masker := secret.NewMasker(nil)
	failures := []inspectedFailure{}
	indexOf := map[string]int{}
	for _, step := range steps {
		for _, f := range step.Failures {
			f.Test = masker.MaskName(f.Test)
			if i, seen := indexOf[f.Test]; seen {
				failures[i].Retried = failures[i].Retried && f.Retried
				continue
			}
			signed := signature.Of(f.Test, f.Kind, masker.Mask(f.Output))
			indexOf[f.Test] = len(failures)
			failures = append(failures, inspectedFailure{f.Test, signed.Key, signed.Title, f.Kind.String(), f.Retried})
		}
	}
	return failures
}

var coverageWords = map[string]string{
	history.Named.String():      "named",
	history.Assumed.String():    "assumed, since the file does not name them all",
	history.Incomplete.String(): "not counted, since a run was cut short",
}

func (r *inspectedResults) writeText(w io.Writer) {
	writeField(w, "Format", r.Format)
	if r.Builds > 0 {
		writeField(w, "Builds", plain.Number(r.Builds))
	} else if r.Runs > 1 {
		writeField(w, "Runs", plain.Number(r.Runs))
	}
	if r.Time != nil {
		writeField(w, "Started", r.Time.Format(time.DateTime)+" UTC")
	}
	if r.Revision != nil {
		writeField(w, "Revision", *r.Revision)
	}
	writeField(w, "Tests", fmt.Sprintf("%s: %s failed, %s skipped, %s passed on retry",
		plain.Number(r.Tests), plain.Number(r.Failed), plain.Number(r.Skipped), plain.Number(r.Retried)))
	writeField(w, "Passes", coverageWords[r.Coverage])
	for _, problem := range r.Problems {
		writeField(w, "Problem", problem)
	}
	for _, failure := range r.Failures {
		label := failure.Kind
		if failure.Retried {
			label = "retried"
		}
		fmt.Fprintln(w)
		writeField(w, label, failure.Test)
		writeField(w, "", fmt.Sprintf("%s (signature %s)", failure.Title, failure.Signature))
	}
}
