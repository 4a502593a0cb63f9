package store_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

// fillEveryTable makes the history that each file in testdata holds. Never change what it stores.
func fillEveryTable(f *fixture) {
	again := f.step("again", history.Named, "a b")
	again.Attempt = 2
	first := build("linux", 1, f.named("a !b -c"), again)
	first.Branch, first.Revision, first.Worker, first.Result = "main", "r1", "worker1", history.ResultWarnings
	try := build("mac", 4, f.step("test", history.Incomplete, "!c"))
	try.Change, try.Platform = "77", "macos-arm64"
	f.put(first, build("linux", 2, f.named("~a c")), build("linux", 3, f.assumed("!a")), try)
	f.write(func(w *store.Writer) {
		f.check(w.PutBuilders("ci", []history.Builder{{Name: "linux", Tags: []string{"fast"}, Host: "Debian"}}))
		f.check(w.PutCommits("ci", []history.Commit{{Revision: "r1", Position: 7, Time: monday()}}))
		f.check(w.SetMarks("ci", map[string]string{"linux": "3"}))
		f.check(w.SetOmissions([]history.Omission{{Source: "ci", Subject: "notes.txt", Reason: "a stray file", Harmless: true}}))
		_, err := w.PutIssues([]history.Issue{{
			Key: "5", Number: 5, Title: "a is flaky", State: "closed", Opened: monday(), Closed: monday().AddDate(0, 0, 1),
			Labels: []string{"flaky"}, Posts: []history.Post{{Author: "user1", Text: "Now and then."}},
		}})
		f.check(err)
	})
}

func TestAReleasedStoreOpensWholeAndCanBeAddedTo(t *testing.T) {
	for _, format := range []int{1, 2} {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) { testReleasedStore(t, format) })
	}
}

func testReleasedStore(t *testing.T, format int) {
	released, fresh := newFixture(t), newFixture(t)
	packed, err := os.Open(fmt.Sprintf("testdata/format-%d.db.gz", format))
	released.check(err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	released.check(err)
	content, err := io.ReadAll(unpacked)
	released.check(err)
	released.check(os.WriteFile(released.path, content, 0o644))
	fillEveryTable(fresh)

	type everything struct {
		Contents  contents
		Builders  []history.BuilderRecord
		Issues    []history.Issue
		Omissions []history.Omission
		Marks     map[string]string
	}
	addAndLoad := func(f *fixture) (e everything) {
		f.put(build("linux", 5, f.named("a !d")))
		f.write(func(w *store.Writer) {
			e.Marks, err = w.Marks("ci")
			f.check(err)
		})
		f.read(store.Filter{}, func(r *store.Reader) { e.Builders, e.Issues, e.Omissions = r.Snapshot.Builders, r.Issues, r.Omissions })
		e.Contents = contentsOf(f, store.Filter{})
		// Format 1 kept a month's first output, and later ones keep a day's last.
		if format == 1 {
			e.Contents.Outputs["a"][0] = e.Contents.Outputs["a"][0][1:]
		}
		return e
	}
	if diff := cmp.Diff(addAndLoad(fresh), addAndLoad(released), cmpopts.IgnoreFields(history.Variant{}, "FormerKey")); diff != "" {
		t.Errorf("the released store differs (-fresh +released):\n%s", diff)
	}
	released.wantStrips(map[string]string{"a": ".RF._", "b": "R____", "c": "_.._f", "d": "___F_"})
}
