package hosted_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flakeboard/collect"
	"flakeboard/internal/config"
	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/report"
	"flakeboard/internal/source/buildkite/buildkitetest"
	"flakeboard/internal/source/github/githubtest"
	"flakeboard/internal/source/gitlab/gitlabtest"
	"flakeboard/internal/source/hosted/hostedtest"
	"flakeboard/internal/source/jenkins/jenkinstest"
)

func standIns() map[string]hostedtest.StandIn {
	return map[string]hostedtest.StandIn{
		"buildkite": buildkitetest.StandIn(), "github": githubtest.StandIn(), "gitlab": gitlabtest.StandIn(), "jenkins": jenkinstest.StandIn(),
	}
}

// Every hosted source makes the same promises. Each test here runs once for each stand-in.
func eachService(t *testing.T, test func(*testing.T, hostedtest.StandIn)) {
	t.Helper()
	for name, standIn := range standIns() {
		t.Run(name, func(t *testing.T) {
			t.Setenv(hostedtest.TokenEnv, standIn.Secret)
			test(t, standIn)
		})
	}
}

const failedGoTest = "=== RUN   TestDial\n    dial_test.go:9: connection refused\n--- FAIL: TestDial (0.01s)\nFAIL\nFAIL\tshop/net\t0.02s\nFAIL\n"

func daysAgo(days int) time.Time { return time.Now().Truncate(time.Hour).AddDate(0, 0, -days) }

// newRun has a job with a report, in which a test fails, and a job with only a log, in which another test fails.
func newRun(number int, created time.Time) hostedtest.Run {
	return hostedtest.Run{
		Number: number, Created: created, Branch: "main", Revision: fmt.Sprintf("%040x", 0xabc000+number),
		Jobs: []hostedtest.Job{
			{Name: "unit", Attempt: 1, Failed: true, Log: "see the report\n", Tests: []hostedtest.Test{
				{Class: "shop.Cart", Name: "adds", Failure: "AssertionError: the cart is empty"}, {Class: "shop.Cart", Name: "removes"},
			}},
			{Name: "network", Attempt: 1, Failed: true, Log: failedGoTest},
		},
	}
}

// project is a site that collects from a stand-in.
type project struct {
	t      *testing.T
	config string

	mu   sync.Mutex
	farm hostedtest.Farm
	// requests are those of the latest collection. spoil, if it is set, may answer the request of a number itself.
	requests []string
	spoil    func(number int, w http.ResponseWriter) bool
}

func newProject(t *testing.T, standIn hostedtest.StandIn, keys string, runs ...hostedtest.Run) *project {
	t.Helper()
	p := &project{t: t, config: filepath.Join(t.TempDir(), "site.toml"), farm: hostedtest.Farm{Runs: runs}}
	var handler http.Handler
	serve := func(isStorage bool) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			p.mu.Lock()
			defer p.mu.Unlock()
			if isStorage && r.Header.Get("Authorization")+r.Header.Get("Private-Token") != "" {
				t.Errorf("credentials went to another host, for %s", r.URL)
			}
			p.requests = append(p.requests, r.URL.Path)
			if p.spoil == nil || !p.spoil(len(p.requests), w) {
				handler.ServeHTTP(w, r)
			}
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	handler = standIn.Handler(&p.farm, serve(true))
	if err := os.WriteFile(p.config, []byte(standIn.Source(serve(false))+"\n"+keys), 0o600); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *project) change(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

// collect wants a collection that leaves nothing out.
func (p *project) collect() collect.Summary {
	p.t.Helper()
	p.change(func() { p.requests, p.spoil = nil, nil })
	summary, err := collect.Run(p.t.Context(), collect.Options{Config: p.config})
	if err != nil || len(summary.LeftOut) > 0 {
		p.t.Fatalf("collect: %v, and left out %q", err, summary.LeftOut)
	}
	return summary
}

// failures returns a line for each stored failure, such as "2 adds retried".
func (p *project) failures() (lines []string) {
	p.t.Helper()
	site, err := config.Load(p.config)
	if err != nil {
		p.t.Fatal(err)
	}
	r, err := report.OpenCore(site, report.Options{})
	if err != nil {
		p.t.Fatal(err)
	}
	defer r.Close()
	for _, f := range r.History.Failures {
		build, test := r.Build(f.Build), r.History.Tests[f.Test]
		line := strings.TrimLeft(build.Revision, "0") + " " + test[strings.LastIndex(test, ".")+1:]
		if f.Retried {
			line += " retried"
		}
		if build.Try {
			line += " pre-merge"
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

func (p *project) want(lines ...string) {
	p.t.Helper()
	if diff := cmp.Diff(lines, p.failures()); diff != "" {
		p.t.Errorf("failures (-want +got):\n%s", diff)
	}
}

func TestResultsComeFromReportsOrElseFromTheLog(t *testing.T) {
	eachService(t, func(t *testing.T, standIn hostedtest.StandIn) {
		change := newRun(2, daysAgo(1))
		change.Branch, change.Change = "topic", 7
		p := newProject(t, standIn, "", newRun(1, daysAgo(2)), change)
		p.collect()
		p.want("abc001 TestDial", "abc001 adds", "abc002 TestDial pre-merge", "abc002 adds pre-merge")
		if stored, err := os.ReadFile(filepath.Join(filepath.Dir(p.config), "history.db")); err != nil || bytes.Contains(stored, []byte(hostedtest.Token)) {
			t.Errorf("the store holds the token, or cannot be read: %v", err)
		}
	})
}

func TestASecondCollectionOnlyListsTheRuns(t *testing.T) {
	eachService(t, func(t *testing.T, standIn hostedtest.StandIn) {
		requests := func(runs ...hostedtest.Run) int {
			p := newProject(t, standIn, "", runs...)
			p.collect()
			if again := p.collect(); again.Builds > 0 {
				t.Errorf("the second collection stored %d builds", again.Builds)
			}
			return len(p.requests)
		}
		if one, three := requests(newRun(1, daysAgo(3))), requests(newRun(1, daysAgo(3)), newRun(2, daysAgo(2)), newRun(3, daysAgo(1))); one != three {
			t.Errorf("a second collection makes %d requests for one run, and %d for three", one, three)
		}
	})
}

func TestARunIsCollectedOnceItHasFinishedAndAgainAfterARerun(t *testing.T) {
	eachService(t, func(t *testing.T, standIn hostedtest.StandIn) {
		running := newRun(2, daysAgo(1))
		running.Running = true
		p := newProject(t, standIn, "", newRun(1, daysAgo(2)), running)
		p.collect()
		p.want("abc001 TestDial", "abc001 adds")
		p.change(func() { p.farm.Runs[1].Running = false })
		p.collect()
		p.want("abc001 TestDial", "abc001 adds", "abc002 TestDial", "abc002 adds")
		if !standIn.HasAttempts {
			return
		}
		p.change(func() {
			p.farm.Runs[0].Jobs = append(p.farm.Runs[0].Jobs, hostedtest.Job{
				Name: "unit", Attempt: 2, Log: "see the report\n",
				Tests: []hostedtest.Test{{Class: "shop.Cart", Name: "adds"}, {Class: "shop.Cart", Name: "removes"}},
			})
		})
		p.collect()
		p.want("abc001 TestDial", "abc001 adds retried", "abc002 TestDial", "abc002 adds")
	})
}

func TestAPauseLongerThanDaysLeavesNoGap(t *testing.T) {
	eachService(t, func(t *testing.T, standIn hostedtest.StandIn) {
		// A run that has not finished keeps its place, as the time of the last collection does after a pause.
		running := newRun(2, daysAgo(10))
		running.Running = true
		p := newProject(t, standIn, "days = 14\n", newRun(1, daysAgo(11)), running)
		p.collect()
		settings, err := os.ReadFile(p.config)
		if err == nil {
			err = os.WriteFile(p.config, bytes.Replace(settings, []byte("days = 14"), []byte("days = 2"), 1), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		p.change(func() { p.farm.Runs = []hostedtest.Run{p.farm.Runs[0], newRun(2, daysAgo(10)), newRun(3, daysAgo(6))} })
		p.collect()
		p.want("abc001 TestDial", "abc001 adds", "abc002 TestDial", "abc002 adds", "abc003 TestDial", "abc003 adds")
	})
}

func TestAKillOrAFaultAtAnyRequestLosesNothing(t *testing.T) {
	testenv.Slow(t)
	faults := map[string]func(w http.ResponseWriter, kill func()){
		"kill":         func(w http.ResponseWriter, kill func()) { kill(); w.WriteHeader(http.StatusBadGateway) },
		"server error": func(w http.ResponseWriter, _ func()) { w.WriteHeader(http.StatusBadGateway) },
		"empty reply":  func(http.ResponseWriter, func()) {},
		"web page": func(w http.ResponseWriter, _ func()) {
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, "<!DOCTYPE html><html><body>Please sign in</body></html>")
		},
	}
	eachService(t, func(t *testing.T, standIn hostedtest.StandIn) {
		clean := newProject(t, standIn, "", newRun(1, daysAgo(1)))
		clean.collect()
		var group sync.WaitGroup
		for name, fault := range faults {
			for at := range len(clean.requests) {
				group.Go(func() {
					t.Run(fmt.Sprint(name, " at ", at+1), func(t *testing.T) {
						p := newProject(t, standIn, "", newRun(1, daysAgo(1)))
						ctx, kill := context.WithCancel(t.Context())
						defer kill()
						p.spoil = func(number int, w http.ResponseWriter) bool {
							if number == at+1 {
								fault(w, kill)
							}
							return number == at+1
						}
						_, _ = collect.Run(ctx, collect.Options{Config: p.config}) // It may fail. The next collection must not.
						p.collect()
						p.want("abc001 TestDial", "abc001 adds")
					})
				})
			}
		}
		group.Wait()
	})
}
