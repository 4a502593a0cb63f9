// Package buildkite collects from Buildkite. A build is a run. Requests are scarce, so jobs are taken from the list of
// builds, and only the artifacts that look like reports are downloaded.
package buildkite

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	api "github.com/buildkite/go-buildkite/v4"

	"flakeboard/internal/config"
	"flakeboard/internal/source"
	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/hosted/restapi"
	"flakeboard/internal/source/httpclient"
)

// Source is a buildkite source.
type Source struct {
	Config config.Source
}

// pipeline implements hosted.Service.
type pipeline struct {
	config             config.Source
	organization, slug string
	client             *restapi.Client
	library            *api.Client
	// jobs holds the jobs of each listed run, by the run's ID.
	jobs map[string][]hosted.Job
}

// build is the library's build, with jobs that have their matrix.
type build struct {
	api.Build
	Jobs []job `json:"jobs"`
}

// Collect implements source.Source.
func (s Source) Collect(ctx context.Context, sink source.Sink) error {
	address := s.Config.Buildkite.APIURL
	client, err := restapi.New(ctx, restapi.Options{URL: address, Config: s.Config, Progress: sink.Progress(), Reset: limitReset})
	if err != nil {
		return err
	}
	defer client.Close()
	library, err := api.NewClient(api.WithBaseURL(address), api.WithHTTPClient(&http.Client{Transport: client}))
	if err != nil {
		return err
	}
	p := &pipeline{config: s.Config, client: client, library: library, jobs: map[string][]hosted.Job{}}
	p.organization, p.slug, _ = strings.Cut(s.Config.Buildkite.Pipeline, "/")
	return hosted.Collect(ctx, p, s.Config, sink)
}

// limitReset returns how long the user's or the organization's limit lasts, whichever is used up.
func limitReset(header http.Header) (wait time.Duration) {
	for _, limit := range []string{"RateLimit-", "RateLimit-User-"} {
		seconds, err := strconv.ParseUint(header.Get(limit+"Reset"), 10, 32)
		if err == nil && cmp.Or(header.Get(limit+"Remaining"), "0") == "0" {
			wait = max(wait, time.Duration(seconds+1)*time.Second)
		}
	}
	return wait
}

// AccessAdvice implements hosted.Service.
func (p *pipeline) AccessAdvice() string {
	return "put a token with the scopes read_builds, read_build_logs and read_artifacts in the variable " +
		cmp.Or(p.config.TokenEnv, "that token_env names")
}

func (p *pipeline) buildsAddress() string {
	return fmt.Sprintf("%s/v2/organizations/%s/pipelines/%s/builds", p.config.Buildkite.APIURL, p.organization, p.slug)
}

// ListRuns implements hosted.Service.
func (p *pipeline) ListRuns(ctx context.Context, since time.Time) ([]hosted.Run, error) {
	runs, err := restapi.List(func(run hosted.Run) string { return run.ID }, func(page int) ([]hosted.Run, bool, error) {
		return p.listPage(ctx, since, page)
	})
	if httpclient.HasStatus(err, http.StatusNotFound) {
		return nil, fmt.Errorf("the pipeline %s was not found (%w); check pipeline, and that the token is for that organization",
			p.config.Buildkite.Pipeline, err)
	} else if err != nil {
		return nil, fmt.Errorf("the builds of %s: %w", p.config.Buildkite.Pipeline, err)
	}
	return runs, nil
}

func (p *pipeline) listPage(ctx context.Context, since time.Time, page int) (runs []hosted.Run, hasMore bool, err error) {
	query := url.Values{
		"created_from": {since.UTC().Format(time.RFC3339)}, "include_retried_jobs": {"true"}, "exclude_pipeline": {"true"},
		"page": {strconv.Itoa(page)}, "per_page": {strconv.Itoa(restapi.PerPage)},
	}
	request, err := p.library.NewRequest(ctx, http.MethodGet, p.buildsAddress()+"?"+query.Encode(), nil)
	if err != nil {
		return nil, false, err
	}
	var builds []build
	reply, err := p.library.Do(request, &builds)
	if err != nil {
		return nil, false, err
	}
	for _, listed := range builds {
		if listed.Number == 0 {
			return nil, false, httpclient.ErrUnexpectedReply
		}
		run := listed.run()
		// restapi.List keeps the first copy of a build that is on two pages.
		if _, isKnown := p.jobs[run.ID]; !isKnown {
			p.jobs[run.ID] = jobsOf(listed.Jobs, p.slug)
		}
		runs = append(runs, run)
	}
	return runs, reply.NextPage != 0, nil
}

var mergeQueueBranch = regexp.MustCompile(`^gh-readonly-queue/.+/pr-(\d+)-[0-9a-f]+$`)

func (b build) run() hosted.Run {
	number := strconv.Itoa(b.Number)
	run := hosted.Run{
		ID: number, Number: number, Created: timeOf(b.CreatedAt), Version: 1, Branch: b.Branch, URL: b.WebURL,
		// A blocked build may wait for ever. If it goes on, the version rises.
		Finished: slices.Contains([]string{"passed", "failed", "canceled", "skipped", "not_run", "blocked"}, b.State),
	}
	for _, job := range b.Jobs {
		run.Version = max(run.Version, timeOf(job.FinishedAt).UnixMilli())
	}
	// A build that was started by hand has the commit "HEAD" until an agent checks it out.
	if b.Commit != "HEAD" {
		run.Revision = b.Commit
	}
	if match := mergeQueueBranch.FindStringSubmatch(b.Branch); match != nil {
		run.Change = match[1]
	} else if b.PullRequest != nil {
		run.Change = b.PullRequest.ID
	}
	return run
}

func timeOf(t *api.Timestamp) time.Time { return cmp.Or(t, &api.Timestamp{}).Time }

// Open implements hosted.Service.
func (p *pipeline) Open(_ context.Context, run hosted.Run) (hosted.Jobs, error) {
	return &buildJobs{pipeline: p, number: run.Number}, nil
}
