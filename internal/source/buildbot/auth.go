package buildbot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
)

const loginPath = "auth/login"

var errRedirects = errors.New("too many redirects")

// authTransport adds the token, the login and the session's cookie to requests
// for the master. It sits below the redirects, so it judges each hop by itself;
// net/http alone would pass them on to a subdomain or another port.
type authTransport struct {
	next         http.RoundTripper
	master       *url.URL
	token, login string
	cookies      *cookiejar.Jar
}

func newAuthTransport(options Options) (*authTransport, error) {
	master, err := url.Parse(options.URL)
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	t := &authTransport{next: options.Transport, master: master, token: options.Token, login: options.Login}
	if t.next == nil {
		t.next = &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: MaxRequests}
	}
	t.cookies, err = cookiejar.New(nil)
	return t, err
}

func (t *authTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !t.isMaster(request.URL) {
		return t.next.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	user, password, _ := strings.Cut(t.login, ":")
	switch {
	// The login goes with every request, since it may be a proxy that wants it.
	case t.login != "" && (t.token == "" || isLogin(request.URL)):
		request.SetBasicAuth(user, password)
	case t.token != "":
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	for _, cookie := range t.cookies.Cookies(request.URL) {
		request.AddCookie(cookie)
	}
	response, err := t.next.RoundTrip(request)
	if err == nil {
		t.cookies.SetCookies(request.URL, response.Cookies())
	}
	return response, err
}

// CloseIdleConnections lets http.Client reach the transport below.
func (t *authTransport) CloseIdleConnections() {
	(&http.Client{Transport: t.next}).CloseIdleConnections()
}

// isMaster allows one step away from the configured address: from http to https, on the usual ports.
func (t *authTransport) isMaster(u *url.URL) bool {
	if !strings.EqualFold(u.Hostname(), t.master.Hostname()) {
		return false
	}
	from, to := schemeAndPort(t.master), schemeAndPort(u)
	return from == to || from == "http:80" && to == "https:443"
}

func schemeAndPort(u *url.URL) string {
	if u.Scheme == "https" {
		return "https:" + cmp.Or(u.Port(), "443")
	}
	return u.Scheme + ":" + cmp.Or(u.Port(), "80")
}

func isLogin(u *url.URL) bool { return strings.HasSuffix(u.Path, "/"+loginPath) }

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

// logIn gets the session's cookie. A master without logins has no such page, and needs none.
func (c *Client) logIn(ctx context.Context) error {
	err := c.get(ctx, loginPath, func([]byte) error { return nil })
	if err != nil && isFinal(err) && !hasStatus(err, http.StatusUnauthorized) {
		return nil
	}
	return err
}
