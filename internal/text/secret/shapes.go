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
	// isCommand means that the prefixes are whole words, and that the pattern sees only their command.
	isCommand bool
}

// newShape compiles on first use, since most runs meet few of the prefixes.
func newShape(prefixes, pattern string) shape {
	return shape{prefixes: strings.Split(prefixes, "|"), pattern: sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + pattern + `)`)
	})}
}

// nextWord matches the gap between two arguments, on a command line or in a printed list.
const nextWord = `(?:["'],)? *`

// command makes the shape for the password flag of certain programs. In other programs, the same flag is no secret.
func command(programs, flag string) shape {
	h := newShape(programs, `(?:`+programs+`)(?:\.exe)?["',]* (?:.*?[ '"])??`+flag+
		`["']?([^\s"'$*-][^\s"']{2,})`)
	h.isCommand = true
	return h
}

var shapes = []shape{
	// GitHub. A token may be wrapped, or shortened as pytest does.
	newShape("gh", `gh[pousr]_(?:[A-Za-z0-9]{30,}|[A-Za-z0-9]{8,}(?:\.\.\.|\r?\n *)[A-Za-z0-9]{4,})`),
	newShape("github_pat_", `github_pat_\w{30,}`),
	// GitLab
	newShape("gl", `gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|oas|soat|ffct|wt)-[\w-]{20,}(?:\.\w+)*`),
	// AWS
	newShape("AKIA|ASIA", `A[KS]IA[A-Z0-9]{16}\b`),
	// Slack
	newShape("xox|xapp-", `(?:xox[a-z]|xapp)-\d[A-Za-z0-9-]{10,}`),
	newShape("hooks.slack.com/", `hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})`),
	// Webhooks and bots of other chat services
	newShape("/hooks/|/webhooks/|/webhook/|/hook/", `/(?:web)?hooks?/(?:\d+/)?([\w-]{24,}(?:/[\w-]{24,})?)(?:[^\w.-]|\.\W|\.?$)`),
	newShape("/webhookb2/", `/webhookb2/([\w@/-]{36,})`),
	newShape("/bot", `/bot\d{5,}(?::|%3A)([\w-]{30,})`),
	// Google
	newShape("AIza|ya29.|GOCSPX-", `AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{24,}`),
	// Package registries and other services
	newShape("npm_|hf_", `(?:npm|hf)_[A-Za-z0-9]{34,}`),
	newShape("pypi-Ag|dckr_pat_|bkua_|hvs.", `(?:pypi-Ag|dckr_pat_|bkua_|hvs\.)[\w-]{24,}`),
	newShape("sk_|rk_|sk-", `[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|sk-(?:proj|ant|svcacct)-[\w-]{30,}|`+
		`sk-[A-Za-z0-9]{40,}`),
	// JSON Web Tokens. The second branch skips any other word, so that a long word is scanned only once.
	newShape("eyJ", `(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|[\w-]+`),
	// Private keys, whole or cut off
	newShape("-----BEGIN ", `-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`+
		`(?:(?:[^-]|-[^-])*-----END [A-Z0-9 ]*-----|(?:(?:\s|\\[rn])+(?:[A-Za-z0-9+/=]{16,}|[\w-]+: .*))*)`),
	// Headers
	newShape("Authorization|authorization|AUTHORIZATION",
		`(?i)authorization\\?["']?[ \t]*[:=,][ \t]*\[?\\?["']?(?:bearer|basic|token|negotiate)[ \t]+([\w.~+/=:-]{4,})`),
	newShape("Bearer |bearer ", `[Bb]earer +([\w.~+/=-]{20,})`),
	newShape("Bearer_", `Bearer_([A-Za-z0-9.~+=-]{20,})`), // As Go spells it in the name of a subtest.
	newShape("Cookie: |cookie: ", `[Cc]ookie: ([\w.-]+=[^\r\n"']{8,})`),
	// Credentials in URLs and commands
	newShape("://", `://[^\s/:"'<>]*:([^\s/"<>]+)@`),
	newShape("://", `://[\w.-]+:(\d*[A-Za-z+][\w+=-]*/[\w+=/-]*)@`), // A password with a slash, unlike a port, has a letter.
	newShape("jdbc:oracle:", `jdbc:oracle:\w+:\w+/([^\s@]+)@`),
	newShape("token%3D|key%3D|password%3D|secret%3D", `\w+%3D([\w.~-]{8,})`),
	newShape("://", `://([\w-]{20,})(?::[^\s/@]*)?@`),
	newShape("sig=|Signature=", `(?:sig|Signature)=([A-Za-z0-9%+/=]{40,})`),
	newShape("?key=|&key=|;key=|?code=|&code=|?appid=|&appid=|?auth=|&auth=", `.\w+=([\w%.~+/-]{16,}=*)`),
	newShape("sonar.login|-Dsonar.login", `(?:-D)?sonar\.login["']?[=:] ?["']?([\w-]{8,})`),
	// A user and a password, as in auth = ('app', '…') and HTTPBasicAuth("app", "…")
	newShape("auth|Auth|AUTH|HTTPBasicAuth|HTTPDigestAuth|BasicAuth|SetBasicAuth|basicAuth|credentials",
		`(?i:[a-z]{0,10}auth|credentials)["']? *[=:]? *[(\[]b?["'][^"'\n]{0,80}["'], *b?["']([^"'\n]{4,200})["'][)\]]`),
	command("mysql|mysqldump|mysqladmin|mysqlimport|mysqlcheck|mysqlsh|mariadb|mariadb-dump|mariadb-admin", `-p`),
	command("7z|7za", `-p`),
	command("sshpass|mongo|mongosh|mongodump|mongorestore", `-p`+nextWord),
	command("docker|podman|buildah|skopeo|helm|oras|az|oc|cf", `login\b.*?[ '"]-p`+nextWord),
	command("curl", `(?:-u|-U|--user|--proxy-user)=?`+nextWord+`["']?[^\s:]+:`),
	command("redis-cli|valkey-cli", `(?:-a|--pass)`+nextWord),
	command("sqlcmd|bcp|zip|unzip|mosquitto_pub|mosquitto_sub|ipmitool", `-P`+nextWord),
	command("ldapsearch|ldapadd|ldapmodify|ldapdelete", `-w`+nextWord),
	command("openssl", `(?:pass:|-k`+nextWord+`)`),
	command("smbclient", `-U`+nextWord+`[^\s%]+%`),
	command("sqlplus", `\w+/`),
	newShape("echo ", `echo (?:-n )?["']?([^\s"'$*]{4,})["']? *\| *(?:sudo -S|[^\n|]{0,200}--password-stdin)`),
	// SQL and .netrc
	newShape("IDENTIFIED |identified |PASSWORD |password ",
		`(?:(?i:identified (?:with \w+ )?by)|PASSWORD|password) '([^'\s][^'\n]{3,})'`),
	newShape("machine ", `machine \S+\s+login \S+\s+password (\S+)`),
}

// prefix is one of the prefixes of shapes[shape].
type prefix struct {
	text  string
	shape int
}

// prefixTable finds every prefix in one pass over a text.
type prefixTable struct {
	// pairs has a bit for the first two bytes of each prefix.
	pairs   [256][4]uint64
	byFirst [256][]prefix
}

var prefixes = sync.OnceValue(func() *prefixTable {
	table := &prefixTable{}
	for i, shape := range shapes {
		for _, text := range shape.prefixes {
			table.pairs[text[0]][text[1]/64] |= 1 << (text[1] % 64)
			table.byFirst[text[0]] = append(table.byFirst[text[0]], prefix{text, i})
		}
	}
	return table
})

func findShapes(s string) []span {
	var spans []span
	// matchedTo holds the offset up to which each shape has been looked for.
	var matchedTo map[int]int
	table := prefixes()
	for at := 0; at+1 < len(s); at++ {
		if table.pairs[s[at]][s[at+1]/64]&(1<<(s[at+1]%64)) == 0 || plain.IsAlphanumeric(s[at]) && !startsWord(s, at) {
			continue
		}
		for _, prefix := range table.byFirst[s[at]] {
			if !strings.HasPrefix(s[at:], prefix.text) || at < matchedTo[prefix.shape] {
				continue
			}
			found, next := shapes[prefix.shape].match(s, at, prefix.text)
			if found.end > found.start {
				spans = append(spans, found)
			}
			if next > at {
				if matchedTo == nil {
					matchedTo = map[int]int{}
				}
				matchedTo[prefix.shape] = next
			}
		}
	}
	return spans
}

// match returns the secret of a shape whose prefix stands at an offset, and the offset up to which it has no other.
func (h shape) match(s string, at int, prefix string) (found span, next int) {
	text := s[at:]
	if h.isCommand {
		if len(text) == len(prefix) || isInName(text[len(prefix)]) {
			return span{}, at
		}
		text = commandAt(text)
		next = at + len(text)/2
	}
	match := h.pattern().FindStringSubmatchIndex(text)
	if match == nil {
		return span{}, next
	}
	start, end := match[len(match)-2], match[len(match)-1]
	return span{start: at + start, end: at + end, prefixed: start == 0}, at + match[1]
}

// commandAt returns the command with which a text starts, or the whole words of its start.
func commandAt(text string) string {
	const longest = 1000
	if len(text) > longest {
		text = text[:longest+max(0, strings.IndexAny(text[longest:min(len(text), 2*longest)], " \n"))]
	}
	text = strings.ReplaceAll(text, "\\\n", "  ") // A line that is continued.
	for _, end := range []string{"\n", " | ", " || ", " && ", "; "} {
		text, _, _ = strings.Cut(text, end)
	}
	return text
}

// startsWord reports whether a word starts at an offset. A word may follow an escape that ends in a letter, such as \n or %3D.
func startsWord(s string, at int) bool {
	return at == 0 || !plain.IsAlphanumeric(s[at-1]) || at >= 2 && s[at-2] == '\\' || at >= 3 && s[at-3] == '%'
}
