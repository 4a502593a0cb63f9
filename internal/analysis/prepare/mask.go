package prepare

import (
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
	"flakeboard/internal/text/secret"
)

// Signer returns a function that masks a failure's name and output, and then signs it.
func Signer(masker *secret.Masker) func(*history.Failure) {
	return func(f *history.Failure) {
		f.Test = masker.MaskName(f.Test)
		f.Output = masker.Mask(f.Output)
		signature.Sign(f)
	}
}

// maskNames hides what an earlier release stored, or what site.toml did not yet have a pattern for.
// It must be the first to rename: these former names get no page, and no page lists them.
func maskNames(s *history.Snapshot, masker *secret.Masker) {
	s.Rename(masker.MaskName)
	s.FormerNames = nil
	for i, name := range s.StepNames {
		s.StepNames[i] = masker.MaskName(name)
	}
}
