package view

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestANarrowIntervalKeepsTwoEnds(t *testing.T) {
	if got, want := (Rate{143108, 614654}).Interval(), "23.1–23.4%"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	got := bothEnds("first\n"+strings.Repeat("é", 500)+"\nlast", 101)
	if got != "first\n[…]\nlast" {
		t.Errorf("got %q", got)
	}
	if got := bothEnds(strings.Repeat("é", 500), 102); !utf8.ValidString(got) || len(got) > 110 {
		t.Errorf("one long line: got %q", got)
	}
}

func TestAReportIsCutToFitALinkOutsideItsFence(t *testing.T) {
	body := "The facts.\n\n```text\n" + strings.Repeat("output | line\n", 100) + "```\n"
	if got := fitAddress(body, "mark", 5000); got != body {
		t.Errorf("a report that fits became %q", got)
	}
	got := fitAddress(body, "mark", 500)
	if len(url.QueryEscape(got)) > 500 || !strings.HasPrefix(got, "The facts.") || strings.Contains(got, "```") {
		t.Errorf("got %q", got)
	}
}
