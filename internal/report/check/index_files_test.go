package check

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"testing"
	"time"
)

// fill gives every field a value that is not zero, and fails on a field that JSON cannot save.
func fill(t *testing.T, v reflect.Value) {
	switch value := v.Addr().Interface().(type) {
	case *time.Time:
		*value = time.Unix(1, 0).UTC()
		return
	case *regexp.Regexp:
		*value = *regexp.MustCompile("a")
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0))
	case reflect.Array:
		fill(t, v.Index(0))
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(t, key)
		fill(t, value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !field.IsExported() {
				t.Fatalf("%s.%s is not exported, so it is not saved", v.Type(), field.Name)
			}
			fill(t, value)
		}
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func TestTestsWithOneLastWordAreSpreadOverTheShards(t *testing.T) {
	var tests []string
	for i := range 2 * crowdedStem {
		tests = append(tests, fmt.Sprintf("Kiln :: Loops/fold-%d.ir", i))
	}
	f, sizes := farm{CrowdedStems: crowdedStems(tests)}, map[int]int{}
	for _, test := range tests {
		sizes[shardOf(f.wordOf(test))]++
	}
	if largest := slices.Max(slices.Collect(maps.Values(sizes))); largest > len(tests)/20 {
		t.Errorf("one shard has %d of %d tests", largest, len(tests))
	}
	for _, spelling := range []string{"fold-7.ir", "kiln/test/Loops/fold-7.ir", "Kiln.Loops.fold-7.ir"} {
		if got, want := f.wordOf(spelling), f.wordOf(tests[7]); got != want {
			t.Errorf("%s is filed under %q, want %q", spelling, got, want)
		}
	}
}

func TestEveryFieldOfTheIndexIsSaved(t *testing.T) {
	var saved, read struct {
		Root  root
		Shard shard
	}
	fill(t, reflect.ValueOf(&saved).Elem())
	data, err := json.Marshal(saved)
	if err == nil {
		err = json.Unmarshal(data, &read)
	}
	if err != nil || !reflect.DeepEqual(saved, read) {
		t.Errorf("%v\nsaved %+v\nread  %+v", err, saved, read)
	}
}
