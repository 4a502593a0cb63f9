// Package githubtest is a stand-in for GitHub's API and its storage, written from GitHub's documentation.
package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	api "github.com/google/go-github/v93/github"
)

// Repo is the one repository that a Server has, and Token the one token that it takes.
const (
	Repo  = "example/shop"
	Token = "a-token-for-the-stand-in"
)

// Fault may answer a request in the Server's place, and reports whether it did.
type Fault func(w http.ResponseWriter, r *http.Request) bool

// Server serves the API under /api/v3, and logs and artifacts from another address.
// As an http.RoundTripper it answers for both without a network.
type Server struct {
	complain func(format string, args ...any)
	token    string
	// URL is the API's address.
	URL, storageURL string
	routes          *http.ServeMux

	mu       sync.Mutex
	runs     []*Run
	lastID   int64
	stored   map[string]*string
	fault    Fault
	requests []string
}

// New returns a Server that is reached through its RoundTrip.
func New(t *testing.T) *Server {
	return newServer(t.Errorf)
}

func newServer(complain func(format string, args ...any)) *Server {
	s := &Server{complain: complain, token: Token, routes: http.NewServeMux(), stored: map[string]*string{}, lastID: 5_000_000_000}
	s.URL = "https://api.example.org/api/v3"
	s.storageURL = "https://storage.example.org"
	for path, handler := range map[string]http.HandlerFunc{
		"runs": s.listRuns, "workflows/{workflow}/runs": s.listRuns,
		"runs/{id}/jobs": s.listJobs, "runs/{id}/attempts/{attempt}/jobs": s.listJobs,
		"runs/{id}/artifacts": s.listArtifacts,
		"jobs/{id}/logs":      s.redirect, "artifacts/{id}/zip": s.redirect,
	} {
		s.routes.HandleFunc("GET /api/v3/repos/"+Repo+"/actions/"+path, handler)
	}
	s.routes.HandleFunc("GET /stored/{id}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, *s.stored[r.PathValue("id")])
	})
	return s
}

// Serve returns a Server that listens on loopback.
func Serve(t *testing.T) *Server {
	s := New(t)
	server := httptest.NewServer(s)
	storage := httptest.NewServer(s)
	t.Cleanup(server.Close)
	t.Cleanup(storage.Close)
	s.URL = server.URL + "/api/v3"
	s.storageURL = storage.URL
	return s
}

// RoundTrip implements http.RoundTripper.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, r)
	reply := recorder.Result()
	reply.Request = r
	return reply, r.Context().Err()
}

// SetFault replaces the fault. With nil there is none.
func (s *Server) SetFault(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// TakeRequests returns the paths that were answered without a fault since the last call, from "actions/" on.
func (s *Server) TakeRequests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isStorage := strings.HasPrefix(r.URL.Path, "/stored/")
	switch {
	case isStorage && r.Header.Get("Authorization") != "":
		s.complain("the token was sent to %s", r.URL)
	case s.fault != nil && s.fault(w, r):
	case !isStorage && r.Header.Get("Authorization") != "Bearer "+s.token:
		Refuse(w, http.StatusUnauthorized, "Bad credentials")
	default:
		s.requests = append(s.requests, strings.TrimPrefix(r.URL.Path, "/api/v3/repos/"+Repo+"/actions/"))
		s.routes.ServeHTTP(w, r)
	}
}

// Refuse answers with an error, as the API words one.
func Refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"message": %q}`, message)
}

func (s *Server) listRuns(w http.ResponseWriter, r *http.Request) {
	first, last, _ := strings.Cut(r.FormValue("created"), "..")
	from, _ := time.Parse(time.RFC3339, first)
	to, _ := time.Parse(time.RFC3339, last)
	file := r.PathValue("workflow")
	inWorkflow := func(run *Run) bool { return file == "" || strings.HasSuffix(run.GetPath(), "/"+file) }
	if file != "" && !slices.ContainsFunc(s.runs, inWorkflow) {
		Refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	var runs []*api.WorkflowRun
	for _, run := range s.runs {
		if inWorkflow(run) && (first == "" || !run.CreatedAt.Before(from) && !run.CreatedAt.After(to)) {
			runs = append(runs, &run.WorkflowRun)
		}
	}
	slices.SortStableFunc(runs, func(a, b *api.WorkflowRun) int { return b.CreatedAt.Compare(a.CreatedAt.Time) })
	writePage(w, r, "workflow_runs", runs[:min(len(runs), 1000)], len(runs))
}

func (s *Server) runOf(r *http.Request) *Run {
	return s.runs[slices.IndexFunc(s.runs, func(run *Run) bool { return fmt.Sprint(run.GetID()) == r.PathValue("id") })]
}

func (s *Server) listJobs(w http.ResponseWriter, r *http.Request) {
	run := s.runOf(r)
	attempt := r.PathValue("attempt")
	if attempt == "" && r.FormValue("filter") != "all" {
		attempt = strconv.Itoa(run.GetRunAttempt())
	}
	var jobs []*api.WorkflowJob
	for _, job := range run.jobs {
		if attempt == "" || attempt == strconv.Itoa(job.attempt) {
			jobs = append(jobs, &job.WorkflowJob)
		}
	}
	writePage(w, r, "jobs", jobs, len(jobs))
}

func (s *Server) listArtifacts(w http.ResponseWriter, r *http.Request) {
	artifacts := s.runOf(r).Artifacts
	writePage(w, r, "artifacts", artifacts, len(artifacts))
}

func (s *Server) redirect(w http.ResponseWriter, r *http.Request) {
	if id := r.PathValue("id"); s.stored[id] == nil {
		Refuse(w, http.StatusGone, "Gone")
	} else {
		http.Redirect(w, r, s.storageURL+"/stored/"+id+"?sig=signature-of-the-address", http.StatusFound)
	}
}

func writePage[T any](w http.ResponseWriter, r *http.Request, key string, items []T, total int) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page = max(page, 1)
	size = min(cmp.Or(size, 30), 100)
	if page*size < len(items) {
		w.Header().Set("Link", fmt.Sprintf(`<%s?page=%d>; rel="next"`, r.URL.Path, page+1))
	}
	listed, _ := json.Marshal(append([]T{}, items[min((page-1)*size, len(items)):min(page*size, len(items))]...))
	fmt.Fprintf(w, `{"total_count": %d, %q: %s}`, total, key, listed)
}
