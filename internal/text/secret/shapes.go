package secret

import (
	"regexp"
	"strings"
	"sync"

	"flakeboard/internal/text/plain"
)

// A shape is a kind of secret that begins with a fixed clue. Searching for the clue is quick,
// and the pattern runs only where it stands.
type shape struct {
	clues []string
	// pattern matches from the clue on. Its group, if it has one, is the secret.
	pattern func() *regexp.Regexp
}

// newShape compiles on first use, since most runs meet few of the clues.
func newShape(clues, pattern string) shape {
	return shape{strings.Split(clues, "|"), sync.OnceValue(func() *regexp.Regexp {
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
	newShape("sk_|rk_|sk-", `[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|sk-(?:proj|ant|svcacct)-[\w-]{30,}|sk-[A-Za-z0-9]{40,}`),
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
		for _, clue := range shape.clues {
			spans = append(spans, shape.find(s, clue)...)
		}
	}
	return spans
}

func (h shape) find(s, clue string) []span {
	var spans []span
	for at := index(s, clue, 0); at >= 0; {
		next := at + len(clue)
		if !plain.IsAlphanumeric(clue[0]) || startsWord(s, at) {
			if match := h.pattern().FindStringSubmatchIndex(s[at:]); match != nil {
				if start, end := match[len(match)-2], match[len(match)-1]; start >= 0 {
					spans = append(spans, span{at + start, at + end})
				}
				next = at + match[1]
			}
		}
		at = index(s, clue, next)
	}
	return spans
}

// startsWord also looks past escapes such as \n and %3D, which end in a letter.
func startsWord(s string, at int) bool {
	return at == 0 || !plain.IsAlphanumeric(s[at-1]) || at >= 2 && s[at-2] == '\\' || at >= 3 && s[at-3] == '%'
}
