package testname

import (
	"regexp"
	"strings"
)

// folder matches a character of a folder's name.
const folder = `[^\s/\\'",)\]]`

// varyingParts match the parts of a name that may differ in each run. A pattern's first and second groups are kept.
var varyingParts = []struct {
	// hints are a quick check. The pattern runs only on names that contain a hint.
	hints   []string
	pattern *regexp.Regexp
}{
	{
		[]string{"tmp", "emp", "EMP", "/folders/"},
		regexp.MustCompile(`(?i)((?:^|[^\w.-])(?:/private|/var)?/tmp/|[\\/]te?mp\\+|/_temp/|/var/folders/[^/]+/[^/]+/T/)` +
			`(?:pytest-of-[^/\\]+[/\\]+)?` + folder + `+` +
			`(?:(?:[/\\]+` + folder + `+)*[/\\]+` + folder + `*\d{3}` + folder + `*)?()`),
	},
	{[]string{"-"}, regexp.MustCompile(`()(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})()`)},
	{[]string{"$$Lambda"}, regexp.MustCompile(`(\$\$Lambda)[$/][\w/]+()`)},
	{[]string{"@"}, regexp.MustCompile(`([\w$;…]@)[0-9a-f]{4,8}($|[^\w.@-])`)},
	{[]string{"0x"}, regexp.MustCompile(`(0x)[0-9a-fA-F]{7,16}\b()`)},
	{[]string{":", "ort"}, regexp.MustCompile(`((?:localhost|\d\.\d+\.\d+\.\d+|\]):|(?i:port)[ =:_-]{0,2})\d{4,5}\b()`)},
	// The ports that a system hands out.
	{[]string{"3", "4", "5", "6"}, regexp.MustCompile(`([\[(:=, _/-])[3-6]\d{4}($|[\]),/ _-])`)},
}

// Stable puts "…" for the parts of a name that may differ from run to run. Only a history can tell whether they do.
func Stable(name string) string {
	if !mayVary(name) {
		return name
	}
	for _, part := range varyingParts {
		for _, hint := range part.hints {
			if strings.Contains(name, hint) {
				name = part.pattern.ReplaceAllString(name, "$1…$2")
				break
			}
		}
	}
	return name
}

// mayVary looks for four hexadecimal digits in a row, one of them decimal, a hash's mark, or a temporary folder.
func mayVary(name string) bool {
	run, hasDigit := 0, false
	for _, b := range []byte(name) {
		isDigit := '0' <= b && b <= '9'
		if !isDigit && (b|0x20 < 'a' || b|0x20 > 'f') {
			run, hasDigit = 0, false
		} else if run, hasDigit = run+1, hasDigit || isDigit; run >= 4 && hasDigit {
			return true
		}
	}
	return strings.Contains(name, "@") || strings.Contains(name, "mp/") || strings.Contains(name, `mp\`) ||
		strings.Contains(name, "/T/")
}
