// Package buildkitetest imitates the part of Buildkite's API that the buildkite source reads.
package buildkitetest

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/source/hosted/hostedtest"
)

type object = map[string]any

// StandIn serves the pipeline "acme/shop".
func StandIn() hostedtest.StandIn {
	return hostedtest.StandIn{
		Handler: handler, Secret: hostedtest.Token, HasAttempts: true,
		Source: func(address string) string {
			return fmt.Sprintf("[[source]]\ntype = 'buildkite'\npipeline = 'acme/shop'\napi_url = %q\ntoken_env = %q\n",
				address, hostedtest.TokenEnv)
		},
	}
}

type server struct {
	farm    *hostedtest.Farm
	storage string
}

func handler(farm *hostedtest.Farm, storage string) http.Handler {
	s := server{farm, storage}
	mux := http.NewServeMux()
	for route, serve := range map[string]http.HandlerFunc{
		"": s.builds, "/{build}/artifacts": s.artifacts, "/{build}/jobs/{job}/log.txt": s.log,
		"/{build}/jobs/{job}/artifacts/{artifact}/download": s.download,
	} {
		mux.HandleFunc("GET /v2/organizations/acme/pipelines/shop/builds"+route, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+hostedtest.Token {
				http.Error(w, `{"message":"Authentication required"}`, http.StatusUnauthorized)
				return
			}
			serve(w, r)
		})
	}
	mux.HandleFunc("GET /storage/{build}/{job}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, s.job(r).JUnit()) })
	return mux
}

func jobID(place int) string { return fmt.Sprintf("job-%d", place) }

func (s server) jobs(r *http.Request) []hostedtest.Job {
	isAskedFor := func(run hostedtest.Run) bool { return strconv.Itoa(run.Number) == r.PathValue("build") }
	if i := slices.IndexFunc(s.farm.Runs, isAskedFor); i >= 0 {
		return s.farm.Runs[i].Jobs
	}
	return nil
}

func (s server) job(r *http.Request) hostedtest.Job {
	for i, job := range s.jobs(r) {
		if jobID(i) == r.PathValue("job") {
			return job
		}
	}
	return hostedtest.Job{LogGone: true}
}

func (s server) builds(w http.ResponseWriter, r *http.Request) {
	var listed []object
	since, _ := time.Parse(time.RFC3339, r.FormValue("created_from"))
	for _, run := range slices.Backward(s.farm.Runs) {
		build := object{
			"number": run.Number, "state": "passed", "branch": run.Branch, "commit": run.Revision, "created_at": run.Created.UTC(),
			"web_url": fmt.Sprintf("https://buildkite.example.org/acme/shop/builds/%d", run.Number), "pull_request": nil,
			"jobs": jobsOf(run, r.FormValue("include_retried_jobs") == "true"),
		}
		if run.Running {
			build["state"] = "running"
		}
		if run.Change != 0 {
			build["pull_request"] = object{"id": strconv.Itoa(run.Change), "base": "main"}
		}
		if !run.Created.Before(since) {
			listed = append(listed, build)
		}
	}
	hostedtest.WritePage(w, r, listed)
}

func jobsOf(run hostedtest.Run, includeRetried bool) []object {
	listed := []object{{"id": "wait", "type": "waiter"}}
	for i, job := range run.Jobs {
		start := run.Created.UTC().Add(time.Duration(job.Attempt) * time.Minute)
		entry := object{
			"id": jobID(i), "type": "script", "name": job.Name, "state": "passed", "exit_status": 0, "matrix": nil,
			"started_at": start, "finished_at": start.Add(30 * time.Second),
		}
		if job.Failed {
			entry["state"], entry["exit_status"] = "failed", 1
		}
		retry := slices.IndexFunc(run.Jobs, func(next hostedtest.Job) bool { return next.Name == job.Name && next.Attempt == job.Attempt+1 })
		if retry >= 0 {
			entry["retried"], entry["retried_in_job_id"] = true, jobID(retry)
		}
		if retry < 0 || includeRetried {
			listed = append(listed, entry)
		}
	}
	return listed
}

func (s server) artifacts(w http.ResponseWriter, r *http.Request) {
	var listed []object
	for i, job := range s.jobs(r) {
		listed = append(listed, object{"id": fmt.Sprint("picture-", i), "job_id": jobID(i), "path": "test/page.png", "state": "finished"})
		if report := job.JUnit(); len(job.Tests) > 0 {
			listed = append(listed, object{
				"id": fmt.Sprint("report-", i), "job_id": jobID(i), "path": "out/junit.xml", "state": "finished",
				"file_size": len(report), "sha1sum": fmt.Sprintf("%x", sha1.Sum([]byte(report))),
			})
		}
	}
	hostedtest.WritePage(w, r, listed)
}

func (s server) download(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.PathValue("artifact"), "report-") {
		http.Error(w, "only reports should be downloaded", http.StatusTeapot)
		return
	}
	http.Redirect(w, r, s.storage+"/storage/"+r.PathValue("build")+"/"+r.PathValue("job")+"?signature=abc", http.StatusFound)
}

func (s server) log(w http.ResponseWriter, r *http.Request) {
	job := s.job(r)
	if job.LogGone {
		http.NotFound(w, r)
		return
	}
	for line := range strings.Lines("~~~ Running commands\n" + job.Log) {
		fmt.Fprint(w, "\x1b_bk;t=1772618400000\a", strings.TrimSuffix(line, "\n"), "\r\n")
	}
}
