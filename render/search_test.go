package render

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/config"
	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
)

const (
	renameOutput = `kiln-ld: error: C:\worker\tmp\lit-c9126f: cannot rename the cache entry: Permission denied`
	statusOutput = "error: the upload server answered with status 503 to request 81234"
	parseOutput  = "error: expected an expression after the operator"
	linkOutput   = "error: undefined symbol in the relocated section"
	lateLine     = "the janitor swept the remaining quarantined buffers"
	longName     = "[sig-network] Services should keep serving a basic endpoint from pods while the nodes are drained"
	suiteTag     = " [Suite:kiln/conformance/parallel]"
)

// newRunnersFarm has flaky tests named in the style of each runner, a fixed regression and an open regression.
func newRunnersFarm(t *testing.T, settings string) *testSite {
	t.Helper()
	var chatter strings.Builder
	for i := range 300 {
		chatter.WriteString("step " + lettersOf(i) + " done\n")
	}
	tests := []plannedTest{
		{"Linker :: LTO/cache-pruning.s", renameOutput, true, every(8, 1, farmBuilds)},
		{"LLVM :: CodeGen/X86/atomic-add.ll", statusOutput, true, every(9, 2, farmBuilds)},
		{"LLVM :: CodeGen/X86/add.ll", "", false, never},
		{"Clang :: Driver/target.c", "", false, never},
		{"Flang :: Driver/target.c", "", false, never},
		{"tests.test_api.test_login[a]", "E   ConnectionError: the pool is closed", true, every(10, 3, farmBuilds)},
		{"tests.test_api.test_login[b]", "", false, never},
		{"example.org/kiln/web.TestServe/tls", socketOutput, true, every(11, 4, farmBuilds)},
		{"example.org/kiln/web.TestServe", "", false, never},
		{"Pool.Drains", socketOutput + "\n" + chatter.String() + lateLine, true, every(13, 5, farmBuilds)},
		{"Pool.DrainsTwice", "", false, never},
		{"org.kiln.CartTest.addsItem", "", true, every(14, 6, farmBuilds)},
		{"queue::tests::wakes_up", "", true, every(15, 7, farmBuilds)},
		{"smoke", "", true, every(17, 8, farmBuilds)},
		{"the shop takes cards", "", true, every(19, 9, farmBuilds)},
		{longName + suiteTag, "", true, every(21, 10, farmBuilds)},
		{longName + " after a restart" + suiteTag, "", false, never},
		{"Kiln :: Parse/broken.test", parseOutput, false, func(build int) bool { return build >= farmBuilds-6 }},
		{"Kiln :: Link/fixed.test", linkOutput, false, func(build int) bool { return build >= 40 && build < 52 }},
	}
	s := newSite(t, settings)
	s.fill(signed(buildsOf("kiln-x86_64-linux", farmBuilds, tests...)),
		[]history.Issue{flakeReport(12, "Pool.Drains", 0)})
	return s
}

// lettersOf makes a word of a number.
func lettersOf(n int) string {
	word := []byte("wo")
	for ; n > 0; n /= 26 {
		word = append(word, byte('a'+n%26))
	}
	return string(word)
}

// signed gives each failure its extract, as a collection does.
func signed(builds []*history.Build) []*history.Build {
	for _, build := range builds {
		for i := range build.Steps[0].Failures {
			signature.Sign(&build.Steps[0].Failures[i])
		}
	}
	return builds
}

// searchIndex joins the files of the index, and counts them.
func (p published) searchIndex() (text string, files int) {
	var all strings.Builder
	for file, text := range p.files {
		if strings.HasPrefix(file, "data/search") {
			all.WriteString(text)
			files++
		}
	}
	return strings.ToLower(all.String()), files
}

// searchStatuses returns the status word that search shows for each entry of a group, such as "Tests", by name.
func (p published) searchStatuses(t *testing.T, title string) map[string]string {
	t.Helper()
	var groups []struct {
		Title   string
		Entries [][5]string
	}
	must(t, json.Unmarshal([]byte(strings.TrimPrefix(p.files["data/search.js"], "window.flakeboardSearch = ")), &groups))
	statuses := map[string]string{}
	for _, group := range groups {
		for _, entry := range group.Entries {
			if group.Title == title {
				statuses[entry[0]] = entry[4]
			}
		}
	}
	return statuses
}

func TestSearchCopiesTheStatusOfEachPage(t *testing.T) {
	s := newRunnersFarm(t, "")
	site := s.render()
	settings, err := config.Load(s.path("site.toml"))
	must(t, err)
	r, err := report.Open(settings, report.Options{})
	must(t, err)
	defer func() { must(t, r.Close()) }()

	want := map[string]string{}
	for _, name := range r.History.Tests {
		want[name] = ""
	}
	for _, test := range r.Tests {
		want[test.Name] = test.Status.String()
	}
	if got := site.searchStatuses(t, "Tests"); len(r.Tests) == 0 || !maps.Equal(got, want) {
		t.Errorf("search shows %q, and the pages %q", got, want)
	}
}

func TestTheSearchIndexHoldsOnlyOutputThatIsPublished(t *testing.T) {
	words := []string{"janitor", "permission", "expression", "relocated"}
	for settings, wanted := range map[string]bool{
		"":                                  true,
		"[failure_output]\npublish = false": false,
		"[failure_output]\nmask = ['janitor', 'Permission', 'expression', 'relocated']": false,
	} {
		index, files := newRunnersFarm(t, settings).render().searchIndex()
		for _, word := range words {
			if strings.Contains(index, word) != wanted {
				t.Errorf("with %q, holding %q is %v", settings, word, !wanted)
			}
		}
		if files > 6 {
			t.Errorf("a small site's index has %d files", files)
		}
	}
}

func TestMessagesThatNeverRecurMakeFewFiles(t *testing.T) {
	testenv.Slow(t)
	var tests []plannedTest
	for i := range 10 {
		tests = append(tests, plannedTest{"Kiln :: " + lettersOf(i) + ".test", "", true, every(10, i, 4000)})
	}
	builds := buildsOf("kiln-x86_64-linux", 4000, tests...)
	random := rand.New(rand.NewPCG(1, 1))
	for i, build := range builds {
		build.Start = firstMonday.Add(build.Start.Sub(firstMonday) / 10)
		build.Duration /= 10
		failure := &builds[i].Steps[0].Failures[0]
		failure.Output = "error:"
		for range 12 {
			failure.Output += " " + lettersOf(random.IntN(1<<30))
		}
	}
	s := newSite(t, "")
	s.fill(signed(builds), nil)
	summary, err := s.try(Options{})
	must(t, err)
	// Pages of builds have a limit of their own.
	buildPages, err := os.ReadDir(s.path("public/builds/kiln-x86_64-linux"))
	must(t, err)
	if others := summary.Written - len(buildPages); others >= 1000 {
		t.Errorf("the site has %d files apart from the pages of builds", others)
	}
}
