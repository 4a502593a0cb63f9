package report

import (
	"strings"
	"testing"
)

// People link to these pages from their issues, so a change here breaks a promise.
func TestPagePathsNeverChange(t *testing.T) {
	for name, want := range map[string]string{
		"windows-arm64":                      "tests/windows-arm64.html",
		"test_os":                            "tests/test_os.html",
		"147309":                             "tests/147309.html",
		"Flang :: Driver/solid.c":            "tests/flang-driver-solid-c-e5b1211c7d.html",
		"con":                                "tests/con-1143da2bc5.html",
		"index":                              "tests/index-1bc04b5291.html",
		"../../up":                           "tests/up-29b1894910.html",
		"テスト":                                "tests/8a535a3f4d.html",
		strings.Repeat("deep/", 20) + "x.ll": "tests/deep-deep-deep-deep-deep-deep-deep-deep-deep-deep-deep-x-ll-c3a9976c03.html",
	} {
		if got := pagePath("tests", name); got != want {
			t.Errorf("%q is at %s, want %s", name, got, want)
		}
	}
}

func TestNoTwoNamesShareAPage(t *testing.T) {
	long := strings.Repeat("x", 100)
	taken := map[string]string{}
	for _, name := range []string{"a-b", "a b", "A-B", "a/b", "", "-", "a" + long, "b" + long, "Flang :: Driver/solid.c", "flang-driver-solid-c-e5b1211c7d"} {
		path := strings.ToLower(pagePath("tests", name))
		if other, ok := taken[path]; ok {
			t.Errorf("%q and %q are both at %s", name, other, path)
		}
		taken[path] = name
	}
}
