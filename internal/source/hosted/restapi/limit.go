package restapi

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/httpclient"
)

// rateLimit decides whether to wait for a limit, or to stop the collection.
type rateLimit struct {
	options Options
	// deadline is zero without --max-time. until is the end of the last limit.
	deadline, until time.Time
	// waits counts the waits of the request for address.
	address string
	waits   int
}

// retry is for httpclient.Options.
func (l *rateLimit) retry(reply *http.Response, _ []byte) (again bool, pause time.Duration) {
	wait := max(0, httpclient.RetryAfter(reply))
	if status := reply.StatusCode; status != http.StatusTooManyRequests {
		return status == http.StatusRequestTimeout || status >= http.StatusInternalServerError, min(wait, time.Minute)
	}
	if reply.Header.Get("Retry-After") != "" {
		wait = max(wait, time.Second)
	} else if l.options.Reset != nil {
		wait = l.options.Reset(reply.Header)
	}
	wait = cmp.Or(wait, time.Minute)
	if address := reply.Request.URL.String(); address != l.address {
		l.address, l.waits = address, 0
	}
	l.waits++
	l.until = time.Now().Add(wait)
	endsTooLate := !l.deadline.IsZero() && l.until.After(l.deadline)
	if wait > maxWait || l.waits > maxWaits || endsTooLate {
		return false, 0
	}
	l.options.Progress.Say("%s: waiting %v for the rate limit.", l.options.Config.Name, wait.Round(time.Second))
	return true, wait
}

// explain turns a 429 that was not waited for into the error that ends a collection.
func (l *rateLimit) explain(err error) error {
	if !httpclient.HasStatus(err, http.StatusTooManyRequests) {
		return err
	}
	return hosted.RateLimitError{Message: fmt.Sprintf("stopped at the server's rate limit, which lasts until %s UTC; "+
		"the newest runs came first, and later collections fill in the older ones", l.until.UTC().Format(time.DateTime))}
}
