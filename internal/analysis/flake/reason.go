package flake

import (
	"cmp"
	"fmt"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// finding is the verdict on one failure, in a form small enough to keep for millions.
type finding struct {
	ground ground
	// evidence is an index, into what the ground says.
	evidence int32
}

// ground is the kind of evidence for a verdict.
type ground uint8

const (
	flakeOrBreak ground = iota
	flakeOrShortBreak
	noRunSince
	unlandedChange

	passedOnRetry
	passedOnRebuild // the evidence is the build that passed
	comesAndGoes    // the evidence is in patterns
	retriedElsewhere
	flakyKin
	betweenPasses

	partOfBreak  // the evidence is in Regressions
	partOfOutage // the evidence is in Outages
)

func (g ground) verdict() Verdict {
	switch {
	case g == partOfOutage:
		return VerdictInfra
	case g == partOfBreak:
		return VerdictRegression
	case g >= passedOnRetry:
		return VerdictFlaky
	}
	return VerdictUndecided
}

// pattern counts the flaky failures of one strain.
type pattern struct {
	failures, episodes, builders int32
	varied                       bool
}

// Reason is one sentence, without a full stop, that names the evidence for the verdict.
func (j *Judgement) Reason(failure int) string {
	found := j.findings[failure]
	switch found.ground {
	case passedOnRetry:
		return "passed on a retry in the same build"
	case passedOnRebuild:
		pass := &j.snapshot.Builds[found.evidence]
		return fmt.Sprintf("passed at the same revision, %s, in build %s of the same builder", plain.Revision(pass.Revision), pass.Number)
	case comesAndGoes:
		return j.patterns[found.evidence].reason()
	case retriedElsewhere:
		return "failed briefly, and in other builds the same failure passed on a retry"
	case flakyKin:
		return "failed briefly, with the same output as a flake of another test"
	case betweenPasses:
		return "failed briefly between passes on this builder, and no other builder or test shows a break there"
	case partOfBreak:
		return j.regressionReason(&j.Regressions[found.evidence])
	case partOfOutage:
		return j.outageReason(&j.Outages[found.evidence])
	case unlandedChange:
		return "failed in a try build (an unlanded change, or a branch that is no main line), and has not passed on the same code"
	case noRunSince:
		return "failed in its newest run on this builder, not as a known flake; a later run will tell"
	case flakeOrShortBreak:
		return "failed in one build, which a break that was quickly mended explains as well as a flake"
	case flakeOrBreak:
	}
	return "failed in several builds close together, too few to tell a break from a flake"
}

func (p pattern) reason() string {
	way := "this way"
	if p.varied {
		way = "with varying output"
	}
	return fmt.Sprintf("failed %s %s on %s, in %s with passes between them", way,
		plain.Count(int(p.failures), "time"), plain.Count(int(p.builders), "builder"), plain.Count(int(p.episodes), "separate spell"))
}

func (j *Judgement) regressionReason(r *Regression) string {
	where := j.snapshot.Builders[r.Builders[0]].Name
	if n := len(r.Builders); n == len(j.snapshot.Builders) && n > 1 {
		where = "all " + plain.Count(n, "builder")
	} else if n > 1 {
		where = plain.Count(n, "builder")
	}
	when := fmt.Sprintf("in every run on %s from %s to %s", where, j.landmark(r.FirstBad), j.landmark(r.LastBad))
	switch {
	case !r.Ended():
		when = fmt.Sprintf("in every run on %s since %s", where, j.landmark(r.FirstBad))
	case j.landmark(r.FirstBad) == j.landmark(r.LastBad):
		when = fmt.Sprintf("on %s at %s", where, j.landmark(r.FirstBad))
	}
	if len(r.Tests) > 1 {
		return fmt.Sprintf("failed %s, together with %s", when, plain.Count(len(r.Tests)-1, "other test"))
	}
	return fmt.Sprintf("failed %s (%s)", when, plain.Count(r.Failures, "build"))
}

func (j *Judgement) outageReason(o *Outage) string {
	where := j.snapshot.Builders[o.Builder].Name
	if o.Worker != "" {
		where += " (worker " + o.Worker + ")"
	}
	return fmt.Sprintf("%s failed together in %s of %s, and nowhere else",
		plain.Count(o.Tests, "test"), plain.Count(len(o.Builds), "build"), where)
}

// landmark names a build by its revision or, without one, by its start.
func (j *Judgement) landmark(id history.BuildID) string {
	build := &j.snapshot.Builds[id]
	return cmp.Or(plain.Revision(build.Revision), build.Time().Format("2006-01-02 15:04"))
}
