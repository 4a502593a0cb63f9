package tomlfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"

	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/secret"
)

// Error is a mistake in a file.
type Error struct {
	Path string
	// Line is zero where the mistake concerns the whole file.
	Line int
	// Message says what is wrong, and the likely fix.
	Message string
}

func (e *Error) Error() string {
	// Messages quote the file, into which someone may have pasted a token.
	message := secret.NewMasker(nil).Mask(plain.Line(e.Message))
	if e.Line == 0 {
		return e.Path + ": " + message
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, message)
}

// Fail records a mistake at a key or, where the table lacks that key, at its header.
func (t Table) Fail(key, format string, args ...any) { t.FailAt(key, "", format, args...) }

// FailAt records a mistake in one item of a list.
func (t Table) FailAt(key, item, format string, args ...any) {
	if t.err == nil {
		line := max(1, t.LinesAbove+t.lineOf(key, item))
		t.err = &Error{Path: t.Path, Line: line, Message: fmt.Sprintf(format, args...)}
	}
}

// Remark returns a message with the line number of the [[table]] that has this name and index.
func (f File) Remark(table string, index int, message string) *Error {
	t := Table{decoder: &decoder{File: f}, section: table, index: index}
	return &Error{Path: f.Path, Line: t.lineOf("", ""), Message: message}
}

// lineOf finds a key's line by searching the text. The decoder keeps only one position for each key name, even if
// several tables have that key.
func (t Table) lineOf(key, item string) (line int) {
	offset := 0
	advance := func(pattern, name string, times int) {
		pattern = "(?im)" + fmt.Sprintf(pattern, regexp.QuoteMeta(strings.ToValidUTF8(name, "")))
		if found := regexp.MustCompile(pattern).FindAllStringIndex(t.Text[offset:], times); len(found) > 0 {
			offset += found[len(found)-1][1]
			line = 1 + strings.Count(t.Text[:offset], "\n")
		}
	}
	if t.section != "" {
		advance(`^[ \t]*\[+ *%s *\]`, t.section, t.index+1)
	}
	if t.section != "" && line == 0 { // Without a header, it is a key's value, or follows another table in a list.
		advance(`^[ \t]*%s *[=.]|\}\s*,\s*\{`, t.section, t.index+1)
	}
	if t.Has(key) {
		advance(`^(?:[^#\n]*?[{,.])??[ \t["']*%s["' \t]*[]=.]`, key, 1)
		advance(`%s`, item, 1)
	}
	return line
}

// suggest names the choice that is closest to a wrong word. If no choice is close, it lists all choices.
func (f File) suggest(word string, choices []string) string {
	word = strings.ReplaceAll(strings.ToLower(word), "-", "_")
	if slices.Contains(choices, f.Synonyms[word]) {
		word = f.Synonyms[word]
	}
	advice := "use one of " + strings.Join(choices, ", ")
	limit := min(len(word)/3, 2) + 2
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(word, choice); distance < min(limit, len(choice)) {
			advice = fmt.Sprintf("did you mean %q?", choice)
			limit = distance
		}
	}
	return advice
}

const backslashAdvice = `a backslash in double quotes starts an escape; ` +
	`put the text in single quotes, as in 'C:\results', or write a path with /`

// syntaxAdvice has a remedy for each common mistake. Each pattern is matched against the faulty line, followed by a
// newline and the decoder's message.
var syntaxAdvice = []struct{ pattern, remedy string }{
	{`[=\[,]\s*[“”„‘’«»]|"[^"\n]*[“”]\s*\]?\n`, `curly quotes are not TOML; type straight ones (")`},
	{`^.*"[^"\n]*\\`, backslashAdvice},
	{`\xa0`, "this line holds a no-break space; type a plain one"},
	{`^\[.*\n.*already`, "this table is here twice; if there may be many, write each with [[two brackets]]"},
	{`\n.*already`, "this is set twice in one table; remove one, or add the [[header]] that is missing above it"},
	{"^```", "remove the Markdown fence that was copied with the example"},
	{`^(//|;)`, "a comment starts with #"},
	{`^[\w-]+\s*:`, `write key = "value", with an equals sign`},
	{`^[\w-]+\s*=\s*(?i:true|false|yes|no|on|off)\n`, "write true or false, in lower case"},
	{`^[\w-]+ *= *\[? *[^\s"'\[\d#]`, `text needs quotes, as in key = "text" or key = ["one", "two"]`},
}

// syntaxError does not quote the line, which may hold a password.
func (f File) syntaxError(err error) *Error {
	parse, _ := errors.AsType[toml.ParseError](err)
	above := strings.Count(f.Text[:min(max(parse.Position.Start, 0), len(f.Text))], "\n")
	mistake := &Error{Path: f.Path, Line: f.LinesAbove + above + 1, Message: "this is not valid TOML: " + parse.Message}
	slip := strings.TrimSpace(strings.Split(f.Text, "\n")[above]) + "\n" + parse.Message
	for _, advice := range syntaxAdvice {
		if regexp.MustCompile(advice.pattern).MatchString(slip) {
			mistake.Message = advice.remedy
			break
		}
	}
	return mistake
}
