package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/history"
	fake "flakeboard/internal/source/buildbot/buildbottest"
	"flakeboard/internal/source/buildbot/fakemaster"
)

func newMasterSite(t *testing.T, s *fake.Server) *testSite {
	t.Helper()
	return newTestSite(t, fmt.Sprintf("[[source]]\ntype = 'buildbot'\nurl = %q\n", s.URL))
}

func wantSameExports(t *testing.T, got, want *testSite) {
	t.Helper()
	for _, table := range []string{"builds", "failures", "tests", "test_weeks", "platforms", "results --test *-4.ll"} {
		args := strings.Fields("export " + table)
		wanted := want.want(0, args...).stdout
		if diff := cmp.Diff(wanted, got.want(0, args...).stdout); diff != "" || strings.Count(wanted, "\n") < 2 {
			t.Fatalf("%s is empty, or differs from that of an undisturbed run (-want +got):\n%s", table, diff)
		}
	}
}

func TestCollectEndsTheSameHoweverItIsKilled(t *testing.T) {
	testenv.Slow(t)
	master, _ := fake.Farm(time.Now(), 14, 300)
	server := fake.Serve(t, master)
	undisturbed := newMasterSite(t, server)
	undisturbed.want(0, "collect")
	wantNowhere(t, undisturbed, fakemaster.Secret)

	random := rand.New(rand.NewPCG(6, 7))
	for kills := 0; kills < 50; {
		site := newMasterSite(t, server)
		for kills < 50 && killCollect(site, server, 1+random.IntN(120), time.Duration(random.IntN(3000))*time.Microsecond) {
			kills++
		}
		site.want(0, "collect")
		wantSameExports(t, site, undisturbed)
	}
}

// killCollect kills a collection a moment after one of its requests, when it
// is likely to be storing a build. It reports false if the collection ended first.
func killCollect(site *testSite, server *fake.Server, request int, delay time.Duration) bool {
	due := make(chan struct{})
	server.Fail(func(*http.Request) fake.Fault {
		if request--; request == 0 {
			close(due)
		}
		return nil
	})
	command := site.command("collect")
	if err := command.Start(); err != nil {
		site.t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	select {
	case err := <-ended:
		if err != nil {
			site.t.Fatalf("collect after a kill: %v", err)
		}
		return false
	case <-due:
		time.Sleep(delay)
		_ = command.Process.Kill() // It may just have ended.
		return <-ended != nil
	}
}

func TestMaxTimeStopsCleanlyAndALaterRunFillsIn(t *testing.T) {
	testenv.Slow(t)
	master, _ := fake.Farm(time.Now(), 14, 300)
	server := fake.Serve(t, master)
	server.FailAt("/builds/1", fake.Stall)
	site := newMasterSite(t, server)
	wantAll(t, site.want(3, "collect", "--max-time", "3s").stderr, "--max-time")
	if got := len(site.table("builds")); got == 0 || got >= 42 {
		t.Errorf("%d of 42 builds were stored in time", got)
	}
	server.Fail(nil)
	site.want(0, "collect")
	undisturbed := newMasterSite(t, server)
	undisturbed.want(0, "collect")
	wantSameExports(t, site, undisturbed)
}

func TestAServerThatIsNoBuildbotGivesOneLineAndChangesNothing(t *testing.T) {
	testenv.Slow(t)
	for message, fault := range map[string]fake.Fault{
		"cannot reach":               nil,
		"HTTP 503":                   fake.Status(http.StatusServiceUnavailable),
		"the reply is a web page":    fake.WebPage,
		"does not answer as a Build": fake.Status(http.StatusNotFound),
		"not what was asked for":     func(w http.ResponseWriter, _ *http.Request, _ []byte) { fmt.Fprint(w, `{"jobs": []}`) },
	} {
		t.Run(message, func(t *testing.T) {
			t.Parallel()
			master, _ := fake.Farm(time.Now(), 2, 10)
			server := fake.Serve(t, master)
			site := newMasterSite(t, server)
			site.want(0, "build")
			files := func() map[string]string {
				return map[string]string{"store": site.read("history.db"), "site": site.read("public/index.html")}
			}
			before := files()
			server.FailAt("", fault)
			if fault == nil {
				server.Close()
			}
			said := site.want(1, "build").stderr
			wantAll(t, said, message, server.URL)
			if strings.Count(said, "\n") != 1 || !maps.Equal(before, files()) {
				t.Errorf("the files are the same: %t; it said:\n%s", maps.Equal(before, files()), said)
			}
		})
	}
}

func TestAWrongAddressLeavesNoStore(t *testing.T) {
	server := fake.Serve(t, &fakemaster.Master{})
	server.FailAt("", fake.Status(http.StatusNotFound))
	site := newMasterSite(t, server)
	site.want(1, "collect")
	if _, err := os.Stat(site.path("history.db")); err == nil {
		t.Error("a store was made")
	}
}

func TestARefusalNamesWhereCredentialsGo(t *testing.T) {
	server := fake.Serve(t, &fakemaster.Master{})
	server.FailAt("", fake.Status(http.StatusUnauthorized))
	table := fmt.Sprintf("[[source]]\ntype = 'buildbot'\nurl = %q\n", server.URL)
	wantAll(t, newTestSite(t, table).want(1, "collect").stderr,
		"token in the variable FLAKEBOARD_TOKEN, or user:password in the variable FLAKEBOARD_LOGIN")

	// Two sources have no default variables.
	site := newTestSite(t, table+"name = 'a'\n"+table+"name = 'b'\ntoken_env = 'B_TOKEN'\n")
	wantAll(t, site.want(1, "collect").stderr,
		"token in a variable and name it as token_env in this [[source]], or",
		"token in the variable B_TOKEN, or user:password in a variable and name it as login_env")
}

func TestATestThatFailsInTwoStagesIsCountedOnce(t *testing.T) {
	first, second := fake.Lit{Tests: 5, Failed: []int{2}}, fake.Lit{Tests: 5, Failed: []int{2}, Seconds: 9}
	master := &fakemaster.Master{}
	steps := []*fakemaster.Step{first.Step("stage 1"), second.Step("stage 2")}
	master.Add("linux", &fakemaster.Build{Start: time.Now(), Steps: steps})
	said := newMasterSite(t, fake.Serve(t, master)).want(0, "collect")
	wantAll(t, said.stdout+said.stderr, "1 failure")
}

func TestCollectSaysWhoseRedBuildsHoldNoTest(t *testing.T) {
	master := &fakemaster.Master{}
	add := func(builder string, steps ...*fakemaster.Step) {
		master.Add(builder, &fakemaster.Build{Start: time.Now(), Steps: steps, Result: history.ResultFailure})
	}
	odd := func() *fakemaster.Step { return fake.Shell("check", history.ResultFailure, "3 checks went wrong.\n") }
	add("odd", odd())
	add("once", fake.Lit{Tests: 5}.Step("lit"), odd())
	add("read", fake.Lit{Tests: 5, Failed: []int{2}}.Step("lit"))
	for range 5 {
		add("read", odd())
		add("partly", fake.Lit{Tests: 5}.Step("lit"), odd())
	}
	site := newMasterSite(t, fake.Serve(t, master))
	for range 2 {
		said := site.want(0, "collect").stderr
		wantAll(t, said, "odd: its red builds hold no test", "partly: its red builds hold no test")
		if strings.Contains(said, "once:") || strings.Contains(said, "read:") {
			t.Error(said)
		}
	}
}

func TestATokenIsSentAndNeverKept(t *testing.T) {
	const token = "quiet-meadow-river"
	t.Setenv("FLAKEBOARD_TOKEN", token+"\n")
	master := &fakemaster.Master{}
	output := strings.ReplaceAll(fake.Lit{Tests: 3, Failed: []int{2}}.String(), "did not match", "printed "+token+" by mistake")
	master.Add("linux", &fakemaster.Build{Start: time.Now(), Steps: []*fakemaster.Step{fake.Shell("check", history.ResultFailure, output)}})
	server := fake.Serve(t, master)
	server.Fail(func(r *http.Request) fake.Fault {
		if r.Header.Get("Authorization") != "Bearer "+token {
			return fake.Status(http.StatusUnauthorized)
		}
		return nil
	})
	site := newMasterSite(t, server)
	said := site.want(0, "build")
	site.write("said.txt", said.stdout+said.stderr)
	wantNowhere(t, site, token)
}
