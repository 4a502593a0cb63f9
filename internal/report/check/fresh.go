package check

import (
	"math"
	"slices"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
	"flakeboard/internal/text/secret"
)

// minChance is how likely a flake must make the failures after the first, for them to be its doing.
const minChance = 0.02

// freshFailure is one way in which a test failed in the logs.
type freshFailure struct {
	signature.Fresh
	// name is as the logs give it. Test is the name on record, where that is another.
	name string
	step *history.Step
	// The test failed in so many of its runs in the logs.
	failed, runs int
}

// maskNames gives the tests the names that collect would store.
func maskNames(runs []Run, masker *secret.Masker) {
	renamer := history.Renamer{NewName: masker.MaskName}
	// A run may name 100,000 passes, which matter only if they share a name with a failure.
	holdsSecret := func(f history.Failure) bool { return masker.MaskName(f.Test) != f.Test }
	isNeeded := slices.ContainsFunc(runs, func(run Run) bool { return slices.ContainsFunc(run.Failures, holdsSecret) })
	for i := range runs {
		step := &runs[i].Step
		if isNeeded {
			renamer.Rename(step)
		}
		for i, problem := range step.Problems {
			step.Problems[i] = masker.Mask(problem)
		}
	}
}

// gather keeps each way in which a test failed once, though a log and a report may both tell of it.
func gather(runs []Run, masker *secret.Masker) (failures []*freshFailure) {
	type way struct{ test, key, lines, numbers string }
	type format struct{ test, name string }
	seen := map[way]bool{}
	failed, passed := map[format]int{}, map[format]int{}
	for i := range runs {
		step := &runs[i].Step
		for _, f := range step.Failures {
			if !f.FailsTheRun() {
				continue
			}
			repeated := step.Repetitions[f.Test]
			failed[format{f.Test, step.Format}] += max(1+len(f.Later), int(repeated.Failed))
			if repeated.Pattern == 0 { // Otherwise the passes may be those of another setting.
				passed[format{f.Test, step.Format}] += int(repeated.Runs - repeated.Failed)
			}
			for i, output := range append([]string{f.Output}, f.Later...) {
				attempt := f
				attempt.Output = masker.Mask(output)
				fresh := signature.NewFresh(&attempt)
				w := way{f.Test, attempt.Signature.Key, attempt.Extract.Lines, attempt.Numbers}
				if !seen[w] && (i == 0 || output != "") {
					seen[w] = true
					failures = append(failures, &freshFailure{Fresh: fresh, name: f.Test, step: step})
				}
			}
		}
	}
	// Only runs of one format are surely separate runs.
	for _, f := range failures {
		f.failed = failed[format{f.name, f.step.Format}]
		f.runs = f.failed + passed[format{f.name, f.step.Format}]
		for i := 0; f.failed > 1 && i < len(runs); i++ {
			if runs[i].Format == f.step.Format && runs[i].Passed.Has(f.name) {
				f.runs += max(1, int(runs[i].Repetitions[f.name].Runs))
			}
		}
	}
	return slices.Clip(failures)
}

// isPlausible reports whether a flake, at the most that its rate may be, would fail so many of the runs.
func (f *freshFailure) isPlausible(rate stats.Rate) bool {
	_, p := rate.Interval()
	chance := 0.0
	// The first failure is why the question was asked.
	for n, k := f.runs-1, f.failed-1; k <= n; k++ {
		chance += math.Exp(stats.LogChoose(n, k)) * math.Pow(p, float64(k)) * math.Pow(1-p, float64(n-k))
	}
	return chance >= minChance
}
