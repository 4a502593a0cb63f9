package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	api "github.com/google/go-github/v93/github"

	"flakeboard/internal/source/httpclient"
	"flakeboard/internal/text/progress"
)

const maxRedirects = 3

// client reads from one repository.
type client struct {
	actions     *api.ActionsService
	owner, repo string
	// storage serves logs and artifacts, from addresses that are signed. It never sees the token.
	server, storage *httpclient.Client
	// pageSize is the place in pageSizes of the size that last worked.
	pageSize int
}

// newClient calls stop with a hosted.RateLimitError if a limit cannot be waited out.
func newClient(ctx context.Context, s Source, say *progress.Reporter, stop context.CancelCauseFunc) (*client, error) {
	const maxRequests = 4 // Twice as many may fail in a row before a server counts as down.
	token := strings.TrimSpace(os.Getenv(s.Config.TokenEnv))
	limit := &rateLimit{name: s.Config.Name, anonymous: token == "", progress: say, stop: stop}
	limit.deadline, _ = ctx.Deadline()
	server, serverErr := httpclient.New(httpclient.Options{
		URL: s.Config.APIURL, MaxRequests: maxRequests, Transport: s.Transport, Accept: acceptList,
		Retry: limit.retry, FreePauses: maxWaits,
		Authorize: func(request *http.Request) {
			request.Header.Set("Accept", "application/vnd.github+json")
			request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
			if token != "" {
				request.Header.Set("Authorization", "Bearer "+token)
			}
		},
	})
	storage, storageErr := httpclient.New(httpclient.Options{
		MaxRequests: maxRequests, Transport: s.Transport, Retry: retryFault,
	})
	if err := errors.Join(serverErr, storageErr); err != nil {
		return nil, err
	}
	// The library's own check would fail a request that httpclient can make wait.
	library, err := api.NewClient(api.WithTransport(server), api.WithURLs(&s.Config.APIURL, nil),
		api.WithDisableRateLimitCheck())
	if err != nil {
		return nil, err
	}
	owner, repo, _ := strings.Cut(s.Config.Repo, "/")
	return &client{actions: library.Actions, owner: owner, repo: repo, server: server, storage: storage}, nil
}

func (c *client) close() {
	c.server.Close()
	c.storage.Close()
}

// pager returns one page of a list, and the length of the whole list.
type pager[T any] func(api.ListOptions) ([]T, int, *api.Response, error)

// eachPage returns the items of a list, each once. After a 502 or a 504 it starts again with smaller pages.
func eachPage[T interface{ GetID() int64 }](c *client, get pager[T]) (items []T, err error) {
	for size := c.pageSize; size < len(pageSizes); size++ {
		if items, err = pagesOfSize(pageSizes[size], get); err == nil {
			c.pageSize = size
		}
		if !httpclient.HasStatus(err, http.StatusBadGateway, http.StatusGatewayTimeout) {
			break
		}
	}
	return items, err
}

func pagesOfSize[T interface{ GetID() int64 }](perPage int, get pager[T]) ([]T, error) {
	var items []T
	seen := map[int64]bool{}
	for page := 1; ; page++ {
		before := len(items)
		listed, total, reply, err := get(api.ListOptions{Page: page, PerPage: perPage})
		if err != nil {
			return nil, plainError(err)
		}
		// Pages shift as items are added, and so may overlap.
		for _, item := range listed {
			if !seen[item.GetID()] {
				seen[item.GetID()] = true
				items = append(items, item)
			}
		}
		switch {
		case len(items) == 0 && total > 0:
			return nil, fmt.Errorf("the list has none of its %d items", total)
		case len(listed) == 0, len(items) >= total && reply.NextPage == 0:
			return items, nil
		case len(items) == before && len(items) < total:
			return nil, errors.New("the same page comes again and again; a cache may be ignoring the query")
		case len(items) == before:
			return items, nil
		}
	}
}

// locator asks GitHub where a log or an artifact is stored.
type locator func(ctx context.Context, owner, repo string, id int64, redirects int) (*url.URL, *api.Response, error)

// download returns a log or an artifact. Content that accept refuses is asked for again.
func (c *client) download(ctx context.Context, locate locator, id int64, accept func([]byte) error) (content []byte, err error) {
	keep := func(body []byte) error {
		content = body
		return accept(body)
	}
	// An address is good for a minute, which retries may outlast.
	for range 2 {
		var address *url.URL
		if address, err = c.addressOf(ctx, locate, id); err != nil {
			break
		}
		err = c.storage.Get(ctx, httpclient.Request{URL: address.String(), Accept: keep})
		if !httpclient.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
			break
		}
		err = fmt.Errorf("its storage answers %s", err.Error()) // Not wrapped, since the token is not at fault.
	}
	return content, err
}

func (c *client) addressOf(ctx context.Context, locate locator, id int64) (*url.URL, error) {
	_, reply, err := locate(ctx, c.owner, c.repo, id, maxRedirects)
	switch {
	case reply == nil:
		return nil, plainError(err)
	case reply.StatusCode >= http.StatusBadRequest:
		return nil, httpclient.StatusError(reply.StatusCode)
	}
	return reply.Location()
}

// plainError leaves out the address that the library puts into each error, and keeps GitHub's own message.
func plainError(err error) error {
	if refusal, ok := errors.AsType[*api.ErrorResponse](err); ok {
		status := httpclient.StatusError(refusal.Response.StatusCode)
		if refusal.Message == "" || refusal.Message == http.StatusText(int(status)) {
			return status
		}
		return fmt.Errorf("%w: %.200s", status, refusal.Message)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
