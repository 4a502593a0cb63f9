package main

import (
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// pagesText returns all HTML pages of the site, with their entities decoded.
func (s *testSite) pagesText() string {
	s.t.Helper()
	var text strings.Builder
	err := fs.WalkDir(os.DirFS(s.dir), "public", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".html" {
			text.WriteString(html.UnescapeString(s.read(name)))
		}
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return text.String()
}

func (s *testSite) wantFile(name string) {
	s.t.Helper()
	if _, err := os.Stat(s.path(name)); err != nil {
		s.t.Errorf("%s was not written", name)
	}
}

func TestReleasedCommandsFlagsAndExitCodesStay(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		site := r.newSite(t)
		site.write("cut.xml", site.read("results/web/4/junit.xml"))
		site.write("wrong.toml", "no_such_key = 1\n")
		site.write("small/site.toml", "[[source]]\ntype = 'sample'\nbuilders = 1\ntests = 1\ndays = 1\n")
		for _, folder := range []string{"a", "b", "c"} {
			site.write(folder+"/.keep", "")
		}
		for _, line := range r.list(t, "commands") {
			words := strings.Fields(line)
			if got := site.run(words[1:]...); strconv.Itoa(got.code) != words[0] {
				t.Errorf("%s: got exit code %d\n%s", line, got.code, got.stderr)
			}
		}
	})
}

func TestReleasedConfigKeysStay(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		site := r.newSite(t)
		files := r.read(t, "interface")
		config := files["every-key.toml"]
		for _, line := range r.list(t, "platform-words") {
			key, words, _ := strings.Cut(line, ": ")
			for word := range strings.FieldsSeq(words) {
				config += fmt.Sprintf("[[platform]]\nbuilders = ['other']\n%s = %q\n", key, word)
			}
		}
		site.write("site.toml", config)
		site.write("kept.db", site.read("history.db"))
		site.remove("history.db")
		site.write("CODEOWNERS", "* @example/kiln\n")
		site.write("pages/rota.md", "# Rota")
		site.write("themes/mine/assets/logo.png", "logo")
		site.want(0, "render")
		site.wantFile("out/rota.html")
		site.wantFile("out/assets/logo.png")

		newTestSite(t, files["every-sample-key.toml"]).want(0, "collect")
	})
}

func TestReleasedColumnsStayFirstAndInOrder(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		site := r.newSite(t)
		site.want(0, "render")
		for _, line := range r.list(t, "columns") {
			table, columns, _ := strings.Cut(line, ": ")
			texts := []string{site.want(0, "export", table).stdout}
			if table != "results" && table != "drafts" {
				texts = append(texts, site.read("public/data/"+table+".csv"))
			}
			for _, text := range texts {
				header := strings.Fields(text)[0]
				if !strings.HasPrefix(header+",", columns+",") {
					t.Errorf("%s has the columns %s, which do not start with %s", table, header, columns)
				}
			}
		}
	})
}

// jsonKeys lists what a value holds, as in ".failures[].test:string". A null is left out.
func jsonKeys(at string, value any) []string {
	var keys []string
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			keys = append(keys, jsonKeys(at+"."+key, member)...)
		}
	case []any:
		for _, element := range value {
			keys = append(keys, jsonKeys(at+"[]", element)...)
		}
	case float64:
		keys = append(keys, at+":number")
	case string, bool:
		keys = append(keys, fmt.Sprintf("%s:%T", at, value))
	}
	return keys
}

func TestReleasedJSONKeysKeepTheirTypes(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		site := r.newSite(t)
		files := r.read(t, "interface")
		site.write("dated.xml", files["dated.xml"])
		site.write("fixed.json", files["fixed.json"])
		var got []string
		for _, line := range r.list(t, "json") {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				var value any
				out := site.run(strings.Fields(command + " --format json")...)
				if err := json.Unmarshal([]byte(out.stdout), &value); err != nil {
					t.Fatalf("%s: %v\n%s", command, err, out.stderr)
				}
				got = jsonKeys("", value)
				continue
			}
			for key := range strings.FieldsSeq(line) {
				if !slices.Contains(got, key) {
					t.Errorf("%s is gone; there are %s", key, slices.Compact(slices.Sorted(slices.Values(got))))
				}
			}
		}
	})
}

// A released path may hold a page that only links to the new page.
func TestReleasedPagePathsStay(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		site := r.newSite(t)
		site.want(0, "render")
		paths := r.list(t, "paths")
		// The key of a signature or a cause may be corrected, so only the way from key to path is pinned.
		paths = append(paths, "signatures/"+site.sharedSignature()+".html", "causes/"+site.sharedCause()+".html")
		for _, name := range paths {
			site.wantFile("public/" + name)
			if stem, isPage := strings.CutSuffix(name, ".html"); isPage && stem != "search" && stem != "404" {
				site.wantFile("public/" + stem + ".md")
			}
		}
	})
}

// sharedSignature returns the key of a signature that two flaky tests have, and that therefore has a page.
func (s releasedSite) sharedSignature() string {
	return s.table("failures", "--test", "cache_reads")[0]["signature"]
}

// sharedCause returns the key of the cause that the same two tests share.
func (s releasedSite) sharedCause() string {
	return s.table("causes", "--test", "cache_reads")[0]["cause"]
}
