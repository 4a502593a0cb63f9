// Package flake tells flakes from regressions and outages, and measures them:
// how often, where, since when, and whether a fix held. Everything is a pure
// function of a history.Snapshot. docs/method.md explains the method.
//
// Judge first sets outages aside (toll.go, outage.go). It groups each test's other failures into episodes
// that one break could explain (episode.go, grouping.go), gathers the evidence on them (dossier.go, footprint.go),
// weighs a flake against breaks (hearing.go) by the habits that it learns of the farm (model.go),
// and rules (ruling.go). A Record then measures one test, and a Course follows it through time.
package flake

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// Judgement holds the verdicts on a snapshot. Its methods take a failure's
// index in Snapshot.Failures, and are safe for concurrent use.
type Judgement struct {
	// Regressions and Outages are ordered by the start of their first build.
	Regressions []Regression
	Outages     []Outage
	// Tested holds, by BuildID, the builds that count for a platform's rate: finished, on a main
	// line and outside an outage. Hit holds those with a flake, and Red those that flakes alone turned red.
	Tested, Hit, Red *bitset.BitSet

	snapshot *history.Snapshot
	calendar calendar
	tries    *bitset.BitSet
	findings []finding
	patterns []pattern
	// buildsByWorker leaves out the builds that name none.
	buildsByWorker map[string][]history.BuildID
	// assumed and unnamedRetries hold the builds that raise Doubts.
	assumed, unnamedRetries *bitset.BitSet
}

// Judge gives a verdict on every failure. Builders' Place and builds' Try must be filled in.
func Judge(s *history.Snapshot) *Judgement { return judge(s, nil) }

// JudgeFew judges some tests, given in rising order, from a snapshot that holds every build, but only the
// failures of the builds in which those tests failed. Other tests' failures serve to show outages, and
// are otherwise undecided. With less to learn from, it may differ from Judge on a test that seldom fails.
func JudgeFew(s *history.Snapshot, tests []history.TestID) *Judgement {
	return judge(s, append([]history.TestID{}, tests...))
}

// judge weighs the failures of a few tests or, if few is nil, of all.
func judge(s *history.Snapshot, few []history.TestID) *Judgement {
	j := &Judgement{snapshot: s, calendar: newCalendar(s), findings: make([]finding, len(s.Failures))}
	j.indexBuilds()
	if len(s.Failures) > 0 {
		newCourt(j, few).sit()
	}
	j.weighHarm()
	return j
}

func (j *Judgement) indexBuilds() {
	size := uint(len(j.snapshot.Builds))
	j.tries, j.assumed, j.unnamedRetries = bitset.New(size), bitset.New(size), bitset.New(size)
	j.buildsByWorker = map[string][]history.BuildID{}
	for id := range size {
		build := &j.snapshot.Builds[id]
		j.tries.SetTo(id, build.Try)
		j.assumed.SetTo(id, build.Coverage == history.Assumed)
		j.unnamedRetries.SetTo(id, build.UnnamedRetries)
		if build.Worker != "" {
			j.buildsByWorker[build.Worker] = append(j.buildsByWorker[build.Worker], history.BuildID(id))
		}
	}
}

// Verdict is the cause of a failure.
func (j *Judgement) Verdict(failure int) Verdict { return j.findings[failure].ground.verdict() }

// Confirmed reports whether a flake was seen to pass on the same code, and not only inferred.
func (j *Judgement) Confirmed(failure int) bool {
	ground := j.findings[failure].ground
	return ground == passedOnRetry || ground == passedOnRebuild
}
