package report

import "flakeboard/internal/analysis/signature"

// ErrorLines returns the title of a failure's signature and the lines that say what went wrong, with secrets masked.
// The failure is an index in History.Failures. The result is empty if site.toml keeps output off the site.
func (r *Report) ErrorLines(failure int) string {
	f := &r.History.Failures[failure]
	learned := r.History.Signatures[f.Signature].Signature
	if !r.Config.FailureOutput.Publish || signature.IsUnrecorded(learned) {
		return ""
	}
	return r.masker.Mask(signature.WithValues(learned.Title + "\n" + r.History.Variants[f.Variant].Lines))
}
