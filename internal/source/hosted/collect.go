package hosted

import (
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

// collector is one collection from one project.
type collector struct {
	service Service
	config  config.Source
	sink    source.Sink
	reader  *input.Reader
	// described holds the builders whose hints are stored. stored holds the builds that each had when first asked.
	described map[string]bool
	stored    map[string]map[history.BuildKey]bool
	// faults counts the builds that could not be fetched since the last build that could.
	faults int
}

// Collect gives the sink whatever is new on a service. It is what source.Source.Collect does for a hosted source.
func Collect(ctx context.Context, service Service, settings config.Source, sink source.Sink) error {
	c := &collector{
		service: service, config: settings, sink: sink, reader: input.NewReader(dates.Unsettled),
		described: map[string]bool{}, stored: map[string]map[history.BuildKey]bool{},
	}
	err := c.collect(ctx)
	if limit, isLimit := errors.AsType[RateLimitError](err); isLimit {
		sink.Omit(history.Omission{Reason: limit.Error()})
		return nil
	}
	return err
}

func (c *collector) collect(ctx context.Context) error {
	began := time.Now()
	marks, since, err := c.loadMarks(began)
	if err != nil {
		return err
	}
	runs, err := c.service.ListRuns(ctx, oldestToList(marks, since))
	// An empty list may be a bad reply. The next collection then reaches just as far back.
	isListed := err == nil && len(runs) > 0
	if httpclient.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
		return fmt.Errorf("%w; %s", err, c.service.AccessAdvice())
	} else if err != nil && !errors.Is(err, ErrIncomplete) {
		return err
	}
	missing, open := c.plan(runs, marks, since)
	task := c.sink.Progress().Start("Fetching runs from "+c.config.Name, len(missing))
	defer task.Done()
	for i, run := range missing {
		if c.faults >= maxFaults {
			c.omitForNow(plain.Count(len(missing)-i, "further run"), errors.New("too many requests failed in a row"))
			return nil
		}
		isWhole, err := c.fetch(ctx, run, marks[run.ID])
		if err != nil {
			return err
		} else if !isWhole {
			open = append(open, run)
		}
		task.Add(1)
	}
	if !isListed {
		return nil
	}
	return c.markCovered(began, open)
}

// plan returns the finished runs of which the store lacks an attempt, and the runs that have not finished.
func (c *collector) plan(runs []Run, marks map[string]runMark, since time.Time) (missing, running []Run) {
	listed := 0
	for _, run := range runs {
		mark, known := marks[run.ID]
		if !known && run.Created.Before(since) {
			continue
		}
		listed++
		if !run.Finished {
			running = append(running, run)
		} else if mark.Version < run.Version || mark.Choice != c.choice() {
			missing = append(missing, run)
		}
	}
	plan := "fetching " + plain.Count(len(missing), "run")
	if listed == 0 {
		plan = "no runs in the last " + plain.Count(c.config.Days, "day") + "; raise days to reach any older runs that the service keeps"
	} else if len(missing) == 0 {
		plan = "nothing new"
	}
	if len(running) > 0 {
		plan += fmt.Sprintf("; %s still running", plain.Count(len(running), "run"))
	}
	c.sink.Progress().Say("%s: %s.", c.config.Name, plan)
	return missing, running
}

// fault lists what could not be fetched. It returns an error only if the collection has to end.
func (c *collector) fault(ctx context.Context, subject string, err error) error {
	if _, isLimit := errors.AsType[RateLimitError](err); isLimit {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	c.faults++
	c.omitForNow(subject, err)
	return nil
}

func (c *collector) omitForNow(subject string, err error) {
	remedy := "the next collection tries again"
	if httpclient.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
		remedy = c.service.AccessAdvice()
	}
	c.sink.Omit(history.Omission{Subject: subject, Reason: fmt.Sprintf("could not be fetched (%v); %s", err, remedy)})
}
