package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

func mustParse(t *testing.T, path, text string) *Config {
	t.Helper()
	config, err := Parse(path, text)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestDefaultsAndPaths(t *testing.T) {
	got := mustParse(t, "site/site.toml", `
base_url = "https://example.org/flakes"
[[source]]
type = "buildbot"
url = "https://CI.example.org/buildbot/#/builders/3"
[[source]]
type = "files"
paths = ['results\nightly\*.xml', "more"]
[[platform]]
builders = ["woa-*"]
os = "Windows"
[tracker]
url = "https://example.org/org/repo/issues/"
[[issue]]
number = 7
flaky = false
`)
	in := func(name string) string { return filepath.Join("site", name) }
	want := &Config{
		Path: "site/site.toml", Dir: "site", Title: "Flaky tests", BaseURL: "https://example.org/flakes/",
		Store: in("history.db"), Output: in("public"), Content: in("content"), Theme: in("themes/default"),
		Sources: []Source{
			{
				Type: BuildbotSource, Name: "ci.example.org/buildbot",
				Buildbot: Buildbot{URL: "https://ci.example.org/buildbot/", LoginEnv: "FLAKEBOARD_LOGIN"},
				Server:   Server{Days: 14, TokenEnv: "FLAKEBOARD_TOKEN"},
			},
			{Type: FilesSource, Name: "results/nightly", Inputs: Inputs{Paths: []string{in("results/nightly/*.xml"), in("more")}}},
		},
		Platforms:     []PlatformRule{{Builders: Globs{"woa-*"}, OS: "windows"}},
		Tracker:       Tracker{URL: "https://example.org/org/repo"},
		Issues:        []IssueRule{{Number: 7, Flaky: new(false)}},
		FailureOutput: FailureOutput{Publish: true},
		Check:         Check{MinFlakes: 2, MaxFailures: 10}, Text: got.Text,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheSampleIsCollectedBackToItsFirstDay(t *testing.T) {
	if source := mustParse(t, "site.toml", "[[source]]\ntype = 'sample'\ndays = 40").Sources[0]; source.Days != 40 {
		t.Errorf("got %+v", source)
	}
}

func TestTwoServersShareNoSecret(t *testing.T) {
	config := mustParse(t, "site.toml", `source = [
  {type = "buildbot", url = "https://a.example.org", token_env = "A_TOKEN"},
  {type = "buildbot", url = "https://b.example.org"},
]`)
	a, b := config.Sources[0], config.Sources[1]
	if a.TokenEnv != "A_TOKEN" || a.LoginEnv+b.TokenEnv+b.LoginEnv != "" {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func TestDefaultNamesSurviveAMoveAndMorePaths(t *testing.T) {
	for first, want := range map[string]string{"./results/": "results", "/srv/ci/results": "results", "../a/runs/**": "runs", ".": "files", "*.xml": "files"} {
		before := mustParse(t, "site.toml", "[[source]]\ntype = 'files'\npaths = ['"+first+"']")
		after := mustParse(t, "/moved/site.toml", "[[source]]\ntype = 'files'\npaths = ['"+first+"', 'a']")
		if before.Sources[0].Name != want || after.Sources[0].Name != want {
			t.Errorf("%s: named %q, then %q; want %q", first, before.Sources[0].Name, after.Sources[0].Name, want)
		}
	}
}

const (
	twoSources = "[[source]]\ntype = 'files'\npaths = [\n  'a',\n]\n\n[[source]]\ntype = 'buildbot'\nurl = 'https://example.org'\ndays = 3\n"
	buildbot   = "[[source]]\ntype = 'buildbot'\n"
	files      = "[[source]]\ntype = 'files'\n"
	here       = " # here"
)

// Each mistake is on the line that is marked.
var mistakes = []struct{ text, want string }{
	{"titel = 'x' # here", `did you mean "title"?`},
	{"baseURL = 'x' # here", `did you mean "base_url"?`},
	{"\n[[sources]] # here\ntype = 'files'", `did you mean "source"?`},
	{"zebra = 1 # here", "use one of title, base_url"},
	{twoSources + buildbot + "ulr = 'x' # here", `did you mean "url"?`},
	{"source = [\n{type = 'files', paths = ['a']},\n{type = 'files', paths = 'b'}, # here\n]", "must be a list"},
	{"tracker.flaky_labels = ['a']\ntracker.url = 3 # here", "in quotes"},
	{twoSources + "# days = 0\n[[source]]\ntype = 'buildbot'\n  days = 1.5 # here", "whole number"},
	{"[[source]]\ntype = 'issues'\nlayout = '{build}' # here", `"layout" in this issues source`},
	{twoSources + "[[source]] # here\npaths = ['b']", "needs a type"},
	{"[[source]]\ntype = 'buildbots' # here", `did you mean "buildbot"?`},
	{buildbot + "url = 'https://a.example.org'\ndays = '14' # here\n" + twoSources, "whole number without quotes"},
	{twoSources + files + "paths = 'b' # here\n" + files + "paths = ['c']", `as in paths = ["one", "two"]`},
	{twoSources + files + "paths = ['b']\nurl = 'x' # here", "use one of type, name, paths"},
	{twoSources + "title = 'x' # here", "move it to the top of the file"},
	{"title = 2026 # here", "text in quotes"},
	{twoSources + "whole_logs = 'yes' # here", "true or false"},
	{twoSources + "whole_logs = True", "in lower case"},
	{twoSources + "builders = [\n 'ok',\n 'flang-[', # here\n]", "bad glob"},
	{files + "paths = ['a/{b'] # here", "bad glob"},
	{files + "paths = ['a']\nlayout = '{bulder}/{build}' # here", "{bulder} is not one of"},
	{"[[source]] # here\ntype = 'files'", `paths = ["results"]`},
	{"[[source]]\ntype = 'sample'\ndays = 0 # here", "from 1 to"},
	{"[[test]]\nname = 'a/*'\nwas = ['b'] # here", "takes no glob"},
	{"[[test]]\nname = 'a' # here", "changes nothing"},
	{"[[verdict]] # here\ntest = 'a'\nis = 'flaky'", "needs the reason"},
	{"[[verdict]] # here\nis = 'flaky'\nwhy = 'x'", "every failure"},
	{"[[verdict]]\ntest = 'a'\nis = 'flake' # here\nwhy = 'x'", `did you mean "flaky"`},
	{"[[verdict]]\nsince = '3/4/2026' # here", "must be a day"},
	{"[[verdict]]\nbuild = 1.5 # here", "name in quotes"},
	{"[[verdict]]\noutput = '(' # here", "bad pattern"},
	{"[[verdict]]\nsince = 2026-03-02\nuntil = 2026-03-01 # here\nis = 'infra'\nwhy = 'x'", "swap them"},
	{"[failure_output]\nmask = [\n'a',\n'(b', # here\n]", "bad pattern (missing closing )"},
	{buildbot + "url = 'ci.example.org' # here", "starting with https://"},
	{buildbot + "url = 'https://user1:hunter2@example.org' # here", "FLAKEBOARD_LOGIN"},
	{buildbot + "url = 'https://user1:hunter2%@example.org' # here", "FLAKEBOARD_LOGIN"},
	{buildbot + "url = 'https://user1:12/hunter2@example.org' # here", "FLAKEBOARD_LOGIN"},
	{buildbot + "url = 'https://example.org/?t=hunter2' # here", "FLAKEBOARD_TOKEN"},
	{twoSources + "login_env = 'user1:hunter2' # here", "never the secret itself"},
	{twoSources + "token = 'hunter2' # here", `did you mean "token_env"?`},
	{"[[platform]]\nbuilders = ['a']\nos = 'widnows' # here", `did you mean "windows"?`},
	{"[[platform]]\nbuilders = ['a']\narch = 'aarch64' # here", `did you mean "arm64"?`},
	{"[[platform]] # here\nbuilders = ['a']", "needs os, arch or both"},
	{"[[issue]]\nnumber = 1\n[[issue]] # here\nflaky = true", "exactly one"},
	{"title = 'x'\n[source] # here\ntype = 'sample'", "write [[source]]"},
	{twoSources + "[source]", "[[two brackets]]"},
	{"[[tracker]] # here", "write [tracker]"},
	{files + `paths = ["C:\Users\user1"] # here`, "single quotes"},
	{files + `paths = ["results\new"] # here`, "single quotes"},
	{"\ntitle = “Flakes” # here", "curly quotes"},
	{"title = \"Flakes”", "curly quotes"},
	{"title = Flakes # here", "needs quotes"},
	{"title: 'x' # here", "equals sign"},
	{twoSources + "days = 4 # here", "set twice"},
	{twoSources + "[[source]] # here\ntype = 'issues'\npaths = ['a']", `named "a" too`},
	{twoSources + "name = 'a' # here", `named "a" too`},
	{twoSources + "[[source]]\ntype = 'sample' # here", "must be the only one"},
	{"output = '.' # here", "would be published"},
	{"\nstore = 'public/history.db' # here", "would be published"},
	{"theme = 'absent' # here", "no folder"},
	{"theme = '../x' # here", "under themes/"},
}

func TestAMistakeNamesItsLineAndFix(t *testing.T) {
	for _, c := range mistakes {
		_, err := Parse("site.toml", c.text+"\n")
		var mistake *Error
		if !errors.As(err, &mistake) {
			t.Errorf("%q: got %v", c.text, err)
			continue
		}
		before, _, _ := strings.Cut(c.text, here)
		line := 1 + strings.Count(before, "\n")
		if mistake.Line != line || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q:\n got %v\nwant line %d and %q", c.text, err, line, c.want)
		}
	}
}

func TestAMissingFileSuggestsInit(t *testing.T) {
	_, err := Load(filepath.Join(t.TempDir(), "site.toml"))
	if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), "flakeboard init") {
		t.Errorf("got %v", err)
	}
}

func TestEncodings(t *testing.T) {
	const text = "# Réglages\r\ntitle = \"Café\"\r\n"
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, saved := range map[string]string{
		"CRLF": text, "BOM": "\ufeff" + text, "UTF-16": string(wide), "Latin-1": strings.ReplaceAll(text, "é", "\xe9"),
	} {
		path := filepath.Join(t.TempDir(), "site.toml")
		if err := os.WriteFile(path, []byte(saved), 0o666); err != nil {
			t.Fatal(err)
		}
		if config, err := Load(path); err != nil || config.Title != "Café" {
			t.Errorf("%s: got %+v, %v", name, config, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range mistakes {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := Parse("site.toml", text)
		if err == nil {
			return
		}
		mistake, ok := errors.AsType[*Error](err)
		if !ok || mistake.Line < 1 || mistake.Line > 1+strings.Count(text, "\n") || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %#v", err)
		}
	})
}
