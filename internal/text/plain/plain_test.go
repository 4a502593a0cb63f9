package plain

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestTextAndLine(t *testing.T) {
	for _, c := range []struct{ name, in, text, line string }{
		{"ordinary", "a :: b  c", "a :: b  c", "a :: b  c"},
		{"line ends", "a\r\nb\rc\r\r\nd\u2028e\tf", "a\nb\nc\nd\ne\tf", "a b c d e f"},
		{"colours", "\x1b[1;31mFAIL\x1b[0m\x1b(B\x1b[K!", "FAIL!", "FAIL!"},
		{"title and link", "\x1b]0;title\a\x1b]8;;https://example.org\x1b\\link", "link", "link"},
		{"unended command", "\x1b]rest\nnext\a", "rest\nnext", "rest next"},
		{"link with an accent", "\x1b]8;;file:///Über\x1b\\é\x1b]8;;\x1b\\!", "é!", "é!"},
		{"cut-off colour", "a\x1b[3", "a", "a"},
		{"controls", "a\x00\b\x7f\u009bb\uffff", "ab", "ab"},
		{"bidi", "\u202egnp.exe\u2069 שלום", "gnp.exe שלום", "gnp.exe שלום"},
		{"invalid", "caf\xe9", "caf\ufffd", "caf\ufffd"},
	} {
		if got := Text(c.in); got != c.text {
			t.Errorf("%s: Text = %q, want %q", c.name, got, c.text)
		}
		if got := Line(c.in); got != c.line {
			t.Errorf("%s: Line = %q, want %q", c.name, got, c.line)
		}
	}
}

func TestClipCountsRunesAndTheEllipsis(t *testing.T) {
	for limit, want := range []string{"", "…", "é…", "éè…", "éèêë", "éèêë"} {
		if got := Clip("éèêë", limit); got != want {
			t.Errorf("Clip to %d = %q, want %q", limit, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for _, c := range [][2]string{
		{Count(0, "build"), "0 builds"},
		{Count(1, "build"), "1 build"},
		{Count(1204, "retry"), "1,204 retries"},
		{Count(999, "day"), "999 days"},
		{Count(2, "branch"), "2 branches"},
		{Number(int64(-123456789)), "-123,456,789"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add("\x1b[31ma\r\n\x1b]0;b\a\xff\u202e")
	f.Fuzz(func(t *testing.T, s string) {
		got := Line(s)
		if !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) || Line(got) != got {
			t.Errorf("Line(%q) = %q", s, got)
		}
	})
}
