package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// untidyStory draws a short history with every kind of result, tries, branches, rebuilds and tied starts.
func untidyStory(random *rand.Rand) *story {
	const results = "......--aaRb#t!dc"
	var lines []storyLine
	columns, tests := 1+random.IntN(70), []string{"x", "y"}
	for builder := range 1 + random.IntN(4) {
		for _, test := range tests {
			line := make([]byte, columns)
			for i := range line {
				if line[i] = results[random.IntN(len(results))]; i > 0 && random.IntN(2) == 0 {
					line[i] = line[i-1]
				}
			}
			for n := range 1 + 11*random.IntN(2) {
				lines = append(lines, storyLine{fmt.Sprint("os", builder%2, "-arch-", builder), fmt.Sprint(test, n), string(line)})
			}
		}
	}
	return tellLines(lines...).each(func(column int, build *history.BuildRecord) {
		build.Start = at(column / 2).Unix()
		build.Position = int64(max(0, column-random.IntN(3)))
		build.Revision = []string{"", fmt.Sprint(build.Position), fmt.Sprint(build.Position)}[random.IntN(3)]
		build.Branch = []string{"main", "main", "", "release"}[random.IntN(4)]
		build.Try = random.IntN(8) == 0
	})
}

func TestAnyHistoryGetsConsistentAnswers(t *testing.T) {
	for seed := range uint64(60) {
		s := untidyStory(seeded(seed))
		j := verdict.Classify(s.Snapshot)
		for i, f := range s.Failures {
			got := j.Of(i)
			if f.Retried && got != verdict.Flaky || s.Builds[f.Build].Try && got == verdict.Regression {
				t.Fatalf("seed %d: %+v is %s: %s", seed, f, got, j.Reason(i))
			}
			if row := j.RegressionOf(i); row != nil && !slices.Contains(row.Tests, f.Test) {
				t.Fatalf("seed %d: %+v is not in its regression", seed, f)
			}
			if row := j.OutageOf(i); row != nil && !slices.Contains(row.Builds, f.Build) {
				t.Fatalf("seed %d: %+v is not in its outage", seed, f)
			}
		}
		record := trend.NewFarm(j).RunsOf(0)
		if where := record.Where(); where.Here.Plus(where.Elsewhere) != record.Rate(0, history.BuildID(len(s.Builds))) {
			t.Fatalf("seed %d: %+v loses runs", seed, where)
		}
		checkLaws(t, seed, s.state())
	}
}
