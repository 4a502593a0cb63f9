package files

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/config"
	"flakeboard/internal/format/input"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/source/filelist"
	"flakeboard/internal/text/progress"
)

// testSink keeps marks and omissions, and counts builds.
type testSink struct {
	source.Sink
	marks     source.Marks
	omissions []history.Omission
	builds    int
}

func (s *testSink) Marks() source.Marks            { return maps.Clone(s.marks) }
func (s *testSink) Clean(text string) string       { return text }
func (s *testSink) Progress() *progress.Reporter   { return nil }
func (s *testSink) Omit(omission history.Omission) { s.omissions = append(s.omissions, omission) }

func (s *testSink) Put(update source.Update) error {
	maps.Copy(s.marks, update.Marks)
	if update.Build != nil {
		s.builds++
	}
	return nil
}

// sourceOf writes files in this order under a site's results. Each is a name, and any content after a space.
func sourceOf(t *testing.T, files ...string) Source {
	t.Helper()
	// Brackets in the site's own path must not be taken for a glob.
	dir := filepath.Join(t.TempDir(), "site [1]")
	for _, file := range files {
		name, content, _ := strings.Cut(file, " ")
		name = filepath.Join(dir, "results", name)
		if err := errors.Join(
			os.MkdirAll(filepath.Dir(name), 0o755),
			os.WriteFile(name, []byte(content), 0o644),
		); err != nil {
			t.Fatal(err)
		}
	}
	settings := config.Source{Type: config.FilesSource, Name: "results"}
	settings.Paths = []string{filepath.Join(dir, "results", "*")}
	return Source{&config.Config{Dir: dir}, settings}
}

func groupsOf(t *testing.T, files ...string) (*collector, []*group) {
	t.Helper()
	s := sourceOf(t, files...)
	c := &collector{sink: &testSink{marks: source.Marks{}}, marks: source.Marks{}, rules: "any"}
	listed, err := filelist.List(s.Site, s.Config, c.hadFiles, c.sink.Omit)
	if err != nil {
		t.Fatal(err)
	}
	return c, c.groups(listed)
}

func TestEachBuildersNewestBuildComesFirst(t *testing.T) {
	_, groups := groupsOf(t, "a/10/r", "a/11/r", "a/9/r", "a/9.zip", "b/1/r", "b/2/r")
	var got []string
	for _, g := range groups {
		got = append(got, g.number)
	}
	// Within a turn the order goes by the files' times, which may tie.
	turns := []map[string]bool{{got[0]: true, got[1]: true}, {got[2]: true, got[3]: true}, {got[4]: true}}
	want := []map[string]bool{{"11": true, "2": true}, {"10": true, "1": true}, {"9": true}}
	if diff := cmp.Diff(want, turns); diff != "" || len(got) != 5 {
		t.Errorf("the order is %v", got)
	}
}

func TestReadingStopsWithTheContext(t *testing.T) {
	c, groups := groupsOf(t, "a/1/r")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.read(ctx, input.NewReader(""), groups[0]); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatCannotBeOpenedIsTriedAgain(t *testing.T) {
	c, groups := groupsOf(t, "a/1/r")
	sink := &testSink{marks: source.Marks{}}
	c.sink = sink
	if err := os.Remove(groups[0].files[0].Path); err != nil {
		t.Fatal(err)
	}
	contents, err := c.read(t.Context(), input.NewReader(""), groups[0])
	if err := errors.Join(err, c.store(t.Context(), contents)); err != nil {
		t.Fatal(err)
	}
	if len(sink.omissions) != 1 || sink.omissions[0].Harmless || sink.omissions[0].Subject != "results/a/1/r" {
		t.Errorf("omissions: %+v", sink.omissions)
	}
	if c.marks = sink.marks; len(c.marks) == 0 || c.skipIfUnchanged(groups[0]) {
		t.Errorf("the file counts as read, by the marks %q", c.marks)
	}
}

// The marks are as the first release wrote them for these files.
func TestMarksKeepTheirReleasedForm(t *testing.T) {
	released := source.Marks{
		`build "a" "" "7" 0`: `{"198446a887d71527":{"start":1789374600,"dating":3,"branch":"main","revision":"a` +
			`bc","steps":"e6d451ae29323d0c"}}`,
		`file results/a/1/notes.txt`: `{"stamp":"5.18fae27693b40000",` +
			`"describers":"c7eed307e819c379","rules":"9eacff2c7` +
			`a7a00b3","notes":[{"reason":"no test results in a known format","harmless":true}` +
			`]}`,
		`file results/a/1/r.xml`: `{"stamp":"2b.18fae27693b40000",` +
			`"describers":"c7eed307e819c379","rules":"9eacff2c` +
			`7a7a00b3","parts":[{"builder":"a","number":"7","attempt":2,"teller":"198446a887d` +
			`71527","stated":true,"origins":["a8a6c8022b.2.0"],"likeness":"d84023b69231e6c2"}` +
			`]}`,
		`file results/a/1/run.json`: `{"stamp":"5f.18fae27693b40000",` +
			`"describers":"c7eed307e819c379","rules":"9eacff2c` +
			`7a7a00b3"}`,
	}
	s := sourceOf(t, "a/1/notes.txt Hello", `a/1/r.xml <testsuite><testcase name="t"/></testsuite>`,
		`a/1/run.json {"build": 7, "attempt": 2, "revision": "abc", "branch": "main", "time": "2026-09-14T08:30:00Z"}`)
	for _, name := range []string{"notes.txt", "r.xml", "run.json"} {
		if err := os.Chtimes(
			filepath.Join(s.Site.Dir, "results/a/1", name),
			time.Time{},
			time.Unix(1.8e9, 0),
		); err != nil {
			t.Fatal(err)
		}
	}
	fresh, upgraded := &testSink{marks: source.Marks{}}, &testSink{marks: maps.Clone(released)}
	if err := errors.Join(s.Collect(t.Context(), fresh), s.Collect(t.Context(), upgraded)); err != nil {
		t.Fatal(err)
	}
	// These two hashes cover readerVersion.
	raised := strings.NewReplacer("9eacff2c7a7a00b3", "938ac42e813f0524", "e6d451ae29323d0c", "e4a8e5a405b9ed7a")
	for key, mark := range released {
		released[key] = strings.Replace(raised.Replace(mark), `"harmless":true`, `"harmless":true,"unknown":true`, 1)
	}
	delete(fresh.marks, surveyMarkPrefix+"results")
	delete(upgraded.marks, surveyMarkPrefix+"results")
	if diff := cmp.Diff(released, fresh.marks) + cmp.Diff(released, upgraded.marks); diff != "" {
		t.Errorf("-released +written:\n%s", diff)
	}
}
