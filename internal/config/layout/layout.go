package layout

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/text/dates"
)

// Layout is the value of the layout key: a pattern for each level of a path.
type Layout struct {
	text   string
	levels []level
}

type level struct {
	pattern *regexp.Regexp
	// fields has an entry for each group of the pattern.
	fields []Field
}

// wildcard stands among a level's fields for a *.
const wildcard = FieldCount

// BuildPath is what a path says of the build that a file belongs to.
type BuildPath struct {
	Facts
	// Depth is how many levels of the path belong to the build as a whole. It
	// takes in the file's own name where each file is a build.
	Depth int
	// Shard is what a * matched in the last of those levels.
	Shard string
}

var tokenPattern = regexp.MustCompile(`\{[^{}]*\}|<[^<>]*>|\*+|[A-Za-z]+|(?s:.)`)

// Parse reads a layout such as "{builder}/run-{build}". In a layout without
// braces, the bare names stand for the fields. An empty one gives nil.
func Parse(text string) (*Layout, error) {
	if text == "" {
		return nil, nil
	}
	l := &Layout{text: text}
	names := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' })
	for i, name := range names {
		if name == "." || i == len(names)-1 && slices.Contains([]string{"**", "...", "…", "...files", "…files"}, name) {
			continue
		}
		parsed, err := parseLevel(name, !strings.ContainsAny(text, "{<"))
		if err != nil {
			return nil, err
		}
		l.levels = append(l.levels, parsed)
	}
	if !l.names(Build) && !l.names(Time) && !l.names(Revision) {
		return nil, errors.New(`it must name the build, its time or its revision, as in "{builder}/{build}"`)
	}
	return l, nil
}

func (l *Layout) names(field Field) bool {
	return slices.ContainsFunc(l.levels, func(lv level) bool { return slices.Contains(lv.fields, field) })
}

func parseLevel(text string, bare bool) (level, error) {
	var parsed level
	var pattern strings.Builder
	for _, token := range tokenPattern.FindAllString(text, -1) {
		field, known := fieldNamed(strings.Trim(token, "{}<> "))
		switch braced := strings.ContainsAny(token, "{}<>"); {
		case token == "**":
			return level{}, errors.New("** may only end it; write * for each level to ignore")
		case token[0] == '*':
			parsed.fields = append(parsed.fields, wildcard)
			pattern.WriteString("(.*)")
		case known && (braced || bare):
			parsed.fields = append(parsed.fields, field)
			pattern.WriteString(fieldPattern(field, token == text))
		case braced:
			return level{}, fmt.Errorf("%s is not one of %s", token, allFields())
		default:
			pattern.WriteString(regexp.QuoteMeta(token))
		}
	}
	var err error
	parsed.pattern, err = regexp.Compile("^(?is)" + pattern.String() + "$")
	return parsed, err
}

func fieldNamed(name string) (Field, bool) {
	if name = strings.ToLower(name); name == "date" {
		return Time, true
	}
	for field := range FieldCount {
		if name == field.String() {
			return field, true
		}
	}
	return 0, false
}

func allFields() string {
	var names []string
	for field := range FieldCount {
		names = append(names, "{"+field.String()+"}")
	}
	return strings.Join(names, " ")
}

// fieldPattern lets names take separators, as "linux-arm64" does in "{builder}-{build}", and keeps numbers short.
func fieldPattern(field Field, wholeLevel bool) string {
	switch field {
	case Attempt:
		return `(?:attempt[-_ ]?)?(\d+)`
	case Time:
		if wholeLevel {
			return `(.+)`
		}
		return `(\d{4}[-_.]\d\d[-_.]\d\d(?:[-_T ]\d\d[-_.:]?\d\d(?:[-_.:]?\d\d)?Z?)?|\d{8}[-_T]?\d{4,6}Z?|\d{8,})`
	case Build, Revision, Change:
		return `(.+?)`
	default:
		return `(.+)`
	}
}

// Match reads the levels of a path.
func (l *Layout) Match(path []string, order dates.Order) (BuildPath, error) {
	var values [FieldCount + 1][]string
	var build BuildPath
	for i, lv := range l.levels {
		var match []string
		if i < len(path) {
			match = lv.match(path[i], i == len(path)-1)
		}
		if match == nil {
			return BuildPath{}, fmt.Errorf("its path does not fit the layout %q", l.text)
		}
		values[wildcard] = nil
		for j, field := range lv.fields {
			values[field] = append(values[field], match[j+1])
		}
		if len(lv.fields) > len(values[wildcard]) {
			build.Depth = i + 1
			build.Shard = strings.Join(values[wildcard], "")
		}
	}
	for field := range FieldCount {
		text := strings.Join(values[field], "-")
		if moment, ok := dates.InName(text); ok && field == Time {
			build.Time = moment
		} else if err := build.Set(field, text, order); err != nil {
			return BuildPath{}, fmt.Errorf("{%s} in the layout: %w", field, err)
		}
	}
	if build.Build == "" {
		build.Build = build.StandInNumber()
	}
	return build, nil
}

// match takes a file or an archive with or without its extension.
func (lv level) match(name string, isFile bool) []string {
	short := folderName(name)
	if isFile {
		short = Stem(name)
	}
	for _, spelling := range []string{short, strings.TrimSuffix(name, ".gz"), name} {
		if match := lv.pattern.FindStringSubmatch(spelling); match != nil {
			return match
		}
	}
	return nil
}
