package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/dev/testenv"
)

const gitSiteTOML = `
[[source]]
type = "git"
path = "clone"

[[source]]
type = "files"
paths = ["results"]

[owners]
codeowners = "CODEOWNERS"
`

// gitFarm is a site with a repository in upstream/, made by the real git. An hour passes with each commit and build.
type gitFarm struct {
	*testSite
	now    time.Time
	builds int
}

func (f *gitFarm) git(folder string, args ...string) string {
	f.t.Helper()
	command := exec.CommandContext(f.t.Context(), testenv.Program(f.t, "git"), args...)
	command.Dir = f.path(folder)
	date := f.now.Format(time.RFC3339)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date,
		"GIT_AUTHOR_NAME=A", "GIT_COMMITTER_NAME=A", "GIT_AUTHOR_EMAIL=ann@example.org", "GIT_COMMITTER_EMAIL=ann@example.org")
	output, err := command.CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (f *gitFarm) commit(file, subject string) string {
	f.now = f.now.Add(time.Hour)
	f.write("upstream/"+file, subject)
	f.git("upstream", "add", ".")
	f.git("upstream", "commit", "-m", subject)
	return f.git("upstream", "rev-parse", "HEAD")
}

func (f *gitFarm) build(branch, revision string, passes bool) {
	f.now, f.builds = f.now.Add(time.Hour), f.builds+1
	folder := fmt.Sprintf("results/linux/%d/", f.builds)
	failure := `<failure message="expected 2 but was 3"/>`
	if passes {
		failure = ""
	}
	f.write(folder+"run.json", fmt.Sprintf(`{"branch": %q, "revision": %q, "time": %q}`, branch, revision, f.now.Format(time.RFC3339)))
	f.write(folder+"junit.xml", `<testsuite><testcase classname="org.shop.CartTest" name="adds">`+failure+
		`</testcase><testcase classname="org.shop.TaxTest" name="rounds"/></testsuite>`)
}

const cartTest = "web/src/test/java/org/shop/CartTest.java"

// newGitFarm has a break on a release branch, while main gets commits too.
func newGitFarm(t *testing.T) *gitFarm {
	f := &gitFarm{testSite: newTestSite(t, gitSiteTOML), now: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)}
	f.write("CODEOWNERS", "* @all\n/web/ @web-team\n")
	f.git("", "init", "-b", "main", "upstream")
	for i := range 8 {
		f.commit("old.txt", fmt.Sprint("Ancient change ", i))
	}
	f.now = f.now.AddDate(0, 2, 0)
	f.commit(cartTest, "Add the cart")
	f.git("upstream", "tag", "-a", "-m", "One", "v1.0")
	f.build("release", "v1.0", true)
	f.git("upstream", "checkout", "-b", "release")
	good := f.commit("a.txt", "Last good change")
	f.build("release", good[:8], true)
	f.commit(cartTest, "Count twice")
	f.git("upstream", "checkout", "main")
	f.commit("b.txt", "Only on main")
	f.git("upstream", "checkout", "release")
	f.commit("c.txt", "Thank bob@example.org")
	f.build("release", f.git("upstream", "describe"), false)
	for i := range 6 {
		f.build("release", f.commit("d.txt", fmt.Sprint("Later change ", i)), false)
	}
	return f
}

// cartPage returns the page of the broken test.
func (f *gitFarm) cartPage() string {
	f.t.Helper()
	var page string
	err := filepath.WalkDir(f.path("public/tests"), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(strings.ToLower(name), "cart") && strings.HasSuffix(name, ".html") {
			text, _ := os.ReadFile(name)
			page += string(text)
		}
		return err
	})
	if err != nil {
		f.t.Fatal(err)
	}
	return page
}

func (f *gitFarm) wantSuspects() {
	f.t.Helper()
	page := f.cartPage()
	near, far := strings.Index(page, "Count twice"), strings.Index(page, "Thank (e-mail)")
	if near < 0 || far < near || strings.Contains(page, "Only on main") || strings.Contains(page, "may be missing") {
		f.t.Errorf("want the two commits of the release branch, the one in the test's file first:\n%s", page)
	}
}

func TestGitSourceReadsEachKindOfClone(t *testing.T) {
	for kind, args := range map[string][]string{
		"packed":   {"clone", "--no-local", ".", "../clone"},
		"bare":     {"clone", "--bare", ".", "../clone"},
		"shared":   {"clone", "--shared", ".", "../clone"},
		"worktree": {"worktree", "add", "--detach", "../clone"},
	} {
		t.Run(kind, func(t *testing.T) {
			f := newGitFarm(t)
			f.git("upstream", args...)
			f.git("clone", "config", "remote.origin.url", "https://ann:hunter2pass@git.example.org/shop/web.git")
			f.want(0, "collect")
			stored := f.read("history.db")
			for _, unwanted := range []string{"hunter2pass", "ann@", "bob@", "Ancient change 0"} {
				if strings.Contains(stored, unwanted) {
					t.Errorf("the store holds %q", unwanted)
				}
			}
			if f.want(0, "collect"); f.read("history.db") != stored {
				t.Error("a second collection changed the store")
			}
			f.remove("clone")
			f.remove("upstream")
			f.want(0, "render")
			f.wantSuspects()
			for _, want := range []string{`href="https://git.example.org/shop/web/blob/`, cartTest + `"`, "@web-team"} {
				if !strings.Contains(f.cartPage(), want) {
					t.Errorf("the test's page lacks %s", want)
				}
			}
		})
	}
}

func TestGitSourceFillsInAShallowCloneAndSurvivesARewrite(t *testing.T) {
	f := newGitFarm(t)
	f.git("", "clone", "--no-local", "--depth=8", "upstream", "clone")
	if got := f.want(0, "build"); !strings.Contains(got.stderr, "git fetch --shallow-since=2024-02-23") {
		t.Errorf("no advice on the shallow clone:\n%s", got.stderr)
	}
	f.git("clone", "fetch", "--unshallow", "--tags")
	f.want(0, "build")
	f.wantSuspects()

	f.git("upstream", "reset", "--hard", "v1.0")
	f.build("release", f.commit("e.txt", "Start again"), false)
	f.remove("clone")
	f.git("", "clone", "--no-local", "upstream", "clone")
	f.want(0, "build")
	f.wantSuspects()
}

func TestGitSourceKnowsThatAPassOfOldCodeRepairsNothing(t *testing.T) {
	f := newGitFarm(t)
	f.build("release", f.git("upstream", "rev-parse", "--short", "v1.0^{commit}"), true)
	f.git("", "clone", "upstream", "clone")
	f.want(0, "build")
	if page := f.cartPage(); !strings.Contains(page, "Broken, not flaky") {
		t.Errorf("the test should still be broken:\n%s", page)
	}
}

func TestGitSourceNamesAFolderThatIsNoClone(t *testing.T) {
	f := &gitFarm{testSite: newTestSite(t, gitSiteTOML), now: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)}
	f.build("main", "abcdef1", true)
	if got := f.run("collect"); !strings.Contains(got.stderr, "clone is not a git clone; set path") {
		t.Errorf("got %s", got.stderr)
	}
}
