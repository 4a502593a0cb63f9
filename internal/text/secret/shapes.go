package secret

import (
	"regexp"
	"strings"
	"sync"

	"flakeboard/internal/text/plain"
)

// A shape is a kind of secret that begins with a fixed prefix. Searching for the prefix is quick,
// and the pattern runs only where it stands.
type shape struct {
	prefixes []string
	// pattern matches from the prefix on. Its group, if it has one, is the secret.
	pattern func() *regexp.Regexp
}

// newShape compiles on first use, since most runs meet few of the prefixes.
func newShape(prefixes, pattern string) shape {
	return shape{strings.Split(prefixes, "|"), sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + pattern + `)`)
	})}
}

var shapes = []shape{
	// GitHub
	newShape("gh", `gh[pousr]_[A-Za-z0-9]{30,}`),
	newShape("github_pat_", `github_pat_\w{30,}`),
	// GitLab
	newShape("gl", `gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|oas|soat|ffct|wt)-[\w-]{20,}(?:\.\w+)*`),
	// AWS
	newShape("AKIA|ASIA", `A[KS]IA[A-Z0-9]{16}\b`),
	// Slack
	newShape("xox|xapp-", `(?:xox[a-z]|xapp)-\d[A-Za-z0-9-]{10,}`),
	newShape("hooks.slack.com/", `hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})`),
	// Google
	newShape("AIza|ya29.|GOCSPX-", `AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{24,}`),
	// Package registries and other services
	newShape("npm_|hf_", `(?:npm|hf)_[A-Za-z0-9]{34,}`),
	newShape("pypi-Ag|dckr_pat_|bkua_|hvs.", `(?:pypi-Ag|dckr_pat_|bkua_|hvs\.)[\w-]{24,}`),
	newShape("sk_|rk_|sk-", `[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|sk-(?:proj|ant|svcacct)-[\w-]{30,}|`+
		`sk-[A-Za-z0-9]{40,}`),
	// JSON Web Tokens. The second branch passes over any other word, or a long one would be scanned again and again.
	newShape("eyJ", `(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|[\w-]+`),
	// Private keys, whole or cut off
	newShape("-----BEGIN ", `-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`+
		`(?:(?:[^-]|-[^-])*-----END [A-Z0-9 ]*-----|(?:(?:\s|\\[rn])+(?:[A-Za-z0-9+/=]{16,}|[\w-]+: .*))*)`),
	// Headers
	newShape("Authorization|authorization|AUTHORIZATION",
		`(?i)authorization\\?["']?[ \t]*[:=,][ \t]*\[?\\?["']?(?:bearer|basic|token|negotiate)[ \t]+([\w.~+/=:-]{4,})`),
	newShape("Bearer |bearer ", `[Bb]earer +([\w.~+/=-]{20,})`),
	newShape("Cookie: |cookie: ", `[Cc]ookie: ([\w.-]+=[^\r\n"']{8,})`),
	// Credentials in URLs and commands
	newShape("://", `://[^\s/:"'<>]*:([^\s/"<>]+)@`),
	newShape("://", `://([\w-]{20,})(?::[^\s/@]*)?@`),
	newShape("curl ", `curl [^\n]{0,300}?(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)`),
	newShape("sig=|Signature=", `(?:sig|Signature)=([A-Za-z0-9%+/=]{40,})`),
	newShape("--password |--token |--api-key ", `--[a-z-]+ ["']?([^\s"'$<-][^\s"']{7,})`),
}

func findShapes(s string) []span {
	var spans []span
	for _, shape := range shapes {
		for _, prefix := range shape.prefixes {
			spans = append(spans, shape.find(s, prefix)...)
		}
	}
	return spans
}

func (h shape) find(s, prefix string) []span {
	var spans []span
	for at := index(s, prefix, 0); at >= 0; {
		next := at + len(prefix)
		if !plain.IsAlphanumeric(prefix[0]) || startsWord(s, at) {
			if match := h.pattern().FindStringSubmatchIndex(s[at:]); match != nil {
				if start, end := match[len(match)-2], match[len(match)-1]; start >= 0 {
					spans = append(spans, span{at + start, at + end})
				}
				next = at + match[1]
			}
		}
		at = index(s, prefix, next)
	}
	return spans
}

// startsWord also looks past escapes such as \n and %3D, which end in a letter.
func startsWord(s string, at int) bool {
	return at == 0 || !plain.IsAlphanumeric(s[at-1]) || at >= 2 && s[at-2] == '\\' || at >= 3 && s[at-3] == '%'
}
