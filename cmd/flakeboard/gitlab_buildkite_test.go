package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/source/buildkite/buildkitetest"
	"flakeboard/internal/source/gitlab/gitlabtest"
	"flakeboard/internal/source/hosted/hostedtest"
)

const (
	// These logs do not name the tests that passed.
	quietFailedLog = "--- FAIL: TestPay (0.00s)\n    pay_test.go:9: refused\nFAIL\nFAIL\tshop\t0.1s\n"
	quietPassedLog = "ok  \tshop\t0.1s\n"
)

// serveReplies answers with the reply for the path after a prefix. NOW in a reply stands for a recent time.
func serveReplies(t *testing.T, prefix string, replies map[string]string) string {
	now := time.Now().UTC().Add(-time.Hour).Format(`"` + time.RFC3339 + `"`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if reply, isKnown := replies[strings.TrimPrefix(r.URL.EscapedPath(), prefix)+r.FormValue("source")]; isKnown {
			fmt.Fprint(w, strings.ReplaceAll(reply, "NOW", now))
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// wantStoredFailures compares each failure's builder, build, and whether it was retried and in a try build.
func wantStoredFailures(t *testing.T, site *testSite, want ...string) {
	t.Helper()
	var got []string
	for _, row := range site.table("failures") {
		got = append(got, fmt.Sprintf("%s #%s retried=%s try=%s", row["builder"], row["build"], row["retried"], row["try"]))
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestGitLabShardsChildrenAndArchives(t *testing.T) {
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	member, _ := packer.Create("out/junit.xml")
	fmt.Fprint(member, hostedtest.Job{Tests: []hostedtest.Test{{Class: "Cart", Name: "adds", Failure: "boom"}}}.JUnit())
	_ = packer.Close()
	pipeline := func(id int, source, ref string) string {
		return fmt.Sprintf(`{"id":%d,"status":"failed","source":%q,"ref":%q,"sha":"abc","created_at":NOW,"updated_at":NOW}`, id, source, ref)
	}
	job := func(id int, name, status, more string) string {
		return fmt.Sprintf(`{"id":%d,"name":%q,"status":%q,"started_at":NOW,"finished_at":NOW%s}`, id, name, status, more)
	}
	list := func(items ...string) string { return "[" + strings.Join(items, ",") + "]" }
	address := serveReplies(t, "/api/v4/projects/acme%2Fweb%2Fshop/", map[string]string{
		"pipelines":                list(pipeline(4, "merge_request_event", "refs/merge-requests/7/train"), pipeline(1, "push", "main")),
		"pipelinesparent_pipeline": list(pipeline(3, "parent_pipeline", "main"), pipeline(2, "parent_pipeline", "main")),
		"pipelines/1/bridges": `[{"id":8,"name":"linux","downstream_pipeline":{"id":2,"sha":"abc"}},
			{"id":9,"name":"mac","downstream_pipeline":{"id":3,"sha":"abc"}},{"id":7,"name":"later","downstream_pipeline":null}]`,
		// Only the second shard is retried, so the first shard's failure stands.
		"pipelines/1/jobs": list(job(13, "unit 2/2", "success", ""), job(12, "unit 2/2", "canceled", ""), job(11, "unit 1/2", "failed", ""),
			job(14, "erased", "failed", `,"erased_at":NOW`), `{"id":15,"name":"stuck","status":"failed","started_at":null}`),
		"pipelines/2/jobs": list(job(21, "test", "failed", "")), "pipelines/3/jobs": list(job(31, "test", "success", "")),
		"pipelines/4/jobs": list(job(41, "zipped", "failed", `,"artifacts":[{"file_type":"archive"}]`), job(42, "fresh", "failed", "")),
		"jobs/11/trace":    quietFailedLog, "jobs/13/trace": quietPassedLog, "jobs/21/trace": quietFailedLog, "jobs/31/trace": quietPassedLog,
		"jobs/41/artifacts": archive.String(), "jobs/42/trace": "",
	})
	site := newTestSite(t, "")
	site.want(2, "init", "--gitlab", "shop")
	site.want(0, "init", "--gitlab", address+"/acme/web/shop/-/pipelines")
	site.want(3, "build") // The empty log of the fresh job is left for the next collection.
	wantStoredFailures(t, site,
		"linux / test #2 retried=false try=false", "unit #1 retried=false try=false", "zipped #4 retried=false try=true")
}

func TestBuildkiteShardsAndMatrix(t *testing.T) {
	job := func(id, name, state, more string) string {
		return fmt.Sprintf(`{"id":%q,"type":"script","name":%q,"state":%q,"started_at":NOW,"finished_at":NOW,%s}`, id, name, state, more)
	}
	jobs := []string{
		job("a", "unit 1/2", "failed", `"parallel_group_index":0,"parallel_group_total":2`),
		job("b", "unit 2/2", "canceled", `"parallel_group_index":1,"parallel_group_total":2,"retried_in_job_id":"c"`),
		job("c", "unit 2/2", "passed", `"parallel_group_index":1,"parallel_group_total":2`),
		job("d", "test", "failed", `"matrix":{"os":"linux"}`), job("e", "test", "failed", `"matrix":{"os":"mac"}`),
		job("f", "test", "passed", `"matrix":{"os":"mac"},"retry_source":{"job_id":"e"}`),
		`{"id":"g","type":"script","name":"deploy","state":"broken"}`,
	}
	replies := map[string]string{
		"":             `[{"number":5,"state":"failed","branch":"main","created_at":NOW,"jobs":[` + strings.Join(jobs, ",") + "]}]",
		"/5/artifacts": `[{"id":"x","job_id":"a","state":"finished","path":"coverage.xml"}]`,
	}
	for id, log := range map[string]string{
		"a": quietFailedLog, "c": quietPassedLog, "d": quietFailedLog, "e": quietFailedLog, "f": quietPassedLog,
	} {
		replies["/5/jobs/"+id+"/log.txt"] = "\x1b_bk;t=1772618400000\a" + log
	}
	address := serveReplies(t, "/v2/organizations/acme/pipelines/shop/builds", replies)
	site := newTestSite(t, "")
	site.want(0, "init", "--buildkite", "https://buildkite.com/acme/shop")
	site.write("site.toml", strings.Replace(site.read("site.toml"), "days =", fmt.Sprintf("api_url = %q\ndays =", address), 1))
	site.want(0, "build")
	wantStoredFailures(t, site,
		"test (linux) #5 retried=false try=false", "test (mac) #5 retried=true try=false", "unit #5 retried=false try=false")
}

func TestGitLabAndBuildkiteRateLimits(t *testing.T) {
	testenv.Slow(t)
	for header, standIn := range map[string]hostedtest.StandIn{
		"Retry-After": gitlabtest.StandIn(), "RateLimit-User-Reset": buildkitetest.StandIn(),
	} {
		t.Run(header, func(t *testing.T) {
			t.Setenv(hostedtest.TokenEnv, standIn.Secret)
			farm := &hostedtest.Farm{Runs: []hostedtest.Run{{Number: 1, Created: time.Now().Add(-time.Hour), Branch: "fix", Change: 7,
				Jobs: []hostedtest.Job{
					{Name: "unit", Attempt: 1, Failed: true, Tests: []hostedtest.Test{{Class: "Cart", Name: "adds", Failure: "boom"}}},
					{Name: "unit", Attempt: 2, Tests: []hostedtest.Test{{Class: "Cart", Name: "adds"}}},
					{Name: "logged", Attempt: 1, Failed: true, Log: quietFailedLog},
				}}}}
			storage := httptest.NewServer(standIn.Handler(farm, ""))
			defer storage.Close()
			// The first limit is too long to wait for, and the second is short.
			limits := map[int32]string{2: "3600", 4: "0"}
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if seconds, isLimited := limits[requests.Add(1)]; isLimited {
					w.Header().Set(header, seconds)
					w.WriteHeader(http.StatusTooManyRequests)
					return
				}
				standIn.Handler(farm, storage.URL).ServeHTTP(w, r)
			}))
			defer server.Close()
			site := newTestSite(t, standIn.Source(server.URL))
			if site.want(3, "collect"); requests.Load() != 2 {
				t.Errorf("got %d requests, want none after the second", requests.Load())
			}
			site.want(0, "collect")
			wantStoredFailures(t, site, "logged #1 retried=false try=true", "unit #1 retried=true try=true")
		})
	}
}
