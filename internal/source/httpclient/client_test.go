package httpclient

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const serverURL = "https://api.example.org/"

// direct answers requests without a network, on a simulated clock.
type direct http.HandlerFunc

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	d(recorder, r)
	return recorder.Result(), r.Context().Err()
}

// newClient takes a 403 for a rate limit of an hour, unlike that of a Buildbot.
func newClient(t *testing.T, transport http.RoundTripper) *Client {
	t.Helper()
	client, err := New(Options{
		URL: serverURL, MaxRequests: 2, Transport: transport,
		Authorize: func(r *http.Request) { r.Header.Set("Authorization", "Bearer token") },
		Retry: func(reply *http.Response, _ []byte) (bool, time.Duration) {
			return reply.StatusCode == http.StatusForbidden, time.Hour
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func get(t *testing.T, client *Client, path string) error {
	return client.Get(t.Context(), Request{URL: serverURL + path, Accept: func([]byte) error { return nil }})
}

func TestAsATransportItRetriesAndKeepsCredentialsFromOtherHosts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var seen []string
		client := http.Client{Transport: newClient(t, direct(func(w http.ResponseWriter, r *http.Request) {
			seen = append(seen, fmt.Sprint(time.Since(start), " ", r.URL.Host, " ", r.Header.Get("Authorization")))
			switch len(seen) {
			case 1:
				w.WriteHeader(http.StatusForbidden)
			case 2:
				http.Redirect(w, r, "https://files.example.org/log", http.StatusFound)
			default:
				http.Error(w, "expired", http.StatusGone)
			}
		}))}
		reply, err := client.Get(serverURL + "log")
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		body, _ := io.ReadAll(reply.Body)
		want := "0s api.example.org Bearer token|1h0m0s api.example.org Bearer token|1h0m0s files.example.org "
		if got := strings.Join(
			seen,
			"|",
		); got != want || reply.StatusCode != http.StatusGone ||
			string(body) != "expired\n" {
			t.Errorf("asked %q, and got %s %q", got, reply.Status, body)
		}
	})
}

func TestAPauseHoldsBackEveryRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		client := newClient(t, direct(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/first" && time.Since(start) == 0 {
				w.WriteHeader(http.StatusForbidden)
			}
		}))
		var first sync.WaitGroup
		first.Go(func() { _ = get(t, client, "first") })
		time.Sleep(time.Minute)
		if err := get(t, client, "second"); err != nil || time.Since(start) != time.Hour {
			t.Errorf("the second request ended after %v, with %v", time.Since(start), err)
		}
		first.Wait()
	})
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func (endless) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(endless{})}, nil
}

func TestAReplyPastTheLimitIsRefusedForGood(t *testing.T) {
	if err := get(t, newClient(t, endless{}), "log"); !errors.Is(err, ErrTooLarge) || !IsPermanent(err) {
		t.Errorf("got %v", err)
	}
}
