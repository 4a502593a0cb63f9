package githubtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	api "github.com/google/go-github/v93/github"
)

// Run is a workflow's run. Its fields may be changed while no request is open.
type Run struct {
	api.WorkflowRun
	Artifacts []*api.Artifact
	server    *Server
	jobs      []*Job
	// clock is when the next job starts.
	clock time.Time
}

// Job is one attempt at a job.
type Job struct {
	api.WorkflowJob
	run     *Run
	attempt int
}

func (s *Server) newID() *int64 {
	s.lastID++
	return new(s.lastID)
}

// Push adds a finished run of a workflow, for a new commit on main.
func (s *Server) Push(file string, created time.Time) *Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	created = created.UTC().Truncate(time.Second)
	path := ".github/workflows/" + file
	number := 1
	for _, earlier := range s.runs {
		if earlier.GetPath() == path {
			number++
		}
	}
	run := &Run{server: s, clock: created.Add(10 * time.Second), WorkflowRun: api.WorkflowRun{
		ID: s.newID(), Path: &path, RunNumber: &number, RunAttempt: new(1), CreatedAt: &api.Timestamp{Time: created},
		Event: new("push"), Status: new("completed"), HeadBranch: new("main"),
		HeadSHA:    new(fmt.Sprintf("%040x", number)),
		HeadCommit: &api.HeadCommit{Message: new(fmt.Sprintf("Make change %d\n\nIt was needed.", number))},
	}}
	run.HTMLURL = new(fmt.Sprintf("https://git.example.org/%s/actions/runs/%d", Repo, run.GetID()))
	s.runs = append(s.runs, run)
	return run
}

// Job adds a job of a minute to the latest attempt, beside the others. Each output is that of a step.
func (r *Run) Job(name, label, conclusion string, outputs ...string) *Job {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	job := &Job{run: r, attempt: r.GetRunAttempt(), WorkflowJob: api.WorkflowJob{
		ID: r.server.newID(), Name: &name, Labels: []string{label}, RunAttempt: new(int64(r.GetRunAttempt())),
		Status: new("completed"), Conclusion: &conclusion, RunnerName: new("GitHub Actions 7"),
		StartedAt: &api.Timestamp{Time: r.clock}, CompletedAt: &api.Timestamp{Time: r.clock.Add(time.Minute)},
	}}
	job.HTMLURL = new(fmt.Sprintf("%s/job/%d", r.GetHTMLURL(), job.GetID()))
	r.jobs = append(r.jobs, job)
	r.server.stored[fmt.Sprint(job.GetID())] = new("\ufeff")
	job.print("Current runner version: '2.330.0'\n##[group]Operating System\nSome system\n##[endgroup]\n")
	for _, output := range outputs {
		job.print("##[group]Run make test\n\x1b[36;1mmake test\x1b[0m\nshell: /usr/bin/bash -e {0}\n" +
			"env:\n  DEPLOY_HOST: only-in-the-header\n##[endgroup]\n" + output)
	}
	return job
}

func (j *Job) print(text string) {
	log := j.run.server.stored[fmt.Sprint(j.GetID())]
	for line := range strings.Lines(text) {
		*log += j.StartedAt.Format("2006-01-02T15:04:05.0000000Z ") + line
	}
}

// Wait makes later jobs start after the present ones have ended.
func (r *Run) Wait() *Run {
	r.clock = r.clock.Add(2 * time.Minute)
	return r
}

// Rerun starts another attempt. Each of the jobs that are not run again is listed in it with a new id.
func (r *Run) Rerun(notRunAgain ...*Job) *Run {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.RunAttempt = new(r.GetRunAttempt() + 1)
	r.clock = r.clock.Add(time.Hour)
	for _, job := range notRunAgain {
		listed := *job
		listed.ID = r.server.newID()
		listed.attempt = r.GetRunAttempt()
		listed.RunAttempt = new(int64(listed.attempt))
		r.server.stored[fmt.Sprint(listed.GetID())] = r.server.stored[fmt.Sprint(job.GetID())]
		r.jobs = append(r.jobs, &listed)
	}
	return r
}

// Upload adds an artifact at the job's end, in place of any of that name. The log does not tell of it.
func (j *Job) Upload(name, content string) *api.Artifact {
	j.run.server.mu.Lock()
	defer j.run.server.mu.Unlock()
	artifact := &api.Artifact{
		ID: j.run.server.newID(), Name: &name, SizeInBytes: new(int64(len(content))),
		CreatedAt: &api.Timestamp{Time: j.CompletedAt.Add(-2 * time.Second)},
	}
	j.run.server.stored[fmt.Sprint(artifact.GetID())] = &content
	isReplaced := func(other *api.Artifact) bool { return other.GetName() == name }
	j.run.Artifacts = append(slices.DeleteFunc(j.run.Artifacts, isReplaced), artifact)
	return artifact
}

// Announce has the log tell of an upload, as actions/upload-artifact does.
func (j *Job) Announce(artifact *api.Artifact) {
	j.run.server.mu.Lock()
	defer j.run.server.mu.Unlock()
	j.print(fmt.Sprintf("##[group]Run actions/upload-artifact@v4\nwith:\n  name: %s\n##[endgroup]\n"+
		"Artifact %[1]s has been successfully uploaded! Final size is %d bytes. Artifact ID is %d\n",
		artifact.GetName(), artifact.GetSizeInBytes(), artifact.GetID()))
}

// Expire deletes the log of a job, or the content of an artifact.
func (s *Server) Expire(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.stored, fmt.Sprint(id))
}
