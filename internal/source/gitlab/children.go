package gitlab

import (
	"context"
	"net/http"
	"slices"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"flakeboard/internal/cienv"
	"flakeboard/internal/source/httpclient"
)

// family remembers the lists for the pipelines of one commit, because a parent and its children need each other's.
type family struct {
	commit   string
	jobs     map[int64][]*api.Job
	triggers map[int64][]*api.Bridge
}

func (f *family) turnTo(commit string) {
	if f.jobs == nil || f.commit != commit {
		*f = family{commit: commit, jobs: map[int64][]*api.Job{}, triggers: map[int64][]*api.Bridge{}}
	}
}

// relativesOf returns the name of the job that triggered a child pipeline, and the builders of its parent and siblings.
// Two children may both have a job "test", for two platforms. As one builder, a break on one platform would look flaky.
func (p *project) relativesOf(ctx context.Context, child *api.PipelineInfo) (trigger string, taken map[string]bool, err error) {
	for _, parent := range p.ofCommit[child.SHA] {
		if child.Source != childSource || parent.ID >= child.ID || parent.Ref != child.Ref {
			continue
		}
		triggers, err := p.triggersOf(ctx, parent.ID)
		if err != nil {
			return "", nil, err
		}
		own := slices.IndexFunc(triggers, func(job *api.Bridge) bool { return job.DownstreamPipeline.ID == child.ID })
		if own < 0 {
			continue
		}
		relatives := []int64{parent.ID}
		for _, job := range triggers {
			if job.Name != triggers[own].Name {
				relatives = append(relatives, job.DownstreamPipeline.ID)
			}
		}
		taken, err = p.buildersOf(ctx, relatives)
		return triggers[own].Name, taken, err
	}
	return "", nil, nil
}

func (p *project) buildersOf(ctx context.Context, pipelines []int64) (map[string]bool, error) {
	builders := map[string]bool{}
	for _, pipeline := range pipelines {
		jobs, err := p.jobsOf(ctx, pipeline)
		if err != nil && !httpclient.HasStatus(err, http.StatusNotFound) {
			return nil, err
		}
		for _, job := range jobs {
			builders[cienv.GitLabBuilder(job.Name)] = true
		}
	}
	return builders, nil
}

// triggersOf returns a pipeline's jobs that started a pipeline for the same commit.
func (p *project) triggersOf(ctx context.Context, pipeline int64) ([]*api.Bridge, error) {
	if triggers, isKnown := p.family.triggers[pipeline]; isKnown {
		return triggers, nil
	}
	triggers, err := list(func(job *api.Bridge) int64 { return job.ID }, func(page api.ListOptions) ([]*api.Bridge, *api.Response, error) {
		options := &api.ListJobsOptions{ListOptions: page}
		//nolint:staticcheck // Servers before 19.2 have only this route.
		return p.library.Jobs.ListPipelineBridges(p.config.GitLab.Project, pipeline, options, api.WithContext(ctx))
	})
	if err != nil && !httpclient.HasStatus(err, http.StatusNotFound) {
		return nil, err
	}
	p.family.triggers[pipeline] = slices.DeleteFunc(triggers, func(job *api.Bridge) bool {
		return job.DownstreamPipeline == nil || job.DownstreamPipeline.SHA != p.family.commit
	})
	return p.family.triggers[pipeline], nil
}
