package render

import (
	"context"
	"fmt"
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
