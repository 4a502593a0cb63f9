package results

import (
	"encoding/json"
	"errors"
	"io"
)

func newJSONDecoder(in *input) *json.Decoder {
	source := &jsonSource{in: in}
	source.decoder = json.NewDecoder(source)
	return source.decoder
}

func (f *fileParser) noteJSONError(err error, writer string) {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		f.damaged("the JSON is cut off")
	} else if err != nil {
		f.damage = &DamageError{Fault: "the JSON is not as " + writer + " writes it (" + cleanName([]byte(err.Error())) + ")"}
	}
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
