package markdown

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"flakeboard/internal/text/tomlfile"
)

// origin is a line of a file that a person wrote.
type origin struct {
	file string
	line int
}

// mark encodes an origin, to be written after the language of a code fence.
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

// Decode fills structs whose fields have toml tags, and any tomlfile.Field, and refuses any other key.
func (s Settings) Decode(into ...any) error {
	return s.check(func(t tomlfile.Table) { t.Decode(into...) })
}

// Errorf returns an error that gives the file, and the line of a key. Without that key, it is the opening line.
func (s Settings) Errorf(key, format string, args ...any) error {
	return s.check(func(t tomlfile.Table) { t.Fail(key, format, args...) })
}

func (s Settings) check(do func(tomlfile.Table)) error {
	table := tomlfile.File{Path: s.opening.file, Text: s.toml, LinesAbove: s.opening.line}.Top()
	table.Name = "this block"
	if do(table); table.Err() != nil {
		return errors.New(table.Err().Error()) // Its type would mark it as a mistake in site.toml.
	}
	return nil
}

// SplitFrontMatter splits a page into its front matter, which is TOML between two +++ lines, and its body. In the body,
// blank lines replace the front matter, so that line numbers stay right.
func SplitFrontMatter(file, source string) (Settings, Text, error) {
	settings := Settings{opening: origin{file, 1}}
	lines := strings.Split(source, "\n")
	if strings.TrimSpace(lines[0]) == "---" && len(lines) > 1 && yamlKey.MatchString(lines[1]) {
		return settings, "", settings.Errorf("", `front matter is TOML between two +++ lines, such as title = "Triage"`)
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
	return settings, "", settings.Errorf("", "the front matter never ends; close it with a line of +++")
}

var yamlKey = regexp.MustCompile(`^\w+:`)
