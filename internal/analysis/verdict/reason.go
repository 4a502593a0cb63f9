package verdict

import (
	"cmp"
	"fmt"
	"math"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// decision is the verdict on one failure, in a form small enough to keep for millions.
type decision struct {
	kind      reasonKind
	overruled bool
	// permille is the model's probability of a flake.
	permille uint16
	// index points to the evidence. What it indexes depends on the kind: see the reasonKind constants.
	index int32
}

func (d *decision) setProbability(p float64) { d.permille = uint16(math.Round(1000 * p)) }

// reasonKind is the kind of evidence for a verdict.
type reasonKind uint8

const (
	flakeOrRegression reasonKind = iota
	flakeOrShortRegression
	noRunSince
	neverPassed
	failedEveryRepetition
	failedEveryAttempt
	besideBreak
	alwaysOnWorker
	unlandedChange
	likeRegressions
	nextToRegression
	sharedWithChanges
	likeMainLine
	inUnrelatedChanges
	machineFault
	nextToOutage
	passedOnRetry
	passedOnRebuild // the index is the build that passed
	intermittent    // the index is into patterns
	retriedElsewhere
	flakyInOtherTests
	betweenPasses
	partOfRegression // the index is into Regressions
	partOfOutage     // the index is into Outages
	saidFlaky
	saidRegression // in a try build, so it has no RegressionRecord
	saidInfra
)

func (k reasonKind) verdict() Verdict {
	switch k {
	case partOfOutage, machineFault, nextToOutage, saidInfra:
		return Infra
	case partOfRegression, saidRegression:
		return Regression
	case passedOnRetry, passedOnRebuild, intermittent, retriedElsewhere, flakyInOtherTests, betweenPasses,
		likeMainLine, inUnrelatedChanges, saidFlaky:
		return Flaky
	default:
		return Undecided
	}
}

// pattern counts the flaky failures of one signature group.
type pattern struct {
	failures, episodes, builders int32
	varying                      bool
}

// Reason is one sentence, without a full stop, that names the evidence for the verdict.
func (v *Verdicts) Reason(failure int) string {
	if overrule := v.OverruleOf(failure); overrule != nil {
		return overrule.Why
	}
	decided := v.decisions[failure]
	switch decided.kind {
	case passedOnRetry:
		return "passed on a retry in the same build"
	case passedOnRebuild:
		pass := &v.Snapshot.Builds[decided.index]
		return fmt.Sprintf("passed at the same revision, %s, in build %s of the same builder",
			plain.Revision(pass.Revision), pass.Number)
	case intermittent:
		return v.patterns[decided.index].reason()
	case retriedElsewhere:
		return "the same failure passed on a retry in other builds"
	case flakyInOtherTests:
		return "failed briefly, with the same error as a flake of another test"
	case betweenPasses:
		return "passed before and after on this builder, and nothing else broke at that time"
	case partOfRegression:
		return v.regressionReason(&v.Regressions[decided.index])
	case partOfOutage:
		return v.outageReason(&v.Outages[decided.index])
	case unlandedChange:
		return "failed in a pull request or on a side branch, and has not passed on the same code"
	case failedEveryAttempt:
		return "failed in every attempt of the job, and has never passed in a rerun after this error"
	case besideBreak:
		return "looks like the test's usual flake, but other builders are broken with the same error at this revision"
	case alwaysOnWorker:
		return "failed in every run on this worker for a while, and passed on other workers, so check this machine"
	case sharedWithChanges:
		return "passed before and after, but several pull requests had the same error at that time, so it may have been a short break"
	case nextToRegression:
		return "looks like the test's usual flake, but could be part of a break just before or after this build"
	case likeRegressions:
		return "looks like a flake, but other tests are broken with the same error in this build"
	case likeMainLine:
		return "failed once in this change, with the same error as a flake on the main branch"
	case inUnrelatedChanges:
		return "failed once in this change, and the same error comes and goes in unrelated changes"
	case machineFault:
		return "this error comes from the test machine: it occurs in different, unrelated tests each time"
	case nextToOutage:
		return "failed with the same error as in an outage just before or after this build"
	case noRunSince:
		return "does not match a known flake, and the test has not run again on this builder yet"
	case failedEveryRepetition:
		return "ran several times in this build, and failed every time"
	case neverPassed:
		return "looks like a flake seen on other builders, but the test has never passed on this builder"
	case flakeOrShortRegression:
		return "failed once, which could be a flake or a bug that was fixed straight away"
	default:
	}
	return "failed in a few builds close together, which could be a flake or a short break"
}

func (p pattern) reason() string {
	way := "the same error"
	if p.varying {
		way = "different errors"
	}
	return fmt.Sprintf("comes and goes: failed %s on %s with %s, in %s",
		plain.Count(int(p.failures), "time"), plain.Count(int(p.builders), "builder"), way,
		plain.Count(int(p.episodes), "separate period"))
}

func (v *Verdicts) regressionReason(r *RegressionRecord) string {
	where := v.Snapshot.Builders[r.Builders[0]].Name
	if n := len(r.Builders); n == len(v.Snapshot.Builders) && n > 1 {
		where = "all " + plain.Count(n, "builder")
	} else if n > 1 {
		where = plain.Count(n, "builder")
	}
	when := fmt.Sprintf("in every run on %s from %s to %s", where, v.buildLabel(r.FirstBad), v.buildLabel(r.LastBad))
	switch {
	case !r.Ended():
		when = fmt.Sprintf("in every run on %s since %s", where, v.buildLabel(r.FirstBad))
	case v.buildLabel(r.FirstBad) == v.buildLabel(r.LastBad):
		when = fmt.Sprintf("on %s at %s", where, v.buildLabel(r.FirstBad))
	}
	reason := fmt.Sprintf("failed %s (%s)", when, plain.Count(r.Failures, "build"))
	if len(r.Tests) > 1 {
		reason = fmt.Sprintf("failed %s, together with %s", when, plain.Count(len(r.Tests)-1, "other test"))
	}
	if r.SameCode {
		reason += "; the code had not changed, so look at dependencies, images and machines"
	}
	return reason
}

func (v *Verdicts) outageReason(o *OutageRecord) string {
	where := v.Snapshot.Builders[o.Builder].Name
	if o.Worker != "" {
		where += " (worker " + o.Worker + ")"
	}
	return fmt.Sprintf("%s failed together in %s of %s",
		plain.Count(o.Tests, "test"), plain.Count(len(o.Builds), "build"), where)
}

// buildLabel names a build by its revision or, without one, by its start.
func (v *Verdicts) buildLabel(id history.BuildID) string {
	build := &v.Snapshot.Builds[id]
	return cmp.Or(plain.Revision(build.Revision), build.Time().Format("2006-01-02 15:04"))
}
