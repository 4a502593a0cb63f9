package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"time"
)

// litJSONTest is one of the tests in the report of `lit -o`.
type litJSONTest struct {
	Name    string  `json:"name"`
	Code    string  `json:"code"`
	Output  string  `json:"output"`
	Elapsed float64 `json:"elapsed"`
}

func isLitJSON(head []byte) bool {
	first := head[:min(len(head), 512)]
	return bytes.HasPrefix(first, []byte("{")) && bytes.Contains(first, []byte(`"tests"`)) &&
		(bytes.Contains(first, []byte(`"__version__"`)) ||
			bytes.Contains(head, []byte(`"code"`)) && bytes.Contains(head, []byte(" :: ")))
}

func readLitJSON(file *fileParser) {
	r := file.newRun("lit-json")
	source := &jsonSource{in: file.in}
	source.decoder = json.NewDecoder(source)
	if err := r.readLitReport(source.decoder); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		file.damaged("the JSON is cut off")
	} else if err != nil {
		file.damage = &DamageError{Fault: "the JSON is not as lit writes it (" + cleanName([]byte(err.Error())) + ")"}
	}
	r.finishReport()
}

func (r *run) readLitReport(decoder *json.Decoder) error {
	return eachMember(decoder, func() error {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		if key == "tests" {
			return eachMember(decoder, func() error { return r.readLitTest(decoder) })
		}
		var value json.RawMessage
		if err = decoder.Decode(&value); key == "elapsed" {
			r.file.Duration = seconds(value).Round(time.Millisecond)
		}
		return err
	})
}

func (r *run) readLitTest(decoder *json.Decoder) error {
	var test litJSONTest
	if err := decoder.Decode(&test); err != nil {
		return err
	}
	name, outcome := []byte(test.Name), litOutcomeOf([]byte(test.Code))
	var output excerpt
	if outcome.isFailure() {
		output.add([]byte(test.Output))
	}
	if _, isShard := shardBinary(name); isShard {
		name = shardTestName(name, &output)
	}
	id := r.id(name)
	r.record(id, outcome, &output)
	r.took(id, time.Duration(min(test.Elapsed, maxSeconds)*float64(time.Second)))
	return nil
}

// eachMember calls read for each member of the object or array that comes next, without holding them all.
func eachMember(decoder *json.Decoder, read func() error) error {
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

// jsonSource feeds a decoder, and stops it from gathering a value without end.
type jsonSource struct {
	in      *input
	decoder *json.Decoder
	given   int64
}

func (s *jsonSource) Read(into []byte) (int, error) {
	if s.given-s.decoder.InputOffset() > maxLine {
		s.in.refuseLine()
		return 0, io.EOF
	}
	if len(s.in.window) == 0 && !s.in.more() {
		return 0, io.EOF
	}
	n := copy(into, s.in.window)
	s.in.take(n)
	s.given += int64(n)
	return n, nil
}
