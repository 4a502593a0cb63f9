package httpclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	// ErrDown means that so many requests in a row have run out of attempts that no further one is made.
	ErrDown = errors.New("the server has stopped answering")
	// ErrUnexpectedReply is for Request.Accept to return. It is retried, but is no sign that the server is down.
	ErrUnexpectedReply = errors.New("the reply is not what was asked for")
	// ErrTooLarge means that a reply is over MaxReply.
	ErrTooLarge = fmt.Errorf("the reply is over %d MiB", MaxReply>>20)

	errTimedOut = errors.New("timed out")
)

// StatusError is the status of a reply, other than 200.
type StatusError int

func (e StatusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", int(e), http.StatusText(int(e))))
}

// HasStatus reports whether a request ended with one of these statuses.
func HasStatus(err error, codes ...int) bool {
	status, ok := errors.AsType[StatusError](err)
	return ok && slices.Contains(codes, int(status))
}

// temporaryError is the last error of a request that ran out of attempts.
type temporaryError struct{ error }

func (e temporaryError) Unwrap() error { return e.error }

// IsPermanent reports whether a failed request would also fail in a later collection.
func IsPermanent(err error) bool {
	_, temporary := errors.AsType[temporaryError](err)
	stopped := errors.Is(err, ErrDown) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	return err != nil && !temporary && !stopped
}

// RetryAfter reads the header of that name, in seconds or as a date. Without one it returns zero.
func RetryAfter(reply *http.Response) time.Duration {
	value := reply.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}
