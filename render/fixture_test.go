package render

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

// testSite is a site in a temporary folder, whose store a test fills itself.
type testSite struct {
	t   *testing.T
	dir string
	log bytes.Buffer
}

const baseURL = "https://example.org/flakes/"

// newSite takes the top-level keys of site.toml, which tables may follow.
func newSite(t *testing.T, settings string) *testSite {
	t.Helper()
	s := &testSite{t: t, dir: t.TempDir()}
	s.configure(settings)
	s.fill(nil, nil)
	return s
}

func (s *testSite) configure(settings string) {
	s.write("site.toml", settings+"\n[[source]]\ntype = \"files\"\npaths = [\"results\"]\n")
}

func (s *testSite) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *testSite) write(name, text string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	must(s.t, os.WriteFile(s.path(name), []byte(text), 0o644))
}

func (s *testSite) fill(builds []*history.Build, issues []history.Issue, omissions ...history.Omission) {
	s.t.Helper()
	writer, err := store.OpenWriter(s.t.Context(), s.path("history.db"), false, func() {})
	must(s.t, err)
	writer.Keep()
	for _, build := range builds {
		_, err := writer.Put(store.Entry{Source: "results", Build: build})
		must(s.t, err)
	}
	_, err = writer.PutIssues(issues)
	must(s.t, err)
	must(s.t, writer.SetOmissions(omissions))
	must(s.t, writer.Close())
}

func (s *testSite) try(options Options) (Summary, error) {
	s.log.Reset()
	options.Config, options.Log = s.path("site.toml"), &s.log
	return Site(s.t.Context(), options)
}

// render writes the site, checks its links, and returns its files.
func (s *testSite) render() published {
	s.t.Helper()
	summary, err := s.try(Options{})
	must(s.t, err)
	site := readPublished(s.t, summary.Output)
	site.crawl()
	return site
}

// published is a site's files, by path.
type published struct {
	t     *testing.T
	dir   string
	files map[string]string
}

func readPublished(t *testing.T, dir string) published {
	t.Helper()
	site := published{t, dir, map[string]string{}}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(path, ".") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		site.files[path] = string(data)
		return err
	}))
	return site
}

// find returns the path of the one file that matches a glob.
func (p published) find(glob string) string {
	p.t.Helper()
	found, err := fs.Glob(os.DirFS(p.dir), glob)
	if err != nil || len(found) != 1 {
		p.t.Fatalf("%s matches %q (%v)", glob, found, err)
	}
	return found[0]
}

// has wants a file to hold each text, or to lack it if it starts with an exclamation mark and a space.
func (p published) has(glob string, texts ...string) {
	p.t.Helper()
	file := p.files[p.find(glob)]
	for _, text := range texts {
		text, unwanted := strings.CutPrefix(text, "! ")
		if strings.Contains(file, text) == unwanted {
			p.t.Errorf("%s: holding %q is %v\n%.3000s", glob, text, unwanted, file)
		}
	}
}

// firstMonday starts 2026-W10.
var firstMonday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

const buildsADay = 4

// plannedTest fails with its output, in the builds for which fails is true.
type plannedTest struct {
	name, output string
	retried      bool
	fails        func(build int) bool
}

func never(int) bool { return false }

// every is true once in so many builds, before the build numbered end.
func every(period, offset, end int) func(int) bool {
	return func(build int) bool { return build%period == offset && build < end }
}

// buildsOf makes a builder's builds, each an hour long, from firstMonday on.
func buildsOf(builder string, count int, tests ...plannedTest) []*history.Build {
	names := history.NewNames()
	var builds []*history.Build
	for i := range count {
		build := &history.Build{
			BuildKey: history.BuildKey{Builder: builder, Number: strconv.Itoa(i + 1)},
			Start:    firstMonday.Add(time.Duration(i) * 24 * time.Hour / buildsADay), Duration: time.Hour, Result: history.ResultSuccess,
			Branch: "main", Revision: fmt.Sprintf("%010x%030d", i, 0), Worker: "worker" + strconv.Itoa(i%2), URL: "https://ci.example.org/builds/" + strconv.Itoa(i+1),
		}
		step := history.Step{Origin: "log", Name: "test", Format: "lit", Coverage: history.Named, Passed: names.NewSet()}
		for _, test := range tests {
			step.Counts.Tests++
			switch {
			case !test.fails(i):
				step.Passed.Add(test.name)
				continue
			case test.retried:
				step.Counts.Retried++
			default:
				step.Counts.Failed++
				build.Result = history.ResultFailure
			}
			step.Failures = append(step.Failures, history.Failure{
				Test: test.name, Retried: test.retried, Output: test.output, Signature: signature.Of(test.name, history.KindFail, test.output),
			})
		}
		build.Steps = []history.Step{step}
		builds = append(builds, build)
	}
	return builds
}

// flakeReport is an issue about one test, closed so many days after firstMonday unless that is zero.
func flakeReport(number int, test string, closedOnDay int) history.Issue {
	issue := history.Issue{
		Key: strconv.Itoa(number), Number: number, Title: test + " is flaky on Windows", State: "open", Opened: firstMonday.AddDate(0, 0, 2),
		URL:   "https://example.org/kiln/issues/" + strconv.Itoa(number),
		Posts: []history.Post{{Author: "user1", Text: "`" + test + "` fails intermittently on Windows."}},
	}
	if closedOnDay > 0 {
		issue.State, issue.Closed = "closed", firstMonday.AddDate(0, 0, closedOnDay)
	}
	return issue
}

const (
	socketOutput = "error: could not bind the listening socket: address already in use"
	farmBuilds   = 40 * buildsADay
)

// newFarm is 40 days of two builders. On Windows, one fix holds and one does
// not, two untracked tests flake alike, and one test is broken at the end.
func newFarm(t *testing.T, settings string) *testSite {
	t.Helper()
	tests := []plannedTest{
		{"Kiln :: Net/bind.test", socketOutput, false, every(8, 1, farmBuilds)},
		{"Kiln :: Net/listen.test", socketOutput, true, every(16, 3, farmBuilds)},
		{"Kiln :: Cache/mended.test", "error: the cache entry is stale after pruning", true, every(4, 2, 14*buildsADay)},
		{"Kiln :: Cache/unmended.test", "error: the cache lock was not released in time", true, every(10, 4, farmBuilds)},
		{"Kiln :: Parse/broken.test", "error: expected an expression after the operator", false, func(build int) bool { return build >= farmBuilds-6 }},
		{"Kiln :: Parse/sound.test", "", false, never},
	}
	builds := buildsOf("kiln-arm64-windows", farmBuilds, tests...)
	for i := range tests {
		tests[i].fails = never
	}
	s := newSite(t, settings)
	s.fill(append(builds, buildsOf("kiln-x86_64-linux", farmBuilds, tests...)...),
		[]history.Issue{flakeReport(11, "Kiln :: Cache/mended.test", 14), flakeReport(12, "Kiln :: Cache/unmended.test", 14)})
	return s
}

// marker is in every hostile text, so that a test can find where it went.
const marker = "zz9"

const hostile = marker + ` </script></title></svg><img src=x onerror="window.hacked=1"><script>window.hacked=1</script> | a | ` + "`b` ``` " +
	`[c](javascript:window.hacked=1) ![d](https://example.com/d.png) **e** 'f' "g" ../../h {a|b} __f__ @user1 #99 ]]> &amp; שלום ` + "\u202eright\x1b[31m\n# i"

// newHostileFarm puts hostile text wherever a source can.
func newHostileFarm(t *testing.T) *testSite {
	t.Helper()
	long := hostile + strings.Repeat("x", 2000)
	output := "error: " + hostile + "\n```\n```table\ndata = \"x\"\n```\n" + long
	builds := buildsOf(hostile, 60,
		plannedTest{hostile, output, false, every(5, 1, 60)},
		plannedTest{long, output, true, every(7, 2, 60)},
		plannedTest{"../../../" + marker, "", true, every(9, 2, 60)},
		plannedTest{hostile + " broken", "error: broken " + hostile, false, func(build int) bool { return build > 54 }})
	for _, build := range builds {
		build.Platform, build.Worker, build.Branch, build.Revision = hostile, hostile, hostile, hostile+build.Number
		build.Number, build.URL = hostile+build.Number, "javascript:window.hacked=1"
	}
	builds[1].URL = `https://ci.example.org/a b)"><img src=x>|`
	issue := flakeReport(7, "../../../"+marker, 3)
	issue.Title, issue.URL, issue.Labels = "flaky "+long, "javascript:window.hacked=1", []string{"flaky"}
	issue.Posts = append(issue.Posts, history.Post{Author: hostile, Text: output})
	s := newSite(t, "title = "+strconv.Quote(marker+" <b>|`</title>")+"\nbase_url = \""+baseURL+"\"\n[tracker]\nurl = \"https://example.org/kiln\"")
	s.fill(builds, []history.Issue{issue}, history.Omission{Source: hostile, Subject: hostile, Reason: hostile})
	return s
}
