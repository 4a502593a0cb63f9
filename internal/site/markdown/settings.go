package markdown

import (
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// origin is a line of a file that a person wrote.
type origin struct {
	file string
	line int
}

// mark is the form in which an origin follows the language of a fence.
func (o origin) mark() string { return fmt.Sprintf(" %d:%s", o.line, url.QueryEscape(o.file)) }

func parseOrigin(mark string) (origin, bool) {
	number, escaped, _ := strings.Cut(strings.TrimSpace(mark), ":")
	line, lineErr := strconv.Atoi(number)
	file, fileErr := url.QueryUnescape(escaped)
	return origin{file, line}, lineErr == nil && fileErr == nil
}

// Settings are the TOML in a block or in front matter.
type Settings struct {
	// opening is the line before the TOML's first.
	opening origin
	toml    string
}

// String is the TOML as it was written.
func (s Settings) String() string { return s.toml }

var typeMismatch = regexp.MustCompile(`^toml: line (\d+) \(last key "(.*?)"\): (.*)`)

// Decode fills a struct whose fields have toml tags, and refuses any other key.
func (s Settings) Decode(into any) error {
	meta, err := toml.Decode(s.toml, into)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return s.errorAt(syntax.Position.Line, syntax.Message)
	}
	if err != nil {
		if match := typeMismatch.FindStringSubmatch(err.Error()); match != nil {
			return s.Errorf(match[2], "%s: %s", match[2], match[3])
		}
		return s.errorAt(0, err.Error())
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		key := unknown[0][0]
		return s.Errorf(key, "unknown key %q; the keys are %s", key, strings.Join(keysOf(into), ", "))
	}
	return nil
}

func keysOf(settings any) []string {
	var keys []string
	for _, field := range reflect.VisibleFields(reflect.TypeOf(settings).Elem()) {
		if key := field.Tag.Get("toml"); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// Errorf returns an error that gives the file, and the line of a key. Without that key, it is the opening line.
func (s Settings) Errorf(key, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	for i, line := range strings.Split(s.toml, "\n") {
		if name, _, ok := strings.Cut(line, "="); ok && strings.Trim(name, " \t\"'") == key {
			return s.errorAt(i+1, message)
		}
	}
	return s.errorAt(0, message)
}

func (s Settings) errorAt(line int, message string) error {
	return fmt.Errorf("%s:%d: %s", s.opening.file, s.opening.line+line, message)
}

// SplitFrontMatter parts a written page into the TOML between its two +++ lines and its body.
// Blank lines stand in the body for the front matter, so that line numbers hold.
func SplitFrontMatter(file, source string) (Settings, Text, error) {
	settings := Settings{opening: origin{file, 1}}
	lines := strings.Split(source, "\n")
	if strings.TrimSpace(lines[0]) == "---" && len(lines) > 1 && yamlKey.MatchString(lines[1]) {
		return settings, "", settings.errorAt(0, `front matter is TOML between two +++ lines, such as title = "Triage"`)
	}
	if strings.TrimSpace(lines[0]) != "+++" {
		return settings, Text(source), nil
	}
	for i := 1; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) == "+++" {
			settings.toml = strings.Join(lines[1:i], "\n")
			return settings, Text(strings.Repeat("\n", i+1) + strings.Join(lines[i+1:], "\n")), nil
		}
	}
	return settings, "", settings.errorAt(0, "the front matter never ends; close it with a line of +++")
}

var yamlKey = regexp.MustCompile(`^\w+:`)
