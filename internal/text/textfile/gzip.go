package textfile

import (
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

const gzipMagic = "\x1f\x8b\x08"

// Real logs compress by 10 to 300 times, and gzip's maximum is 1,032. A file near that maximum only repeats a short
// pattern. It is refused, because unpacking it would take minutes.
const (
	maxRatio       = 700
	ratioAppliesAt = 256 << 20
)

// ErrDamaged means that compressed data is cut off or corrupt. The data before the damage is good.
var ErrDamaged = errors.New("the gzip data is cut off or corrupt")

// gunzipper distinguishes corrupt gzip data from errors of the underlying reader.
type gunzipper struct {
	packed   *source
	gzip     *gzip.Reader
	unpacked int64
	err      error
}

func (g *gunzipper) Read(into []byte) (n int, _ error) {
	if g.gzip == nil && g.err == nil {
		g.gzip, g.err = gzip.NewReader(g.packed)
	}
	if g.err == nil {
		n, g.err = g.gzip.Read(into)
		g.unpacked += int64(n)
	}
	switch {
	case g.unpacked > max(ratioAppliesAt, maxRatio*g.packed.size):
		return n, Exceeds("the file unpacks to more than %d times its size", maxRatio)
	case g.err == nil:
		return n, nil
	case errors.Is(g.err, io.EOF) && errors.Is(g.packed.err, io.EOF):
		return n, io.EOF
	case g.packed.err != nil && !errors.Is(g.packed.err, io.EOF):
		return n, g.packed.err
	}
	return n, ErrDamaged
}

// source counts the bytes read, and returns its last error again on each later read. This is needed because a
// bufio.Reader forgets an error once Peek has returned it.
type source struct {
	r    io.Reader
	size int64
	err  error
}

func (s *source) Read(into []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.r.Read(into)
		s.size += int64(n)
	}
	return n, s.err
}
