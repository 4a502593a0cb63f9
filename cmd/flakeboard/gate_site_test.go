package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/zstd"

	"flakeboard/internal/report/check"
)

// indexedSite is a rendered site with one flaky test, which prints flake.
func indexedSite(t *testing.T, settings, flake string) *testSite {
	site := newTestSite(t, filesSite+settings)
	plantedFarm{
		builders: []string{linuxBuilder}, builds: 60, tests: []string{"S :: flaky.c", "S :: clean.c"},
		failure: func(_, test string, build int) string {
			if test == "S :: flaky.c" && build%10 == 3 {
				return flake
			}
			return ""
		},
	}.write(site)
	site.want(0, "collect")
	site.want(0, "render")
	return site
}

// jobWith is a CI job's folder. It has no store and no site.toml, only a log in which the flaky test printed output.
func jobWith(t *testing.T, output string) *testSite {
	job := newTestSite(t, "")
	job.write("fresh.log", litLog([]string{"S :: clean.c"}, map[string]string{"S :: flaky.c": output}))
	return job
}

func publicOf(site *testSite) string { return filepath.Join(site.dir, "public") }

// indexText returns all the files of a site's index, unpacked.
func indexText(t *testing.T, site *testSite) string {
	text := site.read("public/" + check.Folder + "index.json")
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	paths, _ := filepath.Glob(filepath.Join(publicOf(site), check.Folder, "*.zst"))
	for _, path := range paths {
		data, err := decoder.DecodeAll([]byte(site.read("public/"+check.Folder+filepath.Base(path))), nil)
		if err != nil {
			t.Fatal(err)
		}
		text += string(data)
	}
	wantAll(t, text, "S :: flaky.c")
	return text
}

func wantNoneOf(t *testing.T, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(strings.ToLower(text), secret) {
			t.Errorf("%q is in:\n%s", secret, text)
		}
	}
}

func TestSiteFlag(t *testing.T) {
	flake := assertion("isFlaky()")
	site, job := indexedSite(t, "", flake), jobWith(t, flake)
	files := http.FileServer(http.Dir(publicOf(site)))
	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}

	t.Run("a folder answers as the store does", func(t *testing.T) {
		for output, code := range map[string]int{flake: 0, assertion("isMine()"): 4} {
			job := jobWith(t, output)
			site.write("fresh.log", job.read("fresh.log"))
			want := site.want(code, "check", "fresh.log", "--format", "json").stdout
			if got := job.want(code, "check", "fresh.log", "--format", "json", "--site", publicOf(site)).stdout; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	})
	t.Run("links use the address", func(t *testing.T) {
		address := serve(files.ServeHTTP)
		wantAll(t, job.want(0, "check", "fresh.log", "--site", address+"/index.html").stdout, address+"/tests/s-flaky-c-")
	})
	t.Run("a second render gives the same bytes", func(t *testing.T) {
		before := indexText(t, site)
		site.want(0, "render")
		if indexText(t, site) != before {
			t.Error("the index changed")
		}
	})
	t.Run("a site that is published between two requests is read again", func(t *testing.T) {
		newer := http.FileServer(http.Dir(publicOf(indexedSite(t, "", assertion("isOther()")))))
		var requests atomic.Int32
		address := serve(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1) == 1 {
				files.ServeHTTP(w, r)
			} else {
				newer.ServeHTTP(w, r)
			}
		})
		wantAll(t, job.want(4, "check", "fresh.log", "--site", address).stdout, "failing in a new way")
	})
	root := site.read("public/" + check.Folder + "index.json")
	for name, c := range map[string]struct{ file, body, want string }{
		"an HTML page":       {"index.json", "<html>Sign in</html>", "is not a flakeboard index"},
		"another version":    {"index.json", `{"Format": "99"}`, "use the version of flakeboard that renders the site"},
		"a damaged shard":    {".zst", "<html>", "does not match index.json"},
		"an unknown builder": {"index.json", strings.Replace(root, `,"Branches":`, `,"Builders":[],"Branches":`, 1), "builder 0"},
	} {
		t.Run(name+" is an error", func(t *testing.T) {
			address := serve(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, c.file) {
					_, _ = w.Write([]byte(c.body))
				} else {
					files.ServeHTTP(w, r)
				}
			})
			wantAll(t, job.want(1, "check", "fresh.log", "--site", address).stderr, address+"/"+check.Folder, c.want)
		})
	}
}

func TestSiteFlagWithoutPublishedOutput(t *testing.T) {
	const flake = "error: the zebra escaped with code 3\nnote: look in the paddock"
	site := indexedSite(t, "\n[failure_output]\npublish = false\n[[verdict]]\noutput = 'giraffe'\nis = 'flaky'\nwhy = 'known'\n", flake)
	wantNoneOf(t, indexText(t, site), "zebra", "paddock", "giraffe")
	jobWith(t, flake).want(0, "check", "fresh.log", "--site", publicOf(site))
	for _, other := range []string{flake + "\nand the gate is open", strings.Replace(flake, "3", "4", 1)} {
		jobWith(t, other).want(4, "check", "fresh.log", "--site", publicOf(site))
	}
}

func TestSiteFlagWithMasks(t *testing.T) {
	const flake, masks = "error: cannot reach zebra.corp today", "\n[failure_output]\nmask = ['zebra\\.corp']\n"
	site := indexedSite(t, masks, flake)
	wantNoneOf(t, indexText(t, site), "zebra")

	job := jobWith(t, flake+"\nerror: the disk of zebra.corp is completely full")
	wantNoneOf(t, job.want(4, "check", "fresh.log", "--site", publicOf(site), "--format", "json").stdout, "zebra")

	job = jobWith(t, flake)
	job.write("masks.toml", masks)
	job.want(0, "check", "fresh.log", "--site", publicOf(site), "--config", "masks.toml")

	later := indexedSite(t, "", flake)
	later.write("site.toml", filesSite+masks)
	later.want(0, "render")
	wantNoneOf(t, indexText(t, later), "zebra")
}
