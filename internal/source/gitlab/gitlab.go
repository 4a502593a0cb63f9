// Package gitlab collects from GitLab CI. A pipeline is a run, and so is each of its child pipelines.
package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"flakeboard/internal/config"
	"flakeboard/internal/source"
	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/hosted/restapi"
	"flakeboard/internal/source/httpclient"
)

// childSource is the source of a child pipeline. GitLab lists such pipelines only when asked for this source.
const childSource = "parent_pipeline"

// Source is a gitlab source.
type Source struct {
	Config config.Source
}

// project implements hosted.Service.
type project struct {
	config  config.Source
	client  *restapi.Client
	library *api.Client
	// pipelines holds the listed pipelines by their run's ID, and ofCommit holds them by their commit.
	pipelines map[string]*api.PipelineInfo
	ofCommit  map[string][]*api.PipelineInfo
	family    family
}

// noLimit turns off the library's own rate limiter.
type noLimit struct{}

func (noLimit) Wait(context.Context) error { return nil }

// Collect implements source.Source.
func (s Source) Collect(ctx context.Context, sink source.Sink) error {
	client, err := restapi.New(ctx, restapi.Options{URL: s.Config.GitLab.URL, Config: s.Config, Progress: sink.Progress()})
	if err != nil {
		return err
	}
	defer client.Close()
	library, err := api.NewAuthSourceClient(api.Unauthenticated{}, api.WithBaseURL(s.Config.GitLab.URL),
		api.WithHTTPClient(&http.Client{Transport: client}), api.WithoutRetries(), api.WithCustomLimiter(noLimit{}))
	if err != nil {
		return err
	}
	return hosted.Collect(ctx, &project{
		config: s.Config, client: client, library: library,
		pipelines: map[string]*api.PipelineInfo{}, ofCommit: map[string][]*api.PipelineInfo{},
	}, s.Config, sink)
}

// AccessAdvice implements hosted.Service.
func (p *project) AccessAdvice() string {
	return "put a token with the scope read_api in the variable " + cmp.Or(p.config.TokenEnv, "that token_env names")
}

// ListRuns implements hosted.Service.
func (p *project) ListRuns(ctx context.Context, since time.Time) ([]hosted.Run, error) {
	var runs []hosted.Run
	since = since.Add(-time.Second) // A pipeline that was created at that very time is wanted too.
	for _, origin := range []*string{nil, new(childSource)} {
		listed, err := list(func(pipeline *api.PipelineInfo) int64 { return pipeline.ID },
			func(page api.ListOptions) ([]*api.PipelineInfo, *api.Response, error) {
				// Older servers ignore created_after.
				options := &api.ListProjectPipelinesOptions{ListOptions: page, Source: origin, CreatedAfter: &since, UpdatedAfter: &since}
				return p.library.Pipelines.ListProjectPipelines(p.config.GitLab.Project, options, api.WithContext(ctx))
			})
		if httpclient.HasStatus(err, http.StatusNotFound) {
			return nil, fmt.Errorf("%s has no project %s (%w); check project and url, and if the project is private, %s",
				p.config.GitLab.URL, p.config.GitLab.Project, err, p.AccessAdvice())
		} else if err != nil {
			return nil, fmt.Errorf("the pipelines of %s: %w", p.config.GitLab.Project, err)
		}
		for _, pipeline := range listed {
			if run := runOf(pipeline); p.pipelines[run.ID] == nil {
				p.pipelines[run.ID], p.ofCommit[pipeline.SHA] = pipeline, append(p.ofCommit[pipeline.SHA], pipeline)
				runs = append(runs, run)
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b hosted.Run) int { return b.Created.Compare(a.Created) })
	return runs, nil
}

var mergeRequestRef = regexp.MustCompile(`^refs/merge-requests/(\d+)/`)

func runOf(pipeline *api.PipelineInfo) hosted.Run {
	id := strconv.FormatInt(pipeline.ID, 10)
	run := hosted.Run{
		ID: id, Number: id, Created: timeOf(pipeline.CreatedAt), Version: max(1, timeOf(pipeline.UpdatedAt).UnixMilli()),
		Branch: pipeline.Ref, Revision: pipeline.SHA, URL: pipeline.WebURL,
		// A pipeline that waits for a manual job may wait for ever. If the job is started, the version rises.
		Finished: slices.Contains([]string{"success", "failed", "canceled", "skipped", "manual"}, pipeline.Status),
	}
	if match := mergeRequestRef.FindStringSubmatch(pipeline.Ref); match != nil {
		run.Change = match[1]
	} else if pipeline.Source == "merge_request_event" || pipeline.Source == "external_pull_request_event" {
		run.Change = pipeline.Ref
	}
	return run
}

func timeOf(t *time.Time) time.Time { return *cmp.Or(t, &time.Time{}) }

// list returns the items of all pages.
func list[T any](idOf func(*T) int64, get func(api.ListOptions) ([]*T, *api.Response, error)) ([]*T, error) {
	return restapi.List(idOf, func(page int) ([]*T, bool, error) {
		items, reply, err := get(api.ListOptions{Page: int64(page), PerPage: restapi.PerPage})
		if err == nil && slices.Contains(items, nil) {
			err = httpclient.ErrUnexpectedReply
		}
		return items, err == nil && (reply.NextPage != 0 || reply.NextLink != ""), err
	})
}
