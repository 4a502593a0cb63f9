package config

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/text/secret"
	"flakeboard/internal/text/tomlfile"
)

const maxDays = 36500

// Globs are checked patterns for names. Unlike in a path, * also matches a slash.
type Globs []string

// Check refuses a pattern that is not well formed.
func (g Globs) Check(t tomlfile.Table, key string) {
	for _, glob := range g {
		if _, err := path.Match(glob, ""); err != nil {
			t.FailAt(key, glob, `%s has a bad glob, %q; close each [ with ], or write '\[' for a bracket`, key, glob)
		}
	}
}

// Match reports whether any pattern matches the whole name.
func (g Globs) Match(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		matches, _ := path.Match(hideSlashes(glob), hideSlashes(name))
		return matches
	})
}

func hideSlashes(s string) string { return strings.ReplaceAll(s, "/", "\x00") }

// mayHoldLogin is stricter than url.Parse, which mistakes a password with a slash for a path.
var mayHoldLogin = regexp.MustCompile(`^(?:\w+://)?[^/]*(?:@|:[^/].*@)`)

// webAddress returns a key's address without its fragment or closing slash.
// No message repeats the address, since it may hold a password.
func webAddress(t tomlfile.Table, key, text string) string {
	switch address, err := url.Parse(text); {
	case text == "":
	case mayHoldLogin.MatchString(text):
		t.Fail(key, "%s holds a login; remove it (a Buildbot's login goes in the environment variable %s, "+
			"as user:password)", key, defaultLoginEnv)
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "":
		t.Fail(key, "%s must be a whole web address, starting with https:// or http://", key)
	case address.RawQuery != "":
		t.Fail(key, "%s must end before the ?; remove the rest (a Buildbot's token goes in the environment "+
			"variable %s)", key, defaultTokenEnv)
	default:
		return strings.TrimRight(address.Scheme+"://"+strings.ToLower(address.Host)+address.EscapedPath(), "/")
	}
	return ""
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func checkVariable(t tomlfile.Table, key, name string) {
	if name != "" && (!variableName.MatchString(name) || secret.NewMasker(nil).Mask(name) != name) {
		t.Fail(key, `%s names an environment variable, never the secret itself, as in %[1]s = "CI_SECRET"`, key)
	}
}

func compile(t tomlfile.Table, key, text, flags string) *regexp.Regexp {
	if _, err := regexp.Compile(text); err != nil {
		t.FailAt(key, text, `%s has a bad pattern (%s); use RE2 syntax, with \ before a special character`, key,
			strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		return nil
	}
	return regexp.MustCompile(flags + text)
}
