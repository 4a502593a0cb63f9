package testenv

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Generated checks the part of a Markdown file between "<!-- generated: NAME -->" and "<!-- end -->".
// If that part differs from text, the test fails. With update, the part is rewritten instead.
func Generated(t testing.TB, path, name, text string, update bool) {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	start, end := "<!-- generated: "+name+" -->", "<!-- end -->"
	before, rest, _ := strings.Cut(string(page), start)
	old, after, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("%s needs the line %s, and after it %s", path, start, end)
	}
	text = "\n\n" + strings.TrimSpace(text) + "\n\n"
	switch {
	case old == text:
	case update:
		if err := os.WriteFile(path, []byte(before+start+text+end+after), 0o644); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("the %s in %s are out of date; run `make docs` (- in the manual, + in the code):\n%s",
			name, path, cmp.Diff(old, text))
	}
}
