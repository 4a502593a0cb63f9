package buildbot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"flakeboard/internal/history"
)

// MaxRequests is how many requests a Client has open at once. A master gets no faster with more.
const MaxRequests = 4

// ErrRefused means that the master wants credentials, or other ones.
var ErrRefused = errors.New("refuses access")

// Options say where a master is, and how to talk to it.
type Options struct {
	// URL is the master's base, with a closing slash.
	URL string
	// Token is a bearer token and Login is "user:password". Either may be empty.
	Token, Login string

	// The rest may be left out.
	Transport http.RoundTripper
	// Timeout is the longest wait for a reply to begin. The default is a minute.
	Timeout time.Duration
	// Backoff is the first wait after a failure. It doubles each time. The default is a quarter of a second.
	Backoff time.Duration
}

// Client reads from one master. It is safe for concurrent use.
type Client struct {
	base     string
	http     *http.Client
	patience patience
	slots    chan struct{}
	builders []Builder
	// linkPrefix is what stands between the base and a path of the web UI.
	linkPrefix string

	// givenUp counts the requests that failed for good since one last succeeded.
	givenUp atomic.Int32
	mu      sync.Mutex
	// quietUntil holds every request back once the server has asked for a pause.
	quietUntil time.Time
}

// Connect logs in if there is a login, and makes sure that a Buildbot answers.
// It gives up sooner than later requests do: most likely the address is wrong.
func Connect(ctx context.Context, options Options) (*Client, error) {
	transport, err := newAuthTransport(options)
	if err != nil {
		return nil, err
	}
	usual := patience{attempts: 6, timeout: cmp.Or(options.Timeout, time.Minute), backoff: cmp.Or(options.Backoff, 250*time.Millisecond)}
	usual.stall, usual.maxPause = usual.timeout/4, 240*usual.backoff
	c := &Client{
		base:     options.URL,
		http:     &http.Client{Transport: transport, CheckRedirect: checkRedirect},
		patience: usual,
		slots:    make(chan struct{}, MaxRequests),
	}
	c.patience.attempts, c.patience.timeout = 4, usual.timeout/6
	err = c.greet(ctx, options.Login != "")
	c.patience = usual
	if err == nil {
		err = c.learnVersion(ctx)
	}
	if err != nil {
		c.Close()
		return nil, explainGreeting(options.URL, err)
	}
	return c, nil
}

// Close lets go of the connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

func (c *Client) greet(ctx context.Context, hasLogin bool) error {
	if hasLogin {
		if err := c.logIn(ctx); err != nil {
			return err
		}
	}
	builders, err := list(ctx, c, "builders", nil, func(r *reply) []Builder { return r.Builders })
	c.builders = withoutJanitor(builders)
	return err
}

func explainGreeting(address string, err error) error {
	switch {
	case hasStatus(err, http.StatusUnauthorized, http.StatusForbidden):
		return fmt.Errorf("%s %w (%w)", address, ErrRefused, err)
	case hasStatus(err, http.StatusNotFound), errors.Is(err, errWebPage), errors.Is(err, errForeign):
		return fmt.Errorf("%s does not answer as a Buildbot 0.9 or later (%w); url must be the address of its front page", address, err)
	}
	return fmt.Errorf("cannot reach %s (%w); check url, or try again later", address, err)
}

// learnVersion settles the form of web links. A proxy may hide /config, and old masters have none.
func (c *Client) learnVersion(ctx context.Context) error {
	var config struct{ Versions [][]string }
	err := c.get(ctx, "config", func(body []byte) error { return decode(body, &config) })
	// After a passing fault the links would be stored in a form that a later run would not choose.
	if hidden := isFinal(err) || hasStatus(err, http.StatusForbidden) || errors.Is(err, errWebPage); err != nil && !hidden {
		return err
	}
	c.linkPrefix = "#/"
	for _, version := range config.Versions {
		if len(version) == 2 && version[0] == "Buildbot" && isBefore(version[1], 3, 8) {
			c.linkPrefix = "#"
		}
	}
	return nil
}

func isBefore(version string, major, minor int) bool {
	var itsMajor, itsMinor int
	if _, err := fmt.Sscanf(version, "%d.%d", &itsMajor, &itsMinor); err != nil {
		return false
	}
	return itsMajor < major || itsMajor == major && itsMinor < minor
}

// Builders returns the master's builders, as of Connect.
func (c *Client) Builders() []Builder { return c.builders }

// describe returns a finished build in the store's terms, without its steps.
func (c *Client) describe(ctx context.Context, builder Builder, listed Build) (history.Build, error) {
	// Properties cost the master a query a build, so lists are asked for without them.
	query := url.Values{"property": usedProperties()}
	pick := func(r *reply) []Build { return r.Builds }
	builds, err := list(ctx, c, fmt.Sprintf("builds/%d", listed.ID), query, pick)
	if isMissing(err) {
		maps.Copy(query, url.Values{"number__gt": {strconv.Itoa(listed.Number - 1)}, "order": {"number"}, "limit": {"1"}})
		builds, err = list(ctx, c, fmt.Sprintf("builders/%d/builds", builder.ID), query, pick)
	}
	if err != nil {
		return history.Build{}, err
	}
	at := slices.IndexFunc(builds, func(b Build) bool {
		return b.BuilderID == listed.BuilderID && b.Key(builder.Name) == listed.Key(builder.Name)
	})
	if at < 0 {
		return history.Build{}, errors.New("the master now has another build under its id")
	}
	record := builds[at].Record(builder.Name)
	record.URL = fmt.Sprintf("%s%sbuilders/%d/builds/%d", c.base, c.linkPrefix, builder.ID, listed.Number)
	if builder.triesChanges() {
		record.Change = cmp.Or(record.Change, record.Branch, record.Revision, "build "+record.Number)
	}
	return record, nil
}

// reply is any reply of the API. Only the collection that was asked for is not nil.
type reply struct {
	Builders   []Builder
	Builds     []Build
	Changes    []change
	Workers    []worker
	Steps      []step
	Logs       []log
	LogChunks  []logChunk
	ResultSets []resultSet  `json:"test_result_sets"`
	Results    []testResult `json:"test_results"`
}

// list asks for a collection. pick returns nil for a reply that is not the one asked for, which is then asked for again.
func list[T any](ctx context.Context, c *Client, path string, query url.Values, pick func(*reply) []T) ([]T, error) {
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	var items []T
	err := c.get(ctx, "api/v2/"+path, func(body []byte) error {
		var r reply
		if err := decode(body, &r); err != nil {
			return err
		}
		if items = pick(&r); items == nil {
			return errForeign
		}
		return nil
	})
	return items, err
}

// ownedBy returns nil for the items of another parent, as a faulty cache may send them.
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
	return errForeign
}
