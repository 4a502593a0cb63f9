// Package trend measures a flake: how often, where, since when, and whether a fix held.
// Everything is a pure function of the verdicts. docs/method.md explains the rules.
//
// A status comes from one search (search.go), which divides a test's runs into periods of constant rate. What a
// change costs there depends on the size of the site (farm.go) and on how flakes clump (clumping.go). course.go
// gives the periods at a moment, and status.go and fix.go put them into words. The numbers are in params.go.
package trend

import (
	"math"
	"sync"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Farm is what the measuring of every test shares. It is safe for concurrent use.
type Farm struct {
	*verdict.Verdicts
	// FlakyTests have flaked on a main line.
	FlakyTests []history.TestID

	// builderAt is indexed by position in the order of time.
	builderAt []history.BuilderID
	// ofBuilder and ofPlatform are indexed by BuilderID.
	ofBuilder, ofPlatform []*subset
	// assumed and unnamedRetries hold, by BuilderID, the starts of the builds that raise Caveats.
	assumed, unnamedRetries [][]int64
	// newsChance is how seldom luck may give any one status.
	newsChance     float64
	clumping       func() float64
	comesInStreaks func() bool
}

// NewFarm indexes the builds of a history.
func NewFarm(v *verdict.Verdicts) *Farm {
	s := v.Snapshot
	f := &Farm{
		Verdicts: v, builderAt: make([]history.BuilderID, len(s.Builds)),
		assumed: make([][]int64, len(s.Builders)), unnamedRetries: make([][]int64, len(s.Builders)),
	}
	for id := range s.Builds {
		build := &s.Builds[id]
		f.builderAt[v.Order.Position[id]] = build.Builder
		if build.Coverage == history.Assumed {
			f.assumed[build.Builder] = append(f.assumed[build.Builder], build.Start)
		}
		if build.UnnamedRetries {
			f.unnamedRetries[build.Builder] = append(f.unnamedRetries[build.Builder], build.Start)
		}
	}
	f.ofBuilder = subsetsBy(f, func(id history.BuilderID) history.BuilderID { return id })
	f.ofPlatform = subsetsBy(f, func(id history.BuilderID) string { return s.Builders[id].RunsOn.Name })
	f.countStatuses()
	f.clumping = sync.OnceValue(f.measureClumping)
	f.comesInStreaks = sync.OnceValue(f.measureStreaks)
	return f
}

// countStatuses finds the flaky tests, and sets the chance that each of their statuses is held to.
func (f *Farm) countStatuses() {
	type status struct {
		test     history.TestID
		platform string
	}
	s := f.Snapshot
	statuses := map[status]bool{}
	last := history.FailureRecord{Test: -1}
	for i, failure := range s.Failures {
		if f.Of(i) != verdict.Flaky || !f.Counted.Test(uint(failure.Build)) {
			continue
		}
		builder := &s.Builders[f.builderAt[f.Order.Position[failure.Build]]]
		if failure.Test != last.Test {
			f.FlakyTests = append(f.FlakyTests, failure.Test)
		}
		if failure.Test != last.Test || last.Build < builder.First {
			statuses[status{failure.Test, builder.RunsOn.Name}] = true
		}
		last = failure
	}
	f.newsChance = min(loosestChance, falseFixes/float64(len(statuses)))
}

// changeCost is the evidence that an onset or a fix needs.
func (f *Farm) changeCost() float64 { return -math.Log(f.newsChance) }

// someFlakes yields up to farmTests of the flaky tests, evenly spread.
func (f *Farm) someFlakes(yield func(*TestRuns) bool) {
	for i := 0; i < len(f.FlakyTests) && yield(f.RunsOf(f.FlakyTests[i])); {
		i += 1 + len(f.FlakyTests)/farmTests
	}
}
