// Package jenkinstest imitates the API of a Jenkins server.
package jenkinstest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/source/hosted/hostedtest"
)

// object is a part of a reply.
type object = map[string]any

// StandIn serves each job of a farm as a pipeline. A pull request is a build with the parameter ghprbPullId.
func StandIn() hostedtest.StandIn {
	return hostedtest.StandIn{
		Handler: handler,
		Secret:  "reader:" + hostedtest.Token,
		Source: func(address string) string {
			return fmt.Sprintf("[[source]]\ntype = \"jenkins\"\nurl = %q\nlogin_env = %q\n", address, hostedtest.TokenEnv)
		},
	}
}

type server struct{ farm *hostedtest.Farm }

func handler(farm *hostedtest.Farm, storage string) http.Handler {
	s, mux := server{farm}, http.NewServeMux()
	mux.HandleFunc("/api/json", s.listJobs)
	mux.HandleFunc("/job/{job}/api/json", s.listBuilds)
	mux.HandleFunc("/job/{job}/{number}/testReport/api/json", s.report)
	mux.HandleFunc("/storage/job/{job}/{number}/consoleText", s.log)
	mux.HandleFunc("/job/{job}/{number}/consoleText", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, storage+"/storage"+r.URL.EscapedPath(), http.StatusFound)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, token, hasLogin := r.BasicAuth(); {
		case token == hostedtest.Token || strings.HasPrefix(r.URL.Path, "/storage/"):
			mux.ServeHTTP(w, r)
		case hasLogin:
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
		default:
			http.Error(w, "Authentication required", http.StatusForbidden)
		}
	})
}

func reply(w http.ResponseWriter, body object) {
	w.Header().Set("Content-Type", "application/json;charset=utf-8")
	_ = json.NewEncoder(w).Encode(body) // The client may have gone.
}

func (s server) listJobs(w http.ResponseWriter, _ *http.Request) {
	jobs, seen := []object{}, map[string]bool{}
	for _, run := range s.farm.Runs {
		for _, job := range run.Jobs {
			if !seen[job.Name] {
				seen[job.Name], jobs = true, append(jobs, object{"name": job.Name, "url": "http://wrong-root.invalid/job/" + job.Name})
			}
		}
	}
	reply(w, object{"_class": "hudson.model.Hudson", "jobs": jobs})
}

var pageRange = regexp.MustCompile(`allBuilds\[.*\]\{(\d+),(\d+)\}`)

func (s server) listBuilds(w http.ResponseWriter, r *http.Request) {
	builds := []object{}
	for _, run := range slices.Backward(s.farm.Runs) {
		if job, ok := firstAttempt(run, r.PathValue("job")); ok {
			builds = append(builds, describe(run, job))
		}
	}
	body := object{"_class": "org.jenkinsci.plugins.workflow.job.WorkflowJob", "fullName": r.PathValue("job")}
	if match := pageRange.FindStringSubmatch(r.FormValue("tree")); match != nil {
		first, _ := strconv.Atoi(match[1])
		end, _ := strconv.Atoi(match[2])
		body["allBuilds"] = builds[min(first, len(builds)):min(end, len(builds))]
	}
	reply(w, body)
}

func firstAttempt(run hostedtest.Run, name string) (hostedtest.Job, bool) {
	for _, job := range run.Jobs {
		if job.Name == name && job.Attempt <= 1 {
			return job, true
		}
	}
	return hostedtest.Job{}, false
}

func describe(run hostedtest.Run, job hostedtest.Job) object {
	checkout := func(repository, branch, revision string) object {
		return object{
			"_class": "hudson.plugins.git.util.BuildData", "remoteUrls": []string{"https://git.example.org/" + repository},
			"lastBuiltRevision": object{"SHA1": revision, "branch": []object{{"name": branch}}},
		}
	}
	parameters := []object{{"name": "CLEAN", "value": true}}
	if run.Change != 0 {
		parameters = append(parameters, object{"name": "ghprbPullId", "value": strconv.Itoa(run.Change)})
	}
	result := "SUCCESS" // Jenkins may set a result while the build is still running.
	if job.Failed {
		result = "UNSTABLE"
	}
	return object{
		"number": run.Number, "url": fmt.Sprintf("http://wrong-root.invalid/job/%s/%d/", job.Name, run.Number), "result": result,
		"building": run.Running, "timestamp": run.Created.Add(time.Minute).UnixMilli(), "duration": 30_000, "changeSets": []object{},
		"actions": []object{
			{}, nil, {"parameters": parameters}, checkout("library.git", "main", strings.Repeat("1b", 20)),
			checkout("project.git", "refs/remotes/origin/"+run.Branch, run.Revision),
		},
	}
}

func (s server) find(r *http.Request) (hostedtest.Job, bool) {
	for _, run := range s.farm.Runs {
		if strconv.Itoa(run.Number) == r.PathValue("number") {
			return firstAttempt(run, r.PathValue("job"))
		}
	}
	return hostedtest.Job{}, false
}

func (s server) report(w http.ResponseWriter, r *http.Request) {
	job, _ := s.find(r)
	if len(job.Tests) == 0 {
		http.NotFound(w, r)
		return
	}
	var cases []object
	for _, test := range job.Tests {
		result := object{"className": test.Class, "name": test.Name, "status": "PASSED", "errorDetails": nil, "errorStackTrace": nil}
		if test.Failure != "" {
			result["status"], result["errorStackTrace"] = "FAILED", test.Failure
		}
		cases = append(cases, result)
	}
	reply(w, object{"suites": []object{{"name": "tests", "enclosingBlockNames": []string{"Test"}, "cases": cases}}})
}

func (s server) log(w http.ResponseWriter, r *http.Request) {
	job, ok := s.find(r)
	if !ok || job.LogGone {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain;charset=utf-8")
	_, _ = fmt.Fprintf(w, "Started by timer\n%s\n[Pipeline] End of Pipeline\n", job.Log)
}
