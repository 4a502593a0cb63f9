package report

import (
	"cmp"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Counts is how often flakes struck, and the harm that they did. For a test the
// rate is flaky runs among runs; for a place, builds that a flake hit among tested builds.
type Counts struct {
	stats.Rate
	// Red counts the builds that flakes alone turned red, and Seconds is how long those took.
	Red     int
	Seconds int64
	// Failed counts the builds in which a flake did not pass on a retry, whatever else failed there.
	Failed int
	// Harm is what a flake is ranked by: Red or, on a farm that is RedAnyway, Failed.
	Harm int
}

// Hours is how long the red builds took.
func (t Counts) Hours() float64 { return float64(t.Seconds) / 3600 }

// Plus pools two counts.
func (t Counts) Plus(other Counts) Counts {
	return Counts{
		Rate: t.Rate.Plus(other.Rate), Red: t.Red + other.Red, Seconds: t.Seconds + other.Seconds,
		Failed: t.Failed + other.Failed, Harm: t.Harm + other.Harm,
	}
}

// CompareHarm orders the more harmful first: by builds, by their hours, and
// then by flaky runs, so that 1 in 2 never outranks 40 in 900.
func CompareHarm(a, b Counts) int {
	return cmp.Or(cmp.Compare(b.Harm, a.Harm), cmp.Compare(b.Red, a.Red), cmp.Compare(b.Seconds, a.Seconds),
		cmp.Compare(b.Failed, a.Failed), cmp.Compare(b.Flaky, a.Flaky))
}

// VerdictCounts counts failures, and is indexed by their verdict.
type VerdictCounts [verdict.Infra + 1]int

// Totals sums up some builds. Its Counts covers those that are tested, on a main line and outside an outage.
type Totals struct {
	Counts
	// Builds counts every build, of which Try were try builds.
	Builds, Try int
	// Assumed builds name only failures; Pruned and Incomplete ones gave no runs.
	Assumed, Pruned, Incomplete int
	// UnnamedRetries counts builds that passed a test on retry and did not say which.
	UnnamedRetries int
}

func (t *Totals) add(other Totals) {
	t.Counts = t.Plus(other.Counts)
	t.Builds += other.Builds
	t.Try += other.Try
	t.Assumed += other.Assumed
	t.Pruned += other.Pruned
	t.Incomplete += other.Incomplete
	t.UnnamedRetries += other.UnnamedRetries
}

// totalsOf is one build's share of any Totals.
func (r *Report) totalsOf(id history.BuildID) Totals {
	build, j := r.Build(id), r.Verdicts
	totals := Totals{
		Builds: 1, Try: count(build.Try), UnnamedRetries: count(build.UnnamedRetries),
		Assumed:    count(build.Coverage == history.Assumed),
		Pruned:     count(build.Coverage == history.Pruned),
		Incomplete: count(build.Coverage == history.Incomplete),
	}
	totals.Runs, totals.Flaky = count(j.Counted.Test(uint(id))), count(j.Hit.Test(uint(id)))
	if j.Red.Test(uint(id)) {
		totals.Red, totals.Seconds = 1, int64(build.Seconds)
	}
	totals.Failed = count(j.Failed.Test(uint(id)))
	totals.Counts = r.withHarm(totals.Counts)
	return totals
}

func (r *Report) withHarm(counts Counts) Counts {
	if counts.Harm = counts.Red; r.RedAnyway {
		counts.Harm = counts.Failed
	}
	return counts
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
