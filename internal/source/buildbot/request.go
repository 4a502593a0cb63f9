package buildbot

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// maxReply is far above a page of a log or a set of 100,000 results.
	maxReply = 128 << 20
	// maxGivenUp is how many requests may fail for good, one after another, before the server counts as down.
	maxGivenUp = 2 * MaxRequests
)

// ErrDown means that the server has stopped answering, so that no further request is made.
var ErrDown = errors.New("the server has stopped answering")

var (
	errWebPage  = errors.New("the reply is a web page")
	errForeign  = errors.New("the reply is not what was asked for")
	errSilent   = errors.New("timed out")
	errTooLarge = fmt.Errorf("the reply is over %d MiB", maxReply>>20)
)

// patience is how long and how often a request is tried.
type patience struct {
	attempts int
	// timeout is for the start of a reply, and stall for each further piece of it.
	timeout, stall time.Duration
	// backoff is the first wait after a failure, and maxPause the most of a Retry-After that is obeyed.
	backoff, maxPause time.Duration
}

// statusError is a reply other than 200.
type statusError struct {
	code       int
	retryAfter time.Duration
	// fromProxy marks a web page: Buildbot gives its own errors as JSON.
	fromProxy bool
}

func (e statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.code, http.StatusText(e.code)))
}

func (e statusError) isFinal() bool {
	switch e.code {
	case http.StatusTooManyRequests, http.StatusRequestTimeout:
		return false
	case http.StatusForbidden:
		return !e.fromProxy // Some turn crawlers away like this, for a while.
	}
	return e.code < http.StatusInternalServerError || e.code == http.StatusNotImplemented
}

func hasStatus(err error, codes ...int) bool {
	status, ok := errors.AsType[statusError](err)
	return ok && slices.Contains(codes, status.code)
}

// isMissing reports whether the server lacks a path, as one behind a proxy may that lets only some through.
func isMissing(err error) bool { return hasStatus(err, http.StatusNotFound, http.StatusNotImplemented) }

// isFinal reports whether asking again is of no use.
func isFinal(err error) bool {
	if status, ok := errors.AsType[statusError](err); ok {
		return status.isFinal()
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, errTooLarge) || errors.Is(err, errRedirects)
}

// get asks for a path until accept takes the body, or patience runs out.
func (c *Client) get(ctx context.Context, path string, accept func(body []byte) error) error {
	if c.givenUp.Load() >= maxGivenUp {
		return ErrDown
	}
	// The slot is kept while backing off, so that a server in trouble gets fewer requests.
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	err := c.persist(ctx, path, accept)
	switch {
	case err == nil:
		c.givenUp.Store(0)
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !isFinal(err) && !errors.Is(err, errForeign):
		c.givenUp.Add(1)
	}
	endpoint, _, _ := strings.Cut(path, "?")
	return fmt.Errorf("%s: %w", endpoint, err)
}

func (c *Client) persist(ctx context.Context, path string, accept func(body []byte) error) error {
	var wait time.Duration
	for left := c.patience.attempts; ; {
		if err := sleep(ctx, max(wait, c.pauseLeft())); err != nil {
			return err
		}
		body, err := c.attempt(ctx, path)
		if err == nil {
			err = accept(body)
		}
		if status, ok := errors.AsType[statusError](err); ok {
			c.pause(min(status.retryAfter, c.patience.maxPause))
		}
		left--
		if errors.Is(err, errSilent) {
			left-- // It has taken long already.
		}
		if err == nil || isFinal(err) || left <= 0 {
			return err
		}
		wait = max(2*wait, c.patience.backoff)
	}
}

func (c *Client) pause(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if until := time.Now().Add(d); until.After(c.quietUntil) {
		c.quietUntil = until
	}
}

func (c *Client) pauseLeft() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Until(c.quietUntil)
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// attempt makes one request, and reads all of its reply.
func (c *Client) attempt(ctx context.Context, path string) ([]byte, error) {
	// The outer limit ends a reply that trickles for ever.
	ctx, release := context.WithTimeoutCause(ctx, 40*c.patience.stall, errSilent)
	defer release()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.patience.timeout, func() { cancel(errSilent) })
	defer watchdog.Stop()

	body, err := c.exchange(ctx, path, func() { watchdog.Reset(c.patience.stall) })
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// Its text would repeat the address, or give that of a redirect, which may hold a secret.
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, wrapped.Err
	}
	return body, err
}

func (c *Client) exchange(ctx context.Context, path string, onProgress func()) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "flakeboard")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		start, _ := io.ReadAll(io.LimitReader(watchedReader{response.Body, onProgress}, 4<<10))
		return nil, statusError{response.StatusCode, parseRetryAfter(response.Header.Get("Retry-After")), isWebPage(start)}
	}
	body, err := io.ReadAll(io.LimitReader(watchedReader{response.Body, onProgress}, maxReply+1))
	if len(body) > maxReply {
		return nil, errTooLarge
	}
	return body, err
}

// watchedReader tells of each read before it waits for it.
type watchedReader struct {
	io.Reader
	onRead func()
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.onRead()
	return r.Reader.Read(p)
}

// parseRetryAfter reads seconds or a date.
func parseRetryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

func isWebPage(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) }
