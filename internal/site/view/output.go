package view

import (
	"fmt"
	"slices"

	"flakeboard/internal/analysis/flake"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// maxOutputs is how many of its signatures a page shows in full.
const maxOutputs = 6

func platformNames(platforms []report.Counted[*report.Platform]) []string {
	return transform(platforms, func(p report.Counted[*report.Platform]) string { return p.Item.Name })
}

func (v *View) output(way *report.Way) Output {
	platforms := platformNames(way.Platforms)
	output := Output{
		Signature: v.signatureLink(way.Signature), Weak: way.Weak && !way.Blank, Text: way.Output,
		Summary: fmt.Sprintf("%s on %s, last on %s.", verdictCounts(way.Verdicts), listed(platforms, 3), v.dateOf(v.History.Failures[way.Failures[0]].Build)),
	}
	if way.Output != "" && way.OutputBuild != flake.NoBuild {
		output.Build = v.buildLink(way.OutputBuild)
	}
	return output
}

// signatureLink withholds a title, which is a line of output, where site.toml keeps output off the site.
func (v *View) signatureLink(signature history.Signature) Link {
	link := Link{Name: shortName(signature.Title)}
	if !v.Config.FailureOutput.Publish || link.Name == "" {
		link.Name = "Signature " + signature.Key
	}
	if page := v.signatures[signature.Key]; page != nil {
		link.Path = "/" + page.Path
	}
	return link
}

// verdictCounts is like "12 flaky failures and 3 infra failures".
func verdictCounts(verdicts report.Verdicts) string {
	parts := present(
		when(verdicts.Flaky > 0, "%s", plain.Count(verdicts.Flaky, "flaky failure")),
		when(verdicts.Regression > 0, "%s", plain.Count(verdicts.Regression, "regression failure")),
		when(verdicts.Infra > 0, "%s", plain.Count(verdicts.Infra, "infra failure")),
		when(verdicts.Undecided > 0, "%s", plain.Count(verdicts.Undecided, "undecided failure")),
	)
	return listed(parts, len(parts))
}

func (v *View) signatureData(s *report.Signature) (*Signature, error) {
	platforms := platformNames(s.Platforms)
	signature := &Signature{
		Key: s.Key, Title: v.signatureLink(s.Signature).Name,
		Verdict: fmt.Sprintf("This is how %s flaked, %s in all, on %s. It was last seen on %s.", plain.Count(len(s.Tests), "test"),
			plain.Count(len(s.Failures), "time"), listed(platforms, 3), v.dateOf(v.History.Failures[s.Failures[0]].Build)),
	}
	way, err := v.wayOf(s.Tests[0].Item, s)
	if err != nil {
		return nil, err
	}
	signature.Output = v.output(way)
	return signature, nil
}

// wayOf returns the failures of a flaky test that have a signature or, given none, its flakiest.
func (v *View) wayOf(test *report.Test, signature *report.Signature) (*report.Way, error) {
	ways, err := v.flakyWays[test]()
	if err != nil {
		return nil, err
	}
	return ways[max(0, slices.IndexFunc(ways, func(way *report.Way) bool { return signature != nil && way.Page == signature }))], nil
}
