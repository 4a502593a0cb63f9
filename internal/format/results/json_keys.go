package results

import (
	"bytes"
	"encoding/json"
)

// jsonKeys returns the keys of the object with which a file starts, and those one level down, as "results.tool".
// isWhole is false if the object goes on past the head.
func jsonKeys(head []byte) (keys map[string]bool, isWhole bool) {
	if !bytes.HasPrefix(head, []byte("{")) {
		return nil, true
	}
	keys = map[string]bool{}
	decoder := json.NewDecoder(bytes.NewReader(head))
	err := eachKey(decoder, func(key string) error {
		keys[key] = true
		if !bytes.HasPrefix(bytes.TrimLeft(head[decoder.InputOffset():], ": \t\r\n"), []byte("{")) {
			return skipValue(decoder)
		}
		return eachKey(decoder, func(inner string) error {
			keys[key+"."+inner] = true
			return skipValue(decoder)
		})
	})
	return keys, err == nil
}

// eachKey calls read for each key of the object that comes next. read must consume the value.
func eachKey(decoder *json.Decoder, read func(key string) error) error {
	return eachMember(decoder, func() error {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		return read(key)
	})
}

func skipValue(decoder *json.Decoder) error { return decoder.Decode(new(json.RawMessage)) }

// looseText is a JSON value that reporters write in several ways. A list is joined like the suites of a test.
type looseText string

// UnmarshalJSON implements json.Unmarshaler.
func (t *looseText) UnmarshalJSON(data []byte) error {
	var text string
	var list []string
	switch {
	case json.Unmarshal(data, &text) == nil:
	case json.Unmarshal(data, &list) == nil:
		text = joinNames(list...)
	default:
		text = string(data)
	}
	*t = looseText(text)
	return nil
}
