// Package github collects from GitHub Actions, through GitHub's REST API.
//
// It lists the runs (runs.go) and their jobs (jobs.go) for package hosted, and finds out which job uploaded each
// artifact (match.go, owner.go). It only reads, and makes one request at a time, as GitHub asks of its clients.
package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"flakeboard/internal/config"
	"flakeboard/internal/source"
	"flakeboard/internal/source/hosted"
)

// A mark under jobMarkPrefix and a job's name holds the workflow whose builder has that name.
const jobMarkPrefix = "job/"

// Source is a github-actions source. Only Config must be set.
type Source struct {
	Config config.Source
	// Transport is as in httpclient.Options.
	Transport http.RoundTripper
}

// collector is the hosted.Service of one repository.
type collector struct {
	*client
	config config.Source
	sink   source.Sink
	// runs holds the listed runs by their ID in package hosted.
	runs map[string]*run
	// workflowOf holds the workflow that has each job's plain name as its builder's.
	workflowOf map[string]string
}

// Collect implements source.Source.
func (s Source) Collect(ctx context.Context, sink source.Sink) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	client, err := newClient(ctx, s, sink.Progress(), stop)
	if err != nil {
		return err
	}
	defer client.close()
	c := &collector{client: client, config: s.Config, sink: sink, runs: map[string]*run{}, workflowOf: map[string]string{}}
	for key, workflow := range sink.Marks() {
		if job, ok := strings.CutPrefix(key, jobMarkPrefix); ok {
			c.workflowOf[job] = workflow
		}
	}
	return hosted.Collect(ctx, c, s.Config, sink)
}

// AccessAdvice implements hosted.Service.
func (c *collector) AccessAdvice() string {
	variable := cmp.Or(c.config.TokenEnv, "that token_env names")
	return fmt.Sprintf(`the variable %s must hold a token with the permission "actions: read" for %s`,
		variable, c.config.Repo)
}
