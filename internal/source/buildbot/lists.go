package buildbot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/history"
)

const (
	buildsPerPage = 1000
	// Each change costs the master several queries, so the first page, which is often the only one, is short.
	firstChanges, changesPerPage = 10, 200
)

var errRepeats = errors.New("the server sends the same page again and again; a cache in front of it may be ignoring the query")

// Builds returns a builder's builds that started at or after a time, newest
// first, without properties. Knowing the lowest number among them saves a request.
func (c *Client) Builds(ctx context.Context, builder Builder, since time.Time, lowest int) ([]Build, error) {
	query := url.Values{
		"order":          {"-number"},
		"limit":          {strconv.Itoa(buildsPerPage)},
		"started_at__ge": {strconv.FormatInt(max(0, since.Unix()), 10)},
	}
	var builds []Build
	// Paging is by number, since offsets shift as builds start. meta.total is no help: it
	// is the page's length. Nor need a short page be the last, as a server may cap the limit.
	for below := math.MaxInt; ; query.Set("number__lt", strconv.Itoa(below)) {
		page, err := list(ctx, c, fmt.Sprintf("builders/%d/builds", builder.ID), query, func(r *reply) []Build {
			return ownedBy(builder.ID, r.Builds, func(b Build) int { return b.BuilderID })
		})
		if err != nil {
			return nil, err
		}
		slices.SortFunc(page, func(a, b Build) int { return cmp.Compare(b.Number, a.Number) })
		switch {
		case len(page) == buildsPerPage && page[0].Number >= below:
			return nil, errRepeats
		case len(page) == 0 || page[0].Number >= below: // A server that ignores the query has sent all that it has.
			return builds, nil
		}
		for _, build := range page {
			if build.Number < below && !build.StartedAt.Time().Before(since) {
				builds = append(builds, build)
			}
			below = build.Number
		}
		if below <= max(1, lowest) || page[len(page)-1].StartedAt.Time().Before(since) {
			return builds, nil
		}
	}
}

// Commits passes the master's changes to take, a page at a time and newest
// first, until it returns false. With a position above zero they begin below it.
func (c *Client) Commits(ctx context.Context, below int64, take func([]history.Commit) (more bool, err error)) error {
	for limit := firstChanges; ; limit = changesPerPage {
		query := url.Values{"order": {"-changeid"}, "limit": {strconv.Itoa(limit)}}
		if below > 0 {
			query.Set("changeid__lt", strconv.FormatInt(below, 10))
		}
		page, err := list(ctx, c, "changes", query, func(r *reply) []change { return r.Changes })
		if isFinal(err) {
			return nil // The order of builds has to do.
		} else if err != nil || len(page) == 0 {
			return err
		}
		// The master picks the page in the order asked for, and then reverses it.
		slices.SortFunc(page, func(a, b change) int { return cmp.Compare(b.ID, a.ID) })
		if below > 0 && page[0].ID >= below {
			if len(page) == firstChanges || len(page) == changesPerPage {
				return errRepeats
			}
			// A server that ignores the query sends all that it has.
			if page = slices.DeleteFunc(page, func(c change) bool { return c.ID >= below }); len(page) == 0 {
				return nil
			}
		}
		below = page[len(page)-1].ID
		if more, err := take(commitsOf(page)); err != nil || !more || below <= 1 {
			return err
		}
	}
}

type worker struct {
	Info struct {
		Host any // Whatever the worker's owner wrote, if anything.
	} `json:"workerinfo"`
	ConfiguredOn []struct{ BuilderID int } `json:"configured_on"`
}

// Hosts returns, by builder id, what the builder's workers say of their machines.
func (c *Client) Hosts(ctx context.Context) (map[int]string, error) {
	workers, err := list(ctx, c, "workers", nil, func(r *reply) []worker { return r.Workers })
	if isFinal(err) {
		return map[int]string{}, nil // Some masters keep their workers to themselves.
	}
	descriptions := map[int][]string{}
	for _, w := range workers {
		host, _ := w.Info.Host.(string)
		// The second is the text that a new worker comes with.
		if host = strings.TrimSpace(host); host == "" || strings.HasPrefix(host, "Please put a description") {
			continue
		}
		for _, on := range w.ConfiguredOn {
			descriptions[on.BuilderID] = append(descriptions[on.BuilderID], host)
		}
	}
	hosts := map[int]string{}
	for id, texts := range descriptions {
		slices.Sort(texts)
		hosts[id] = strings.Join(slices.Compact(texts), "\n")
	}
	return hosts, err
}
