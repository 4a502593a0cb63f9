// Package buildbot collects from a live Buildbot master, through its REST API (v2).
//
// It lists each builder's new builds (listing.go) and the master's commits (commits.go), and then fetches the builds
// (fetch.go). It reads the end of each log first (scan.go, tail.go), and the whole log only if needed (read.go). It
// never writes to the master. A log's header holds the worker's environment, so it never leaves this package.
package buildbot

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"flakeboard/internal/config"
	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/source/httpclient"
	"flakeboard/internal/text/plain"
)

// Source is a buildbot source. Only Config must be set.
type Source struct {
	Config config.Source
	// Now is the moment from which Config.Days count back.
	Now time.Time
	// These are as in httpclient.Options.
	Transport        http.RoundTripper
	Timeout, Backoff time.Duration
}

// collector is one collection from one master.
type collector struct {
	*client
	config config.Source
	sink   source.Sink
	// since is the start of the oldest day to collect. today is the start of the newest day.
	since, today time.Time
	// unanswered counts the builds that could not be fetched because the server had gone down.
	unanswered atomic.Int32
}

// Collect implements source.Source.
func (s Source) Collect(ctx context.Context, sink source.Sink) error {
	client, builders, err := connect(ctx, s)
	if err != nil {
		return err
	}
	defer client.http.Close()
	today := dayOf(cmp.Or(s.Now, time.Now()))
	c := &collector{client: client, config: s.Config, sink: sink, today: today}
	c.since = today.AddDate(0, 0, -s.Config.Days)
	if builders, err = c.choose(builders); err != nil {
		return err
	}
	listings, err := c.listAll(ctx, builders)
	if err != nil {
		return err
	}
	if err := c.putBuilders(ctx, listings); err != nil {
		return err
	}
	return c.withCommits(ctx, func() error { return c.fetchAll(ctx, listings) })
}

// dayOf returns the start of a time's day.
func dayOf(t time.Time) time.Time { return t.UTC().Truncate(24 * time.Hour) }

func (c *collector) choose(all []api.Builder) ([]api.Builder, error) {
	everyOne := len(c.config.Builders) == 0 && len(c.config.Tags) == 0
	var chosen []api.Builder
	for _, b := range all {
		named := c.config.Builders.Match(b.Name) || slices.ContainsFunc(b.Tags, c.config.Tags.Match)
		if (everyOne || named) && !c.config.Exclude.Match(b.Name) {
			chosen = append(chosen, b)
		}
	}
	if len(chosen) == 0 && len(all) > 0 {
		return nil, fmt.Errorf("the keys builders, tags and exclude choose none of the %s at %s, such as %q",
			plain.Count(len(all), "builder"), c.config.URL, all[0].Name)
	}
	return chosen, nil
}

// putBuilders stores the tags and hosts of each builder that has new builds. They are hints at the builder's platform.
func (c *collector) putBuilders(ctx context.Context, listings []*listing) error {
	workers, err := list(ctx, c.client, "workers", nil, func(r *api.Reply) []api.Worker { return r.Workers })
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil && !httpclient.IsPermanent(err) { // Some masters do not list their workers.
		c.omitForNow("the workers' descriptions", err)
	}
	hosts := hostsByBuilder(workers)
	var builders []history.Builder
	for _, l := range listings {
		if len(l.builds) > 0 {
			slices.Sort(hosts[l.builder.ID])
			host := strings.Join(slices.Compact(hosts[l.builder.ID]), "\n")
			builders = append(builders, history.Builder{Name: l.builder.Name, Tags: l.builder.Tags, Host: host})
		}
	}
	return c.sink.Put(source.Update{Builders: builders})
}

// hostsByBuilder returns what each builder's workers say of their machines.
func hostsByBuilder(workers []api.Worker) map[int][]string {
	const placeholder = "Please put a description" // A new worker comes with this text.
	hosts := map[int][]string{}
	for _, w := range workers {
		host, _ := w.Info.Host.(string)
		if host = strings.TrimSpace(host); host != "" && !strings.HasPrefix(host, placeholder) {
			for _, builder := range w.ConfiguredOn {
				hosts[builder.ID] = append(hosts[builder.ID], host)
			}
		}
	}
	return hosts
}

// omitForNow records that something could not be fetched. The next collection tries again.
func (c *collector) omitForNow(subject string, err error) {
	reason := fmt.Sprintf("could not be fetched (%v); the next collection tries again", err)
	c.sink.Omit(history.Omission{Subject: subject, Reason: reason})
}
