package buildbot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	fake "flakeboard/internal/source/buildbot/buildbottest"
	"flakeboard/internal/source/buildbot/fakemaster"
	"flakeboard/internal/store"
	"flakeboard/internal/text/progress"
)

// masterSite is a site whose one source is a stand-in master.
type masterSite struct {
	*fake.Server
	t      *testing.T
	master *fakemaster.Master
	dir    string
	// keys are further lines of the source's table.
	keys string
	// access has the fields of the Source other than its Config.
	access Source
}

// hoursAgo counts back from the moment at which every masterSite collects.
func hoursAgo(hours int) time.Time {
	return time.Date(2026, 9, 16, 23, 0, 0, 0, time.UTC).Add(-time.Duration(hours) * time.Hour)
}

func newMasterSite(t *testing.T, master *fakemaster.Master) *masterSite {
	t.Helper()
	access := Source{Now: hoursAgo(0), Backoff: 100 * time.Microsecond}
	return &masterSite{Server: fake.Serve(t, master), t: t, master: master, dir: t.TempDir(), access: access}
}

// collection is how one collection went.
type collection struct {
	// Builds were stored, and LeftOut has what was omitted, other than the harmless.
	Builds  int
	LeftOut []string
	fake.Traffic
	said string
	err  error
}

func (s *masterSite) try(ctx context.Context) collection {
	s.t.Helper()
	path := filepath.Join(s.dir, "site.toml")
	s.must(
		os.WriteFile(
			path,
			fmt.Appendf(nil, "[[source]]\ntype = 'buildbot'\nname = 'ci'\nurl = %q\n%s", s.URL+"/ci/", s.keys),
			0o644,
		),
	)
	site, err := config.Load(path)
	s.must(err)
	writer, err := store.OpenWriter(s.t.Context(), site.Store, false, func() {})
	s.must(err)
	var said strings.Builder
	sink := &storeSink{writer: writer, progress: progress.New(&said)}
	sink.marks, err = writer.Marks("ci")
	s.must(err)
	s.access.Config = site.Sources[0]
	got := collection{err: s.access.Collect(ctx, sink)}
	got.Builds, got.said, got.Traffic = sink.builds, said.String(), s.TakeTraffic()
	slices.SortFunc(sink.omissions, func(a, b history.Omission) int { return strings.Compare(a.String(), b.String()) })
	omissions := slices.Compact(sink.omissions)
	for _, omission := range omissions {
		if !omission.Harmless {
			got.LeftOut = append(got.LeftOut, omission.String())
		}
	}
	writer.Keep()
	s.must(errors.Join(writer.SetOmissions(omissions), writer.Close()))
	return got
}

// storeSink stores what it is given, as the source "ci". Unlike the real one it masks nothing.
type storeSink struct {
	writer   *store.Writer
	progress *progress.Reporter
	marks    source.Marks

	mu        sync.Mutex
	builds    int
	omissions []history.Omission
}

func (s *storeSink) Marks() source.Marks          { return s.marks }
func (s *storeSink) Clean(text string) string     { return text }
func (s *storeSink) Progress() *progress.Reporter { return s.progress }

func (s *storeSink) StoredBuilds(builder string) (map[history.BuildKey]bool, error) {
	return s.writer.StoredBuilds("ci", builder)
}

func (s *storeSink) Omit(omission history.Omission) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.omissions = append(s.omissions, omission)
}

func (s *storeSink) Put(update source.Update) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := errors.Join(s.writer.PutBuilders("ci", update.Builders), s.writer.PutCommits("ci", update.Commits))
	if err != nil || update.Build == nil {
		return errors.Join(err, s.writer.SetMarks("ci", update.Marks))
	}
	for _, step := range update.Build.Steps {
		for i, f := range step.Failures {
			step.Failures[i].Signature = signature.Of(f.Test, f.Kind, f.Output)
		}
	}
	changed, err := s.writer.Put(store.Entry{Source: "ci", Build: update.Build, Marks: update.Marks})
	if changed {
		s.builds++
	}
	return err
}

// collect wants a collection that leaves nothing out.
func (s *masterSite) collect() collection {
	s.t.Helper()
	got := s.try(s.t.Context())
	if got.err != nil || len(got.LeftOut) > 0 {
		s.t.Fatalf("collect: %v, left out %q", got.err, got.LeftOut)
	}
	return got
}

func (s *masterSite) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// load returns the store's contents, and leaves the file free for the next collection.
func (s *masterSite) load() *store.Reader {
	s.t.Helper()
	reader := s.open()
	s.must(reader.Close())
	return reader
}

func (s *masterSite) open() *store.Reader {
	s.t.Helper()
	reader, err := store.Open(filepath.Join(s.dir, "history.db"), store.Filter{Repair: prepare.Builds(&config.Config{})})
	s.must(err)
	return reader
}

// describeBuilds returns a line for each stored build.
func (s *masterSite) describeBuilds(describe func(history.BuildRecord) string) (lines []string) {
	s.t.Helper()
	for _, build := range s.load().Snapshot.Builds {
		lines = append(lines, describe(build))
	}
	return lines
}

func (s *masterSite) wantBuilds(describe func(history.BuildRecord) string, want ...string) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.describeBuilds(describe)); diff != "" {
		s.t.Errorf("builds (-want +got):\n%s", diff)
	}
}

func byNumber(b history.BuildRecord) string   { return b.Number }
func byCoverage(b history.BuildRecord) string { return b.Coverage.String() }
func byCounts(b history.BuildRecord) string {
	return fmt.Sprintf("%d tests, %d failed, %d retried", b.Counts.Tests, b.Counts.Failed, b.Counts.Retried)
}

// passing returns a small green build.
func passing(start time.Time) *fakemaster.Build {
	return buildOf(start, fake.Lit{Tests: 3}.Step("check"))
}

// buildOf returns a build that ends as its worst step does.
func buildOf(start time.Time, steps ...*fakemaster.Step) *fakemaster.Build {
	build := &fakemaster.Build{Start: start, Steps: steps, Properties: map[string]any{}}
	for _, step := range steps {
		build.Result = max(build.Result, step.Result)
	}
	return build
}

func wantMention(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
