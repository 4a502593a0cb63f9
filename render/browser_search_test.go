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

	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/report/check"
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
	const flakes, none = "This test is known to flake", "No test has that name"
	const pruning, login = "Linker :: LTO/cache-pruning.s", "tests.test_api.test_login[a]"
	for _, c := range []struct{ query, answer, first string }{
		{"linker/test/LTO/cache-pruning.s", flakes, pruning},
		{`C:\ws\linker\test\LTO\cache-pruning.s:12:3`, flakes, pruning},
		{"FAIL: Linker :: LTO/cache-pruning.s (3 of 12)", flakes, pruning},
		{"LLVM :: CodeGen/X86/add.ll", "no failure", "LLVM :: CodeGen/X86/add.ll | 160 runs, no failure"},
		{"flang/test/Driver/target.c", "no failure", "Flang :: Driver/target.c"},
		{"Driver/target.c", "Several tests", "Clang :: Driver/target.c"},
		{"llvm/test/Driver/target.c", none, ""},
		{"LLVM :: CodeGen/ARM/atomic-add.ll", none, "LLVM :: CodeGen/X86/atomic-add.ll"},
		{"other/test/Net/absent.test", none + ". Nothing like it is on record", ""},
		{"FAILED tests/test_api.py::test_login[a] - ConnectionError", "a known flake", login},
		{"tests/test_api.py::test_login[a] FAILED [ 50%]", flakes, login},
		{"FAILED tests/test_api.py::test_login[a] - KeyError: 'user'", "not on record for the test", login},
		{"FAILED tests/test_api.py::test_login[c]", none, ""},
		{"--- FAIL: TestServe/tls (0.03s)", flakes, "example.org/kiln/web.TestServe/tls"},
		{"--- FAIL: TestServe/h2c (0.03s)", none, ""},
		{"\x1b[0;31m[  FAILED  ] \x1b[mPool.Drains (3 ms)", flakes, "Pool.Drains |"},
		{"CartTest > addsItem() FAILED", flakes, "org.kiln.CartTest.addsItem"},
		{"addsItem(org.kiln.CartTest)  Time elapsed: 0.1 s  <<< FAILURE!", flakes, "org.kiln.CartTest.addsItem"},
		{"[ERROR] org.kiln.CartTest#addsItem", flakes, "org.kiln.CartTest.addsItem"},
		{"test queue::tests::wakes_up ... FAILED", flakes, "queue::tests::wakes_up"},
		{"3/12 Test  #3: smoke ............***Failed    0.02 sec", flakes, "smoke |"},
		{"not ok 3 - the shop takes cards", flakes, "the shop takes cards"},
		{"cache prun", "these words", pruning},
		{"#12", "that name", "#12 Pool.Drains"},
		{"broken.test", "broken now", "Kiln :: Parse/broken.test | 160 runs; 6 regression failures"},

		{strings.Replace(renameOutput, `C:\worker\tmp\lit-c9126f`, "/var/t/tmpqzjx", 1), "is a known flake", "kiln-ld"},
		{strings.Replace(renameOutput, "Permission denied", "No space left", 1), "not on record", "kiln-ld"},
		{strings.Replace(renameOutput, "rename", "remove", 1), "nearly the same as one on record, but for “remove”", ""},
		{strings.Replace(statusOutput, "81234", "5150", 1), "is a known flake", "error: the upload"},
		{strings.Replace(statusOutput, "503", "404", 1), "but for “404”", "error: the upload"},
		{lateLine, "in the output of 1 failure on record", "error: could not bind"},
		{parseOutput, "a real break that is still going on", parseOutput + " | Kiln :: Parse/broken.test"},
		{linkOutput, "a real break that is over", linkOutput + " | Kiln :: Link/mended.test"},
		{"TypeError: cannot read properties of undefined", "Nothing like it is on record", ""},
	} {
		answer, results := b.search(c.query)
		if !strings.Contains(answer, c.answer) || !strings.HasPrefix(results[0], c.first) {
			b.t.Errorf("%q: %s\n%s", c.query, answer, strings.Join(results, "\n"))
		}
	}
}

func testSearchEnter(b *tab) {
	for query, heading := range map[string]string{
		"[  FAILED  ] Pool.Drains (3 ms)":   "Pool.Drains",
		"12":                                "#12",
		renameOutput:                        "cannot rename",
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

// Each error is put to each test, in search and in check.
func testSearchAgreesWithCheck(chromium context.Context, t *testing.T) {
	s := newRunnersFarm(t, "")
	b := openTab(chromium, t, s.render().fileRoot())
	b.open("search.html")
	site, err := config.Load(s.path("site.toml"))
	must(t, err)
	answers := map[check.Answer]int{}
	for _, test := range []string{
		"Linker :: LTO/cache-pruning.s", "LLVM :: CodeGen/X86/atomic-add.ll", "LLVM :: CodeGen/X86/add.ll",
		"Kiln :: Parse/broken.test", "Kiln :: Link/mended.test",
	} {
		for _, output := range []string{
			renameOutput, statusOutput, strings.Replace(statusOutput, "503", "404", 1), parseOutput, linkOutput,
		} {
			step := history.Step{Format: "lit", Failures: []history.Failure{{Test: test, Output: output}}}
			result, err := check.Runs(site, []check.Run{{Step: step}}, check.Origin{}, firstMonday)
			must(t, err)
			checked := result.Failures[0].Answer
			answers[checked]++
			answer, _ := b.search("FAIL: " + test + " (1 of 9)\n" + output)
			if strings.Contains(answer, "known flake") != (checked == check.KnownFlake) ||
				strings.Contains(answer, "broken now") != (checked == check.AlreadyBroken) {
				t.Errorf("%s with %q: check says %s, and search %q", test, output, checked, answer)
			}
		}
	}
	if len(answers) < 4 {
		t.Errorf("check gave only %v", answers)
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
				if !regexp.MustCompile(`is (a known flake|on record)`).MatchString(answer) || results[0] == "" {
					b.t.Errorf("%s: %s", line, answer)
				}
				answer, results = b.search("FAIL: " + failure.Test + " (7 of 400)\n" + line)
				if !regexp.MustCompile(`is (a known flake|on record)`).MatchString(answer) ||
					!strings.HasPrefix(results[0], failure.Test+" |") {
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
		renameOutput: "kiln-ld",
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
