package publish

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
)

// tree maps the path of each file to its text.
type tree map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// publish streams the CSV files, and writes the others.
func publish(dir string, site tree) (Summary, error) {
	stage, err := Begin(context.Background(), dir)
	if err != nil {
		return Summary{}, err
	}
	var group errgroup.Group
	group.SetLimit(2)
	for path, text := range site {
		group.Go(func() error {
			if strings.HasSuffix(path, ".csv") {
				return stage.Stream(path, func(w io.Writer) error { _, err := io.WriteString(w, text); return err })
			}
			return stage.Write(path, []byte(text))
		})
	}
	_ = group.Wait() // Commit must know of a failure by itself.
	return stage.Commit()
}

func mustPublish(t testing.TB, dir string, site tree) Summary {
	t.Helper()
	summary, err := publish(dir, site)
	must(t, err)
	return summary
}

func put(t *testing.T, dir string, files tree) {
	t.Helper()
	for path, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o666))
	}
}

func read(t *testing.T, dir string) tree {
	t.Helper()
	got := tree{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() || e.Name() == manifestName {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		got[path] = string(data)
		return err
	}))
	return got
}

func expect(t *testing.T, dir string, want tree) {
	t.Helper()
	if diff := cmp.Diff(want, read(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func expectRefusal(t *testing.T, dir string, site tree, want string) {
	t.Helper()
	before := read(t, dir)
	if _, err := publish(dir, site); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%v: got %v, want %q", site, err, want)
	}
	expect(t, dir, before)
}

func TestOnlyChangesAreWritten(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "public")
	large := strings.Repeat("row\n", 50_000)
	mustPublish(t, dir, tree{"same.html": "1", "same.csv": large, "a/new.csv": large + "1", "old/deep/gone.html": "1", "damaged.html": "1"})
	past := time.Unix(1e9, 0)
	for _, name := range []string{"same.html", "same.csv"} {
		must(t, os.Chtimes(filepath.Join(dir, name), past, past))
	}
	put(t, dir, tree{"damaged.html": "x"})

	next := tree{"same.html": "1", "same.csv": large, "a/new.csv": large + "2", "damaged.html": "1"}
	if got, want := mustPublish(t, dir, next), (Summary{Written: 2, Unchanged: 2, Removed: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	expect(t, dir, next)
	for _, name := range []string{"same.html", "same.csv"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || !info.ModTime().Equal(past) {
			t.Errorf("%s was rewritten", name)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "old")); err == nil {
		t.Error("an emptied folder is still there")
	}
}

func TestOtherPeoplesFilesStay(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, tree{"CNAME": "host", ".git/HEAD": "ref", ".nojekyll": "\n"})
	mustPublish(t, dir, tree{"index.html": "1", ".nojekyll": "", "a/replaced.html": "ours"})
	put(t, dir, tree{"a/replaced.html": "theirs", "notes.html": "theirs"})
	mustPublish(t, dir, tree{"index.html": "2"})
	expect(t, dir, tree{"index.html": "2", "CNAME": "host", ".git/HEAD": "ref", ".nojekyll": "\n", "a/replaced.html": "theirs", "notes.html": "theirs"})
	expectRefusal(t, dir, tree{"index.html": "3", "notes.html": "ours"}, `"notes.html" is in the way`)
}

func TestAForeignFolderIsRefused(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, tree{"thesis.tex": "x"})
	expectRefusal(t, dir, tree{"index.html": "1"}, `it holds "thesis.tex"`)
}

func TestABadPathChangesNothing(t *testing.T) {
	dir := t.TempDir()
	mustPublish(t, dir, tree{"index.html": "1"})
	for _, path := range []string{"../out", "a/../../out", "/out", `..\out`, "", ".", "a\nb", ".GIT/config", manifestName, "INDEX.html", "index.html/a", strings.Repeat("long", 100) + "/a"} {
		expectRefusal(t, dir, tree{"index.html": "2", path: "x"}, "cannot")
	}
}

func TestADiscardedFirstRenderLeavesNoFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "public")
	stage, err := Begin(t.Context(), dir)
	must(t, err)
	must(t, stage.Write("index.html", []byte("1")))
	stage.Discard()
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestLinksAndAnEditedManifestLeadNowhere(t *testing.T) {
	outside := t.TempDir()
	dir := filepath.Join(outside, "public")
	put(t, outside, tree{"private/a": "x", "public/CNAME": "x", "public/.git/HEAD": "x"})
	var lines string
	for _, path := range []string{"../private/a", filepath.Join(outside, "private/a"), "link/a", "inner/HEAD", "CNAME", ".git/HEAD", "page.html"} {
		lines += fmt.Sprintf("%08x %s\n", crc32.ChecksumIEEE([]byte("x")), path)
	}
	put(t, dir, tree{manifestName: lines})
	for link, target := range map[string]string{"link": "../private", "inner": ".git", "page.html": "../private/a", stageDir: "../private"} {
		must(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	expectRefusal(t, dir, tree{"link/b": "1"}, "must be a folder")
	mustPublish(t, dir, tree{"page.html": "1"})
	expect(t, outside, tree{"private/a": "x", "public/CNAME": "x", "public/.git/HEAD": "x", "public/page.html": "1"})
}

func TestTheRunAfterAnInterruptedCommitRepairsIt(t *testing.T) {
	dir := t.TempDir()
	mustPublish(t, dir, tree{"a.html": "1", "m.html": "1", "z.html": "1"})
	stage, err := Begin(t.Context(), dir)
	must(t, err)
	for _, path := range []string{"a.html", "b.html", "m.html", "z.html"} {
		must(t, stage.Write(path, []byte("2")))
	}
	must(t, stage.staging.Remove(stage.files["m.html"].staged))
	if _, err := stage.Commit(); err == nil {
		t.Fatal("the commit should have stopped half-way")
	}
	expect(t, dir, tree{"a.html": "2", "b.html": "2", "m.html": "1", "z.html": "1"})
	put(t, dir, tree{stageDir + "/0.tmp": "half", lockName: ""})

	mustPublish(t, dir, tree{"m.html": "3"})
	expect(t, dir, tree{"m.html": "3"})
}

func TestRendersAtOnceDoNotMix(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "public")
	site := func(id string) tree { return tree{"index.html": id, "a/shared.html": id, id + "/own.html": id} }
	var group errgroup.Group
	for i := range 8 {
		group.Go(func() error { _, err := publish(dir, site(strconv.Itoa(i))); return err })
	}
	must(t, group.Wait())
	expect(t, dir, site(read(t, dir)["index.html"]))
}

func BenchmarkPublish(b *testing.B) {
	for _, files := range []int{30, 20_000} {
		site := tree{}
		for i := range files {
			site[fmt.Sprintf("part%d/%d.html", i%5, i)] = strings.Repeat("text", 2500)
		}
		b.Run(fmt.Sprint("new/", files), func(b *testing.B) {
			dir := b.TempDir()
			for i := 0; b.Loop(); i++ {
				mustPublish(b, filepath.Join(dir, strconv.Itoa(i)), site)
			}
		})
		b.Run(fmt.Sprint("unchanged/", files), func(b *testing.B) {
			dir := b.TempDir()
			mustPublish(b, dir, site)
			for b.Loop() {
				mustPublish(b, dir, site)
			}
		})
	}
}
