package secret

import (
	"regexp"
	"strings"

	"flakeboard/internal/text/plain"
)

const (
	longestName = 80
	// inspectedLength limits how much of a value is read. Otherwise a long line such as a=b=c=… would take quadratic time.
	inspectedLength = 128
)

// findAssignments finds the values in NAME_TOKEN=…, "api_key": "…", --password …, <password>…</password> and the like.
func findAssignments(s string) []span {
	var spans []span
	for at := 0; at < len(s); at++ {
		var found span
		switch s[at] {
		case '=', ':':
			found = assignedAt(s, at)
		case '-':
			found = flagAt(s, at)
		case '/':
			found = elementClosedAt(s, at)
		case ',':
			found = pairedAt(s, at)
		case '@':
			found = driverPasswordBefore(s, at)
		default:
			continue
		}
		if found.end > found.start {
			spans = append(spans, found)
			at = max(at, found.end-1)
		}
	}
	return spans
}

// assignedAt returns the secret after an equals sign or a colon, if there is one.
func assignedAt(s string, sign int) span {
	if sign == 0 || sign+1 == len(s) || s[sign-1] == ':' || s[sign+1] == ':' || s[sign+1] == '=' && s[sign] == '=' {
		return span{} // A scope or a comparison.
	}
	start, end := nameBefore(s, sign)
	name := s[start:end]
	if name == "value" || name == "Value" || name == "str" || name == "string" || name == "String" {
		name = nameGivenBefore(s, start)
	}
	kind := kindOf(name)
	if kind == harmless {
		return span{}
	}
	if isInQuery := start > 0 && (s[start-1] == '?' || s[start-1] == '&'); isInQuery {
		kind = max(kind, key)
	}
	after := sign + 1
	if s[after] == '>' || s[after] == '=' { // "=>" and ":="
		after++
	}
	after += openingAt(s, after)
	v := valueAt(s[:min(len(s), after+inspectedLength)], after)
	v.tight = s[sign] == '=' && end == sign && v.start == sign+1
	v.inSentence = s[sign] == ':' && start >= 2 && s[start-1] == ' ' && isLetter(s[start-2]) && isWord(name)
	v.afterTest = s[sign] == ':' && (strings.HasPrefix(name, "test") || strings.HasPrefix(name, "Test"))
	if !v.isSecret(name, kind) {
		return span{}
	}
	return valueAt(s, after).span
}

// opening matches what may stand between a name and its value: a line break that says that the value follows, and
// the wrapper with which a language prints an optional value or a list.
var opening = regexp.MustCompile(`^(?: *(?:\\|[|>][+-]?)\r?\n *)?(?:(\s*(?:Some\(|SecretStr\(|\[\]string\{|\[|string\(\d+\) ))["'])?`)

// openingAt returns the length of the opening at an offset, without the value's quote.
func openingAt(s string, at int) int {
	match := opening.FindStringSubmatchIndex(s[at:min(len(s), at+inspectedLength)])
	if match[3] >= 0 {
		return match[3]
	}
	// Go prints a header as X-Api-Key:[value].
	if strings.HasPrefix(s[at:], "[") && looksRandom(valueAt(s[:min(len(s), at+inspectedLength)], at+1).text, shortestToken) {
		return 1
	}
	return match[1]
}

// pairedAt returns the secret after the comma of a pair, such as ('x-api-key', '…'). Other lists have commas too, so
// the value must look like a secret.
func pairedAt(s string, comma int) span {
	if comma == 0 || s[comma-1] != '\'' && s[comma-1] != '"' {
		return span{}
	}
	if start, end := nameBefore(s, comma); kindOf(s[start:end]) == harmless {
		return span{}
	}
	if v := valueAt(s[:min(len(s), comma+inspectedLength)], comma+1); !v.quoted || !looksRandom(v.text, shortestToken) {
		return span{}
	}
	return valueAt(s, comma+1).span
}

// driverPasswordBefore returns the password in user:password@tcp(host), which is how Go's MySQL driver names a server.
func driverPasswordBefore(s string, at int) span {
	if !strings.HasPrefix(s[at:], "@tcp(") && !strings.HasPrefix(s[at:], "@unix(") {
		return span{}
	}
	before := s[max(0, at-inspectedLength):at]
	_, password, _ := strings.Cut(before[strings.LastIndexAny(before, " \t\n\"'=")+1:], ":")
	return span{start: at - len(password), end: at}
}

// nameBefore returns the name that is being set. It skips quotes, Markdown's emphasis, a bracket, and the spaces that align a table.
func nameBefore(s string, sign int) (start, end int) {
	end = sign
	for end > 0 && sign-end < longestName && strings.IndexByte(" \t\"'\\]*`", s[end-1]) >= 0 {
		end--
	}
	start = end
	for start > 0 && end-start < longestName && isInName(s[start-1]) {
		start--
	}
	return start, end
}

func isInName(c byte) bool { return plain.IsAlphanumeric(c) || c == '_' || c == '-' }

// nameGivenBefore returns the word before "value" in name="password" value="…" and its like in YAML, JSON and XML, or
// before the type in password: str = "…".
func nameGivenBefore(s string, at int) string {
	before := strings.TrimRight(s[max(0, at-longestName):at], " \t\r\n\"'\\,:")
	before = strings.TrimSuffix(before, "</name>")
	start, end := nameBefore(before, len(before))
	return before[start:end]
}

// flagAt returns the secret that follows a flag as a word of its own, also in a printed list of arguments.
func flagAt(s string, dash int) span {
	if dash > 0 && s[dash-1] != ' ' && s[dash-1] != '\'' && s[dash-1] != '"' {
		return span{}
	}
	end := dash
	for end < len(s) && end-dash < longestName && isInName(s[end]) {
		end++
	}
	name := strings.TrimLeft(s[dash:end], "-")
	kind := kindOf(name)
	if kind == harmless || strings.HasPrefix(name, "no-") || strings.HasPrefix(name, "ask-") {
		return span{}
	}
	if rest := s[end:]; strings.HasPrefix(rest, "',") || strings.HasPrefix(rest, `",`) {
		end += 2
	} else if !strings.HasPrefix(rest, " ") {
		return span{}
	}
	end += openingAt(s, end)
	v := valueAt(s[:min(len(s), end+inspectedLength)], end)
	if strings.HasPrefix(v.text, "-") || !v.isSecret(name, max(kind, key)) {
		return span{}
	}
	return valueAt(s, end).span
}

// elementClosedAt returns the content of an XML element that holds a secret, at the slash of its closing tag.
func elementClosedAt(s string, slash int) span {
	const longestContent = 8 << 10
	opens, closes := "<", ">"
	if strings.HasSuffix(s[:slash], "&lt;") {
		opens, closes = "&lt;", "&gt;"
	} else if slash == 0 || s[slash-1] != '<' {
		return span{}
	}
	tag, _, isTag := strings.Cut(s[slash+1:min(len(s), slash+longestName)], closes)
	if !isTag || kindOf(tag) == harmless && tag != "value" {
		return span{}
	}
	end := slash - len(opens)
	from := max(0, end-longestContent)
	// The content holds no tag, other than a CDATA section.
	before := strings.TrimSuffix(s[from:end], "]]"+closes)
	end = from + len(before)
	opening := strings.LastIndex(before, opens)
	if opening < 0 {
		return span{}
	}
	content, isData := strings.CutPrefix(before[opening+len(opens):], "![CDATA[")
	if !isData {
		if !strings.HasPrefix(content, tag) {
			return span{}
		}
		_, content, _ = strings.Cut(content, closes)
	}
	if tag == "value" {
		tag = nameGivenBefore(s, from+opening)
	}
	v := value{text: strings.TrimSpace(content), quoted: true}
	v.start = end - len(strings.TrimLeft(content, " \t\r\n"))
	v.end = v.start + len(v.text)
	if kind := kindOf(tag); kind == harmless || !v.isSecret(tag, kind) {
		return span{}
	}
	return v.span
}
