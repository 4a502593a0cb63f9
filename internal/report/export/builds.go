package export

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/RoaringBitmap/roaring/v2"

	"flakeboard/internal/history"
)

type buildRow struct {
	Source   text  `json:"source"`
	Builder  text  `json:"builder"`
	Build    id    `json:"build"`
	Platform text  `json:"platform"`
	Branch   text  `json:"branch"`
	Revision text  `json:"revision"`
	Worker   text  `json:"worker"`
	Time     text  `json:"time"`
	Seconds  int32 `json:"seconds"`
	Result   text  `json:"result"`
	Tests    int32 `json:"tests"`
	Failed   int32 `json:"failed"`
	Skipped  int32 `json:"skipped"`
	Retried  int32 `json:"retried"`
	URL      text  `json:"url"`
	Coverage text  `json:"coverage"`
	Try      bool  `json:"try"`
	Page     text  `json:"page"`
}

// builds keeps, of a filter's tests, the builds in which one ran or failed.
func (e *exporter) builds(yield func(buildRow) bool) {
	var withTests *bitset.BitSet
	if e.chosenTests != nil {
		withTests = bitset.New(0)
		for test := range e.chosenTests.EachSet() {
			withTests.InPlaceUnion(e.History.Runs(history.TestID(test)))
		}
		for _, failure := range e.chosenFailures() {
			withTests.Set(uint(e.History.Failures[failure].Build))
		}
	}
	for i := range e.History.Builds {
		b := &e.History.Builds[i]
		if !e.hasBuild(b) || withTests != nil && !withTests.Test(uint(i)) {
			continue
		}
		builder := e.Builders[b.Builder]
		if !yield(buildRow{
			Source: text(b.Source), Builder: text(builder.Name), Build: id(b.Number), Platform: text(builder.Platform.Name),
			Branch: text(b.Branch), Revision: text(b.Revision), Worker: text(b.Worker),
			Time: timestamp(b.Time()), Seconds: b.Seconds, Result: text(b.Result.String()),
			Tests: b.Counts.Tests, Failed: b.Counts.Failed, Skipped: b.Counts.Skipped, Retried: b.Counts.Retried,
			URL: text(b.URL()), Coverage: text(b.Coverage.String()), Try: b.Try, Page: text(e.BuildPage(history.BuildID(i))),
		}) {
			return
		}
	}
}

// chosenFailures returns indexes of History.Failures, ordered by build and then by test.
func (e *exporter) chosenFailures() []int32 {
	all := e.History.Failures
	var chosen []int32
	for i, f := range all {
		if e.hasTestID(f.Test) && e.hasBuild(e.Build(f.Build)) {
			chosen = append(chosen, int32(i))
		}
	}
	slices.SortFunc(chosen, func(a, b int32) int {
		return cmp.Or(cmp.Compare(all[a].Build, all[b].Build), cmp.Compare(a, b))
	})
	return chosen
}

type failureRow struct {
	Source      text         `json:"source"`
	Builder     text         `json:"builder"`
	Build       id           `json:"build"`
	Step        text         `json:"step"`
	Platform    text         `json:"platform"`
	Branch      text         `json:"branch"`
	Revision    text         `json:"revision"`
	Time        text         `json:"time"`
	Test        text         `json:"test"`
	Verdict     text         `json:"verdict"`
	Reason      text         `json:"reason"`
	Signature   text         `json:"signature"`
	Issue       id           `json:"issue"`
	URL         text         `json:"url"`
	Kind        text         `json:"kind"`
	Retried     bool         `json:"retried"`
	Confirmed   bool         `json:"confirmed"`
	Try         bool         `json:"try"`
	Worker      text         `json:"worker"`
	Cause       text         `json:"cause"`
	Probability *json.Number `json:"probability"`
	TestNow     text         `json:"test_now"`
}

func (e *exporter) failures(yield func(failureRow) bool) {
	s, v := e.History, e.Verdicts
	for _, index := range e.chosenFailures() {
		i := int(index)
		f := s.Failures[i]
		b, builder := e.Build(f.Build), e.BuilderOf(f.Build)
		if !yield(failureRow{
			Source: text(b.Source), Builder: text(builder.Name), Build: id(b.Number), Step: text(s.StepNames[f.Step]),
			Platform: text(builder.Platform.Name), Branch: text(b.Branch), Revision: text(b.Revision),
			Time: timestamp(b.Time()), Test: text(s.NameAtTheTime(&f)), TestNow: text(s.Tests[f.Test]),
			Verdict: text(v.Of(i).String()),
			Reason:  text(v.Reason(i)), Signature: text(s.Signatures[f.Signature].Key), Issue: issueID(e.IssueOf(i)),
			URL: text(b.URL()), Kind: text(f.Kind.String()), Retried: !f.StayedFailed(), Confirmed: v.Confirmed(i), Try: b.Try,
			Worker: text(b.Worker), Cause: causeKey(e.CauseOf(i)), Probability: rounded(v.Probability(i), 3),
		}) {
			return
		}
	}
}

type resultRow struct {
	Builder  text `json:"builder"`
	Build    id   `json:"build"`
	Platform text `json:"platform"`
	Time     text `json:"time"`
	Test     text `json:"test"`
	Status   text `json:"status"`
}

// results uses the statuses of a CSV history, so that the table can be read back as one.
func (e *exporter) results(yield func(resultRow) bool) {
	failures := e.chosenFailures()
	wanted := func(build history.BuildID) bool { return e.hasBuild(e.Build(build)) }
	var chosen *roaring.Bitmap
	if e.chosenTests != nil {
		chosen = roaring.FromBitSet(e.chosenTests)
	}
	e.err = e.EachNamed(wanted, func(build history.BuildID, named history.NamedTests) bool {
		failed := map[uint32]text{}
		tests := roaring.Or(named.Ran, named.Skipped)
		for ; len(failures) > 0 && e.History.Failures[failures[0]].Build == build; failures = failures[1:] {
			f := e.History.Failures[failures[0]]
			tests.Add(uint32(f.Test))
			failed[uint32(f.Test)] = "fail"
			if !f.StayedFailed() {
				failed[uint32(f.Test)] = "flaky"
			}
		}
		if chosen != nil {
			tests.And(chosen)
		}
		b, builder := e.Build(build), e.BuilderOf(build)
		row := resultRow{
			Builder: text(builder.Name), Build: id(b.Number), Platform: text(builder.Platform.Name), Time: timestamp(b.Time()),
		}
		for test := range roaring.Values(tests) {
			row.Test = text(e.History.Tests[test])
			row.Status = cmp.Or(failed[test], "skip")
			if failed[test] == "" && named.Ran.Contains(test) {
				row.Status = "pass"
			}
			if !yield(row) {
				return false
			}
		}
		return true
	})
}
