// Package prepare completes a snapshot that was loaded from the store, with what
// follows from it and the configuration:
// each builder's platform, which builds are try builds, the tests' present names, and each failure's signature.
package prepare

import (
	"flakeboard/internal/analysis/correction"
	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/text/secret"
)

// Snapshot completes a snapshot in place. It is the last step to change one.
func Snapshot(s *history.Snapshot, site *config.Config) {
	platform.Assign(s.Builders, site.Platforms)
	markTryBuilds(s, site)
	masker := secret.NewMasker(site.FailureOutput.Mask)
	maskNames(s, masker)
	joinVaryingNames(s)
	correction.Rename(s, site.Tests)
	settleRevisions(s)
	signature.Learn(s)
	correction.JoinBlankSignatures(s)
	// Rules and patterns may have been added since the failures were collected.
	for i := range s.Signatures {
		s.Signatures[i].Title = masker.Mask(s.Signatures[i].Title)
	}
}
