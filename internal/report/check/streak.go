package check

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
)

// Verdicts go by time, on the main lines, and let a regression lapse when its builders fall silent. Where one of
// these may mislead, a plain streak of failures is enough to stop a run.

const (
	minStreak = 5
	// A build that is dated too late is looked for among so many of the newest.
	misdatedWithin = 12
)

// doubtfulEnds returns the last builds by number, newest first, of each builder's branch whose verdicts may mislead.
func (x *indexer) doubtfulEnds() (ends [][]history.BuildID) {
	byNumber := func(a, b history.BuildID) int {
		first, second := x.Build(a).Number, x.Build(b).Number
		return cmp.Or(cmp.Compare(len(second), len(first)), cmp.Compare(second, first))
	}
	for _, builder := range x.History.Builders {
		branches := map[string][]history.BuildID{}
		for id := builder.End - 1; id >= builder.First; id-- {
			b := x.Build(id)
			if b.Change == "" && b.Coverage.Finished() && len(branches[b.Branch]) < misdatedWithin {
				branches[b.Branch] = append(branches[b.Branch], id)
			}
		}
		for _, branch := range slices.Sorted(maps.Keys(branches)) {
			builds := branches[branch]
			newest := builds[0]
			slices.SortFunc(builds, byNumber)
			if len(builds) >= minStreak && (builds[0] != newest || x.Build(newest).Try || x.isSilent(newest)) {
				ends = append(ends, builds[:minStreak])
			}
		}
	}
	return ends
}

func (x *indexer) isSilent(newest history.BuildID) bool {
	return x.End.Sub(x.Build(newest).Time()) > staleDays*24*time.Hour
}

// streaksOf finds the ends in all of whose builds a test failed for good.
func (x *indexer) streaksOf(
	test history.TestID, samples map[history.SignatureID][]signature.Sample,
) (records []failingRecord) {
	breaksStreak := func(build history.BuildID) bool {
		i, failed := x.History.FailureIn(test, build)
		return !failed || x.History.Failures[i].Retried || x.Verdicts.OverruleOf(i) != nil
	}
	for _, builds := range x.ends {
		if !slices.ContainsFunc(builds, breaksStreak) {
			last, _ := x.History.FailureIn(test, builds[0])
			record := x.failing(builds[len(builds)-1], x.History.Failures[last].Signature, samples)
			record.Builders, record.Silent = []history.BuilderID{x.Build(builds[0]).Builder}, x.isSilent(builds[0])
			record.SideBranch = x.Build(builds[0]).Try
			records = append(records, record)
		}
	}
	return records
}
