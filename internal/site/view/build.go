package view

import (
	"cmp"
	"strings"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// Build is a build with a failure. Templates see this type and the next two, so their names are promised.
type Build struct {
	Number            string
	Builder, Platform Link
	// Answer is a few words on what explains the build, such as "known flake". explanationLooks lists them.
	Answer string
	// URL is the build's address in the CI, or empty.
	URL                                      string
	Started                                  time.Time
	Result, Branch, Revision, Change, Worker string
	PreMerge                                 bool
	// Failures counts the named failures. Errors holds the listed failures, and Unlisted counts those with other errors.
	Failures, Unlisted int
	Errors             []BuildError
}

// BuildError is the failures of a build that have the same error and the same verdict.
type BuildError struct {
	// Title is the error. It is empty if no error was recognised, or if site.toml keeps output off the site.
	Title string
	// Count includes the Unlisted failures.
	Count, Unlisted int
	Failures        []BuildFailure
}

// BuildFailure is one test that failed in a build.
type BuildFailure struct {
	Test                   Link
	Anchor, Answer, Reason string
	// LikeKnownFlake marks an undecided failure whose test has a known flake with the same error.
	LikeKnownFlake bool
	Issue, Cause   *Link
	// Output is the failure's own output. If it is empty, NoOutput is "private", "none", "not kept" or "no room".
	Output, NoOutput string
	// Similar leads to the newest output with the same error, or is nil.
	Similar *Link
}

// explanationLooks holds the words and the colour of each explanation.
var explanationLooks = map[report.Explanation]struct{ words, label string }{
	report.ByRetry:          {"passed on a retry", labelGood},
	report.ByKnownFlake:     {"known flake", labelWarning},
	report.ByFixedFlake:     {"flake, fixed since", labelWarning},
	report.ByUnprovenFlake:  {"probably a flake", labelWarning},
	report.ByMachineFault:   {"machine fault", labelInfra},
	report.ByOutage:         {"outage", labelInfra},
	report.ByUndecided:      {"undecided", labelPlain},
	report.ByBreak:          {"broken", labelBad},
	report.ByMissingResults: {"incomplete results", labelPlain},
	report.ByUnnamedFailure: {"other failure", labelPlain},
	report.ByNoTest:         {"no failed test", labelPlain},
}

// BuildKind is the Kind of a build's page.
const BuildKind = "build"

func buildKind() kind { return kind{pages: (*View).buildPageList} }

func (v *View) buildPageList() []Page {
	return transform(v.PagedBuilds, func(id history.BuildID) Page {
		page := v.BuildPage(id)
		return Page{Path: page, Kind: BuildKind, Section: buildersPath, Subject: buildSubject{id, v.ciLink(id).Name, page}}
	})
}

type buildSubject struct {
	id         history.BuildID
	name, page string
}

func (b buildSubject) identify() (key, name, page string) { return BuildKind, b.name, b.page }

func (b buildSubject) fill(v *View, _ Page, data *Data, _ Execute) error {
	record, builder := v.Build(b.id), v.BuilderOf(b.id)
	build := &Build{
		Number: shortName(record.Number), Answer: explanationLooks[v.ExplainBuild(b.id)].words,
		Builder: linkTo(builder.Name, builder.Path), Platform: linkTo(builder.Platform.Name, builder.Platform.Path),
		URL: webAddress(record.URL()), Started: record.Time(), Result: record.Result.String(), PreMerge: record.Try,
		Branch: shortName(record.Branch), Revision: shortRevision(record.Revision), Change: shortName(record.Change),
		Worker: shortName(record.Worker),
	}
	for _, group := range v.ErrorGroups(b.id) {
		build.Failures += len(group.Failures)
		if group.Listed == 0 {
			build.Unlisted += len(group.Failures)
			continue
		}
		shown, err := v.buildError(group)
		if err != nil {
			return err
		}
		build.Errors = append(build.Errors, shown)
	}
	data.Build = build
	return nil
}

func (v *View) buildError(group report.ErrorGroup) (BuildError, error) {
	lead := int(group.Failures[0])
	shown := BuildError{Count: len(group.Failures), Unlisted: len(group.Failures) - group.Listed}
	learned := &v.History.Signatures[v.History.Failures[lead].Signature]
	for _, i := range group.Failures[:group.Listed] {
		failure := v.buildFailure(int(i))
		if failure.NoOutput == "" {
			output, err := v.OutputOf(int(i))
			if err != nil {
				return shown, err
			}
			failure.Output = excerptAt(output, learned.Title)
			failure.NoOutput = when(strings.TrimSpace(output) == "", "none")
		}
		shown.Failures = append(shown.Failures, failure)
	}
	if !learned.Blank {
		shown.Title, _, _ = strings.Cut(v.ErrorLines(lead), "\n")
		if output := shown.Failures[0].Output; output != "" {
			shown.Title = signature.Quote(output, learned.Title)
		}
	}
	return shown, nil
}

// buildFailure fills in everything but the output.
func (v *View) buildFailure(i int) BuildFailure {
	f, explanation := &v.History.Failures[i], v.ExplainFailure(i)
	failure := BuildFailure{
		Test: Link{Name: shortName(v.History.NameAtTheTime(f))}, Anchor: v.failureAnchor(f.Test),
		Answer: explanationLooks[explanation].words, Reason: v.reason(i),
		LikeKnownFlake: explanation == report.ByUndecided && v.ResemblesKnownFlake(i),
	}
	if test := v.TestOf(f.Test); test != nil {
		failure.Test.Path = "/" + test.Path
	}
	if issue := v.IssueOf(i); issue != nil {
		failure.Issue = new(linkTo(issueName(issue), issue.Path))
	}
	if cause := v.CauseOf(i); cause != nil && "/"+cause.Path != failure.Test.Path {
		failure.Cause = new(causeLink(cause))
	}
	switch kept, shown := v.OutputState(i); {
	case !v.Config.FailureOutput.Publish:
		failure.NoOutput = "private"
	case shown:
	case !kept && signature.IsUnrecorded(v.History.Signatures[f.Signature].Signature):
		failure.NoOutput = "none"
	default:
		failure.NoOutput = cmp.Or(when(kept, "no room"), "not kept")
		if similar, ok := v.NewestShownLike(i); ok {
			failure.Similar = new(v.failureLink(similar))
		}
	}
	return failure
}

// excerptAt shortens a long output, and keeps the line with the error.
func excerptAt(output, title string) string {
	if len(output) <= report.BuildOutputBytes {
		return output
	}
	rest, skipped := signature.OpenAt(output, title)
	return when(skipped > 0, "[%s before this]\n", plain.Count(skipped, "line")) + bothEnds(rest, report.BuildOutputBytes)
}
