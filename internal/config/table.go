package config

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode"
)

// table reads typed values from one TOML table. Its document keeps the first mistake,
// so that callers need not check each read.
type table struct {
	doc     *document
	section string
	index   int
	values  map[string]any
}

func (t table) has(key string) bool { return t.values[key] != nil }

// fail records a mistake at a key or, where the table lacks that key, at its header.
func (t table) fail(key, format string, args ...any) { t.failAt(key, key, format, args...) }

// failAt records a mistake in one item of a list.
func (t table) failAt(key, item, format string, args ...any) {
	if t.doc.err != nil {
		return
	}
	if !t.has(key) {
		key = ""
	}
	line := t.doc.lineOf(place{t.section, t.index, key}, item)
	t.doc.err = &Error{Path: t.doc.path, Line: line, Message: fmt.Sprintf(format, args...)}
}

// tables returns every [[section]].
func (t table) tables(section string) []table {
	found := tablesOf(t.values[section])
	list, isList := t.values[section].([]any)
	if _, isSingle := t.values[section].(map[string]any); isSingle || t.has(section) && found == nil && (!isList || len(list) > 0) {
		t.fail(section, "write [[%s]], with two brackets, above each %[1]s", section)
	}
	tables := make([]table, len(found))
	for i, values := range found {
		tables[i] = table{t.doc, section, i, values}
	}
	return tables
}

// table returns the [section], which is empty if it is absent.
func (t table) table(section string) table {
	values, ok := t.values[section].(map[string]any)
	if t.has(section) && !ok {
		t.fail(section, "%s is one table; write [%[1]s], with single brackets, above its keys", section)
	}
	return table{t.doc, section, 0, values}
}

func (t table) text(key, fallback string) string {
	switch value := t.values[key].(type) {
	case nil:
	case string:
		t.refuseEscapes(key, value)
		if value = strings.TrimSpace(value); value != "" {
			return value
		}
	case int64, float64, bool:
		t.fail(key, `%s must be text; write %[1]s = "%v"`, key, value)
	default:
		t.fail(key, `%s must be one piece of text, as in %[1]s = "…"`, key)
	}
	return fallback
}

// refuseEscapes catches "results\new", which is valid TOML for a name with a line break in it.
func (t table) refuseEscapes(key, value string) {
	if strings.ContainsFunc(value, unicode.IsControl) {
		t.failAt(key, `\`, "%s holds a control character: %s", key, backslashAdvice)
	}
}

func (t table) texts(key string) []string {
	items, ok := t.values[key].([]any)
	if text, isText := t.values[key].(string); isText {
		t.fail(key, "%s must be a list; write %[1]s = [%q]", key, text)
	} else if t.has(key) && !ok {
		t.fail(key, `%s must be a list of text, as in %[1]s = ["one", "two"]`, key)
	}
	var texts []string
	for _, item := range items {
		text, ok := item.(string)
		if !ok || text == "" {
			t.failAt(key, fmt.Sprint(item), "each item of %s must be text in quotes, and not empty", key)
		}
		t.refuseEscapes(key, text)
		texts = append(texts, text)
	}
	return texts
}

func (t table) globs(key string) Globs {
	patterns := t.texts(key)
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			t.failAt(key, pattern, `%s has a bad glob, %q; close each [ with ], or write '\[' for the bracket itself`, key, pattern)
		}
	}
	return patterns
}

func (t table) number(key string, fallback, low, high int) int {
	if !t.has(key) {
		return fallback
	}
	value, ok := t.values[key].(int64)
	if !ok {
		example, err := strconv.Atoi(strings.TrimPrefix(fmt.Sprint(t.values[key]), "#"))
		if err != nil {
			example = max(fallback, low, 1)
		}
		t.fail(key, "%s must be a whole number without quotes, as in %[1]s = %d", key, example)
	} else if value < int64(low) || value > int64(high) {
		t.fail(key, "%s is %d; it must be from %d to %d", key, value, low, high)
	}
	return int(value)
}

func (t table) flag(key string, fallback bool) bool {
	if !t.has(key) {
		return fallback
	}
	value, ok := t.values[key].(bool)
	if !ok {
		t.fail(key, "%s must be true or false, without quotes", key)
	}
	return value
}

// choice returns one of the choices, in whatever case it was written, or "" if the key is absent.
func (t table) choice(key string, choices []string, synonyms map[string]string) string {
	value := t.text(key, "")
	for _, choice := range choices {
		if strings.EqualFold(value, choice) {
			return choice
		}
	}
	if value != "" {
		t.fail(key, "unknown %s %q; %s", key, value, suggest(value, choices, synonyms))
	}
	return ""
}
