package buildbot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"flakeboard/internal/config"
	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/source/httpclient"
)

const loginPath = "auth/login"

// connect logs in if there is a login, makes sure that a Buildbot answers, and returns its builders.
func connect(ctx context.Context, s Source) (*client, []api.Builder, error) {
	token := strings.TrimSpace(os.Getenv(s.Config.TokenEnv))
	login := strings.TrimRight(os.Getenv(s.Config.LoginEnv), "\r\n")
	user, password, hasLogin := strings.Cut(login, ":")
	if login != "" && !hasLogin {
		return nil, nil, fmt.Errorf("the variable %s must hold a user, a colon and the password", s.Config.LoginEnv)
	}
	// A pause is at most a minute, unless a test shortens the waits.
	maxPause := cmp.Or(240*s.Backoff, time.Minute)
	server, err := httpclient.New(httpclient.Options{
		URL: s.Config.URL, MaxRequests: maxRequests, Transport: s.Transport, Timeout: s.Timeout, Backoff: s.Backoff,
		Authorize: func(request *http.Request) {
			request.Header.Set("Accept", "application/json")
			// Send the login with every request, because a proxy may require it.
			if hasLogin && (token == "" || isLogin(request.URL)) {
				request.SetBasicAuth(user, password)
			} else if token != "" {
				request.Header.Set("Authorization", "Bearer "+token)
			}
		},
		Retry: func(reply *http.Response, body []byte) (bool, time.Duration) {
			return isTemporary(reply.StatusCode, body), min(httpclient.RetryAfter(reply), maxPause)
		},
	})
	if err != nil {
		return nil, nil, err
	}
	c := &client{http: server, base: s.Config.URL}
	builders, err := c.start(ctx, hasLogin)
	if err != nil {
		server.Close()
		return nil, nil, explainConnectError(s.Config, err)
	}
	return c, builders, nil
}

func isTemporary(status int, body []byte) bool {
	switch status {
	case http.StatusTooManyRequests, http.StatusRequestTimeout:
		return true
	case http.StatusForbidden:
		return isWebPage(body) // Buildbot's own errors are JSON. Some proxies refuse crawlers like this, for a while.
	}
	return status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

func (c *client) start(ctx context.Context, hasLogin bool) ([]api.Builder, error) {
	if hasLogin {
		if err := c.logIn(ctx); err != nil {
			return nil, err
		}
	}
	builders, err := list(ctx, c, "builders", nil, func(r *api.Reply) []api.Builder { return r.Builders })
	if err != nil {
		return nil, err
	}
	return api.WithoutJanitor(builders), c.readVersion(ctx)
}

func isLogin(u *url.URL) bool { return strings.HasSuffix(u.Path, "/"+loginPath) }

// logIn gets the session's cookie. A master without logins has no such page, and needs none.
func (c *client) logIn(ctx context.Context) error {
	err := c.get(ctx, loginPath, func([]byte) error { return nil })
	if httpclient.IsPermanent(err) && !httpclient.HasStatus(err, http.StatusUnauthorized) {
		return nil
	}
	return err
}

// readVersion settles the form of web links. A proxy may hide /config, and old masters have none.
func (c *client) readVersion(ctx context.Context) error {
	var config struct{ Versions [][]string }
	err := c.get(ctx, "config", func(body []byte) error { return decode(body, &config) })
	hidden := httpclient.HasStatus(err, http.StatusForbidden) || errors.Is(err, errWebPage)
	if err != nil && !hidden && !httpclient.IsPermanent(err) {
		return err // The links would be stored in a form that a later run would not choose.
	}
	c.linkPrefix = "#/"
	for _, version := range config.Versions {
		var major, minor int
		_, err := fmt.Sscanf(strings.Join(version, " "), "Buildbot %d.%d", &major, &minor)
		if err == nil && (major < 3 || major == 3 && minor < 8) {
			c.linkPrefix = "#"
		}
	}
	return nil
}

func explainConnectError(s config.Source, err error) error {
	notAPI := errors.Is(err, errWebPage) || errors.Is(err, httpclient.ErrUnexpectedReply)
	switch {
	case httpclient.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden):
		return fmt.Errorf("%s refuses access (%w); put a valid token in %s, or user:password in %s",
			s.URL, err, variable(s.TokenEnv, "token_env"), variable(s.LoginEnv, "login_env"))
	case httpclient.HasStatus(err, http.StatusNotFound), notAPI:
		return fmt.Errorf("%s does not answer as a Buildbot 0.9 or later (%w); "+
			"url must be the address of its front page", s.URL, err)
	}
	return fmt.Errorf("cannot reach %s (%w); check url, or try again later", s.URL, err)
}

// variable names the environment variable for a credential, for use in a message. With several Buildbot sources there
// is no default variable, so the user must set the key.
func variable(name, key string) string {
	if name == "" {
		return "a variable and name it as " + key + " in this [[source]]"
	}
	return "the variable " + name
}
