package view

import (
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// maxOutputs is how many failure outputs a page shows, one for each signature.
const maxOutputs = 6

func platformNames(platforms []report.Counted[*report.Platform]) []string {
	return transform(platforms, func(p report.Counted[*report.Platform]) string { return p.Item.Name })
}

func (v *View) output(group *report.FailureGroup) Output {
	platforms := platformNames(group.Platforms)
	output := Output{
		Signature: v.signatureLink(group.Signature), Weak: group.Weak && !group.Blank, Text: openAtTitle(group),
		Summary: fmt.Sprintf("%s. Last seen on %s.", verdictCounts(group.Counts)+" on "+listed(platforms, 2),
			v.dateOf(v.History.Failures[group.Failures[0]].Build)),
	}
	if group.Output != "" && group.OutputBuild != history.NoBuild {
		shown := slices.IndexFunc(group.Failures, func(i int32) bool { return v.History.Failures[i].Build == group.OutputBuild })
		output.Build = v.failureLink(int(group.Failures[shown]))
		output.Time, output.Try = v.TimeOf(group.OutputBuild), v.Build(group.OutputBuild).Try
	}
	return output
}

// openAtTitle leaves out the start of an output, where that is long and the failure comes after it.
func openAtTitle(group *report.FailureGroup) string {
	rest, skipped := signature.OpenAt(group.Output, group.Title)
	return when(skipped > 0, "[%s before this]\n", plain.Count(skipped, "line")) + rest
}

// signatureLink links to a signature by its title. A title is a line of output, so the link shows the key
// instead if site.toml keeps output off the site.
func (v *View) signatureLink(signature history.Signature) Link {
	link := Link{Name: shortName(signature.Title)}
	if !v.Config.FailureOutput.Publish || link.Name == "" {
		link.Name = "Error " + signature.Key
	}
	if page := v.signatures[signature.Key]; page != nil && strings.HasPrefix(page.Path, "causes/") {
		link.Path = "/" + page.Path
	}
	return link
}

// verdictCounts is like "12 flaky failures and 3 machine faults".
func verdictCounts(verdicts report.VerdictCounts) string {
	formats := map[verdict.Verdict]string{
		verdict.Flaky: "%s flaky failure%s", verdict.Regression: "%s failure%s while broken", verdict.Infra: "%s machine fault%s",
		verdict.Undecided: "%s undecided failure%s",
	}
	var parts []string
	for _, cause := range shownVerdicts() {
		if verdicts[cause] > 0 {
			parts = append(parts, fmt.Sprintf(formats[cause], plain.Number(verdicts[cause]), when(verdicts[cause] > 1, "s")))
		}
	}
	return listed(parts, len(parts))
}
