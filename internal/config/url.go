package config

import (
	"net/url"
	"regexp"
	"strings"
)

// mayHoldLogin looks further than url.Parse, which takes a password with a slash in it for a path.
var mayHoldLogin = regexp.MustCompile(`^(?:\w+://)?[^/]*(?:@|:[^/].*@)`)

// url returns a web address without its fragment or closing slash, or "" if the key is absent.
// No message repeats the address, since it may hold a password.
func (t table) url(key string) string {
	text := t.text(key, "")
	if text == "" {
		return ""
	}
	address, err := url.Parse(text)
	switch {
	case mayHoldLogin.MatchString(text):
		t.fail(key, "%s holds a login; remove it (a Buildbot's login goes in the environment variable %s, as user:password)", key, defaultLoginEnv)
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "":
		t.fail(key, "%s must be a whole web address, starting with https:// or http://", key)
	case address.RawQuery != "":
		t.fail(key, "%s must end before the ?; remove the rest (a Buildbot's token goes in the environment variable %s)", key, defaultTokenEnv)
	default:
		base := url.URL{Scheme: address.Scheme, Host: strings.ToLower(address.Host), Path: address.Path, RawPath: address.RawPath}
		return strings.TrimRight(base.String(), "/")
	}
	return ""
}
