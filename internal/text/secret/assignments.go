package secret

import (
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

const (
	// Shorter values are not taken for credentials.
	shortestPassword = 4
	shortestToken    = 16
	longestName      = 80
	// inspectedLength is how much of a value is looked at, so that a long row of signs takes linear time.
	inspectedLength = 128
)

// The last words of names that hold secrets. A parser's tokens and a map's keys are no secrets,
// so names with those need more evidence than names with a password.
var (
	passwordWords = []string{"password", "passwd", "passphrase", "secret", "credentials", "credential"}
	tokenWords    = []string{"token", "key", "_auth", "_pat", "_pass", "_pwd"}
	keyKinds      = []string{
		"api", "access", "secret", "private", "signing", "deploy", "ssh", "gpg", "license",
		"account", "encryption", "master", "app", "auth", "client", "service",
	}
)

// findAssignments finds the values in NAME_TOKEN=…, --password=…, "api_key": "…" and the like.
func findAssignments(s string) []span {
	var spans []span
	for _, sign := range []string{"=", ":"} {
		for at := index(s, sign, 0); at >= 0; at = index(s, sign, at+1) {
			if at == 0 || plain.IsDigit(s[at-1]) || s[at-1] == ':' || strings.HasPrefix(s[at+1:], ":") {
				continue // A line number or a C++ scope, as most are.
			}
			name := nameBefore(s, at)
			word := secretWord(name)
			if word == "" {
				continue
			}
			if holdsSecret(name, word, s, at, valueAfter(s[:min(len(s), at+inspectedLength)], at)) {
				value := valueAfter(s, at)
				spans = append(spans, value)
				at = value.end - 1
			}
		}
	}
	return spans
}

func nameBefore(s string, sign int) string {
	end := sign
	for end > 0 && sign-end < 3 && (s[end-1] == ' ' || s[end-1] == '"' || s[end-1] == '\'' || s[end-1] == '\\') {
		end--
	}
	start := end
	for start > 0 && end-start < longestName &&
		(plain.IsAlphanumeric(s[start-1]) || s[start-1] == '_' || s[start-1] == '-') {
		start--
	}
	return s[start:end]
}

// secretWord returns the word at the end of name that suggests a secret, or "".
func secretWord(name string) string {
	for _, words := range [][]string{passwordWords, tokenWords} {
		for _, word := range words {
			if hasSuffixFold(name, word) && (word != "key" || isKeyName(name)) {
				return word
			}
		}
	}
	return ""
}

func isKeyName(name string) bool {
	stem := strings.TrimRight(name[:len(name)-len("key")], "_-")
	return slices.ContainsFunc(keyKinds, func(kind string) bool { return hasSuffixFold(stem, kind) })
}

func hasSuffixFold(s, suffix string) bool {
	const lowerCase = 0x20 // Comparing one letter first turns most names away.
	return len(s) >= len(suffix) && s[len(s)-1]|lowerCase == suffix[len(suffix)-1] &&
		strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

// valueAfter returns the quoted string or the word that follows a sign.
func valueAfter(s string, sign int) span {
	start := sign + 1
	if strings.HasPrefix(s[start:], " ") {
		start++
	}
	stops := " \t\r\n\"'"
	if rest := strings.TrimPrefix(s[start:], `\`); rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		start, stops = len(s)-len(rest)+1, rest[:1]+"\r\n"
	}
	value := s[start:]
	if end := strings.IndexAny(value, stops); end >= 0 {
		value = value[:end]
	}
	return span{start, start + len(strings.TrimRight(value, `\`))}
}

func holdsSecret(name, word, s string, sign int, at span) bool {
	value := s[at.start:at.end]
	if len(value) < shortestPassword || isPlaceholder(value) {
		return false
	}
	quoted := s[at.start-1] == '"' || s[at.start-1] == '\''
	asInShell := s[sign] == '=' && s[sign-1] != ' ' && s[sign+1] != ' '
	if slices.Contains(passwordWords, word) {
		return quoted || asInShell || looksRandom(value, 2*shortestPassword)
	}
	isVariable := name == strings.ToUpper(name)
	return isVariable && (asInShell || quoted) || looksRandom(value, shortestToken)
}

// isPlaceholder knows references to a secret, switches, and the code after a comparison or a prompt.
func isPlaceholder(value string) bool {
	return strings.Trim(value, "*") == "" || strings.HasPrefix(value, "${") || strings.HasPrefix(value, "$(") ||
		strings.ContainsAny(value[:1], "=,)") || value[0] == '$' && value == strings.ToUpper(value) ||
		slices.Contains([]string{"true", "false", "none", "null"}, strings.ToLower(strings.TrimRight(value, ",;)")))
}

// looksRandom tells a generated credential from a word, a number, an address, a name or an expression.
func looksRandom(value string, shortest int) bool {
	if len(value) < shortest || strings.Contains(value[:min(len(value), 8)], "0x") ||
		strings.ContainsAny(value, " (<[") || strings.Contains(value, "::") {
		return false
	}
	changes := 0
	for i := 1; i < len(value); i++ {
		a, b := value[i-1], value[i]
		if plain.IsAlphanumeric(a) && plain.IsAlphanumeric(b) && plain.IsDigit(a) != plain.IsDigit(b) {
			changes++
		}
	}
	return changes >= shortest/5
}
