package report

import (
	"cmp"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Counts is how often flakes occurred, and the harm that they did. For a test, the rate is flaky runs among runs.
// For a place, it is the builds with a flake among the builds that count.
type Counts struct {
	stats.Rate
	// Red counts the builds that flakes alone turned red, and Seconds is how long those took.
	Red     int
	Seconds int64
	// Failed counts the builds in which a flake failed the job, whatever else failed there.
	Failed int
	// Harm is what a flake is ranked by: Red or, on a farm that is RedAnyway, Failed.
	Harm int
	// extra is the part of Rate that comes from repetitions after the first of each build.
	extra stats.Rate
}

// InBuilds is the rate with each build counted once, however often the build repeated a test.
func (t Counts) InBuilds() stats.Rate { return t.Minus(t.extra) }

// Hours is how long the red builds took.
func (t Counts) Hours() float64 { return float64(t.Seconds) / 3600 }

// Plus pools two counts.
func (t Counts) Plus(other Counts) Counts {
	return Counts{
		Rate: t.Rate.Plus(other.Rate), Red: t.Red + other.Red, Seconds: t.Seconds + other.Seconds,
		Failed: t.Failed + other.Failed, Harm: t.Harm + other.Harm, extra: t.extra.Plus(other.extra),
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

func (p *Past) withHarm(counts Counts) Counts {
	if counts.Harm = counts.Red; p.RedAnyway {
		counts.Harm = counts.Failed
	}
	return counts
}

// Total is the number of failures.
func (v VerdictCounts) Total() int {
	return v[verdict.Undecided] + v[verdict.Flaky] + v[verdict.Regression] + v[verdict.Infra]
}

// Totals sums up some builds. Every build is counted in exactly one of Runs, InOutage, Interrupted, Pruned,
// Incomplete and Untested.
type Totals struct {
	Counts
	// Lead is the lead figure (lead.go).
	Lead   stats.Sample
	Builds int
	// Try builds tested a change that had not landed, or a side branch. Interrupted builds were stopped from outside.
	Try, InOutage, Interrupted int
	// The log of a Pruned build was deleted. An Incomplete build was cut short, and an Untested build ran no test.
	Pruned, Incomplete, Untested int
	// Assumed builds name only their failures. UnnamedRetries passed a test on a retry, and did not say which.
	Assumed, UnnamedRetries int
}

func (t *Totals) add(other Totals) {
	t.Counts = t.Plus(other.Counts)
	t.Lead = t.Lead.Plus(other.Lead)
	t.Builds += other.Builds
	t.Try += other.Try
	t.InOutage += other.InOutage
	t.Interrupted += other.Interrupted
	t.Pruned += other.Pruned
	t.Incomplete += other.Incomplete
	t.Untested += other.Untested
	t.Assumed += other.Assumed
	t.UnnamedRetries += other.UnnamedRetries
}

// buildRange is some consecutive builds of one builder: first <= id < end.
type buildRange struct{ first, end history.BuildID }

func (p *Past) buildsOf(builder history.BuilderID, span Span) buildRange {
	first, end := p.Verdicts.Order.Between(builder, span.Start.Unix(), span.End.Unix())
	return buildRange{first, end}
}

// hitRate is the builds with a flake, among the builds that count.
func (p *Past) hitRate(builds buildRange) stats.Rate {
	v := p.Verdicts
	return stats.Rate{Flaky: history.Count(v.Hit, builds.first, builds.end), Runs: history.Count(v.Counted, builds.first, builds.end)}
}

// TotalsIn sums up the builds of some builders in a span.
func (p *Past) TotalsIn(span Span, builders []*Builder) (sum Totals) {
	for _, builder := range builders {
		sum.add(p.totalsOf(p.buildsOf(builder.ID, span)))
	}
	return sum
}

func (p *Past) totalsOf(builds buildRange) Totals {
	v := p.Verdicts
	t := Totals{Builds: int(builds.end - builds.first), Lead: p.leadOf(builds, nil)}
	t.Rate, t.Failed = p.hitRate(builds), history.Count(v.Failed, builds.first, builds.end)
	for id := builds.first; id < builds.end; id++ {
		build := p.Build(id)
		t.Try += count(build.Try)
		t.Assumed += count(build.Coverage == history.Assumed)
		t.UnnamedRetries += count(build.UnnamedRetries)
		switch {
		case v.Red.Test(uint(id)):
			t.Red, t.Seconds = t.Red+1, t.Seconds+int64(build.Seconds)
		case v.Counted.Test(uint(id)):
		case p.History.Tested.Test(uint(id)):
			t.InOutage++
		case build.Result.Interrupted():
			t.Interrupted++
		case build.Coverage == history.Pruned:
			t.Pruned++
		case build.Coverage == history.Incomplete:
			t.Incomplete++
		default:
			t.Untested++
		}
	}
	t.Counts = p.withHarm(t.Counts)
	return t
}

// isRedAnyway reports whether most builds that flakes failed had other failures too, in all or in the last four weeks.
func isRedAnyway(p *Past) bool {
	const enough = 20
	var red, failed int
	for id := range p.Verdicts.Failed.EachSet() {
		if p.End.Sub(p.TimeOf(history.BuildID(id))) < 4*week {
			red += count(p.Verdicts.Red.Test(id))
			failed++
		}
	}
	return 2*p.Verdicts.Red.Count() < p.Verdicts.Failed.Count() || 2*red < failed && failed >= enough
}
