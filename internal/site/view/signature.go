package view

import (
	"slices"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/report"
	"flakeboard/internal/site/table"
)

func signatureKind() kind {
	return kind{
		key: "signature", find: (*View).findSignature,
		tables: tableSources{"signatures": {"test", false, (*query).signatureTable}},
	}
}

type signatureSubject struct{ *report.Signature }

func (s signatureSubject) identify() (key, name, page string) {
	return "signature", "Signature " + s.Key, s.Path
}

func (s signatureSubject) failures() (key string, failures []int32) { return s.Key, s.Failures }

func (s signatureSubject) tests() []report.Counted[*report.Test] { return s.Tests }

func (signatureSubject) statusOf(test *report.Test) state.Status { return test.Status }

// fill has nothing to set: a signature has no page, and is only the subject of blocks.
func (signatureSubject) fill(*View, Page, *Data, Execute) error { return nil }

func (v *View) findSignature(key string) (Subject, error) {
	if i := slices.IndexFunc(v.Signatures, func(s *report.Signature) bool { return s.Key == key || slices.Contains(s.Aliases, key) }); i >= 0 {
		key = v.Signatures[i].Key
	}
	signature, err := findNamed(v.Signatures, "signature", key, func(s *report.Signature) string { return s.Key })
	return signatureSubject{signature}, err
}

func (q *query) signatureTable() listing {
	if q.test() != nil {
		return q.testSignatures()
	}
	type row = *report.Signature
	return list(q.Signatures, "No flake has left any output.",
		text("signature", "Error", func(s row) table.Cell {
			return table.Of(linkSpan(q.signatureLink(s.Signature))).Over(
				details(listed(platformNames(s.Platforms), 3), when(s.Weak, "generic error")))
		}),
		text("tests", "Tests", func(s row) table.Cell {
			return table.Of(table.Join(transform(s.Tests, func(test report.Counted[*report.Test]) table.Span {
				return nameSpan(test.Item.Name, test.Item.Path)
			}), 1)...).SortedBy(float64(len(s.Tests)))
		}),
		figure("failures", "Flaky failures", func(s row) table.Cell { return numberCell(len(s.Failures)) }),
		text("last_seen", "Last seen", func(s row) table.Cell { return q.seenCell(q.History.Failures[s.Failures[0]].Build) }),
		filter("platform", "Platform", func(s row) []string { return platformNames(s.Platforms) }),
	).titled("Errors", q.periodOf(q.Weeks))
}

// testSignatures lists every way in which a test has failed, whatever the verdicts.
func (q *query) testSignatures() listing {
	type row = *report.FailureGroup
	groups, _ := q.FailureGroups(q.test().ID, 0) // Without outputs to load, it cannot fail.
	return list(groups, "No failures.",
		text("signature", "Error", func(g row) table.Cell {
			return table.Of(linkSpan(q.signatureLink(g.Signature))).Over(listed(platformNames(g.Platforms), 3))
		}),
		figure("tests", "Tests", func(row) table.Cell { return numberCell(1) }),
		figure("failures", "Failures", func(g row) table.Cell { return numberCell(len(g.Failures)).Over(verdictCounts(g.Counts)) }),
		text("last_seen", "Last seen", func(g row) table.Cell { return q.seenCell(q.History.Failures[g.Failures[0]].Build) }),
	).hiding("tests").titled("Errors", q.periodOf(q.Weeks))
}

// alike lists the tests that flake with one signature, or through one cause.
func (q *query) alike(group groupSubject) listing {
	type row = report.Counted[*report.Test]
	cause, isCause := group.(causeSubject)
	// A machine fault can hit every test of a farm.
	const mostListed = 1000
	return list(first(group.tests(), mostListed), "",
		text("test", "Test", func(r row) table.Cell { return testCell(r.Item).Over(listed(r.Item.FlakyPlatforms(), 2)) }),
		text("status", "Status", func(r row) table.Cell { return statusCell(group.statusOf(r.Item)) }),
		figure("failures", "Failures with this cause", func(r row) table.Cell { return numberCell(r.Failures) }),
		figure("rate", "Test's rate, all causes", func(r row) table.Cell { return headlineCell(r.Item.Headline, "") }),
		text("issue", "Issue", func(r row) table.Cell { return testTrackerCell(r.Item) }),
	).hiding("rate", when(isCause && cause.OfMachine, "status")).titled("Tests", q.periodOf(q.Weeks))
}
