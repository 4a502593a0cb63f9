package githubtest

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	api "github.com/google/go-github/v93/github"

	"flakeboard/internal/source/hosted/hostedtest"
)

// StandIn serves a farm as GitHub does.
func StandIn() hostedtest.StandIn {
	return hostedtest.StandIn{
		Handler: func(farm *hostedtest.Farm, storage string) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				s := newServer(func(format string, args ...any) { http.Error(w, fmt.Sprintf(format, args...), http.StatusBadRequest) })
				s.token, s.storageURL = hostedtest.Token, storage
				for _, run := range farm.Runs {
					s.addRun(run)
				}
				s.ServeHTTP(w, r)
			})
		},
		Source: func(address string) string {
			return fmt.Sprintf("[[source]]\ntype = 'github-actions'\nrepo = %q\napi_url = %q\ntoken_env = %q\n",
				Repo, address+"/api/v3", hostedtest.TokenEnv)
		},
		Secret: hostedtest.Token, HasAttempts: true,
	}
}

func (s *Server) addRun(from hostedtest.Run) {
	// Each run has its own range of ids, so that ids stay the same when a test adds a job to an earlier run.
	s.lastID = int64(from.Number) * 1_000_000
	run := s.Push("ci.yml", from.Created)
	run.RunNumber, run.HeadBranch, run.HeadSHA = &from.Number, &from.Branch, &from.Revision
	if from.Change != 0 {
		run.Event, run.PullRequests = new("pull_request"), []*api.PullRequest{{Number: &from.Change}}
	}
	if from.Running {
		run.Status = new("in_progress")
	}
	attempts := 1
	for _, job := range from.Jobs {
		attempts = max(attempts, job.Attempt)
		run.addJob(job)
	}
	run.RunAttempt = &attempts
}

func (r *Run) addJob(from hostedtest.Job) {
	conclusion := "success"
	if from.Failed {
		conclusion = "failure"
	}
	r.RunAttempt, r.clock = &from.Attempt, r.CreatedAt.Add(time.Duration(from.Attempt)*time.Minute)
	job := r.Job(from.Name, "ubuntu-latest", conclusion, strings.TrimSuffix(from.Log, "\n")+"\n")
	job.CompletedAt.Time = r.clock.Add(30 * time.Second)
	if len(from.Tests) > 0 {
		job.Announce(job.Upload(fmt.Sprintf("%s-attempt-%d", from.Name, from.Attempt), Zip("junit.xml", from.JUnit())))
	}
	if from.LogGone {
		r.server.Expire(job.GetID())
	}
}

// Zip returns an archive of one file.
func Zip(name, content string) string {
	var archive strings.Builder
	writer := zip.NewWriter(&archive)
	// Writing to memory cannot fail.
	file, _ := writer.CreateHeader(&zip.FileHeader{Name: name})
	_, _ = io.WriteString(file, content)
	_ = writer.Close()
	return archive.String()
}
