package layout

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"flakeboard/internal/text/dates"
	"flakeboard/internal/text/plain"
)

// ParseRun reads a run.json. Its values may be strings or numbers, and keys that it does not know are ignored.
func ParseRun(data []byte, order dates.Order) (Facts, error) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(data, &object); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
			return Facts{}, fmt.Errorf("line %d: %w; mend the JSON", line, err)
		}
		return Facts{}, errors.New(`this is not one JSON object, such as {"builder": "linux", "build": 12}`)
	}
	var facts Facts
	for field := range FieldCount {
		key := keyFor(field, object)
		text, isScalar := scalar(object[key])
		if !isScalar && key == field.String() {
			return Facts{}, fmt.Errorf("%s must be a string or a number", key)
		}
		if err := facts.Set(field, text, order); err != nil {
			return Facts{}, fmt.Errorf("%s: %w", key, err)
		}
	}
	facts.Duration = durationOf(object["duration"])
	return facts, nil
}

// durationOf reads seconds. Any other value is ignored, because older files were free to use this key for anything.
func durationOf(value json.RawMessage) time.Duration {
	text, _ := scalar(value)
	duration, _ := time.ParseDuration(text + "s")
	if strings.Trim(text, digits+".") != "" {
		return 0
	}
	return duration
}

// keyFor returns the key by which an object gives a field, or nothing.
func keyFor(field Field, object map[string]json.RawMessage) (found string) {
	for _, name := range field.Names() {
		for key := range object {
			// Of two spellings, the choice must not depend on the map's order.
			if plain.Fold(key) == strings.ReplaceAll(name, " ", "") && key > found {
				found = key
			}
		}
		if found != "" {
			break
		}
	}
	return found
}

func scalar(value json.RawMessage) (text string, ok bool) {
	switch {
	case len(value) == 0, string(value) == "false", json.Unmarshal(value, &text) == nil:
		return text, true
	case value[0] == '{' || value[0] == '[':
		return "", false
	}
	return string(value), true
}
