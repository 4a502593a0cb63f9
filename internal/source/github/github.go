// Package github collects from GitHub Actions, through GitHub's REST API.
//
// It lists the runs (runs.go), and then takes one after another (fetch.go). A run's jobs make its builds (jobs.go).
// A job's results come from the artifacts that it uploaded (match.go), or else from its log (log.go). It only ever
// reads, and makes one request at a time, as GitHub asks of its clients.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/format/input"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/source/httpclient"
	"flakeboard/internal/text/dates"
	"flakeboard/internal/text/plain"
)

// maxFaults is how many builds in a row may fail to be fetched before the collection stops.
const maxFaults = 20

// Source is a github-actions source. Only Config must be set.
type Source struct {
	Config config.Source
	// Transport is as in httpclient.Options.
	Transport http.RoundTripper
}

// collector is one collection from one repository.
type collector struct {
	*client
	config config.Source
	sink   source.Sink
	reader *input.Reader
	// since is the start of the oldest day that is wanted.
	since time.Time
	// workflowOf holds the workflow that has each job's plain name as its builder's.
	workflowOf map[string]string
	// described holds the builders whose labels are stored, and stored the builds that each had when first asked.
	described map[string]bool
	stored    map[string]map[history.BuildKey]bool
	// faults counts the builds that could not be fetched since the last that could.
	faults int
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
	c := &collector{
		client: client, config: s.Config, sink: sink, reader: input.NewReader(dates.Unsettled),
		since:      time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -s.Config.Days),
		workflowOf: map[string]string{}, described: map[string]bool{},
		stored: map[string]map[history.BuildKey]bool{},
	}
	err = c.collect(ctx)
	if limit, isLimit := errors.AsType[rateLimitError](context.Cause(ctx)); isLimit {
		sink.Omit(history.Omission{Reason: limit.Error()})
		return nil
	}
	return err
}

func (c *collector) collect(ctx context.Context) error {
	marks, err := c.loadMarks()
	if err != nil {
		return err
	}
	runs, err := c.listRuns(ctx, oldestToList(marks, c.since))
	if err != nil {
		return err
	}
	missing := c.plan(runs, marks)
	task := c.sink.Progress().Start("Fetching runs from "+c.config.Name, len(missing))
	defer task.Done()
	for i, run := range missing {
		if c.faults >= maxFaults {
			c.omitForNow(plain.Count(len(missing)-i, "further run"), errors.New("too many requests failed in a row"))
			break
		}
		if err := c.fetch(ctx, run, marks[run.id]); err != nil {
			return err
		}
		task.Add(1)
	}
	return nil
}

// plan returns the finished runs of which the store lacks an attempt, and says how many they are.
func (c *collector) plan(runs []*run, marks map[int64]runMark) (missing []*run) {
	var listed, running int
	for _, run := range runs {
		mark, known := marks[run.id]
		if !known && run.created.Before(c.since) {
			continue
		}
		listed++
		if !run.finished {
			running++
		} else if mark.Attempt < run.attempt || mark.Choice != c.choice() {
			missing = append(missing, run)
		}
	}
	plan := "fetching " + plain.Count(len(missing), "run")
	if listed == 0 {
		plan = "no runs in the last " + plain.Count(c.config.Days, "day") + "; raise days to reach further back"
	} else if len(missing) == 0 {
		plan = "nothing new"
	}
	if running > 0 {
		plan += fmt.Sprintf("; %s still running", plain.Count(running, "run"))
	}
	c.sink.Progress().Say("%s: %s.", c.config.Name, plan)
	return missing
}

// omitForNow lists what GitHub did not give this time.
func (c *collector) omitForNow(subject string, err error) {
	remedy := "the next collection tries again"
	if httpclient.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
		remedy = c.tokenAdvice()
	}
	c.sink.Omit(history.Omission{Subject: subject, Reason: fmt.Sprintf("could not be fetched (%v); %s", err, remedy)})
}

func (c *collector) tokenAdvice() string {
	variable := cmp.Or(c.config.TokenEnv, "that token_env names")
	return fmt.Sprintf(`the variable %s must hold a token with the permission "actions: read" for %s`,
		variable, c.config.Repo)
}
