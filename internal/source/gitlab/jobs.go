package gitlab

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"flakeboard/internal/cienv"
	"flakeboard/internal/history"
	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/httpclient"
)

// pipelineJobs implements hosted.Jobs.
type pipelineJobs struct {
	*project
	jobs []hosted.Job
	byID map[string]*api.Job
}

// List implements hosted.Jobs.
func (j *pipelineJobs) List() []hosted.Job { return j.jobs }

// Open implements hosted.Service.
func (p *project) Open(ctx context.Context, run hosted.Run) (hosted.Jobs, error) {
	pipeline := p.pipelines[run.ID]
	p.family.turnTo(pipeline.SHA)
	listed, err := p.jobsOf(ctx, pipeline.ID)
	isRunning := func(job *api.Job) bool { return job.Status == "running" || job.Status == "canceling" }
	if httpclient.HasStatus(err, http.StatusNotFound) || slices.ContainsFunc(listed, isRunning) {
		return nil, hosted.ErrGone
	} else if err != nil {
		return nil, err
	}
	trigger, taken, err := p.relativesOf(ctx, pipeline)
	if err != nil {
		return nil, err
	}
	found := &pipelineJobs{project: p, byID: map[string]*api.Job{}}
	attempts := map[string]int{}
	for _, job := range listed {
		result, hasEnded := resultOf(job)
		if !hasEnded || job.StartedAt == nil {
			continue
		}
		// GitLab does not number attempts. A retry is a newer job with the same name.
		attempts[job.Name]++
		id, name := strconv.FormatInt(job.ID, 10), cienv.GitLabBuilder(job.Name)
		builder := history.Builder{Name: name, Tags: job.TagList}
		if taken[name] {
			builder.Name = trigger + " / " + name
		}
		found.byID[id] = job
		found.jobs = append(found.jobs, hosted.Job{
			ID: id, Builder: builder, OtherName: name, Attempt: attempts[job.Name], Result: result,
			Start: *job.StartedAt, End: timeOf(job.FinishedAt), Worker: job.Runner.Description, URL: job.WebURL,
			Shard: strings.TrimSpace(job.Name[len(name):]),
		})
	}
	return found, nil
}

// jobsOf returns every attempt at a pipeline's jobs, oldest first.
func (p *project) jobsOf(ctx context.Context, pipeline int64) ([]*api.Job, error) {
	if jobs, isKnown := p.family.jobs[pipeline]; isKnown {
		return jobs, nil
	}
	jobs, err := list(func(job *api.Job) int64 { return job.ID }, func(page api.ListOptions) ([]*api.Job, *api.Response, error) {
		options := &api.ListJobsOptions{ListOptions: page, IncludeRetried: new(true)}
		return p.library.Jobs.ListPipelineJobs(p.config.GitLab.Project, pipeline, options, api.WithContext(ctx))
	})
	if err == nil {
		slices.SortFunc(jobs, func(a, b *api.Job) int { return cmp.Compare(a.ID, b.ID) })
		p.family.jobs[pipeline] = jobs
	}
	return jobs, err
}

func resultOf(job *api.Job) (result history.Result, hasEnded bool) {
	switch {
	case job.Status == "success":
		return history.ResultSuccess, true
	case job.Status == "canceled":
		return history.ResultCancelled, true
	case job.Status != "failed":
		return history.ResultUnknown, false
	case job.FailureReason == "runner_system_failure": // The test that was running is not to blame.
		return history.ResultRetry, true
	case job.AllowFailure:
		return history.ResultWarnings, true
	}
	return history.ResultFailure, true
}
