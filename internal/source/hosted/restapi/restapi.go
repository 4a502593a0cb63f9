// Package restapi connects a vendor's Go client to httpclient, for a REST API that takes a bearer token, gives its lists
// as JSON arrays in pages, and answers 429 at its rate limit.
package restapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/httpclient"
	"flakeboard/internal/text/progress"
)

// ErrPrivateStorage means that a download led to an address that is not signed, and that needs a login of its own.
var ErrPrivateStorage = errors.New("it is in storage that needs its own login")

// Options describe one API.
type Options struct {
	// URL is the only server that gets the token.
	URL      string
	Config   config.Source
	Progress *progress.Reporter
	// Reset, if set, reads from a 429 without Retry-After how long the limit lasts. It returns zero if the reply does not say.
	Reset func(http.Header) time.Duration
}

// Client makes one request at a time.
type Client struct {
	server *httpclient.Client
	limit  *rateLimit
}

// New returns a client that does not wait for a rate limit beyond the context's deadline.
func New(ctx context.Context, options Options) (*Client, error) {
	limit := &rateLimit{options: options}
	limit.deadline, _ = ctx.Deadline()
	token := strings.TrimSpace(os.Getenv(options.Config.TokenEnv))
	server, err := httpclient.New(httpclient.Options{
		URL: options.URL, MaxRequests: maxRequests, Accept: acceptList, Retry: limit.retry, FreePauses: maxWaits,
		Authorize: func(request *http.Request) {
			if token != "" {
				request.Header.Set("Authorization", "Bearer "+token)
			}
		},
	})
	return &Client{server: server, limit: limit}, err
}

// Close lets go of the connections.
func (c *Client) Close() { c.server.Close() }

// RoundTrip is the transport for a vendor's client. Every bad status becomes an error here, so that the vendor's client
// neither retries the request nor quotes the reply.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := c.server.RoundTrip(request)
	if err == nil && reply.StatusCode != http.StatusOK && reply.Header.Get("Location") == "" {
		_ = reply.Body.Close() // The body is in memory.
		return nil, c.limit.explain(httpclient.StatusError(reply.StatusCode))
	}
	return reply, err
}

// Download follows redirects, and asks again until isWhole accepts the content.
func (c *Client) Download(ctx context.Context, address string, isWhole func([]byte) bool) (content []byte, err error) {
	isUnsigned := false
	err = c.server.Get(ctx, httpclient.Request{
		URL: address,
		Accept: func(body []byte) error {
			if !isWhole(body) {
				return httpclient.ErrUnexpectedReply
			}
			content = body
			return nil
		},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			isUnsigned = next.URL.Host != earlier[0].URL.Host && next.URL.RawQuery == ""
			if next.URL.Scheme != "http" && next.URL.Scheme != "https" {
				return ErrPrivateStorage
			} else if len(earlier) > maxRedirects {
				return errors.New("too many redirects")
			}
			return nil
		},
	})
	if isUnsigned && httpclient.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
		return nil, ErrPrivateStorage
	}
	return content, c.limit.explain(err)
}

// Log downloads a job's log. A runner always prints something, so an empty log counts as missing.
func (c *Client) Log(ctx context.Context, address string) ([]byte, error) {
	log, err := c.Download(ctx, address, func(body []byte) bool { return !IsMessage(body) })
	switch {
	case httpclient.HasStatus(err, http.StatusGone):
		return nil, hosted.ErrGone
	case httpclient.HasStatus(err, http.StatusNotFound), err == nil && len(log) == 0:
		return nil, hosted.ErrMissing
	}
	return log, err
}

// IsMessage reports whether a reply is a web page or JSON, as a proxy or an API sends in place of a file.
func IsMessage(body []byte) bool {
	body = bytes.TrimSpace(body)
	head := strings.ToLower(string(body[:min(len(body), len("<!doctype html"))]))
	return head == "<!doctype html" || strings.HasPrefix(head, "<html") || json.Valid(body)
}

func acceptList(body []byte) error {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) || !json.Valid(body) {
		return httpclient.ErrUnexpectedReply
	}
	return nil
}

// List returns the items of all pages, each once. Pages are numbered from 1, and overlap when items are added meanwhile.
func List[T any, ID comparable](idOf func(T) ID, get func(page int) (items []T, hasMore bool, err error)) ([]T, error) {
	var all []T
	var none ID
	seen := map[ID]bool{}
	for page := 1; ; page++ {
		items, hasMore, err := get(page)
		if wrapped, isWrapped := errors.AsType[*url.Error](err); isWrapped {
			return nil, wrapped.Err // The address may be that of a redirect, and hold a secret.
		} else if err != nil {
			return nil, err
		}
		before := len(all)
		for _, item := range items {
			if id := idOf(item); id == none {
				return nil, httpclient.ErrUnexpectedReply
			} else if !seen[id] {
				seen[id], all = true, append(all, item)
			}
		}
		if !hasMore {
			return all, nil
		} else if len(all) == before {
			return nil, fmt.Errorf("page %d of a list holds nothing new: %w", page, httpclient.ErrUnexpectedReply)
		}
	}
}
