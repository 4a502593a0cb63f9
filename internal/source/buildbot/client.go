package buildbot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/source/httpclient"
)

// maxRequests is how many requests are open at once. A master gets no faster with more.
const maxRequests = 4

var (
	errWebPage   = errors.New("the reply is a web page")
	errRedirects = errors.New("too many redirects")
)

// client reads from one master. It is safe for concurrent use.
type client struct {
	http *httpclient.Client
	// base is the master's address. linkPrefix goes between base and a path of the web UI.
	base, linkPrefix string
}

// get asks for a path until accept takes the body, or the attempts run out.
func (c *client) get(ctx context.Context, path string, accept func(body []byte) error) error {
	err := c.http.Get(ctx, httpclient.Request{URL: c.base + path, Accept: accept, CheckRedirect: checkRedirect})
	if err != nil {
		endpoint, _, _ := strings.Cut(path, "?")
		return fmt.Errorf("%s: %w", endpoint, err)
	}
	return nil
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 5
	switch {
	// A login ends with a redirect to the front page, under whatever address the master believes it has.
	case isLogin(earlier[0].URL) && !isLogin(next.URL):
		return http.ErrUseLastResponse
	case len(earlier) > maxRedirects:
		return errRedirects
	}
	return nil
}

// list requests a collection. If pick returns nil, the reply was the wrong one, and the request is retried.
func list[T any](ctx context.Context, c *client, path string, q url.Values, pick func(*api.Reply) []T) ([]T, error) {
	if len(q) > 0 {
		path += "?" + q.Encode()
	}
	var items []T
	err := c.get(ctx, "api/v2/"+path, func(body []byte) error {
		var reply api.Reply
		if err := decode(body, &reply); err != nil {
			return err
		}
		if items = pick(&reply); items == nil {
			return httpclient.ErrUnexpectedReply
		}
		return nil
	})
	return items, err
}

// ownedBy returns nil if the items belong to another parent. A faulty cache can send such a reply.
func ownedBy[T any](parent int, items []T, parentOf func(T) int) []T {
	if slices.ContainsFunc(items, func(item T) bool { return parentOf(item) != parent && parentOf(item) != 0 }) {
		return nil
	}
	return items
}

// decode never quotes the body in its error, since that may be a log's header.
func decode(body []byte, into any) error {
	switch {
	case json.Unmarshal(body, into) == nil:
		return nil
	case isWebPage(body):
		return errWebPage
	}
	return httpclient.ErrUnexpectedReply
}

func isWebPage(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) }

// isMissing reports whether the server lacks a path. For example, a proxy may allow only some paths.
func isMissing(err error) bool {
	return httpclient.HasStatus(err, http.StatusNotFound, http.StatusNotImplemented)
}
