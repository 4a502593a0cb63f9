// Package tomlfile decodes TOML that a person wrote into structs with toml tags.
// A mistake is reported with its file, its line and its remedy.
package tomlfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"
)

// File is TOML text, and where it is from.
type File struct {
	Path, Text string
	// LinesAbove counts the lines before Text, where that is only a part of its file.
	LinesAbove int
	// Synonyms maps words that people often try to the correct keys and values.
	Synonyms map[string]string
	// NoEscapes refuses text such as "results\new", which is valid TOML for a name with a line break in it.
	NoEscapes bool
}

// Table is one table of a file. It keeps the file's first mistake, so that callers need not check each step.
type Table struct {
	*decoder
	// Name is what messages call the table.
	Name string
	// section is the table's key, or empty at the top level. index is the table's position among the tables with that
	// key.
	section string
	index   int
	values  map[string]toml.Primitive
}

type decoder struct {
	File
	meta    toml.MetaData
	topKeys []string
	err     error
}

// Reader is a struct that stands for a table. It sets its defaults, calls Decode, and checks what it got.
type Reader interface{ Read(Table) }

// Checker is a kind of value with rules of its own.
type Checker interface{ Check(t Table, key string) }

// Top returns the top-level table. The table is empty if the file is not valid TOML.
func (f File) Top() Table {
	top := Table{decoder: &decoder{File: f}, Name: "the top level"}
	var whole toml.Primitive
	var err error
	if top.meta, err = toml.Decode(f.Text, &whole); err != nil {
		top.err = f.syntaxError(err)
		return top
	}
	return top.holding(whole)
}

// holding returns the table with its values. The case of their keys does not matter.
func (t Table) holding(table toml.Primitive) Table {
	var written map[string]toml.Primitive
	_ = t.meta.PrimitiveDecode(table, &written) // What is no table has no keys.
	t.values = map[string]toml.Primitive{}
	for key, value := range written {
		t.values[strings.ToLower(key)] = value
	}
	return t
}

// Err returns the file's first mistake, which is an *Error.
func (t Table) Err() error { return t.err }

// Has reports whether the table sets a key.
func (t Table) Has(key string) bool {
	_, ok := t.values[key]
	return ok
}

// Field is a key that is chosen at run time, and a pointer to its value.
type Field struct {
	Key     string
	Pointer any
}

// Decode fills the tagged fields of some structs, and refuses any other key. A Field may stand in place of a struct.
// It leaves out an embedded struct that is tagged "-".
func (t Table) Decode(structs ...any) {
	var keys []string
	targets := map[string]any{}
	for _, pointer := range structs {
		if field, ok := pointer.(Field); ok {
			keys, targets[field.Key] = append(keys, field.Key), field.Pointer
			continue
		}
		value := reflect.ValueOf(pointer).Elem()
		for _, field := range reflect.VisibleFields(value.Type()) {
			if key := field.Tag.Get("toml"); key != "" && value.Type().Field(field.Index[0]).Tag.Get("toml") != "-" {
				keys = append(keys, key)
				targets[key] = value.FieldByIndex(field.Index).Addr().Interface()
			}
		}
	}
	if t.section == "" {
		t.topKeys = keys
	}
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		switch {
		case targets[key] != nil:
			t.DecodeKey(key, targets[key])
		case slices.Contains(t.topKeys, key):
			t.Fail(key, "%s does not belong in %s; move it to the top of the file, above any [table]", key, t.Name)
		default:
			t.Fail(key, "unknown key %q in %s; %s", key, t.Name, t.suggest(key, keys))
		}
	}
}

// remedies say how a value of each kind is written.
var remedies = map[reflect.Kind]string{
	reflect.String:  `%s must be text in quotes, as in %[1]s = "…"`,
	reflect.Slice:   `%s must be a list of text, as in %[1]s = ["one", "two"]`,
	reflect.Int:     "%s must be a whole number without quotes",
	reflect.Int64:   "%s must be a whole number without quotes",
	reflect.Bool:    "%s must be true or false, without quotes",
	reflect.Pointer: "%s must be true or false, without quotes",
}

// DecodeKey decodes one key, if it is set. Strings are trimmed, and an empty string keeps the default.
func (t Table) DecodeKey(key string, pointer any) {
	var written any
	if !t.Has(key) || t.meta.PrimitiveDecode(t.values[key], &written) != nil {
		return
	}
	target := reflect.ValueOf(pointer).Elem()
	if t.decodeTables(key, written, target) {
		return
	}
	if text, isText := written.(string); isText && target.Kind() == reflect.String {
		target.SetString(cmp.Or(strings.TrimSpace(text), target.String()))
	} else if err := t.meta.PrimitiveDecode(t.values[key], pointer); err != nil {
		if own, ok := errors.AsType[toml.ParseError](err); ok { // A type that decodes itself says what is wrong.
			t.Fail(key, "%s", own.Message)
		}
		t.Fail(key, remedies[target.Kind()], key)
	}
	if list, _ := written.([]any); slices.Contains(list, "") {
		t.Fail(key, "an item of %s is empty; remove it", key)
	}
	if t.NoEscapes && strings.ContainsFunc(fmt.Sprint(written), unicode.IsControl) {
		t.FailAt(key, `\`, "%s holds a control character: %s", key, backslashAdvice)
	}
	if checker, ok := pointer.(Checker); ok {
		checker.Check(t, key)
	}
}

// decodeTables reports whether the target is a table or a list of tables. If so, each Reader reads its own table.
func (t Table) decodeTables(key string, written any, target reflect.Value) bool {
	_, isSingle := written.(map[string]any)
	if reader, ok := target.Addr().Interface().(Reader); ok {
		if !isSingle {
			t.Fail(key, "%s is one table; write [%[1]s], with single brackets, above its keys", key)
		}
		reader.Read(Table{decoder: t.decoder, Name: "[" + key + "]", section: key}.holding(t.values[key]))
		return true
	}
	if target.Kind() != reflect.Slice || target.Type().Elem().Kind() != reflect.Struct {
		return false
	}
	tables := t.Tables(key)
	target.Set(reflect.MakeSlice(target.Type(), len(tables), len(tables)))
	for i, table := range tables {
		target.Index(i).Addr().Interface().(Reader).Read(table)
	}
	return true
}

// Tables returns every [[key]].
func (t Table) Tables(key string) (tables []Table) {
	var list []toml.Primitive
	if t.Has(key) && t.meta.PrimitiveDecode(t.values[key], &list) != nil {
		t.Fail(key, "write [[%s]], with two brackets, above each %[1]s", key)
	}
	for i, values := range list {
		table := Table{decoder: t.decoder, Name: "[[" + key + "]]", section: key, index: i}
		tables = append(tables, table.holding(values))
	}
	return tables
}

// CheckRange refuses a key whose number is out of bounds.
func (t Table) CheckRange(key string, value, low, high int) {
	if t.Has(key) && (value < low || value > high) {
		t.Fail(key, "%s is %d; it must be from %d to %d", key, value, low, high)
	}
}

// Choice returns a key's value in lower case. It records a mistake unless the value is empty or among the choices.
func (t Table) Choice(key, value string, choices ...string) string {
	if value != "" && !slices.Contains(choices, strings.ToLower(value)) {
		t.Fail(key, "unknown %s %q; %s", key, value, t.suggest(value, choices))
	}
	return strings.ToLower(value)
}
