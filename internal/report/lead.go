package report

import (
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// The lead figure is the one figure by which weeks, quarters and platforms are compared. It is the share of builds
// that flakes turned red. That share says nothing if builds are red anyway, or if retries hide nearly all flakes.
// Then the lead figure is flaky failures per build.

// chooseLead sets LeadsWithFailures, and counts each build's failures towards the lead figure.
func (p *Past) chooseLead() {
	p.LeadsWithFailures = p.RedAnyway || float64(p.Verdicts.Red.Count()) < leastRedShare*float64(p.Verdicts.Hit.Count())
	p.leadFailures = make([]int32, len(p.History.Builds))
	hasMachineFault := map[history.BuildID]bool{}
	for i, f := range p.History.Failures {
		switch {
		case p.addsToLead(i):
			p.leadFailures[f.Build]++
		case p.Verdicts.IsMachineFault(i) && p.harms(i):
			hasMachineFault[f.Build] = true
		}
	}
	// A fault of the machine counts once in a build, however many tests it hit.
	for build := range hasMachineFault {
		p.leadFailures[build]++
	}
}

func (p *Past) harms(failure int) bool {
	f := &p.History.Failures[failure]
	return p.Verdicts.Hits(failure) && (p.LeadsWithFailures || f.FailedTheJob() && p.Verdicts.Red.Test(uint(f.Build)))
}

func (p *Past) addsToLead(failure int) bool {
	repeatsOthers := p.LeadsWithFailures && p.summaries[p.History.Failures[failure].Test]
	return p.harms(failure) && !p.Verdicts.IsMachineFault(failure) && !repeatsOthers
}

// leadOf sums up the lead figure of some builds. without holds, for some builds, a number of failures to leave out.
func (p *Past) leadOf(builds buildRange, without map[history.BuildID]int32) (sample stats.Sample) {
	for id := builds.first; id < builds.end; id++ {
		if !p.Verdicts.Counted.Test(uint(id)) {
			continue
		}
		failures := int(p.leadFailures[id] - without[id])
		if !p.LeadsWithFailures {
			failures = min(failures, 1)
		}
		sample = sample.With(failures)
	}
	return sample
}
