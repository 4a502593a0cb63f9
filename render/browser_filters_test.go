package render

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"flakeboard/internal/history"
)

// newFilterFarm has one flake on five platforms, one that is fixed, and two whose long names differ in the middle.
func newFilterFarm(t *testing.T) *testSite {
	t.Helper()
	long := func(middle string) string { return strings.Repeat("a/", 90) + middle + strings.Repeat("/z", 90) }
	everywhere := plannedTest{"fixed-point", socketOutput, true, every(8, 1, farmBuilds)}
	builds := buildsOf("kiln-arm64-linux", farmBuilds, everywhere,
		plannedTest{"mended", socketOutput, true, every(4, 2, 14*buildsADay)},
		plannedTest{long("north"), socketOutput, true, every(9, 3, farmBuilds)},
		plannedTest{long("south"), socketOutput, true, every(11, 4, farmBuilds)})
	for _, builder := range []string{"kiln-arm-linux", "kiln-arm64-windows", "kiln-arm64-macos", "kiln-riscv64-linux"} {
		builds = append(builds, buildsOf(builder, farmBuilds, everywhere)...)
	}
	s := newSite(t, "")
	s.fill(builds, []history.Issue{flakeReport(11, "Kiln :: Other/unseen.test", 0)})
	s.write("content/twice.md", strings.Repeat("```table\ndata = \"flakes\"\n```\n\n", 2))
	return s
}

func testFilters(chromium context.Context, t *testing.T) {
	b := openTab(chromium, t, newFilterFarm(t).render().fileRoot())
	shows := func(table int, count string, names ...string) {
		t.Helper()
		b.await(fmt.Sprintf(`document.querySelectorAll(".filter [role=status]")[%d].textContent === %q`, table, count))
		shown := b.text(fmt.Sprintf(`[...document.querySelectorAll("tbody")[%d].rows]
			.filter((row) => !row.hidden).map((row) => row.querySelector("a").textContent).join("\n")`, table))
		for _, name := range names {
			if !strings.Contains(shown, name) {
				t.Errorf("%s lacks %s:\n%s", b.text("location.search"), name, shown)
			}
		}
	}
	for query, want := range map[string][]string{
		"":                                  {"4 rows", "north", "south"},
		"platform=linux-riscv64":            {"1 of 4 rows", "fixed-point"},
		"filter=linux-riscv64":              {"1 of 4 rows", "fixed-point"},
		"filter=linux-arm":                  {"1 of 4 rows", "fixed-point"},
		"filter=fixed":                      {"1 of 4 rows", "mended"},
		"filter=untracked":                  {"3 of 4 rows", "fixed-point", "north", "south"},
		"filter=a/a/a/a/a/a/a/a/a/a/a/sout": {"1 of 4 rows", "south"},
		"platform=linux-arm64&status=fixed": {"1 of 4 rows", "mended"},
		"platform=plan9":                    {"0 of 4 rows"},
	} {
		b.open("tests/index.html?" + query)
		shows(0, want[0], want[1:]...)
	}

	b.open("twice.html")
	b.do(chromedp.Focus(chromedp.CSS(`select[name="platform2"]`)), chromedp.KeyEvent(kb.ArrowDown))
	b.await(`location.search === "?platform2=linux-arm"`)
	b.do(chromedp.Reload())
	shows(0, "4 rows")
	shows(1, "1 of 4 rows", "fixed-point")
}

// testPlatformFigures has two tests whose statuses and order on Linux differ from those on the whole farm.
func testPlatformFigures(chromium context.Context, t *testing.T) {
	const early = 14 * buildsADay
	s := newSite(t, "")
	s.fill(slices.Concat(
		buildsOf("kiln-arm64-linux", farmBuilds,
			plannedTest{"bind", socketOutput, false, every(4, 2, early)},
			plannedTest{"parse", "error: the parser ran out of tokens", false, every(6, 1, farmBuilds)}),
		buildsOf("kiln-arm64-windows", farmBuilds,
			plannedTest{"bind", socketOutput, false, every(4, 2, farmBuilds)},
			plannedTest{"parse", "", false, never}),
	), nil)
	b := openTab(chromium, t, s.render().fileRoot())
	// A row is its name, status, harm and last day.
	const shownRows = `[...document.querySelector("tbody").rows].filter((row) => !row.hidden).map((row) =>
		[0, 1, 4, 6].map((column) => row.cells[column].firstChild.textContent).join(" ")).join("; ")`
	shows := func(want string) {
		t.Helper()
		if got := b.text(shownRows); got != want {
			t.Errorf("%s shows %q, want %q", b.text("location.href"), got, want)
		}
	}
	const bind, bindOnLinux, parse = "bind steady 54 10 Apr 2026", "bind fixed 14 15 Mar 2026", "parse steady 27 10 Apr 2026"
	for _, page := range []string{"tests/index.html?", "causes/index.html?"} {
		for query, want := range map[string]string{
			"":                                   bind + "; " + parse,
			"platform=linux-arm64":               parse + "; " + bindOnLinux,
			"platform=linux-arm64&sort=harm":     bindOnLinux + "; " + parse,
			"platform=linux-arm64&status=steady": parse,
			"platform=linux-arm64&status=fixed":  bindOnLinux,
			"filter=linux-arm64+fixed":           bindOnLinux,
			"status=fixed":                       "",
		} {
			b.open(page + query)
			shows(want)
		}
	}

	b.open("tests/index.html?platform=linux-arm64&status=fixed")
	if rate := b.text(`document.querySelector("tbody tr:not([hidden])").cells[3].textContent`); !strings.Contains(rate, "14 of 55") {
		t.Errorf("the rate on Linux is %q", rate)
	}
	b.open("tests/index.html?platform=linux-arm64")
	b.await(`!document.querySelector("td.trend").checkVisibility()`)
	b.do(chromedp.Focus(chromedp.CSS(`select[name="platform"]`)), chromedp.KeyEvent(kb.ArrowUp))
	b.await(`location.search === "" && document.querySelector("td.trend").checkVisibility()`)
	shows(bind + "; " + parse)
}
