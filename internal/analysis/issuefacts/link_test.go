package issuefacts

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

const assertion = "opt: /src/lib/Fold.cpp:12: void fold(): Assertion `Width != 0 && \"empty vector\"' failed."

// smallHistory is one builder with builds 1 to 4, which started on 1 to 4 March.
func smallHistory() *history.Snapshot {
	s := &history.Snapshot{
		Builders: []history.BuilderRecord{{Builder: history.Builder{Name: "quick"}, End: 4}},
		Tests:    []string{"LLVM :: ARM/add.ll", "LLVM :: X86/add.ll", "LLVM :: X86/fold.ll", "LLVM :: X86/mul.ll", "login", "the cart adds an item"},
		Numbers:  []string{""},
		Variants: []history.Variant{
			{Signature: signature.Of("", history.KindCrash, crashOf("a.f90", 1))},
			{Signature: signature.Of("", history.KindFail, assertion)},
		},
		Failures: []history.FailureRecord{
			{Test: 0, Build: 2}, {Test: 1, Build: 0}, {Test: 2, Build: 3, Variant: 1}, {Test: 3, Build: 0}, {Test: 3, Build: 1}, {Test: 3, Build: 2},
			{Test: 5, Build: 0},
		},
	}
	for day := 1; day <= 4; day++ {
		s.Builds = append(s.Builds, history.BuildRecord{
			Number: strconv.Itoa(day), Start: march(day).Unix(),
			Labels: &history.Labels{URLPattern: "https://ci.example.org/#/builders/7/builds/" + history.NumberMark},
		})
	}
	signature.Learn(s)
	return s
}

func march(day int) time.Time { return time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC) }

func describe(s *history.Snapshot, links Links) string {
	var parts []string
	for _, link := range links.Tests {
		parts = append(parts, fmt.Sprintf("%s by %s", withoutSuite(s.Tests[link.Test]), link.How))
	}
	for _, group := range links.Groups {
		if len(group) > 0 {
			parts = append(parts, fmt.Sprintf("one of %d", len(group)))
		}
	}
	for _, test := range links.Missing {
		parts = append(parts, test.Name+" missing")
	}
	return strings.Join(parts, ", ")
}

func TestLinks(t *testing.T) {
	const build = "http://ci.example.org/#builders/7/builds/"
	s := smallHistory()
	linker := NewLinker(s)
	for text, want := range map[string]string{
		"llvm/test/X86/fold.ll is flaky":                             "X86/fold.ll by name",
		"the cart adds an item is flaky on firefox":                  "the cart adds an item by name",
		"Flaky tests\nAfter `login`, `the cart adds an item` fails.": "the cart adds an item by name",
		"X86/fold.ll fails":                                          "X86/fold.ll by name",
		"bugs/mine.ll fails":                                         "",
		"add.ll is flaky":                                            "one of 2",
		"add.ll is flaky\n" + build + "1":                            "X86/add.ll by build link",
		"fold.ll is flaky\n" + build + "2":                           "X86/fold.ll by name",
		"Flaky bot\n" + build + "2/steps/4":                          "X86/mul.ll by build link",
		"Flaky bot\n" + build + "1":                                  "",
		"Flaky bot\n" + build + "1 and " + build + "3":               "X86/mul.ll by build link",
		"Flaky bot\nhttp://old.example/builders/quick/builds/2":      "X86/mul.ll by build link",
		"Flaky bot\nhttp://other.example/#/builders/7/builds/2":      "",
		"Flaky bot\n'''\n" + assertion + "\n'''":                     "X86/fold.ll by signature",
		"Flaky bot\n'''\n" + crashOf("b.f90", 2) + "'''":             "",
	} {
		if got := describe(s, linker.Link(Extract(issueOf(text), Options{}), config.IssueRule{})); got != want {
			t.Errorf("%s\n\tgot  %q\n\twant %q", text, got, want)
		}
	}
}

func TestALinkCannotMeanABuildThatCameAfterIt(t *testing.T) {
	issue := issueOf("Flaky bot\nhttps://ci.example.org/#/builders/7/builds/4")
	for day, want := range map[int]int{1: 0, 4: 1} {
		issue.Posts[0].Time = march(day)
		if links := NewLinker(smallHistory()).Link(Extract(issue, Options{}), config.IssueRule{}); len(links.Builds) != want || len(links.Tests) != want {
			t.Errorf("posted on %d March: %+v", day, links)
		}
	}
}

func TestSiteTOMLOverrulesTheText(t *testing.T) {
	s, issue := smallHistory(), issueOf("fold.ll and gone.ll are flaky")
	issue.Number = 7
	rule := RuleFor(issue, []config.IssueRule{
		{Number: 7, Flaky: new(false), Link: []string{"ARM/add.ll"}},
		{Title: issue.Title, Unlink: []string{"llvm/test/X86/fold.ll", "gone.ll"}},
		{Number: 8, Link: []string{"mul.ll"}},
	})
	links := NewLinker(s).Link(Extract(issue, Options{}), rule)
	if got := describe(s, links); got != "ARM/add.ll by site.toml" || links.Flaky {
		t.Errorf("got %q, flaky %v", got, links.Flaky)
	}
}
