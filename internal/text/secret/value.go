package secret

import (
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

// nameKind is how strongly a name suggests that its value is a secret.
type nameKind uint8

const (
	harmless nameKind = iota
	// token is a name such as "token", which parsers use too. So its value must also look like a secret.
	token
	// key is a name such as api_key or access_token. Its value may be the path of a file.
	key
	password
)

// The last words of names that hold secrets, and the words that make a key or a token one.
var (
	passwordWords = []string{
		"password", "passwd", "passphrase", "secret", "credentials", "credential", "storepass", "keypass",
	}
	tokenWords = []string{"token", "_auth", "_pat", "_pass", "_pwd"}
	keyKinds   = []string{
		"api", "access", "secret", "private", "signing", "deploy", "ssh", "gpg", "license", "account", "encryption",
		"master", "app", "auth", "client", "service", "refresh", "session", "bearer", "bot", "github",
		"subscription", "routing", "integration",
	}
)

func kindOf(name string) nameKind {
	if len(name) > 1 && plain.IsDigit(name[len(name)-1]) {
		name = name[:len(name)-1] // As in password2.
	}
	if len(name) < len("key") {
		return harmless
	}
	endsWith := func(word string) bool { return hasSuffixFold(name, word) }
	for _, word := range []string{"key", "token"} {
		if endsWith(word) {
			stem := strings.TrimRight(name[:len(name)-len(word)], "_-")
			if slices.ContainsFunc(keyKinds, func(kind string) bool { return hasSuffixFold(stem, kind) }) {
				return key
			}
		}
	}
	switch {
	case slices.ContainsFunc(passwordWords, endsWith):
		return password
	case name == "Pwd", name == "pwd", slices.ContainsFunc(tokenWords, endsWith):
		return token
	}
	return harmless
}

func hasSuffixFold(s, suffix string) bool {
	const lowerCase = 0x20 // Comparing one letter first turns most names away.
	return len(s) >= len(suffix) && s[len(s)-1]|lowerCase == suffix[len(suffix)-1] &&
		strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

// Shorter values are not taken for credentials.
const shortestPassword, shortestQuotedToken, shortestToken = 4, 12, 16

// value is what a name is set to.
type value struct {
	span
	// text is the value, and rest what follows it.
	text, rest string
	quoted     bool
	// tight means that it follows "=" as in a shell, and inSentence that its name is the last word of a phrase.
	tight, inSentence bool
	// afterTest means that the name is a test's, such as test_password. The next word is then the test's result.
	afterTest bool
}

// valueAt returns the quoted string or the word that comes next on the line.
func valueAt(s string, at int) value {
	rest := strings.TrimLeft(s[at:], " \t")
	stops := " \t\r\n\"'"
	// A quote may be escaped, or open Python's bytes.
	inner := strings.TrimPrefix(strings.TrimPrefix(rest, `\`), "b")
	quoted := inner != "" && (inner[0] == '"' || inner[0] == '\'')
	if quoted {
		rest, stops = inner[1:], inner[:1]+"\r\n"
	}
	text := rest
	if end := strings.IndexAny(rest, stops); end >= 0 {
		text = rest[:end]
	}
	text = strings.TrimRight(text, `\`)
	start := len(s) - len(rest)
	return value{span: span{start: start, end: start + len(text)}, text: text, rest: rest[len(text):], quoted: quoted}
}

func (v value) isSecret(name string, kind nameKind) bool {
	isVariable := name == strings.ToUpper(name)
	switch {
	case len(strings.TrimRight(v.text, ",;):")) < shortestPassword || isPlaceholder(v.text):
		return false
	case looksRandom(v.text, shortestToken):
		return true
	case kind == token:
		isPassword := hasSuffixFold(name, "pwd") && !isPath(v.text) || hasSuffixFold(name, "_pass")
		return (isVariable || isPassword && !isWord(v.text)) && (v.tight || v.quoted) ||
			v.quoted && looksRandom(v.text, shortestQuotedToken)
	case kind == key && isPath(v.text):
		return false
	}
	return v.quoted || v.tight || !v.isCode(name) && !v.isProse()
}

// isPlaceholder reports whether a value is no secret itself: a reference to one, a switch, or code after a comparison or a prompt.
func isPlaceholder(text string) bool {
	return strings.Trim(text, "*") == "" || strings.HasPrefix(text, "${") || strings.HasPrefix(text, "$(") ||
		strings.HasPrefix(text, "{{") || strings.HasPrefix(text, Mark) ||
		strings.ContainsAny(text[:1], "=,)") || text[0] == '$' && text == strings.ToUpper(text) ||
		slices.Contains([]string{"true", "false", "none", "null"}, strings.ToLower(strings.TrimRight(text, ",;)")))
}

func isPath(text string) bool {
	return text[0] == '/' || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "~/") || text[1:3] == `:\`
}

// isCode reports whether a value is source code: a call, an object, or a variable, as in password=password.
func (v value) isCode(name string) bool {
	text := strings.TrimRight(v.text, ",;)")
	last := text[strings.LastIndexAny(text, ".>")+1:]
	return strings.ContainsAny(v.text[:1], "<[{(&") || strings.HasPrefix(text, "0x") ||
		isWord(strings.Trim(last, "_")) && last != text || strings.EqualFold(last, name) && v.text != text ||
		strings.ContainsAny(text, "([") && strings.Trim(v.text[len(v.text)-1:], "([]),;") == ""
}

// ordinaryWords often follow "password" in a message or a declaration. isProse finds participles by their endings.
const ordinaryWords = " absent access argument authentication blank bool both bytes cannot char does empty error " +
	"failure field flag from have incorrect input invalid length mismatch must need needs only option optional " +
	"parameter password permission please present requires should string success such that this timeout unable unavailable " +
	"undefined unknown unset valid value weak when will with wrong "

// isProse reports whether a value is part of a message, as in "password: incorrect" or "read password: broken pipe".
func (v value) isProse() bool {
	word := strings.TrimRight(v.text, ".,;:!?)")
	const longestWord = 13
	if !isWord(word) || len(word) > longestWord {
		return false
	}
	lower := strings.ToLower(word)
	isParticiple := strings.HasSuffix(lower, "ed") || strings.HasSuffix(lower, "ing")
	next, _, _ := strings.Cut(strings.TrimPrefix(v.rest, " "), " ")
	goesOn := strings.HasPrefix(v.rest, " ") && next != "" && !strings.ContainsAny(next, "=:#")
	return isParticiple || strings.Contains(ordinaryWords, " "+lower+" ") || strings.HasSuffix(v.text, ":") ||
		v.afterTest || v.inSentence && goesOn
}

func isLetter(c byte) bool { return plain.IsAlphanumeric(c) && !plain.IsDigit(c) }

func isWord(text string) bool {
	for i := range len(text) {
		if !isLetter(text[i]) {
			return false
		}
	}
	return text != ""
}

// looksRandom reports whether a value looks like a generated credential, and not a word, number, address, name or expression.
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
