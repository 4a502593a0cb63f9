package main

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// Each of two builders runs a flaky test of its own. A new build on one must not change the other's files.
func TestANewBuildChangesOnlyThePagesThatItConcerns(t *testing.T) {
	const header = "test,builder,platform,build,time,status,output\n"
	row := func(name string, at time.Time, status string) string {
		output := map[string]string{"fail": "error: the " + name + " server refused the connection"}[status]
		return fmt.Sprintf("%s_test,%[1]s-builder,%[1]s,%d,%s,%s,%s\n", name, at.Unix(), at.Format(time.RFC3339), status, output)
	}
	site := newTestSite(t, "[[source]]\ntype = 'files'\npaths = ['*.csv']\n")
	// The history ends on a Tuesday morning, so the new builds are in the same week.
	end, history := time.Date(2026, 3, 10, 8, 0, 0, 0, time.UTC), header
	for i := range 200 {
		status, at := "pass", end.Add(-time.Duration(i)*6*time.Hour)
		if i%9 == 4 {
			status = "fail"
		}
		history += row("apple", at, status) + row("pear", at, status)
	}
	render := func(file, rows string) map[string]string {
		site.write(file, rows)
		site.want(0, "collect")
		site.want(0, "render")
		files := map[string]string{}
		err := fs.WalkDir(os.DirFS(site.path("public")), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path] = site.read("public/" + path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return files
	}

	before := render("history.csv", history)
	for i, later := range []time.Duration{time.Hour, 25 * time.Hour} {
		at := end.Add(later)
		after := render(fmt.Sprintf("new%d.csv", i), header+row("apple", at, "pass"))
		var changed, unconcerned []string
		for path, content := range before {
			if after[path] != content {
				changed = append(changed, path)
			}
			if strings.Contains(path, "pear") || strings.HasPrefix(path, "reading-the-numbers") || strings.Contains(path, "2026-W08") {
				unconcerned = append(unconcerned, path)
			}
		}
		if !slices.ContainsFunc(unconcerned, func(path string) bool { return strings.HasPrefix(path, "tests/pear") }) {
			t.Fatalf("the other builder's test has no page: %q", unconcerned)
		}
		for _, path := range unconcerned {
			if slices.Contains(changed, path) {
				t.Errorf("a build of apple-builder %v later changed %s", later, path)
			}
		}
		if !slices.ContainsFunc(changed, func(path string) bool { return strings.HasPrefix(path, "tests/apple") }) {
			t.Errorf("the page of the test that ran did not change: %q", changed)
		}
		wantAll(t, after["data/newest-build.js"], at.Format(time.RFC3339))
		wantAll(t, after["index.html"], at.Format("2 Jan 2006, 15:04"))
		before = after
	}
}
