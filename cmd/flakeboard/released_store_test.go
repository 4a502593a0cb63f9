package main

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"flakeboard/internal/history"
	fake "flakeboard/internal/source/buildbot/buildbottest"
	"flakeboard/internal/source/buildbot/fakemaster"
)

// release is a released version of flakeboard. Its name is a folder of testdata/released.
type release struct {
	name        string
	storeFormat int
}

// eachRelease runs a test once for each release, in parallel.
func eachRelease(t *testing.T, test func(*testing.T, release)) {
	t.Helper()
	t.Parallel()
	for _, r := range []release{{"a00e058", 1}, {"4c94408", 2}} {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}

// readReleased returns the files of one archive in testdata/released, by name.
// $DASHES stands for "--", which would start a new file in the archive.
func readReleased(t *testing.T, name string) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/released/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = strings.ReplaceAll(string(file.Data), "$DASHES", "--")
	}
	return files
}

// read returns the files of one of the release's archives, such as "theme".
func (r release) read(t *testing.T, name string) map[string]string {
	t.Helper()
	return readReleased(t, r.name+"/"+name)
}

// list returns the lines of one list in the release's interface.txtar.
func (r release) list(t *testing.T, name string) []string {
	t.Helper()
	lines := strings.FieldsFunc(r.read(t, "interface")[name], func(r rune) bool { return r == '\n' })
	if len(lines) == 0 {
		t.Fatalf("there is no list %q", name)
	}
	return lines
}

// isOptional reports whether a template of the release need not be in today's theme.
func (r release) isOptional(t *testing.T, template string) bool {
	t.Helper()
	return slices.Contains(strings.Fields(r.read(t, "interface")["optional-templates"]), template)
}

// inputs returns the files of the shared site.txtar, with the release's additions appended to them.
func (r release) inputs(t *testing.T) map[string]string {
	t.Helper()
	inputs := readReleased(t, "site")
	for name, text := range r.read(t, "interface") {
		if name, isAddition := strings.CutPrefix(name, "site/"); isAddition {
			inputs[name] += text
		}
	}
	return inputs
}

// releasedSite is the site of testdata/released, with its Buildbot.
type releasedSite struct {
	*testSite
	release release
	master  *fakemaster.Master
	server  *fake.Server
}

func releasedDay(day int) time.Time {
	return time.Date(2026, time.September, day, 0, 0, 0, 0, time.UTC)
}

// releasedMaster is the Buildbot that the released store was collected from. Never change its builds.
func releasedMaster(inputs map[string]string) *fakemaster.Master {
	master := &fakemaster.Master{Version: "3.11.7"}
	master.Builder("kiln-arm64-windows")
	master.Builder("tagged").Tags = []string{"freebsd", "x86_64"}
	master.Builder("hosted").Host = "Debian Linux, riscv64"
	revision := func(day int) string { return fmt.Sprintf("a%039d", day) }
	add := func(builder string, day, hour int, log string) {
		result := history.ResultSuccess
		if log == "fail" {
			result = history.ResultFailure
		}
		master.Add(builder, &fakemaster.Build{
			Start:      releasedDay(day).Add(time.Duration(hour) * time.Hour),
			Result:     result,
			Steps:      []*fakemaster.Step{fake.Shell("check", result, inputs["logs/"+log+".log"])},
			Properties: map[string]any{"got_revision": revision(day), "branch": "main", "workername": "w1"},
		})
	}
	for day := 7; day <= 29; day++ {
		master.Changes = append(master.Changes, history.Commit{Revision: revision(day), Time: releasedDay(day)})
		// A failure and then a pass on the same revision is a flake by any rule.
		if day%5 == 0 {
			add("kiln-arm64-windows", day, 1, "fail")
			add("kiln-arm64-windows", day, 2, "pass")
		} else if day%2 == 1 {
			add("kiln-arm64-windows", day, 1, "pass")
		}
	}
	add("kiln-arm64-windows", 29, 2, "quiet")
	add("tagged", 21, 1, "retry")
	add("hosted", 21, 1, "pass")
	add("kiln-arm64-windows-pr", 22, 1, "fail")
	return master
}

// newInputs lays out the inputs as they were when the release collected them.
func (r release) newInputs(t *testing.T) releasedSite {
	t.Helper()
	inputs := r.inputs(t)
	master := releasedMaster(inputs)
	site := releasedSite{newTestSite(t, ""), r, master, fake.Serve(t, master)}
	days := int(time.Since(releasedDay(1)).Hours() / 24)
	placeholders := strings.NewReplacer("$URL", site.server.URL, "$DAYS", strconv.Itoa(days))
	for name, content := range inputs {
		site.writeAt(30, name, placeholders.Replace(content))
	}
	return site
}

// newSite lays out the inputs and the store that the release wrote.
func (r release) newSite(t *testing.T) releasedSite {
	t.Helper()
	site := r.newInputs(t)
	packed, err := os.Open("testdata/released/" + r.name + "/history.db.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	store, err := io.ReadAll(unpacked)
	if err != nil {
		t.Fatal(err)
	}
	site.write("history.db", string(store))
	return site
}

// wantReleasedFacts compares what was observed. Verdicts and signatures may be corrected, and so are left out.
func (s releasedSite) wantReleasedFacts() {
	s.t.Helper()
	for table, text := range s.release.read(s.t, "facts") {
		records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil {
			s.t.Fatal(err)
		}
		var got [][]string
		for _, row := range s.table(table) {
			var cells []string
			for _, column := range records[0] {
				cells = append(cells, row[column])
			}
			got = append(got, cells)
		}
		want := records[1:]
		slices.SortFunc(want, slices.Compare)
		slices.SortFunc(got, slices.Compare)
		if diff := cmp.Diff(want, got); diff != "" {
			s.t.Errorf("export %s (-released +now):\n%s", table, diff)
		}
	}
}

// wantReleasedTexts looks on the site for what no export holds: outputs, comments and omissions.
func (s releasedSite) wantReleasedTexts() {
	s.t.Helper()
	s.want(0, "render")
	pages := s.pagesText()
	for _, text := range []string{
		"serve: /src/net/Socket.cpp:41: void bind()", "the cart was empty after a reload",
		"Two jobs share a port.", "A longer timeout helped.",
		"results/web/notes.txt", "results/web/4/junit.xml",
	} {
		if !strings.Contains(pages, text) {
			s.t.Errorf("no page holds %q", text)
		}
	}
}

func TestTheReleasedStoreOpensWholeAndUnchanged(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		site := r.newSite(t)
		before := site.read("history.db")
		site.wantReleasedFacts()
		site.wantReleasedTexts()
		site.want(0, "check", "logs/pass.log")
		if site.read("history.db") != before {
			t.Error("export, render or check changed the store")
		}
	})
}

// The one report that is cut off makes every collection exit with 3.
func TestCollectingIntoTheReleasedStoreAddsNothingTwice(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		site := r.newSite(t)
		said := site.want(3, "collect").stderr
		if r.storeFormat == 1 {
			wantAll(t, said, "from format 1 to 3", "Regrouped the stored failures")
		}
		site.wantReleasedFacts()
		if fetched := site.server.TakeTraffic().LogBytes; fetched > 0 {
			t.Errorf("%d bytes of logs were fetched again", fetched)
		}

		// A new checkout gives every file a new time, so that all are read again.
		site = r.newSite(t)
		site.want(0, "render")
		signaturePages, _ := fs.Glob(os.DirFS(site.dir), "public/signatures/*.html")
		for name := range r.inputs(t) {
			site.write(name, site.read(name))
		}
		site.want(3, "build")
		for _, page := range signaturePages {
			site.wantFile(page)
		}
		site.wantReleasedFacts()
		site.wantReleasedTexts()
	})
}

// Each case passes only if the source still understands the marks that the release left in the store.
func TestTheReleasedStoresMarksStillHold(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		t.Run("deleted files keep their history", func(t *testing.T) {
			site := r.newSite(t)
			site.remove("nightly.csv")
			site.remove("results/web/4")
			site.want(0, "collect")
			site.wantReleasedFacts()
		})
		t.Run("rows that another export repeats count once", func(t *testing.T) {
			site := r.newSite(t)
			site.write("again.csv", site.read("nightly.csv"))
			site.remove("nightly.csv")
			site.write("site.toml", strings.Replace(site.read("site.toml"), "nightly.csv", "again.csv", 1))
			site.want(3, "collect")
			site.wantReleasedFacts()
		})
		t.Run("a corrected run.json moves its results", func(t *testing.T) {
			site := r.newSite(t)
			const name = "results/web/2/run.json"
			site.write(name, strings.Replace(site.read(name), `"build": 2`, `"build": 20`, 1))
			site.want(3, "collect")
			var numbers []string
			for _, row := range site.table("builds", "--builder", "Web Tests") {
				numbers = append(numbers, row["build"])
			}
			slices.Sort(numbers)
			if want := []string{"1", "20", "3", "4"}; !slices.Equal(numbers, want) {
				t.Errorf("got the builds %q, want %q", numbers, want)
			}
		})
		t.Run("a reset of the Buildbot is noticed", func(t *testing.T) {
			site := r.newSite(t)
			*site.master = fakemaster.Master{Version: site.master.Version}
			site.master.Add("tagged", &fakemaster.Build{Start: releasedDay(30)})
			wantAll(t, site.want(3, "collect").stderr, "reset")
		})
	})
}
