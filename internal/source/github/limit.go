package github

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	api "github.com/google/go-github/v93/github"

	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/httpclient"
	"flakeboard/internal/text/progress"
)

const (
	// maxWait is a little over the hour after which every limit is reset.
	maxWait = 65 * time.Minute
	// maxWaits is how often one request waits. GitHub may ban a client that goes on.
	maxWaits = 10
)

// rateLimit decides whether to wait for a limit, or to stop the collection with a hosted.RateLimitError.
type rateLimit struct {
	name      string
	anonymous bool
	// deadline is zero without --max-time.
	deadline time.Time
	progress *progress.Reporter
	stop     context.CancelCauseFunc

	// waits counts the waits of the request for address.
	address string
	waits   int
}

// retry is for httpclient.Options.
func (l *rateLimit) retry(reply *http.Response, body []byte) (bool, time.Duration) {
	wait := rateLimitWait(reply, body)
	if wait == 0 {
		return retryFault(reply, body)
	}
	if address := reply.Request.URL.String(); address != l.address {
		l.address = address
		l.waits = 0
	}
	l.waits++
	until := time.Now().Add(wait)
	if wait > maxWait || l.waits > maxWaits || !l.deadline.IsZero() && until.After(l.deadline) {
		l.stop(l.errorUntil(until))
	} else {
		l.progress.Say("%s: waiting %v for GitHub's rate limit.", l.name, wait.Round(time.Second))
	}
	return true, wait
}

// retryFault asks again after a fault that may pass.
func retryFault(reply *http.Response, _ []byte) (bool, time.Duration) {
	status := reply.StatusCode
	mayPass := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= http.StatusInternalServerError
	return mayPass, min(httpclient.RetryAfter(reply), time.Minute)
}

// rateLimitWait returns how long a reply asks its client to wait, or zero if it is not about a rate limit.
func rateLimitWait(reply *http.Response, body []byte) time.Duration {
	if reply.StatusCode != http.StatusForbidden && reply.StatusCode != http.StatusTooManyRequests {
		return 0
	}
	reset, err := strconv.ParseInt(reply.Header.Get(api.HeaderRateReset), 10, 64)
	isSpent := reply.Header.Get(api.HeaderRateRemaining) == "0"
	switch {
	case reply.Header.Get("Retry-After") != "":
		return max(httpclient.RetryAfter(reply), time.Second)
	case isSpent && err == nil:
		now, err := http.ParseTime(reply.Header.Get("Date")) // This machine's clock may be wrong.
		if err != nil {
			now = time.Now()
		}
		return max(time.Unix(reset, 0).Sub(now), 0) + time.Second
	case isSpent, reply.StatusCode == http.StatusTooManyRequests, bytes.Contains(body, []byte("rate limit")):
		return time.Minute
	}
	return 0
}

// errorUntil describes a rate limit that lasts too long to wait for.
func (l *rateLimit) errorUntil(until time.Time) error {
	limit := "GitHub's rate limit"
	if l.anonymous {
		limit += " for requests without a token"
	}
	return hosted.RateLimitError{Message: fmt.Sprintf("stopped at %s, which lasts until %s UTC; "+
		"the newest runs came first, and later collections fill in the older ones",
		limit, until.UTC().Format(time.DateTime))}
}
