package httpclient

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
)

// send adds credentials and cookies to a request for the server. If net/http added them, it would also send them after
// a redirect to a subdomain or another port.
func (c *Client) send(request *http.Request) (*http.Response, error) {
	request.Header.Set("User-Agent", "flakeboard")
	if !c.isServer(request.URL) {
		return c.options.Transport.RoundTrip(request)
	}
	c.options.Authorize(request)
	for _, cookie := range c.cookies.Cookies(request.URL) {
		request.AddCookie(cookie)
	}
	reply, err := c.options.Transport.RoundTrip(request)
	if err == nil {
		c.cookies.SetCookies(request.URL, reply.Cookies())
	}
	return reply, err
}

// isServer reports whether u is on the configured server. It also allows an upgrade from http to https on the default
// ports.
func (c *Client) isServer(u *url.URL) bool {
	from, to := schemeAndPort(c.server), schemeAndPort(u)
	sameHost := strings.EqualFold(u.Hostname(), c.server.Hostname())
	return sameHost && (from == to || from == "http:80" && to == "https:443")
}

func schemeAndPort(u *url.URL) string {
	if u.Scheme == "https" {
		return "https:" + cmp.Or(u.Port(), "443")
	}
	return u.Scheme + ":" + cmp.Or(u.Port(), "80")
}
