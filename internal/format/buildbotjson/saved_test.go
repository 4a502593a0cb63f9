package buildbotjson

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	savedV2 = `{"buildid": 9, "builderid": 3, "buildrequestid": 9, "number": 41, "started_at": 1700000000,
		"complete_at": 1700000090, "results": 2,
		"properties": {"buildername": ["linux", "Builder"], "workername": ["w1", "Worker"],
		"branch": ["refs/heads/main", "Build"], "got_revision": ["abc", "Git"],
		"buildbotURL": ["https://u:p@ci.example.org/b", ""]}}`
	savedV08 = `{"builderName": "win 7", "number": 12, "slave": "s1", "times": [1400000000.7, 1400000060.9],
		"properties": [["got_revision", 5120, "Source"], ["branch", null, "Build"]],
		"logs": [["stdio", "http://old.example.org/builders/win%207/builds/12/steps/a/logs/stdio"]],
		"sourceStamps": [{"branch": "trunk", "changes": [{"number": 77, "revision": "5120", "when": 1399999999}]}]}`

	wantV2  = "linux#41 failure 2023-11-14T22:13:20 1m30s main@abc w1 https://ci.example.org/b/#/builders/3/builds/41"
	wantV08 = "win 7#12 success 2014-05-13T16:53:20 1m0s trunk@5120 s1 " +
		"http://old.example.org/builders/win%207/builds/12"
)

func describeSaved(saved Saved) string {
	parts := []string{saved.Format}
	for _, b := range saved.Builds {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf(
			"%s#%s %s %s %s %s@%s %s %s",
			b.Builder,
			b.Number,
			b.Result,
			b.Start.Format("2006-01-02T15:04:05"),
			b.Duration,
			b.Branch,
			b.Revision,
			b.Worker,
			b.URL,
		)))
		if b.Running {
			parts = append(parts, "running")
		}
	}
	for _, b := range saved.Builders {
		parts = append(parts, fmt.Sprint(b))
	}
	for _, c := range saved.Commits {
		parts = append(parts, fmt.Sprint(c.Revision, " at ", c.Position))
	}
	return strings.Join(parts, "; ")
}

func savedReplies() map[string]string {
	milliseconds := strings.NewReplacer("1700000000", "1700000000000", "1700000090", "1700000090000").Replace(savedV2)
	const (
		v2       = "buildbot-v2"
		v08      = "buildbot-0.8; " + wantV08 + "; 5120 at 77"
		running  = `{"builds": [{"builderid": 3, "number": 1, "started_at": 1700000000, "results": null}]}`
		builders = `{"builders": [{"builderid": 1, "name": "__Janitor"}, {"builderid": 2, "name": "a", "tags": ["x"]}]}`
		changes  = `{"changes": [{"changeid": 5, "revision": "abc"}, {"changeid": 6, "revision": null}]}`
	)
	return map[string]string{
		`{"builds": [` + savedV2 + `], "meta": {}}`: v2 + "; " + wantV2,
		savedV2:             v2 + "; " + wantV2,
		"[" + savedV2 + "]": v2 + "; " + wantV2,
		milliseconds:        v2 + "; " + wantV2,

		running:  v2 + "; #1 unknown 2023-11-14T22:13:20 0s @; running",
		builders: v2 + "; {2 a [x]}",
		changes:  v2 + "; abc at 5",

		savedV08: v08,
		`{"-1": ` + savedV08 + `, "-2": {"error": "Not available"}}`:  v08,
		`{"steps": [{"stepid": 1}], "meta": {}}`:                      v2,
		`{"logs": [], "meta": {"total": 0}}`:                          v2,
		`{"properties": [{"branch": ["main", "Build"]}], "meta": {}}`: v2,
	}
}

func TestParseSaved(t *testing.T) {
	for reply, want := range savedReplies() {
		saved, err := ParseSaved([]byte(reply))
		if diff := cmp.Diff(want, describeSaved(saved)); diff != "" || err != nil {
			t.Errorf("%s: error %v (-want +got):\n%s", reply, err, diff)
		}
	}
}

func TestParseSavedTellsOtherFilesFromDamagedReplies(t *testing.T) {
	for _, other := range []string{"", "null", "[]", "{}", `{"tests": []}`, `{"builds": [{"id": 1}]}`,
		`{"steps": [{"name": "a"}]}`, `log of "builderName"`} {
		if _, err := ParseSaved([]byte(other)); !errors.Is(err, ErrNotReply) {
			t.Errorf("%q: %v", other, err)
		}
	}
	for reply, want := range map[string]string{
		savedV2[:90]:                             "at byte 90",
		savedV08[:50]:                            "at byte 50",
		strings.Replace(savedV2, "41", `"x"`, 1): `string in "number"`,
	} {
		if _, err := ParseSaved([]byte(reply)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v, want %q", reply, err, want)
		}
	}
}

func TestRevisionsAndUnlandedChanges(t *testing.T) {
	for properties, want := range map[string]string{
		`"got_revision": [{"": "abc"}, ""]`:                                        "abc|",
		`"got_revision": [{"llvm": "abc", "lnt": "def"}, ""]`:                      "abc+def|",
		`"got_revision": [null, ""], "revision": ["abc", ""]`:                      "abc|",
		`"branch": ["refs/pull/31/merge", ""]`:                                     "|31",
		`"branch": ["refs/merge-requests/7/head", ""]`:                             "|7",
		`"branch": ["refs/changes/45/12345/2", ""]`:                                "|12345",
		`"branch": ["release/19/x", ""]`:                                           "|",
		`"issue": ["900", ""], "patchset": [2, ""]`:                                "|900/2",
		`"event.type": ["patchset-created", ""], "event.change.number": ["8", ""]`: "|8",
		`"event.type": ["change-merged", ""], "event.change.number": ["8", ""]`:    "|",
	} {
		saved, err := ParseSaved(
			[]byte(`{"builds": [{"builderid": 1, "number": 1, "properties": {` + properties + `}}]}`),
		)
		if err != nil {
			t.Fatal(err)
		}
		if got := saved.Builds[0].Revision + "|" + saved.Builds[0].Change; got != want {
			t.Errorf("%s gives %q, want %q", properties, got, want)
		}
	}
}

func FuzzParseSaved(f *testing.F) {
	for reply := range savedReplies() {
		f.Add([]byte(reply))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		saved, err := ParseSaved(data)
		if (err == nil) != (saved.Format != "") {
			t.Fatalf("format %q with error %v", saved.Format, err)
		}
		for _, b := range saved.Builds {
			if b.Duration < 0 || b.Result.String() == "" || b.URL != "" && !strings.HasPrefix(b.URL, "http") {
				t.Fatalf("%+v", b)
			}
		}
	})
}
