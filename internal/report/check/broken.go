package check

import (
	"fmt"
	"slices"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// broken finds a regression of the test that has not ended, and that has reached this place or may yet.
func (c *checker) broken(e evidence, finding *Finding) bool {
	if e.id == report.NoTest {
		return false
	}
	runs := c.RunsOf(e.id)
	for _, regression := range runs.BrokenAt(c.End) {
		if !c.onBranch(regression.Branch) {
			continue
		}
		first := c.Build(regression.FirstBad)
		reached := slices.ContainsFunc(regression.Builders, func(id history.BuilderID) bool {
			return c.isLike(c.Builders[id])
		})
		if !reached && (len(regression.Builders) == 1 || runs.Between(first.Time(), c.End, c.peers...).Runs > 0) {
			continue
		}
		finding.Answer = AlreadyBroken
		finding.Reason = fmt.Sprintf("It has failed%s in every build of %s since %s", onBranch(regression.Branch),
			plain.Count(len(regression.Builders), "builder"), when(first))
		if !c.failedAlike(e, regression.LastBad) {
			finding.Reason += ", though with other output than here"
		}
		return true
	}
	return false
}

// failedAlike is false only if the test's output in a build is known, and differs from the fresh one.
func (c *checker) failedAlike(e evidence, build history.BuildID) bool {
	first, end := c.History.FailuresOf(e.id)
	return !slices.ContainsFunc(c.History.Failures[first:end], func(f history.FailureRecord) bool {
		signature := &c.History.Signatures[f.Signature]
		return f.Build == build && !signature.Blank && !e.Signature.Blank && signature.Key != e.Signature.Key
	})
}

// failingNow finds that the test's newest run here failed the same way, too lately for a verdict.
func (c *checker) failingNow(e evidence, finding *Finding) bool {
	if e.id == report.NoTest {
		return false
	}
	runs := c.RunsOf(e.id)
	for _, builder := range c.peers {
		for _, run := range runs.Strip(builder, 1) {
			build := c.Build(run.Build)
			if run.Failure < 0 || build.Try || !c.onBranch(build.Branch) || c.Verdicts.Of(run.Failure) != verdict.Undecided ||
				c.History.Signatures[c.History.Failures[run.Failure].Signature].Key != e.Signature.Key {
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
