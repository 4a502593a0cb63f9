package config

import (
	"errors"
	"fmt"
	"regexp"
	"sort"
	"strings"

	"github.com/BurntSushi/toml"
)

// document is the text of site.toml, and the first mistake found in it.
type document struct {
	path  string
	lines []string
	err   *Error
}

// place is a key, or with no key a table's header. The top level's section is "".
type place struct {
	section string
	index   int
	key     string
}

func decode(text string) (map[string]any, error) {
	var values map[string]any
	_, err := toml.Decode(text, &values)
	return values, err
}

// tablesOf returns the tables that a value holds, however they were written.
func tablesOf(value any) []map[string]any {
	switch value := value.(type) {
	case map[string]any:
		return []map[string]any{value}
	case []map[string]any:
		return value
	case []any:
		var tables []map[string]any
		for _, item := range value {
			table, ok := item.(map[string]any)
			if !ok {
				return nil
			}
			tables = append(tables, table)
		}
		return tables
	}
	return nil
}

func (p place) isIn(values map[string]any) bool {
	if p.section != "" {
		tables := tablesOf(values[p.section])
		if p.index >= len(tables) {
			return false
		}
		values = tables[p.index]
	}
	return p.key == "" || values[p.key] != nil
}

// lineOf finds a place by the shortest start of the file that holds it, because the decoder
// keeps one position for a key however many [[source]] tables have it.
// Within a value of several lines, it prefers the line that holds clue.
func (d *document) lineOf(p place, clue string) int {
	first := 1 + sort.Search(len(d.lines), func(i int) bool {
		values, _ := d.decodeThrough(i + 1)
		return p.isIn(values)
	})
	_, last := d.decodeThrough(first)
	for line := first; line <= last; line++ {
		if strings.Contains(d.lines[line-1], clue) {
			return line
		}
	}
	return min(first, len(d.lines))
}

// decodeThrough decodes the first lines, and as many more as it takes to end the last value.
func (d *document) decodeThrough(lines int) (values map[string]any, last int) {
	for last = lines; last <= len(d.lines); last++ {
		if line := d.lines[last-1]; last > lines && !mayEndValue(line) {
			continue
		}
		if values, err := decode(strings.Join(d.lines[:last], "\n")); err == nil {
			return values, last
		}
	}
	return nil, len(d.lines)
}

func mayEndValue(line string) bool {
	return strings.ContainsAny(line, "]}") || strings.Contains(line, `"""`) || strings.Contains(line, "'''")
}

const backslashAdvice = `a backslash in double quotes starts an escape; ` +
	`put the text in single quotes, as in 'C:\results', or write a path with /`

// syntaxError words the decoder's complaint, with the fix for the usual slips.
// It does not quote the line, which may hold a password.
func (d *document) syntaxError(err error) *Error {
	var parse toml.ParseError
	if !errors.As(err, &parse) {
		return &Error{Path: d.path, Message: err.Error()}
	}
	text := strings.Join(d.lines, "\n")
	number := 1 + strings.Count(text[:min(max(parse.Position.Start, 0), len(text))], "\n")
	message := syntaxAdvice(strings.TrimSpace(d.lines[number-1]), parse.Message)
	return &Error{Path: d.path, Line: number, Message: message}
}

func syntaxAdvice(line, complaint string) string {
	matches := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(line) }
	header := strings.Trim(line, "[] ")
	switch {
	case matches(`[=\[,]\s*[“”„‘’«»]|"[^"]*[“”]\s*\]?$`):
		return `curly quotes are not TOML; type straight ones (")`
	case matches(`"[^"]*\\`):
		return backslashAdvice
	case strings.Contains(line, "\u00a0"):
		return "this line holds a no-break space; type a plain one"
	case matches(`^\[\[?(source|platform|issue)\]\]?$`) && strings.Contains(complaint, "already"):
		return fmt.Sprintf("write [[%s]], with two brackets, above each %[1]s", header)
	case strings.Contains(complaint, "already"):
		return "this is set twice in one table; remove one, or add the [[header]] that is missing above it"
	case strings.HasPrefix(line, "```"):
		return "remove the Markdown fence that was copied with the example"
	case matches(`^(//|;)`):
		return "a comment starts with #"
	case matches(`^[\w-]+\s*:`):
		return `write key = "value", with an equals sign`
	case matches(`^[\w-]+\s*=\s*(?i:true|false|yes|no|on|off)$`):
		return "write true or false, in lower case"
	case matches(`^[\w-]+\s*=\s*\[?\s*[^\s"'\[\d#]`):
		return `text needs quotes, as in key = "text" or key = ["one", "two"]`
	}
	return "this is not valid TOML: " + complaint
}
