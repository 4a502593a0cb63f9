package main

import (
	"encoding/json"
	"strings"
	"testing"

	"flakeboard/internal/report/check"
)

const (
	windowsBuilder = "flang-arm64-windows"
	linuxBuilder   = "flang-x86_64-linux"
	debugBuilder   = "debug-arm64-windows"
)

// checkedSite has 160 builds on each of three builders, and one test for each story.
func checkedSite(t *testing.T) *testSite {
	site := newTestSite(t, filesSite+"\n[[source]]\ntype = \"issues\"\npaths = [\"issues.json\"]\n")
	plantedFarm{
		builders: []string{windowsBuilder, linuxBuilder, debugBuilder}, builds: 160,
		tests: strings.Split("S :: flaky.c,S :: fixed.c,S :: broken.c,S :: clean.c,S :: roam1.c,S :: roam2.c,S :: slow1.c,S :: slow2.c,S :: late.c", ","),
		failure: func(builder, test string, build int) string {
			onWindows := builder == windowsBuilder
			switch {
			case test == "S :: flaky.c" && onWindows && build%10 == 3:
				return assertion("isFlaky()")
			case test == "S :: fixed.c" && build < 60 && build%6 == len(builder)%5:
				return assertion("wasFlaky()")
			case test == "S :: broken.c" && build >= 150:
				return assertion("isBroken()")
			case test == "S :: roam1.c" && onWindows && build%25 == 4, test == "S :: roam2.c" && onWindows && build%25 == 16:
				return assertion("roams()")
			case test == "S :: slow1.c" && onWindows && build%25 == 7, test == "S :: slow2.c" && onWindows && build%25 == 20:
				return "Reached timeout of 600 seconds"
			case test == "S :: late.c" && builder == linuxBuilder && build == 159:
				return assertion("isLate()")
			}
			return ""
		},
	}.write(site)
	site.write("issues.json", `[{"number": 41, "title": "test/flaky.c is flaky, says @user1", "body": "It fails now and then.", "state": "open",
		"html_url": "https://example.org/compiler/issues/41", "created_at": "2026-09-14T08:00:00Z"}]`)
	site.want(0, "collect")
	return site
}

func TestCheck(t *testing.T) {
	site := checkedSite(t)
	stored := site.read("history.db")
	for _, c := range []struct {
		name, test, output string
		flags              []string
		want               check.Answer
	}{
		{"with no builder", "S :: flaky.c", assertion("isFlaky()"), nil, check.NewPlatform},
		{"on its usual builder", "S :: flaky.c", assertion("isFlaky()"), []string{"--builder", windowsBuilder}, check.KnownFlake},
		{"on a new builder of its platform", "S :: flaky.c", assertion("isFlaky()"), []string{"--builder", "pr-windows-aarch64"}, check.KnownFlake},
		{"on a new builder of its os", "S :: flaky.c", assertion("isFlaky()"), []string{"--builder", "windows"}, check.KnownFlake},
		{"on a builder of its platform where it is steady", "S :: flaky.c", assertion("isFlaky()"), []string{"--builder", debugBuilder}, check.NewPlatform},
		{"on another platform", "S :: flaky.c", assertion("isFlaky()"), []string{"--builder", linuxBuilder}, check.NewPlatform},
		{"on a builder of no known platform", "S :: flaky.c", assertion("isFlaky()"), []string{"--builder", "mystery"}, check.NewPlatform},
		{"in another way", "S :: flaky.c", assertion("isMine()"), nil, check.NewWay},
		{"after its fix", "S :: fixed.c", assertion("wasFlaky()"), nil, check.NewWay},
		{"broken on the branch", "S :: broken.c", assertion("isBroken()"), nil, check.AlreadyBroken},
		{"broken, with a mistyped branch", "S :: broken.c", assertion("isBroken()"), []string{"--branch", "mian"}, check.AlreadyBroken},
		{"failing in the newest build", "S :: late.c", assertion("isLate()"), nil, check.AlreadyBroken},
		{"with a crash that roams", "S :: clean.c", assertion("roams()"), nil, check.KnownFlake},
		{"with one other test's crash", "S :: clean.c", assertion("isFlaky()"), nil, check.NotOnRecord},
		{"with other tests' timeout", "S :: clean.c", "Reached timeout of 600 seconds", nil, check.NotOnRecord},
		{"a new test", "S :: new.c", assertion("isMine()"), nil, check.NotOnRecord},
	} {
		site.write("fresh.log", litLog([]string{"S :: other.c"}, map[string]string{c.test: c.output}))
		got := site.run(append([]string{"check", "fresh.log", "--partial", "--format", "json"}, c.flags...)...)
		var result check.Result
		if err := json.Unmarshal([]byte(got.stdout), &result); err != nil || len(result.Failures) != 1 {
			t.Fatalf("%s: %v\n%s%s", c.name, err, got.stdout, got.stderr)
		}
		wantCode := exitNotAFlake
		if c.want == check.KnownFlake {
			wantCode = exitDone
		}
		if finding := result.Failures[0]; finding.Answer != c.want || got.code != wantCode {
			t.Errorf("%s: %s (%s) with exit code %d, want %s", c.name, finding.Answer, finding.Reason, got.code, c.want)
		}
	}

	t.Run("text names the rate, the issue and the page", func(t *testing.T) {
		command := site.command("check", "--partial", "--builder", windowsBuilder)
		command.Stdin = strings.NewReader(litLog(nil, map[string]string{"S :: flaky.c": assertion("isFlaky()")}))
		text, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		wantAll(t, string(text), "10% (16 of 160)", "windows-arm64", "https://example.org/compiler/issues/41", "https://example.org/flakes/tests/s-flaky-c-")
	})

	t.Run("a comment keeps names as text and mentions nobody", func(t *testing.T) {
		site.write("fresh.log", litLog(nil, map[string]string{"S :: flaky.c": assertion("isFlaky()"), "S :: a|<img src=x>@user2": "no"}))
		comment := site.want(4, "check", "fresh.log", "--builder", windowsBuilder, "--format", "markdown").stdout
		wantAll(t, comment, "1 of 2 failures may come from this change", `a\|\<img src=x\>`, "](https://example.org/compiler/issues/41)")
		if strings.Contains(comment, "@user") {
			t.Errorf("the comment mentions someone:\n%s", comment)
		}
	})

	t.Run("only a finished run is answered", func(t *testing.T) {
		whole := litLog([]string{"S :: clean.c"}, map[string]string{"S :: flaky.c": assertion("isFlaky()")})
		cut, _, _ := strings.Cut(whole, "Testing Time")
		site.write("cut.log", cut)
		site.write("compile.log", "[1/2] Building a.o\na.c:1:1: error: unknown type\nninja: build stopped\n")
		site.write("green.log", litLog([]string{"S :: clean.c"}, nil))
		for _, file := range []string{"cut.log", "compile.log", "missing.log"} {
			wantAll(t, site.want(1, "check", "green.log", file).stderr, file)
		}
		wantAll(t, site.want(0, "check", "green.log", "--partial").stdout, "No test failed")
		wantAll(t, site.want(4, "check", "green.log").stdout, "--partial")
	})

	if site.read("history.db") != stored {
		t.Error("check changed the store")
	}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
