// Package prepare turns what the store observed into the history that is analysed. While the store loads, Builds drops
// duplicate builds and repairs times. Then Snapshot adds each builder's platform, which builds are try builds, the
// tests' present names, and each failure's signature.
package prepare

import (
	"flakeboard/internal/analysis/correction"
	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/analysis/prepare/timeline"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/text/secret"
)

// Builds returns the function that repairs a site's stored builds, for store.Filter.
func Builds(site *config.Config) func(*history.StoredBuilds) []history.Omission {
	var sources []string
	for _, source := range site.Sources {
		sources = append(sources, source.Name)
	}
	return func(builds *history.StoredBuilds) []history.Omission { return timeline.Repair(builds, sources) }
}

// Snapshot completes a snapshot in place. Nothing changes the snapshot afterwards.
func Snapshot(s *history.Snapshot, site *config.Config) {
	platform.Assign(s.Builders, site.Platforms)
	markTryBuilds(s, site)
	masker := secret.NewMasker(site.FailureOutput.Mask)
	maskNames(s, masker)
	joinHooks(s)
	joinVaryingNames(s)
	correction.Rename(s, site.Tests)
	joinRenamedTests(s, site.Tests)
	addRunsOfContainers(s)
	removeParentFailures(s)
	confirmRepetitions(s)
	settleRevisions(s)
	signature.Learn(s)
	correction.JoinBlankSignatures(s)
	// Rules and patterns may have been added since the failures were collected.
	for i := range s.Signatures {
		s.Signatures[i].Title = masker.Mask(s.Signatures[i].Title)
	}
}
