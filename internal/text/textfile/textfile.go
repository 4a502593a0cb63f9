// Package textfile turns a file's bytes into text. It unpacks gzip, and honours
// a byte order mark or the encoding that XML declares.
package textfile

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"flakeboard/internal/text/plain"
)

// headSize is how many bytes are needed to detect a file's compression and encoding.
const headSize = 512

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)`)

// Open returns a stream in UTF-8. If the encoding is not declared, the bytes are unchanged; String handles Latin-1. It
// is safe to call Open on its own output.
//
// The reader returns an error of r as it is, a *LimitError for a file that
// unpacks to too much, and an error that is ErrDamaged for broken gzip.
func Open(r io.Reader) io.Reader {
	text, head := peek(r)
	if bytes.HasPrefix(head, []byte(gzipMagic)) {
		text, head = peek(&gunzipper{packed: &source{r: text}})
	}
	// Most files have no byte order mark, and do not need to be copied through a decoder.
	marked := len(head) > 0 && head[0] >= "\ufeff"[0]
	if marked {
		text, head = peek(transform.NewReader(text, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	}
	declaration := xmlDeclaration.FindSubmatch(head)
	if declaration == nil {
		return text
	}
	// A declaration that reads as ASCII is not in UTF-16, and Latin-1 is left to String.
	declared, name := charset.Lookup(string(declaration[1]))
	if declared == nil || strings.HasPrefix(name, "utf-") || name == "windows-1252" {
		return text
	}
	// Blanking the name keeps a second Open from decoding the text twice.
	copy(declaration[1], bytes.Repeat([]byte(" "), len(declaration[1])))
	if marked {
		return text
	}
	return declared.NewDecoder().Reader(text)
}

// peek returns the start of a stream without consuming it. Any error is returned later, when reading reaches it.
func peek(r io.Reader) (text *bufio.Reader, head []byte) {
	text = bufio.NewReaderSize(&source{r: r}, headSize)
	head, _ = text.Peek(headSize)
	return text, head
}

// OpenLines is like Open, with a newline for every kind of line end.
func OpenLines(r io.Reader) io.Reader { return unixLines{bufio.NewReaderSize(Open(r), headSize)} }

type unixLines struct{ text *bufio.Reader }

func (u unixLines) Read(into []byte) (int, error) {
	n, err := u.text.Read(into)
	text := into[:n]
	if bytes.IndexByte(text, '\r') < 0 {
		return n, err
	}
	if bytes.HasSuffix(text, []byte("\r")) {
		// The read may have stopped within a line end.
		if next, _ := u.text.Peek(2); bytes.HasPrefix(next, []byte("\n")) || string(next) == "\r\n" {
			rest, _ := u.text.ReadSlice('\n')
			text = slices.Concat(text, rest)
		}
	}
	return copy(into, plain.UnixLines(text)), err
}

// ReadBytes returns all that OpenLines yields. More than limit bytes give a *LimitError.
func ReadBytes(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(OpenLines(r), limit+1))
	if err == nil && int64(len(data)) > limit {
		return nil, TooLarge("the file", limit)
	}
	return data, err
}

// ReadAll is ReadBytes as valid UTF-8.
func ReadAll(r io.Reader, limit int64) (string, error) {
	data, err := ReadBytes(r, limit)
	if err != nil {
		return "", err
	}
	return String(data), nil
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
