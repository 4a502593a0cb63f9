package export

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

// builds keeps, of a filter's tests, the builds in which one ran or failed.
func (e *exporter) builds() error {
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
	for id := range e.History.Builds {
		b := &e.History.Builds[id]
		if !e.hasBuild(b) || withTests != nil && !withTests.Test(uint(id)) {
			continue
		}
		builder := e.Builders[b.Builder]
		e.row.texts(b.Source, builder.Name)
		e.row.id(b.Number)
		e.row.texts(builder.Platform.Name, b.Branch, b.Revision, b.Worker)
		e.row.time(b.Time())
		e.row.counts(int(b.Seconds))
		e.row.texts(b.Result.String())
		e.row.counts(int(b.Counts.Tests), int(b.Counts.Failed), int(b.Counts.Skipped), int(b.Counts.Retried))
		e.row.texts(b.URL(), b.Coverage.String())
		e.row.flags(b.Try)
		if err := e.row.end(); err != nil {
			return err
		}
	}
	return nil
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
	slices.SortFunc(chosen, func(a, b int32) int { return cmp.Or(cmp.Compare(all[a].Build, all[b].Build), cmp.Compare(a, b)) })
	return chosen
}

func (e *exporter) failures() error {
	s, j := e.History, e.Judgement
	for _, index := range e.chosenFailures() {
		i := int(index)
		f := s.Failures[i]
		b, builder := e.Build(f.Build), e.BuilderOf(f.Build)
		e.row.texts(b.Source, builder.Name)
		e.row.id(b.Number)
		e.row.texts(s.StepNames[f.Step], builder.Platform.Name, b.Branch, b.Revision)
		e.row.time(b.Time())
		e.row.texts(s.Tests[f.Test], j.Verdict(i).String(), j.Reason(i), s.Signatures[f.Signature].Key)
		e.issueRef(e.IssueOf(i))
		e.row.texts(b.URL(), f.Kind.String())
		e.row.flags(f.Retried, j.Confirmed(i), b.Try)
		if err := e.row.end(); err != nil {
			return err
		}
	}
	return nil
}

// results uses the statuses of a CSV history, so that the table can be read back as one.
func (e *exporter) results() error {
	failures := e.chosenFailures()
	wanted := func(id history.BuildID) bool { return e.hasBuild(e.Build(id)) }
	return e.EachRoster(wanted, func(id history.BuildID, named store.NamedTests) error {
		failed := map[uint]string{}
		tests := named.Ran.Union(named.Skipped)
		for ; len(failures) > 0 && e.History.Failures[failures[0]].Build == id; failures = failures[1:] {
			f := e.History.Failures[failures[0]]
			tests.Set(uint(f.Test))
			if failed[uint(f.Test)] = "fail"; f.Retried {
				failed[uint(f.Test)] = "flaky"
			}
		}
		if e.chosenTests != nil {
			tests.InPlaceIntersection(e.chosenTests)
		}
		b, builder := e.Build(id), e.BuilderOf(id)
		for test := range tests.EachSet() {
			status := "skip"
			if named.Ran.Test(test) {
				status = "pass"
			}
			e.row.texts(builder.Name)
			e.row.id(b.Number)
			e.row.texts(builder.Platform.Name)
			e.row.time(b.Time())
			e.row.texts(e.History.Tests[test], cmp.Or(failed[test], status))
			if err := e.row.end(); err != nil {
				return err
			}
		}
		return nil
	})
}
