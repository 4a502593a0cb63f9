package report

import (
	"flakeboard/internal/history"
	"flakeboard/internal/text/shuffle"
)

// ShuffleOf returns the runner's options that repeat the order of tests in a test's newest flaky failure with a seed,
// such as "-shuffle=42". It returns "" if no recent failure has a seed, or if site.toml keeps output off the site.
func (p *Past) ShuffleOf(test history.TestID) (options string, err error) {
	if !p.Config.FailureOutput.Publish {
		return "", nil
	}
	tried := 0
	isWanted := func(build history.BuildID, _ history.VariantID) bool {
		failure, ok := p.History.FailureIn(test, build)
		if options != "" || tried == seededOutputs || !ok || !p.Verdicts.Counts(failure) {
			return false
		}
		tried++
		return true
	}
	err = p.store.EachOutputAndShuffle(test, isWanted, func(_ history.BuildID, output, fromLog string) {
		// Masking is slow, and few outputs have a seed.
		if options = fromLog; options == "" && shuffle.Options([]byte(output)) != "" {
			options = shuffle.Options([]byte(p.masker.Mask(output)))
		}
	})
	return options, err
}
