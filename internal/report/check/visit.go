package check

import (
	"fmt"
	"reflect"
	"strings"
)

// These functions use reflection, so that a new field of the index is saved, checked and cleared without new code.

// visit calls f for each T in the exported fields of what pointer points to. Outside maps the order is fixed, and f
// can change the T. The keys and values of a map are visited as copies.
func visit[T any](pointer any, f func(*T)) {
	wanted := reflect.TypeFor[T]()
	holds := map[reflect.Type]bool{}
	var walk func(v reflect.Value)
	walk = func(v reflect.Value) {
		t := v.Type()
		if _, known := holds[t]; !known {
			holds[t] = canHold(t, wanted)
		}
		switch kind := t.Kind(); {
		case !holds[t]:
		case t == wanted && v.CanAddr():
			f(v.Addr().Interface().(*T))
		case t == wanted:
			f(new(v.Interface().(T)))
		case kind == reflect.Pointer && !v.IsNil():
			walk(v.Elem())
		case kind == reflect.Slice || kind == reflect.Array:
			for i := range v.Len() {
				walk(v.Index(i))
			}
		case kind == reflect.Map:
			for key, value := range v.Seq2() {
				walk(key)
				walk(value)
			}
		case kind == reflect.Struct:
			for i := range v.NumField() {
				if field := v.Field(i); field.CanInterface() {
					walk(field)
				}
			}
		}
	}
	walk(reflect.ValueOf(pointer))
}

// part is a type inside another type. name is empty unless the part is a field.
type part struct {
	name string
	reflect.Type
}

func partsOf(t reflect.Type) (parts []part) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return []part{{"", t.Elem()}}
	case reflect.Map:
		return []part{{"", t.Key()}, {"", t.Elem()}}
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() {
				parts = append(parts, part{field.Name, field.Type})
			}
		}
	}
	return parts
}

func canHold(t, wanted reflect.Type) bool {
	for _, p := range partsOf(t) {
		if canHold(p.Type, wanted) {
			return true
		}
	}
	return t == wanted
}

// describeType spells out a type with all its exported fields, as in "struct(Runs int(),)".
func describeType(t reflect.Type) string {
	var parts strings.Builder
	for _, p := range partsOf(t) {
		fmt.Fprintf(&parts, "%s %s,", p.name, describeType(p.Type))
	}
	return fmt.Sprintf("%s(%s)", t.Kind(), &parts)
}
