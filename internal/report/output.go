package report

import (
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
)

// OutputsOf returns a test's newest outputs by their failure, at most so many of each signature.
func (p *Past) OutputsOf(test history.TestID, most int) (map[int]string, error) {
	outputs := map[int]string{}
	counts := map[history.SignatureID]int{}
	return outputs, p.eachOutput(test, func(failure int) bool {
		counts[p.History.Failures[failure].Signature]++
		return counts[p.History.Failures[failure].Signature] <= most
	}, func(failure int, output string) { outputs[failure] = output })
}

// eachOutput offers the failures of a test whose output was kept, newest first, and visits those that are wanted.
func (p *Past) eachOutput(test history.TestID, wanted func(failure int) bool, visit func(int, string)) error {
	var failure int
	return p.store.EachOutput(test, func(build history.BuildID, variant history.VariantID) (ok bool) {
		failure, ok = p.History.FailureIn(test, build)
		return ok && p.History.Failures[failure].Variant == variant && wanted(failure)
	}, func(_ history.BuildID, output string) { visit(failure, p.masker.Mask(output)) })
}

// ErrorLines returns the title of a failure's signature and the lines that say what went wrong, with secrets masked.
// The failure is an index in History.Failures. The result is empty if site.toml keeps output off the site.
func (p *Past) ErrorLines(failure int) string {
	f := &p.History.Failures[failure]
	learned := p.History.Signatures[f.Signature].Signature
	if !p.Config.FailureOutput.Publish || signature.IsUnrecorded(learned) {
		return ""
	}
	return p.masker.Mask(signature.WithValues(learned.Title + "\n" + p.History.Variants[f.Variant].Lines))
}
