package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	api "github.com/google/go-github/v93/github"

	"flakeboard/internal/source"
	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/httpclient"
)

// runReader is the hosted.Jobs and the hosted.Matcher of one run.
type runReader struct {
	*collector
	run      *run
	progress hosted.Progress
	// isEmpty means that GitHub listed no job, not even a skipped job.
	isEmpty bool
	jobs    []*job
	// byKey also holds the made-up jobs.
	byKey     map[string]*job
	artifacts []*artifact
	// logs holds each log that was asked for, and keptBytes is the size of their content.
	logs      map[*job]*jobLog
	keptBytes int
}

var _ hosted.Matcher = (*runReader)(nil)

// Open implements hosted.Service.
func (c *collector) Open(ctx context.Context, described hosted.Run) (hosted.Jobs, error) {
	run := c.runs[described.ID]
	listed, err := c.jobsOfAllAttempts(ctx, run)
	jobs, rerunning := c.jobsOf(run, listed)
	if httpclient.HasStatus(err, http.StatusNotFound) || rerunning {
		return nil, hosted.ErrGone
	} else if err != nil {
		return nil, fmt.Errorf("the jobs of %s: %w", run.workflow, err)
	}
	r := &runReader{collector: c, run: run, isEmpty: len(listed) == 0, jobs: jobs, byKey: map[string]*job{}, logs: map[*job]*jobLog{}}
	for _, j := range jobs {
		r.byKey[j.key()] = j
	}
	return r, nil
}

// List implements hosted.Jobs.
func (r *runReader) List() (jobs []hosted.Job) {
	for _, j := range r.jobs {
		jobs = append(jobs, r.hostedJob(r.run, j))
	}
	return jobs
}

// Prepare implements hosted.Matcher.
func (r *runReader) Prepare(ctx context.Context, progress hosted.Progress) error {
	r.progress = progress
	// An empty list may be a bad reply, or the run of a workflow file with a syntax error.
	if r.isEmpty && !r.run.cancelled && progress.Awaits("jobs") {
		return hosted.ErrAwaited
	}
	if !slices.ContainsFunc(r.jobs, r.isWanted) && !slices.ContainsFunc(r.jobs, r.isNew) {
		return nil
	}
	return r.listArtifacts(ctx)
}

// Storing implements hosted.Matcher. The first workflow to store a job keeps the job's plain name.
func (r *runReader) Storing(stored hosted.Job) source.Marks {
	j := r.byKey[stored.ID]
	r.release(j)
	if _, taken := r.workflowOf[j.name]; taken {
		return nil
	}
	r.workflowOf[j.name] = r.run.workflow
	return source.Marks{jobMarkPrefix + j.name: r.run.workflow}
}

// isReadable is false for a job that the user has left out, and for a cancelled job.
func (r *runReader) isReadable(j *job) bool {
	return !j.result.Interrupted() && r.progress.IsChosen(r.hostedJob(r.run, j))
}

// isWanted reports whether a job's results are still to be read.
func (r *runReader) isWanted(j *job) bool {
	_, isStored := r.progress.Digest(j.key())
	return !isStored && r.isReadable(j)
}

// isNew reports whether a readable job is from an attempt that is not yet stored whole.
func (r *runReader) isNew(j *job) bool {
	return int64(j.attempt) > r.progress.Version() && r.isReadable(j)
}

func (r *runReader) listArtifacts(ctx context.Context) error {
	listed, err := eachPage(r.client, func(page api.ListOptions) ([]*api.Artifact, int, *api.Response, error) {
		list, reply, err := r.actions.ListWorkflowRunArtifacts(ctx, r.owner, r.repo, r.run.id, &page)
		return list.GetArtifacts(), int(list.GetTotalCount()), reply, err
	})
	slices.SortFunc(listed, func(a, b *api.Artifact) int {
		return cmp.Or(strings.Compare(a.GetName(), b.GetName()), cmp.Compare(a.GetID(), b.GetID()))
	})
	builders := groupByName(r.jobs)
	for _, one := range listed {
		if len(r.config.Artifacts) == 0 || r.config.Artifacts.Match(one.GetName()) {
			r.artifacts = append(r.artifacts, newArtifact(one, builders))
		}
	}
	return err
}
