// Package gitlabtest imitates the part of GitLab's API that the gitlab source reads.
package gitlabtest

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/source/hosted/hostedtest"
)

// jobsPerRun makes a job's id from its run's number and its place in the run.
const jobsPerRun = 1000

type object = map[string]any

// StandIn serves the project "acme/shop".
func StandIn() hostedtest.StandIn {
	return hostedtest.StandIn{
		Handler: handler, Secret: hostedtest.Token, HasAttempts: true,
		Source: func(address string) string {
			return fmt.Sprintf("[[source]]\ntype = 'gitlab'\nproject = 'acme/shop'\nurl = %q\ntoken_env = %q\n", address, hostedtest.TokenEnv)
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
		"pipelines": s.pipelines, "pipelines/{id}/jobs": s.jobs, "jobs/{id}/artifacts": s.artifacts, "jobs/{id}/trace": s.trace,
	} {
		mux.HandleFunc("GET /api/v4/projects/{project}/"+route, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header.Get("Authorization") != "Bearer "+hostedtest.Token && r.Header.Get("Private-Token") != hostedtest.Token:
				http.Error(w, `{"message":"401 Unauthorized"}`, http.StatusUnauthorized)
			case r.PathValue("project") != "acme/shop":
				http.Error(w, `{"message":"404 Project Not Found"}`, http.StatusNotFound)
			default:
				serve(w, r)
			}
		})
	}
	mux.HandleFunc("GET /storage/{id}", func(w http.ResponseWriter, r *http.Request) {
		packed := gzip.NewWriter(w)
		_, _ = packed.Write([]byte(s.job(r).JUnit()))
		_ = packed.Close()
	})
	return mux
}

func (s server) pipelines(w http.ResponseWriter, r *http.Request) {
	var listed []object
	since, _ := time.Parse(time.RFC3339, r.FormValue("created_after"))
	for _, run := range slices.Backward(s.farm.Runs) {
		pipeline := object{
			"id": run.Number, "status": "success", "source": "push", "ref": run.Branch, "sha": run.Revision, "created_at": run.Created,
			"updated_at": run.Created.Add(time.Duration(len(run.Jobs)) * time.Minute),
			"web_url":    fmt.Sprintf("https://gitlab.example.org/acme/shop/-/pipelines/%d", run.Number),
		}
		if run.Running {
			pipeline["status"] = "running"
		}
		if run.Change != 0 {
			pipeline["source"], pipeline["ref"] = "merge_request_event", fmt.Sprintf("refs/merge-requests/%d/head", run.Change)
		}
		if run.Created.After(since) && r.FormValue("source") == "" {
			listed = append(listed, pipeline)
		}
	}
	hostedtest.WritePage(w, r, listed)
}

func (s server) run(number int) hostedtest.Run {
	if i := slices.IndexFunc(s.farm.Runs, func(run hostedtest.Run) bool { return run.Number == number }); i >= 0 {
		return s.farm.Runs[i]
	}
	return hostedtest.Run{}
}

func (s server) job(r *http.Request) hostedtest.Job {
	id, _ := strconv.Atoi(r.PathValue("id"))
	if jobs := s.run(id / jobsPerRun).Jobs; id%jobsPerRun < len(jobs) {
		return jobs[id%jobsPerRun]
	}
	return hostedtest.Job{}
}

func (s server) jobs(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(r.PathValue("id"))
	run := s.run(number)
	var listed []object
	seen := map[string]bool{}
	for i, job := range slices.Backward(run.Jobs) {
		if seen[job.Name] && r.FormValue("include_retried") != "true" {
			continue
		}
		seen[job.Name] = true
		start := run.Created.Add(time.Duration(job.Attempt) * time.Minute)
		artifacts := []object{{"file_type": "trace", "size": len(job.Log), "file_format": nil}}
		if len(job.Tests) > 0 {
			artifacts = append(artifacts, object{"file_type": "junit", "size": 200, "file_format": "gzip"})
		}
		entry := object{
			"id": number*jobsPerRun + i, "name": job.Name, "status": "success", "artifacts": artifacts, "runner": nil,
			"started_at": start, "finished_at": start.Add(30 * time.Second), "erased_at": nil,
			"web_url": fmt.Sprintf("https://gitlab.example.org/acme/shop/-/jobs/%d", number*jobsPerRun+i),
		}
		if job.Failed {
			entry["status"], entry["failure_reason"] = "failed", "script_failure"
		}
		if job.LogGone && len(job.Tests) == 0 {
			entry["erased_at"], entry["artifacts"] = start.Add(time.Minute), []object{}
		}
		listed = append(listed, entry)
	}
	hostedtest.WritePage(w, r, listed)
}

func (s server) artifacts(w http.ResponseWriter, r *http.Request) {
	if len(s.job(r).Tests) == 0 || r.FormValue("file_type") != "junit" {
		http.NotFound(w, r)
		return
	}
	http.Redirect(w, r, s.storage+"/storage/"+r.PathValue("id")+"?signature=abc", http.StatusFound)
}

// trace answers with an empty 200 for a log that is gone, as GitLab does.
func (s server) trace(w http.ResponseWriter, r *http.Request) {
	if job := s.job(r); !job.LogGone {
		for line := range strings.Lines("section_start:1772618400:step_script\r\x1b[0KExecuting the job script\n" + job.Log) {
			fmt.Fprint(w, "2026-03-04T10:00:00.123456Z 01O ", line)
		}
	}
}
