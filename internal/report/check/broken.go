package check

import (
	"fmt"
	"slices"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// broken finds a break of the test that has not ended, and that has reached this place or may yet.
func (j *judge) broken(e evidence, finding *Finding) bool {
	for _, regression := range slices.Backward(j.Judgement.Regressions) {
		if regression.Ended() || !slices.Contains(regression.Tests, e.id) || !j.onBranch(regression.Branch) {
			continue
		}
		first := j.Build(regression.FirstBad)
		reached := slices.ContainsFunc(regression.Builders, func(id history.BuilderID) bool { return j.isLike(j.Builders[id]) })
		if !reached && (len(regression.Builders) == 1 || j.RunsOf(e.id).Between(first.Time(), j.End, j.peers...).Runs > 0) {
			continue
		}
		finding.Answer = AlreadyBroken
		finding.Reason = fmt.Sprintf("It has failed%s in every build of %s since %s", onBranch(regression.Branch),
			plain.Count(len(regression.Builders), "builder"), when(first))
		if !j.failedAlike(e, regression.LastBad) {
			finding.Reason += ", though with other output than here"
		}
		return true
	}
	return false
}

// failedAlike is false only if the test's output in a build is known, and differs from the fresh one.
func (j *judge) failedAlike(e evidence, build history.BuildID) bool {
	first, end := j.History.FailuresOf(e.id)
	return !slices.ContainsFunc(j.History.Failures[first:end], func(f history.FailureRecord) bool {
		signature := &j.History.Signatures[f.Signature]
		return f.Build == build && !signature.Blank && !e.Signature.Blank && signature.Key != e.Signature.Key
	})
}

// failingNow finds that the test's newest run here failed the same way, too lately for a verdict.
func (j *judge) failingNow(e evidence, finding *Finding) bool {
	if e.id == report.NoTest {
		return false
	}
	runs := j.RunsOf(e.id)
	for _, builder := range j.peers {
		for _, run := range runs.Strip(builder, 1) {
			build := j.Build(run.Build)
			if run.Failure < 0 || build.Try || !j.onBranch(build.Branch) || j.Judgement.Verdict(run.Failure) != flake.VerdictUndecided ||
				j.History.Signatures[j.History.Failures[run.Failure].Signature].Key != e.Signature.Key {
				continue
			}
			finding.Answer = AlreadyBroken
			finding.Reason = fmt.Sprintf("It failed the same way%s in the newest build of %s, %s; a later run will tell a break from a flake",
				onBranch(build.Branch), builder.Name, when(build))
			return true
		}
	}
	return false
}
