// Package httpclient reads from a server that may be busy, faulty or down. It retries, limits concurrent requests, and
// limits the time and size of each reply. It pauses when the server asks, and sends credentials only to that server.
package httpclient

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// MaxReply is the most bytes in a reply, which is read into memory.
const MaxReply = 128 << 20

// Options say where a server is, and how to talk to it.
type Options struct {
	// URL is the server's address. Only its scheme, host and port matter. Without one, no request is authorized.
	URL string
	// Authorize adds credentials to a request for the server. It never sees one for another host.
	Authorize func(*http.Request)
	// Retry decides whether to ask again after a reply with an error status, and how long all requests pause first.
	Retry func(reply *http.Response, body []byte) (again bool, pause time.Duration)
	// MaxRequests is how many requests may be open at once.
	MaxRequests int

	// The remaining fields are optional.
	Transport http.RoundTripper
	// Accept checks the body of a reply for RoundTrip, as Request.Accept does for Get.
	Accept func(body []byte) error
	// FreePauses is how often a request may be told to pause before that counts as a failure.
	FreePauses int
	// Timeout is the longest wait for a reply to begin. The default is a minute.
	Timeout time.Duration
	// Backoff is the first wait after a failure. It doubles each time. The default is a quarter of a second.
	Backoff time.Duration
}

// Client is safe for concurrent use. Call Get, or give it to an API's own library as its http.RoundTripper.
type Client struct {
	options Options
	server  *url.URL
	cookies *cookiejar.Jar
	slots   chan struct{}

	// hasAnswered is set by the first good reply. failures counts the requests that ran out of attempts since the last
	// good reply.
	hasAnswered atomic.Bool
	failures    atomic.Int32

	mu          sync.Mutex
	pausedUntil time.Time
}

// New returns a client for one server.
func New(options Options) (*Client, error) {
	server, err := url.Parse(options.URL)
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	options.Timeout = cmp.Or(options.Timeout, time.Minute)
	options.Backoff = cmp.Or(options.Backoff, 250*time.Millisecond)
	if options.Accept == nil {
		options.Accept = func([]byte) error { return nil }
	}
	if options.Transport == nil {
		options.Transport = &http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: options.MaxRequests,
		}
	}
	c := &Client{options: options, server: server, slots: make(chan struct{}, options.MaxRequests)}
	c.cookies, err = cookiejar.New(nil)
	return c, err
}

// Close lets go of the connections.
func (c *Client) Close() { (&http.Client{Transport: c.options.Transport}).CloseIdleConnections() }

// Request is a GET.
type Request struct {
	URL string
	// Accept takes the body of a reply with status 200. If it fails, the request is made again.
	Accept func(body []byte) error
	// CheckRedirect, if set, is as in http.Client.
	CheckRedirect func(next *http.Request, earlier []*http.Request) error
}

// Get follows redirects, and fails unless it ends at a reply that is accepted.
func (c *Client) Get(ctx context.Context, get Request) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, get.URL, nil)
	if err != nil {
		return err
	}
	client := http.Client{Transport: checkedTransport{c, get.Accept}, CheckRedirect: get.CheckRedirect}
	reply, err := client.Do(request)
	if err != nil {
		// Drop the url.Error wrapper. It repeats the address, or gives a redirect's address, which may hold a secret.
		return cmp.Or(ctx.Err(), errors.Unwrap(err))
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return StatusError(reply.StatusCode)
	}
	return nil
}

// RoundTrip returns the first reply that is not to be retried, read whole. The request must have no body.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	return checkedTransport{c, c.options.Accept}.RoundTrip(request)
}

// checkedTransport sits below the redirects, so that each hop is authorized and retried by itself.
type checkedTransport struct {
	*Client
	accept func(body []byte) error
}

func (t checkedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if int(t.failures.Load()) >= 2*t.options.MaxRequests {
		return nil, ErrDown
	}
	// The slot is kept while backing off, so that a server in trouble gets fewer requests.
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
	attempts, timeout := 6, t.options.Timeout
	if !t.hasAnswered.Load() { // Most likely the address is wrong, so give up sooner.
		attempts, timeout = 4, timeout/6
	}
	waits := &backoff.ExponentialBackOff{InitialInterval: t.options.Backoff, Multiplier: 2, MaxInterval: time.Minute}
	freePauses := t.options.FreePauses
	return backoff.Retry(request.Context(), func() (*http.Response, error) {
		reply, err := t.attempt(request, timeout)
		if err != nil && freePauses > 0 && t.pause(0) > 0 {
			freePauses--
			waits.Reset()
			return nil, err
		}
		attempts--
		if errors.Is(err, errTimedOut) {
			attempts-- // It has taken long already.
		}
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		switch {
		case untrusted || errors.Is(err, ErrTooLarge):
			return nil, backoff.Permanent(err)
		case err == nil || attempts > 0:
			return reply, err
		case !errors.Is(err, ErrUnexpectedReply):
			t.failures.Add(1)
		}
		return nil, backoff.Permanent(temporaryError{err})
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0))
}

// attempt makes one request. It returns an error if the request should be retried.
func (t checkedTransport) attempt(request *http.Request, timeout time.Duration) (*http.Response, error) {
	if wait := t.pause(0); wait > 0 {
		select {
		case <-time.After(wait):
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
	reply, body, err := t.fetch(request, timeout)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode == http.StatusOK {
		if err := t.accept(body); err != nil {
			return nil, err
		}
		t.hasAnswered.Store(true)
		t.failures.Store(0)
	} else if reply.StatusCode >= http.StatusBadRequest {
		if again, pause := t.options.Retry(reply, body); again {
			t.pause(pause)
			return nil, StatusError(reply.StatusCode)
		}
	}
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return reply, nil
}

// pause delays all requests for at least d, and returns the delay that now applies.
func (c *Client) pause(d time.Duration) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if until := time.Now().Add(d); until.After(c.pausedUntil) {
		c.pausedUntil = until
	}
	return time.Until(c.pausedUntil)
}

// fetch sends a request and reads the whole reply. It fails if the reply starts late or stalls.
func (c *Client) fetch(request *http.Request, timeout time.Duration) (*http.Response, []byte, error) {
	// The outer limit ends a reply that trickles for ever.
	ctx, release := context.WithTimeoutCause(request.Context(), 10*c.options.Timeout, errTimedOut)
	defer release()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(timeout, func() { cancel(errTimedOut) })
	defer watchdog.Stop()

	reply, err := c.send(request.Clone(ctx))
	if err != nil {
		return nil, nil, cmp.Or(context.Cause(ctx), err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(watchedReader{reply.Body, watchdog, c.options.Timeout / 4}, MaxReply+1))
	switch {
	case err != nil:
		return nil, nil, cmp.Or(context.Cause(ctx), err)
	case len(body) > MaxReply:
		return nil, nil, ErrTooLarge
	}
	return reply, body, nil
}

// watchedReader limits the time of each read. The watchdog cancels a read that stalls.
type watchedReader struct {
	io.Reader
	watchdog *time.Timer
	stall    time.Duration
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.watchdog.Reset(r.stall)
	return r.Reader.Read(p)
}
