// Package jenkins collects from a Jenkins server, a folder or one job, through the JSON API.
//
// It builds every address from the configured url, because the addresses in replies use the root that the server was
// told about, which is often wrong behind a proxy.
package jenkins

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/source"
	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/httpclient"
)

// Source is a jenkins source.
type Source struct {
	Config config.Source
}

// service implements hosted.Service.
type service struct {
	config config.Source
	sink   source.Sink
	client *httpclient.Client
	// listed holds the builds by the IDs of their runs.
	listed map[string]listedBuild
	// isStored remembers which stages are builders in the store.
	isStored map[string]bool
}

// Collect implements source.Source.
func (s Source) Collect(ctx context.Context, sink source.Sink) error {
	token, login := strings.TrimSpace(os.Getenv(s.Config.TokenEnv)), strings.TrimSpace(os.Getenv(s.Config.LoginEnv))
	if login != "" && !strings.Contains(login, ":") {
		return fmt.Errorf("the variable %s must hold a user, a colon and the user's API token", s.Config.LoginEnv)
	}
	client, err := httpclient.New(httpclient.Options{
		URL: s.Config.URL, MaxRequests: 2, Retry: retry,
		Authorize: func(request *http.Request) {
			// Jenkins never asks for a login, so the login goes with every request.
			if user, password, isLogin := strings.Cut(cmp.Or(login, token), ":"); isLogin {
				request.SetBasicAuth(user, password)
			} else if token != "" {
				request.Header.Set("Authorization", "Bearer "+token)
			}
		},
	})
	if err != nil {
		return err
	}
	defer client.Close()
	server := &service{config: s.Config, sink: sink, client: client, listed: map[string]listedBuild{}, isStored: map[string]bool{}}
	return hosted.Collect(ctx, server, s.Config, sink)
}

func retry(reply *http.Response, _ []byte) (again bool, pause time.Duration) {
	again = reply.StatusCode >= http.StatusInternalServerError || reply.StatusCode == http.StatusTooManyRequests
	return again, min(httpclient.RetryAfter(reply), maxPause)
}

// AccessAdvice implements hosted.Service.
func (s *service) AccessAdvice() string {
	return fmt.Sprintf("the variable %s must hold user:API-token, for a user who may read the jobs",
		cmp.Or(s.config.LoginEnv, s.config.TokenEnv, "that login_env names"))
}

// getJSON asks an object for some fields. A reply that is not whole is asked for again.
func getJSON[T interface{ isWhole() bool }](ctx context.Context, s *service, address, tree string) (reply T, err error) {
	err = s.client.Get(ctx, httpclient.Request{
		URL: address + "api/json?tree=" + url.QueryEscape(tree),
		Accept: func(body []byte) error {
			var decoded T
			if json.Unmarshal(body, &decoded) != nil || !decoded.isWhole() {
				return httpclient.ErrUnexpectedReply
			}
			reply = decoded
			return nil
		},
	})
	return reply, err
}

// getLog refuses an empty reply or a web page. A log always starts by saying what started the build.
func (s *service) getLog(ctx context.Context, address string) (log []byte, err error) {
	err = s.client.Get(ctx, httpclient.Request{URL: address + "consoleText", Accept: func(body []byte) error {
		if log = body; len(bytes.TrimSpace(body)) == 0 || strings.HasPrefix(http.DetectContentType(body), "text/html") || json.Valid(body) {
			return httpclient.ErrUnexpectedReply
		}
		return nil
	}})
	return log, err
}
