package view

import (
	"fmt"
	"slices"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/chart"
)

// kinds lists the kinds of page. Search lists equally good matches in this order.
func kinds() []kind {
	return []kind{
		causeKind(), signatureKind(), testKind(), issueKind(), platformKind(), builderKind(), ownerKind(), weekKind(),
		quarterKind(), buildKind(),
	}
}

// kind declares a kind of page, such as the pages of tests.
type kind struct {
	// key names a subject in a block, as in test = "Net/bind.test". It is empty if no block has such a subject.
	key string
	// isNumbered means that the key's value is a number, as in issue = 11.
	isNumbered bool
	// find returns the subject that the key's value names.
	find   func(v *View, name string) (Subject, error)
	pages  func(*View) []Page
	search func(*indexer) error
	// tables and charts are keyed by the value of a block's data key.
	tables tableSources
	charts chartSources
}

// Subject is what a page is about, such as one test. The page's blocks show this subject unless they name another.
// It is nil for a page about the whole site. A subject may also implement the optional interfaces below.
type Subject interface {
	// identify returns the key of the subject's kind, the subject's name, and the path of its page.
	identify() (key, name, page string)
	// fill sets the subject's fields in the data for a page's templates.
	fill(v *View, page Page, data *Data, execute Execute) error
}

// badgeSubject is a subject that has a badge.
type badgeSubject interface {
	badge(v *View) (label, message string, tone chart.Tone)
}

// ratedSubject is a subject whose "rate" chart shows its own rate, and not the share of builds that flakes hit.
type ratedSubject interface {
	rateChart(d drawing) *chart.Chart
}

// placeSubject is a platform or a builder.
type placeSubject interface {
	place() *report.Place
}

// flakeSubject is a test or a cause.
type flakeSubject interface {
	// flake returns its figures and its draft issue, which may be nil.
	flake() (*report.Flake, *report.Draft)
	testIDs() []history.TestID
	// runs returns nil for a test that only an issue names.
	runs(v *View) *report.Runs
}

// groupSubject is a group of flaky failures: a cause or a signature.
type groupSubject interface {
	// failures returns the group's key in exports, and indexes into History.Failures, newest first.
	failures() (key string, failures []int32)
	tests() []report.Counted[*report.Test]
	// statusOf returns the status to show for one of the tests.
	statusOf(*report.Test) state.Status
}

// identify is Subject.identify for a subject that may be nil.
func identify(s Subject) (key, name, page string) {
	if s == nil {
		return "", "", ""
	}
	return s.identify()
}

// findNamed returns the item with a name, or an error that lists the first few names.
func findNamed[T any](items []*T, noun, name string, nameOf func(*T) string) (*T, error) {
	if i := slices.IndexFunc(items, func(item *T) bool { return nameOf(item) == name }); i >= 0 {
		return items[i], nil
	}
	return nil, fmt.Errorf("the history has no %s %q%s", noun, name,
		when(len(items) > 0, "; it has %s", listed(transform(items, nameOf), 8)))
}
