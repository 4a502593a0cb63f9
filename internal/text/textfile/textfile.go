// Package textfile reads text as people and their tools save it: gzipped or
// not, in UTF-8, UTF-16 or Latin-1, with or without a byte order mark.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headSize is how much of a file tells its packing and encoding.
const headSize = 512

// Open unpacks gzip, drops a byte order mark and turns UTF-16 into UTF-8, as it
// streams. Other bytes pass unchanged: see String for Latin-1.
//
// Open and the reader return an error of r as it is, a *LimitError for a file
// that unpacks to too much, and an error that is ErrDamaged for broken gzip.
func Open(r io.Reader) (io.Reader, error) {
	text, err := peek(r)
	if err != nil {
		return nil, err
	}
	// An artifact store may pack what was packed already.
	for layer := 0; layer < 2 && bytes.HasPrefix(text.head, []byte(gzipMagic)); layer++ {
		unpacked, err := gunzip(text)
		if err != nil {
			return nil, err
		}
		if text, err = peek(unpacked); err != nil {
			return nil, err
		}
	}
	if order, ok := utf16Order(text.head); ok {
		return transform.NewReader(text, unicode.UTF16(order, unicode.UseBOM).NewDecoder()), nil
	}
	text.head = bytes.TrimPrefix(text.head, []byte("\ufeff"))
	return text, nil
}

// ReadAll returns all that Open yields as valid UTF-8, with a newline for every
// kind of line end. More than limit bytes give a *LimitError.
func ReadAll(r io.Reader, limit int64) (string, error) {
	text, err := Open(r)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(text, limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(data)) > limit {
		return "", TooLarge("the file", limit)
	}
	if bytes.IndexByte(data, '\r') < 0 {
		return String(data), nil
	}
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(String(data)), nil
}

// String returns text as valid UTF-8. It takes each byte that is not UTF-8 for
// Windows-1252, which includes Latin-1, since one log may mix the two.
func String(text []byte) string {
	if utf8.Valid(text) {
		return string(text)
	}
	var repaired strings.Builder
	repaired.Grow(len(text) + len(text)/8)
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(text[0])
		}
		repaired.WriteRune(r)
		text = text[size:]
	}
	return repaired.String()
}

// utf16Order knows UTF-16 by its mark, or by the zero in every other byte of mostly Latin text.
func utf16Order(head []byte) (unicode.Endianness, bool) {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	most := len(head) / 4
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")), zeros[1] > most && zeros[0] <= most/8:
		return unicode.LittleEndian, true
	case bytes.HasPrefix(head, []byte("\xfe\xff")), zeros[0] > most && zeros[1] <= most/8:
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}

// peeked is a stream whose first bytes can be looked at before they are read.
type peeked struct {
	head []byte
	rest io.Reader
	// err is what ended the stream within its head.
	err error
}

func peek(r io.Reader) (*peeked, error) {
	p := &peeked{head: make([]byte, 0, headSize), rest: r}
	for len(p.head) < headSize && p.err == nil {
		var n int
		n, p.err = r.Read(p.head[len(p.head):headSize])
		p.head = p.head[:len(p.head)+n]
	}
	if len(p.head) == 0 && !errors.Is(p.err, io.EOF) {
		return nil, p.err
	}
	return p, nil
}

func (p *peeked) Read(into []byte) (int, error) {
	if len(p.head) > 0 {
		n := copy(into, p.head)
		p.head = p.head[n:]
		return n, nil
	}
	if p.err != nil {
		return 0, p.err
	}
	return p.rest.Read(into)
}
