package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	api "github.com/google/go-github/v93/github"

	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/source/github/githubtest"
)

// githubSite is a site whose one source is a stand-in for GitHub.
type githubSite struct {
	*testSite
	*githubtest.Server
}

func newGitHubSite(t *testing.T, keys string) githubSite {
	t.Setenv("GITHUB_TOKEN", githubtest.Token)
	site := githubSite{newTestSite(t, ""), githubtest.Serve(t)}
	site.configure(keys)
	return site
}

func (s githubSite) configure(keys string) {
	s.write("site.toml", fmt.Sprintf("[[source]]\ntype = 'github-actions'\nrepo = %q\napi_url = %q\n%s",
		githubtest.Repo, s.URL, keys))
}

// collect wants an exit code, and so many downloads of logs and of artifacts.
func (s githubSite) collect(code, logs, artifacts int, args ...string) outcome {
	s.t.Helper()
	got := s.want(code, append([]string{"collect"}, args...)...)
	requests := strings.Join(s.TakeRequests(), "\n") + "\n"
	if strings.Count(requests, "/logs\n") != logs || strings.Count(requests, "/zip\n") != artifacts {
		s.t.Errorf("want %d logs and %d artifacts, but asked for\n%s%s", logs, artifacts, requests, got.stderr)
	}
	return got
}

// wantSorted is wantRows for rows in any order.
func (s githubSite) wantSorted(table, columns string, want ...string) {
	s.t.Helper()
	got := s.rows(table, columns, "|")
	if slices.Sort(got); !slices.Equal(got, want) {
		s.t.Errorf("%s (%s):\n got %q\nwant %q", table, columns, got, want)
	}
}

func daysAgo(days float64) time.Time {
	return time.Now().Add(-time.Duration(days * 24 * float64(time.Hour)))
}

// goTestOf is the output of go test -v, in which a test fails if its name starts with "!".
func goTestOf(tests ...string) string {
	output, end := "", "PASS\nok  \tshop\t0.1s\n"
	for _, test := range tests {
		if name, failed := strings.CutPrefix(test, "!"); failed {
			output += fmt.Sprintf("=== RUN   %s\n    a_test.go:9: got 2\n--- FAIL: %[1]s (0.00s)\n", name)
			end = "FAIL\nFAIL\tshop\t0.1s\nFAIL\n##[error]Process completed with exit code 1.\n"
		} else {
			output += fmt.Sprintf("=== RUN   %s\n--- PASS: %[1]s (0.00s)\n", name)
		}
	}
	return output + end
}

func (s githubSite) reports(tests ...string) string {
	return zipOf(s.t, "junit.xml", junitOf(tests...))
}

func TestGitHubReadsArtifactsOrElseLogsAndNothingTwice(t *testing.T) {
	site := newGitHubSite(t, "exclude = ['docs']")
	run := site.Push("ci.yml", daysAgo(2))
	run.Job("unit (ubuntu-latest)", "ubuntu-latest", "success", goTestOf("TestA")).
		Upload("junit-linux", site.reports("a", "b"))
	windows := run.Job("unit (windows-2025)", "windows-2025", "failure", goTestOf("TestA"))
	windows.Upload("junit-win", site.reports("a", "!b"))
	run.Job("e2e", "macos-15", "failure", "##[group]tests\n"+goTestOf("TestA", "!TestB")+"##[endgroup]\n").
		Upload("e2e-screenshots", zipOf(t, "page.txt", "a page"))
	run.Job("docs", "ubuntu-latest", "success").Upload("docs", zipOf(t, "index.html", "<p>"))
	run.Job("deploy", "ubuntu-latest", "skipped")
	run.Job("slow", "ubuntu-24.04-arm", "cancelled", "=== RUN   TestA\n")
	site.Push("ci.yml", daysAgo(20)).Job("old", "ubuntu-latest", "success", goTestOf("TestA"))
	running := site.Push("ci.yml", daysAgo(0.1))
	running.Status = new("in_progress")
	running.Job("e2e", "macos-15", "success", goTestOf("TestA", "TestB"))

	site.collect(0, 5, 3) // No log names an uploader, so each log is asked.
	site.wantSorted("builds", "builder build platform result tests failed",
		"e2e|1|macos-arm64|failure|2|1", "slow|1|linux-arm64|cancelled|0|0",
		"unit (ubuntu-latest)|1|linux-x86_64|success|2|0", "unit (windows-2025)|1|windows-x86_64|failure|2|1")
	if failures := site.table("failures"); !slices.ContainsFunc(failures, func(row map[string]string) bool {
		return row["test"] == "b" && row["url"] == windows.GetHTMLURL()
	}) {
		t.Errorf("no failure links to its job: %v", failures)
	}
	site.want(0, "collect")
	if requests := site.TakeRequests(); !slices.Equal(requests, []string{"runs"}) {
		t.Errorf("with nothing new, asked for %q", requests)
	}

	running.Status = new("completed")
	site.collect(0, 1, 0)
	site.configure("days = 30")
	site.collect(0, 6, 1)
	if builds := site.table("builds"); len(builds) != 7 {
		t.Errorf("got %v", builds)
	}
	site.want(0, "render")
	store := site.read("history.db")
	for _, text := range []string{githubtest.Token, "signature-of-the-address", "only-in-the-header"} {
		if strings.Contains(store, text) {
			t.Errorf("the store holds %q", text)
		}
	}
	if !strings.Contains(store, "Make change 1") || strings.Contains(store, "It was needed") {
		t.Error("the store should hold a commit's subject, and no more of its message")
	}
}

func TestGitHubTakesARerunForAnAttempt(t *testing.T) {
	for _, collectsBetween := range []bool{false, true} {
		site := newGitHubSite(t, "days = 25")
		run := site.Push("ci.yml", daysAgo(20))
		green := run.Job("test (linux)", "ubuntu-latest", "success")
		green.Upload("results-linux-attempt-1", site.reports("a", "b"))
		run.Job("test (windows)", "windows-latest", "failure").
			Upload("results-windows-attempt-1", site.reports("a", "!b"))
		red := run.Job("test (mac)", "macos-latest", "failure", goTestOf("!TestA"))
		run.Job("e2e", "ubuntu-latest", "cancelled", "=== RUN   TestSlow\n")
		logs, artifacts := 6, 3
		if collectsBetween {
			site.collect(0, 4, 2)
			site.configure("days = 2") // The run is now older than what is asked for.
			logs, artifacts = 4, 1
		}
		run.Rerun(green, red)
		run.Job("test (windows)", "windows-latest", "success").
			Upload("results-windows-attempt-2", site.reports("a", "b"))
		run.Job("e2e", "ubuntu-latest", "success", goTestOf("TestSlow"))
		site.collect(0, logs, artifacts)
		site.wantSorted("builds", "builder result tests failed retried",
			"e2e|success|1|0|0", "test (linux)|success|2|0|0",
			"test (mac)|failure|1|1|0", "test (windows)|failure|2|0|1")
		site.wantSorted("failures", "builder verdict", "test (mac)|undecided", "test (windows)|flaky")
	}
}

func TestGitHubGivesAnArtifactToTheAttemptThatMadeIt(t *testing.T) {
	site := newGitHubSite(t, "")
	// The second attempt replaces the first one's artifact, which leaves its log.
	replaced := site.Push("ci.yml", daysAgo(2))
	replaced.Job("test", "ubuntu-latest", "failure", goTestOf("!TestA")).Upload("results", "never read")
	second := replaced.Rerun().Job("test", "ubuntu-latest", "success")
	second.Upload("results", zipOf(t, "test.log", goTestOf("TestA")))
	// Here it cannot, and its own results are in its log. The API does not tell the attempts.
	kept := site.Push("ci.yml", daysAgo(1))
	first := kept.Job("test", "ubuntu-latest", "failure")
	first.Upload("results", zipOf(t, "test.log", goTestOf("!TestA")))
	first.RunAttempt = nil
	kept.Rerun().Job("test", "ubuntu-latest", "success", goTestOf("TestA")).RunAttempt = nil
	site.collect(0, 2, 2)
	site.wantSorted("builds", "build failed retried", "1|0|1", "2|0|1")
}

func TestGitHubCountsARunOnceWhateverItsArtifactsAreCalled(t *testing.T) {
	for name, test := range map[string]struct {
		upload          func(s githubSite, run *githubtest.Run, one, two *githubtest.Job)
		output          string
		logs, artifacts int
		want            []string
	}{
		"the logs tell whose they are": {
			upload: func(s githubSite, _ *githubtest.Run, one, two *githubtest.Job) {
				one.Announce(one.Upload("test-results-0", s.reports("a")))
				two.Announce(two.Upload("test-results-1", s.reports("a", "!b")))
			},
			logs: 2, artifacts: 2, want: []string{"test (1)|1|0", "test (2)|2|1"},
		},
		"the times tell": {
			upload: func(s githubSite, _ *githubtest.Run, one, two *githubtest.Job) {
				one.CompletedAt.Time = one.StartedAt.Add(10 * time.Second)
				two.Upload("results", s.reports("a", "!b"))
			},
			logs: 1, artifacts: 1, want: []string{"test (1)|0|0", "test (2)|2|1"},
		},
		"nothing tells, and the logs have the results": {
			upload: func(s githubSite, _ *githubtest.Run, one, _ *githubtest.Job) { one.Upload("all", s.reports("a")) },
			output: goTestOf("TestA"), logs: 2, want: []string{"test (1)|1|0", "test (2)|1|0"},
		},
		"nothing tells, and the logs have none": {
			upload: func(s githubSite, run *githubtest.Run, one, _ *githubtest.Job) {
				one.Upload(fmt.Sprintf("all-%d", run.GetID()), s.reports("a"))
			},
			logs: 2, artifacts: 1, want: []string{"all|1|0", "test (1)|0|0", "test (2)|0|0"},
		},
		"a closing job gathers them": {
			upload: func(s githubSite, run *githubtest.Run, one, two *githubtest.Job) {
				one.Announce(one.Upload("one", s.reports("a")))
				two.Announce(two.Upload("two", s.reports("!b")))
				run.Wait().Job("report", "ubuntu-latest", "success").
					Upload("report", zipOf(s.t, "one.xml", junitOf("a"), "two.xml", junitOf("!b")))
			},
			logs: 3, artifacts: 3, want: []string{"report|0|0", "test (1)|1|0", "test (2)|1|1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			site := newGitHubSite(t, "")
			run := site.Push("ci.yml", daysAgo(1))
			one := run.Job("test (1)", "ubuntu-latest", "success", test.output)
			test.upload(site, run, one, run.Job("test (2)", "ubuntu-latest", "success", test.output))
			site.collect(0, test.logs, test.artifacts)
			site.wantSorted("builds", "builder tests failed", test.want...)
		})
	}
}

func TestGitHubLetsTheLogNameTheUploader(t *testing.T) {
	site := newGitHubSite(t, "exclude = ['docs']")
	run := site.Push("ci.yml", daysAgo(1))
	run.Job("test", "ubuntu-latest", "failure", goTestOf("!TestA"))
	e2e, docs := run.Job("e2e", "ubuntu-latest", "failure"), run.Job("docs", "ubuntu-latest", "success")
	e2e.Announce(e2e.Upload("test-results", site.reports("a", "!b")))
	docs.Announce(docs.Upload("test-docs", site.reports("c")))
	run.Wait()
	for _, shard := range []string{"1", "3", "10"} {
		job := run.Job("test ("+shard+", 10)", "ubuntu-latest", "success")
		job.Announce(job.Upload("test-results-"+shard+"-of-10", site.reports("shard"+shard)))
	}
	site.collect(0, 6, 4)
	site.wantSorted("builds", "builder tests failed",
		"e2e|2|1", "test (1, 10)|1|0", "test (10, 10)|1|0", "test (3, 10)|1|0", "test|1|1")
}

func TestGitHubNamesAHugeArtifactAndNoHostedRunner(t *testing.T) {
	site := newGitHubSite(t, "artifacts = ['results']")
	run := site.Push("ci.yml", daysAgo(1))
	job := run.Job("test", "ubuntu-latest", "success", goTestOf("TestA"))
	job.RunnerName, job.RunnerGroupName = new("runner-7"), new("GitHub Actions")
	job.Upload("results", "").SizeInBytes = new(int64(200 << 20))
	run.Job("own", "self-hosted", "success").RunnerName = new("rack-2")
	if said := site.collect(3, 2, 0).stderr; !strings.Contains(said, "the artifact results: it is over 128 MiB") {
		t.Error(said)
	}
	site.wantSorted("builds", "builder worker", "own|rack-2", "test|")
}

func TestGitHubKeepsJobsOfOneNameApart(t *testing.T) {
	site := newGitHubSite(t, "")
	run := site.Push("ci.yml", daysAgo(1))
	run.Job("test", "ubuntu-latest", "success", goTestOf("TestA"))
	run.Job("test", "windows-latest", "failure", goTestOf("!TestA"))
	run.Job("race", "ubuntu-latest", "success", goTestOf("TestA"))
	site.Push("nightly.yml", daysAgo(2)).Job("race", "ubuntu-latest", "failure", goTestOf("TestA"), goTestOf("!TestA"))
	site.collect(0, 4, 0)
	site.wantSorted("builds", "builder failed retried",
		"nightly / race|1|0", "race|0|0", "test (ubuntu-latest)|0|0", "test (windows-latest)|1|0")
}

func TestGitHubTakesAPullRequestForATryBuild(t *testing.T) {
	site := newGitHubSite(t, "workflows = ['.github/workflows/ci.yml']")
	for _, event := range []string{"push", "schedule", "pull_request", "pull_request_target", "merge_group"} {
		run := site.Push("ci.yml", daysAgo(1))
		run.Event = &event // All are on a branch named main, as a fork's may be.
		if event == "push" || event == "pull_request" {
			run.PullRequests = []*api.PullRequest{{Number: new(77)}}
		}
		run.Job("test", "ubuntu-latest", "success", goTestOf("TestA"))
	}
	site.Push("other.yml", daysAgo(1)).Job("other", "ubuntu-latest", "success")
	site.collect(0, 5, 0)
	site.wantSorted("builds", "build try", "1|false", "2|false", "3|true", "4|true", "5|true")
}

func TestGitHubListsMoreThanAThousandRuns(t *testing.T) {
	testenv.Slow(t)
	site := newGitHubSite(t, "")
	const count = 1250
	for i := range count {
		run := site.Push("ci.yml", daysAgo(3).Add(time.Duration(i/2)*time.Second))
		if i%50 == 0 {
			run.Job("test", "ubuntu-latest", "success", goTestOf("TestA"))
		}
	}
	if said := site.collect(0, count/50, 0).stderr; !strings.Contains(said, "fetching 1,250 runs") {
		t.Error(said)
	}
	site.SetFault(func(_ http.ResponseWriter, r *http.Request) bool {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "created=", "ignored=", 1)
		return false
	})
	if said := site.collect(3, 0, 0).stderr; !strings.Contains(said, "lists only 1,000 of the 1,250 runs") {
		t.Error(said)
	}
}

func TestGitHubTakesAnExpiredLogForPruned(t *testing.T) {
	site := newGitHubSite(t, "")
	run := site.Push("ci.yml", daysAgo(1))
	site.Expire(run.Job("gone", "ubuntu-latest", "failure", goTestOf("!TestA")).GetID())
	logged := run.Job("logged", "ubuntu-latest", "success", goTestOf("TestA"))
	logged.Upload("logged-1", site.reports("a")).Expired = new(true)
	site.Expire(logged.Upload("logged-2", site.reports("a")).GetID())
	run.Job("damaged", "ubuntu-latest", "success").Upload("damaged", site.reports("a")[:60])
	if said := site.collect(3, 3, 2).stderr; !strings.Contains(said, "Left out: build 1 of damaged: damaged:") {
		t.Error(said)
	}
	if said := site.collect(0, 0, 0).stderr; !strings.Contains(said, "Passed over: gone: the logs of some builds were deleted") {
		t.Error(said)
	}
	site.wantSorted("builds", "builder coverage tests", "damaged|none|0", "gone|pruned|0", "logged|named|1")
}

func TestGitHubSaysWhoseRedBuildsHoldNoTest(t *testing.T) {
	site := newGitHubSite(t, "")
	site.Push("ci.yml", daysAgo(2)).Job("unit", "ubuntu-latest", "success", goTestOf("TestA"))
	run := site.Push("ci.yml", daysAgo(1))
	run.Job("unit", "ubuntu-latest", "failure", "The compiler failed.\n")
	run.Job("odd", "ubuntu-latest", "failure", "3 checks went wrong.\n")
	said := site.collect(0, 3, 0).stderr
	if !strings.Contains(said, "odd: its red builds hold no test") || strings.Contains(said, "unit:") {
		t.Error(said)
	}
}

func TestGitHubStopsAtARateLimitAndGoesOnLater(t *testing.T) {
	site := newGitHubSite(t, "")
	for day := range 3 {
		run := site.Push("ci.yml", daysAgo(float64(3-day)))
		run.Job("one", "ubuntu-latest", "success", goTestOf("TestA"))
		run.Job("two", "ubuntu-latest", "success", goTestOf("TestA"))
	}
	remaining := 8
	site.SetFault(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			remaining--
		}
		if remaining < 0 {
			w.Header().Set("X-RateLimit-Remaining", "0")
			w.Header().Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
			githubtest.Refuse(w, http.StatusForbidden, "API rate limit exceeded")
		}
		return remaining < 0
	})
	said := site.collect(3, 3, 0, "--max-time", "30m").stderr
	if !strings.Contains(said, "stopped at GitHub's rate limit") {
		t.Error(said)
	}
	site.wantSorted("builds", "build builder", "2|one", "3|one", "3|two")
	site.SetFault(nil)
	site.collect(0, 3, 0)
	site.wantSorted("builds", "build builder", "1|one", "1|two", "2|one", "2|two", "3|one", "3|two")
}

func TestGitHubStopsAtMaxTimeAndGoesOnLater(t *testing.T) {
	testenv.Slow(t)
	site := newGitHubSite(t, "")
	older := site.Push("ci.yml", daysAgo(2)).Job("test", "ubuntu-latest", "success", goTestOf("TestA"))
	site.Push("ci.yml", daysAgo(1)).Job("test", "ubuntu-latest", "success", goTestOf("TestA"))
	site.SetFault(func(_ http.ResponseWriter, r *http.Request) bool {
		stalls := strings.Contains(r.URL.Path, fmt.Sprint(older.GetID()))
		if stalls {
			<-r.Context().Done()
		}
		return stalls
	})
	if said := site.want(3, "collect", "--max-time", "2s").stderr; !strings.Contains(said, "stopped at --max-time") {
		t.Error(said)
	}
	site.SetFault(nil)
	site.want(0, "collect")
	site.wantSorted("builds", "build tests", "1|1", "2|1")
}

func TestGitHubNamesWhatIsWrongWithTheSource(t *testing.T) {
	site := newGitHubSite(t, "workflows = ['ci.yml', 'typo.yml']")
	site.Push("ci.yml", daysAgo(1)).Job("test", "ubuntu-latest", "success", goTestOf("TestA"))
	wantSaid := func(code int, want string) {
		t.Helper()
		if said := site.want(code, "collect").stderr; !strings.Contains(said, want) {
			t.Errorf("got %q, want %q", said, want)
		}
	}
	wantSaid(3, "knows no workflow typo.yml")
	t.Setenv("GITHUB_TOKEN", "wrong")
	wantSaid(1, `the variable GITHUB_TOKEN must hold a token with the permission "actions: read"`)
	site.configure("workflows = ['CI']")
	wantSaid(2, `site.toml:5: "CI" is not the name of a workflow's file`)
	// With two servers, neither gets the default token.
	t.Setenv("GITHUB_TOKEN", githubtest.Token)
	site.configure("[[source]]\ntype = 'github-actions'\nname = 'other'\nrepo = 'a/b'\napi_url = '" +
		githubtest.Serve(t).URL + "'")
	wantSaid(1, "the variable that token_env names")
}
