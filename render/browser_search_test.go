package render

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"flakeboard/internal/site/search"
	"flakeboard/internal/source/sample"
)

const searchIsDone = `document.querySelector("#results").ariaBusy === "false"`

// search pastes a query into the open search page, and returns its answer, and the text of each result.
func (b *tab) search(query string) (answer string, results []string) {
	b.t.Helper()
	b.text(`document.querySelector("[role=search] input").select()`)
	b.text(fmt.Sprintf(`document.execCommand("insertText", false, %q)`, strings.ReplaceAll(query, "\n", " ")))
	b.await(searchIsDone)
	all := b.text(`[...document.querySelectorAll("#results li")]
		.map((item) => [...item.children].map((part) => part.textContent).join(" | ")).join("\n")`)
	return b.text(`document.querySelector("#answer").textContent`), strings.Split(all, "\n")
}

func testSearch(b *tab) {
	b.open("search.html")
	if requests := strings.Join(b.take(&b.requests), " "); strings.Contains(requests, "data/search") {
		b.t.Error("the index loaded before it was used")
	}
	const match, nearest = `^\d+ match`, `^No exact match.*flakeboard check`
	const pruning, login = "Linker :: LTO/cache-pruning.s", "tests.test_api.test_login[a]"
	for _, c := range []struct{ query, answer, first string }{
		{"linker/test/LTO/cache-pruning.s", match, pruning + " | steady | Test · 160 runs, 20 failures"},
		{`C:\ws\linker\test\LTO\cache-pruning.s:12:3`, match, pruning},
		{"FAIL: Linker :: LTO/cache-pruning.s (3 of 12)", match, pruning},
		{"LLVM :: CodeGen/X86/add.ll", match, "LLVM :: CodeGen/X86/add.ll | Test · 160 runs, no failure"},
		{"flang/test/Driver/target.c", match, "Flang :: Driver/target.c"},
		{"Driver/target.c", "^2 matches", "Clang :: Driver/target.c"},
		{"llvm/test/Driver/target.c", nearest, "Clang :: Driver/target.c"},
		{"LLVM :: CodeGen/ARM/atomic-add.ll", nearest, "LLVM :: CodeGen/X86/atomic-add.ll"},
		{"FAILED tests/test_api.py::test_login[a] - ConnectionError", match, login},
		{"tests/test_api.py::test_login[a] FAILED [ 50%]", match, login},
		{"FAILED tests/test_api.py::test_login[a] - KeyError: 'user'", match, login},
		{"FAILED tests/test_api.py::test_login[z]", nearest, "tests.test_api.test_login["},
		{"--- FAIL: TestServe/tls (0.03s)", match, "example.org/kiln/web.TestServe/tls"},
		{"--- FAIL: TestServe (0.03s)", match, "example.org/kiln/web.TestServe |"},
		{"--- FAIL: TestServe/quic (0.03s)", nearest, "example.org/kiln/web.TestServe"},
		{"\x1b[0;31m[  FAILED  ] \x1b[mPool.Drains (3 ms)", match, "Pool.Drains |"},
		{"CartTest > addsItem() FAILED", match, "org.kiln.CartTest.addsItem"},
		{"addsItem(org.kiln.CartTest)  Time elapsed: 0.1 s  <<< FAILURE!", match, "org.kiln.CartTest.addsItem"},
		{"[ERROR] org.kiln.CartTest#addsItem", match, "org.kiln.CartTest.addsItem"},
		{"test queue::tests::wakes_up ... FAILED", match, "queue::tests::wakes_up"},
		{"3/12 Test  #3: smoke ............***Failed    0.02 sec", match, "smoke |"},
		{"not ok 3 - the shop takes cards", match, "the shop takes cards"},
		{longName, match, longName + suiteTag},
		{"serving a basic endpoint from pods while the nodes are dra", match, longName + suiteTag},
		{`failed: (1m2s) 2026-01-05T10:00:00 "` + longName + suiteTag + `"`, match, longName + suiteTag},
		{"erving a basic endpoint from pods while the nodes are drained after a rest", match, longName + " after"},
		{`failed: (3s) 2026-01-05T10:00:00 "` + longName + ` after a restart"`, match, longName + " after"},
		{"cache prun", match, pruning},
		{"#12", match, "#12 Pool.Drains"},
		{"broken.test", match, "Kiln :: Parse/broken.test"},

		{renameOutput, match, pruning},
		{strings.Replace(renameOutput, `C:\worker\tmp\lit-c9126f`, "/var/t/tmpqzjx", 1), match, pruning},
		{strings.Replace(renameOutput, "Permission denied", "No space left", 1), nearest, pruning},
		{strings.Replace(statusOutput, "81234", "5150", 1), match, "LLVM :: CodeGen/X86/atomic-add.ll"},
		{"FAIL: LLVM :: CodeGen/X86/add.ll (1 of 9)\n" + renameOutput, match, "LLVM :: CodeGen/X86/add.ll"},
		{lateLine, match, "Pool.Drains |"},
		{parseOutput, match, "Kiln :: Parse/broken.test"},
		{linkOutput, match, "Kiln :: Link/fixed.test"},
		{"TypeError: zebras outnumber giraffes", `^No match.*flakeboard check`, ""},
	} {
		answer, results := b.search(c.query)
		if !regexp.MustCompile(c.answer).MatchString(answer) || !strings.HasPrefix(results[0], c.first) {
			b.t.Errorf("%q: %s\n%s", c.query, answer, strings.Join(results, "\n"))
		}
	}
}

func testSearchForBuilds(b *tab) {
	b.open("search.html")
	const withPage, passed = "builds/kiln-x86_64-linux/160.html", "No test failed in this build"
	for _, c := range []struct{ query, answer, link, text string }{
		{"160", "match", withPage, "kiln-x86_64-linux 160"},
		{"#160", "^1 match", withPage, "Build"},
		{"kiln-x86_64-linux 160", "^1 match", withPage, "Build"},
		{"linux build #160", "^1 match", withPage, "Build"},
		{"https://ci.example.org/builds/160", "^1 match", withPage, "Build"},
		{"http://ci.example.org/builds/160/steps/3?line=7", "^1 match", withPage, "Build"},
		{"https://ci.example.org/builds/1", "^1 match", "builders/", passed},
		{"kiln-x86_64-linux 9999", "^No page for that build", "builders/", "not been collected"},
		{"https://ci.example.org/builds/9999", "^No page for that build", "builders/", "not been collected"},
		{"https://other.example.org/builds/160", "^No build on this site", "", ""},
		{"https://upload.server/answered/status/503", "^No build on this site", "", ""},
	} {
		answer, results := b.search(c.query)
		link := b.text(`document.querySelector("#results a")?.getAttribute("href") ?? ""`)
		if !regexp.MustCompile(c.answer).MatchString(answer) || !strings.HasPrefix(link, c.link) ||
			(link == "") != (c.link == "") || !strings.Contains(results[0], c.text) {
			b.t.Errorf("%q: %s\n%s\n%s", c.query, answer, link, results[0])
		}
	}
}

// testSearchInLongHistory has a renamed test, more builds than search lists, and URLs without the build's number.
func testSearchInLongHistory(chromium context.Context, t *testing.T) {
	const count = search.MaxBuilds + 50
	builds := buildsOf("kiln-x86_64-linux", count,
		plannedTest{"Pool.Drains", socketOutput, true, every(500, 100, count)}, plannedTest{"Pool.Fills", "", false, never})
	for i, build := range builds {
		build.URL = fmt.Sprintf("https://ci.example.org/linux/jobs/%d", 700_000+i)
	}
	s := newSite(t, "[[test]]\nname = 'Pool.Drains'\nwas = ['Tank.Empties']\n[[test]]\nname = 'Pool.Fills'\nwas = ['Tank.Loads']")
	s.fill(signed(builds), nil)
	b := openTab(chromium, t, s.render().fileRoot())
	b.open("search.html")
	for query, want := range map[string]string{
		"[  FAILED  ] Tank.Empties (3 ms)": `^Pool.Drains .*Former name: Tank.Empties`,
		"Tank.Loads":                       `^Pool.Fills .*Former name: Tank.Loads`,
		"#20":                              `^kiln-x86_64-linux \| Builder .*too old`,
		"#101":                             `^kiln-x86_64-linux 101 \| Build .*too old to have a page`,
		"https://ci.example.org/linux/jobs/700100": `^kiln-x86_64-linux 101 \| Build`,
		"https://ci.example.org/linux/jobs/700003": `^kiln-x86_64-linux \| Builder`,
	} {
		if answer, results := b.search(query); !regexp.MustCompile(want).MatchString(results[0]) {
			t.Errorf("%q: %s\n%s", query, answer, results[0])
		}
	}
}

func testSearchEnter(b *tab) {
	for query, heading := range map[string]string{
		"[  FAILED  ] Pool.Drains (3 ms)":   "Pool.Drains",
		"12":                                "",
		"kiln-x86_64-linux #160":            "160",
		"linker/test/LTO/cache-pruning.s":   "cache-pruning.s",
		"LLVM :: CodeGen/X86/add.ll":        "",
		"LLVM :: CodeGen/ARM/atomic-add.ll": "",
	} {
		b.open("search.html?" + url.Values{"q": {query}}.Encode())
		b.do(chromedp.KeyEvent(kb.Enter))
		if heading == "" {
			b.await(`document.activeElement.id === "answer"`)
		} else {
			b.await(fmt.Sprintf(`document.querySelector("h1").textContent.includes(%q)`, heading))
		}
	}
}

func testSearchWithoutOutput(chromium context.Context, t *testing.T) {
	b := openTab(chromium, t, newRunnersFarm(t, "[failure_output]\npublish = false").render().fileRoot())
	b.open("search.html")
	if answer, _ := b.search(statusOutput); !strings.Contains(answer, "only names were searched") {
		t.Errorf("the answer is %q", answer)
	}
}

// testSearchForLogs pastes error lines of the sample's logs, with their own addresses and temporary names.
func testSearchForLogs(b *tab, site published) {
	var shown strings.Builder
	for file, text := range site.files {
		if strings.HasSuffix(file, ".md") {
			shown.WriteString(text)
		}
	}
	errorLine := regexp.MustCompile(`(?m)^# \| .*(: error: |ERROR: |Assertion).*(\n# \| ; CHECK.*)?$`)
	pasted := map[string]bool{}
	b.open("search.html")
	for build := range sample.New(sampleFarm).Builds() {
		for _, step := range build.Steps {
			for _, failure := range step.Failures[:min(2, len(step.Failures))] {
				line := errorLine.FindString(failure.Output)
				if line == "" || pasted[failure.Test] || strings.Contains(shown.String(), strings.Split(line, "\n")[0]) {
					continue
				}
				pasted[failure.Test] = true
				answer, results := b.search(line)
				// An error that many tests share is found as a cause, which leads to its tests.
				if all := strings.Join(results, "\n"); !strings.Contains(all, failure.Test) &&
					!strings.Contains(results[0], "| Cause") {
					b.t.Errorf("%s of %s: %s\n%s", line, failure.Test, answer, all)
				}
				answer, results = b.search("FAIL: " + failure.Test + " (7 of 400)\n" + line)
				if !strings.HasPrefix(results[0], failure.Test+" |") {
					b.t.Errorf("%s with %s: %s\n%s", failure.Test, line, answer, results[0])
				}
			}
		}
	}
	if len(pasted) < 20 {
		b.t.Errorf("only %d lines were pasted", len(pasted))
	}
}

func testSearchLoadsLittle(chromium context.Context, t *testing.T) {
	tests := []plannedTest{{"Linker :: LTO/cache-pruning.s", renameOutput, true, every(2, 1, 8)}}
	for i := range 100_000 {
		name := fmt.Sprintf("Suite%d :: Folder%d/%s-%s.test", i%6, i%23, lettersOf(i%701), lettersOf(i/701))
		tests = append(tests, plannedTest{name, "", false, never})
	}
	s := newSite(t, "")
	s.fill(signed(buildsOf("kiln-x86_64-linux", 8, tests...)), nil)
	site := s.render()
	b := openTab(chromium, t, site.fileRoot())
	for query, first := range map[string]string{
		"FAIL: " + tests[77_777].name + " (3 of 12)": tests[77_777].name,
		renameOutput: tests[0].name,
		"wo test":    "Suite",
	} {
		b.open("search.html")
		b.take(&b.requests)
		_, results := b.search(query)
		loaded := 0
		for _, request := range b.take(&b.requests) {
			loaded += len(site.files[strings.TrimPrefix(request, b.root)])
		}
		if !strings.HasPrefix(results[0], first) || loaded == 0 || loaded > 2_000_000 {
			t.Errorf("%s found %s after %d bytes", query, results[0], loaded)
		}
	}
}
