// Package trend finds the changes in a flake's rate, and the place where the flake occurs. It only weighs evidence.
// Package state decides what a change means for each test and builder.
//
// One search (search.go) divides a flake's runs into periods of constant rate. The evidence that a change needs
// depends on the size of the site (farm.go) and on how much the flakes cluster (clumping.go). changes.go dates the
// changes. Every tuned number is in params.go.
package trend

import (
	"math"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Farm holds what the searches of all tests share. It is safe for concurrent use.
type Farm struct {
	*verdict.Verdicts
	// FlakyTests have flaked in a build that counts towards a rate.
	FlakyTests []history.TestID

	// noBuilds is an empty set that all Runs without a flake share.
	noBuilds *bitset.BitSet
	// builderAt is indexed by position in the order of time.
	builderAt []history.BuilderID
	// ofBuilder and ofPlatform are indexed by BuilderID.
	ofBuilder, ofPlatform []*subset
	// newsChance is the highest allowed chance that luck alone gives a test a change on a platform.
	newsChance     float64
	clumping       func() float64
	comesInStreaks func() bool
}

// NewFarm indexes the builds of a history.
func NewFarm(v *verdict.Verdicts) *Farm {
	s := v.Snapshot
	f := &Farm{Verdicts: v, noBuilds: bitset.New(uint(len(s.Builds))), builderAt: make([]history.BuilderID, len(s.Builds))}
	for id := range s.Builds {
		f.builderAt[v.Order.Position[id]] = s.Builds[id].Builder
	}
	f.ofBuilder = subsetsBy(f, func(id history.BuilderID) history.BuilderID { return id })
	f.ofPlatform = subsetsBy(f, func(id history.BuilderID) string { return s.Builders[id].RunsOn.Name })
	f.countStatuses()
	f.clumping = sync.OnceValue(f.measureClumping)
	f.comesInStreaks = sync.OnceValue(f.measureStreaks)
	return f
}

// countStatuses finds the flaky tests, and sets newsChance. Each test has a status on each platform where it flakes,
// and a site with more statuses gives luck more tries.
func (f *Farm) countStatuses() {
	type status struct {
		test     history.TestID
		platform string
	}
	s := f.Snapshot
	statuses := map[status]bool{}
	last := history.FailureRecord{Test: -1}
	for i, failure := range s.Failures {
		if !f.Counts(i) || !f.Counted.Test(uint(failure.Build)) {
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

// changeCost is the evidence that an onset or a stop needs.
func (f *Farm) changeCost() float64 { return -math.Log(f.newsChance) }

// someFlakes yields the runs of up to farmTests flaky tests, evenly spread.
func (f *Farm) someFlakes(yield func(*Runs) bool) {
	for i := 0; i < len(f.FlakyTests) && yield(f.RunsOf(f.FlakyTests[i])); {
		i += 1 + len(f.FlakyTests)/farmTests
	}
}
