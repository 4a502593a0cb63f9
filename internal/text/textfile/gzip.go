package textfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

const gzipMagic = "\x1f\x8b\x08"

// Real logs pack by 10 to 300 times, and gzip cannot pass 1,032. A file near
// that holds one short pattern, and is refused before it takes minutes.
const (
	maxRatio    = 700
	ratioCounts = 256 << 20
)

// ErrDamaged means that packed data is cut off or corrupt. What came before it is good.
var ErrDamaged = errors.New("the gzip data is cut off or corrupt")

// unpacker tells faults of the packed data from faults of the stream that carries it.
type unpacker struct {
	packed   *meter
	gzip     *gzip.Reader
	unpacked int64
}

func gunzip(r io.Reader) (io.Reader, error) {
	u := &unpacker{packed: &meter{r: r}}
	var err error
	if u.gzip, err = gzip.NewReader(u.packed); err != nil {
		return nil, u.blame(err)
	}
	return u, nil
}

func (u *unpacker) Read(into []byte) (int, error) {
	n, err := u.gzip.Read(into)
	u.unpacked += int64(n)
	switch {
	case u.unpacked > ratioCounts && u.unpacked > maxRatio*u.packed.bytes:
		return n, &LimitError{Fault: fmt.Sprintf("the file unpacks to more than %d times its size", maxRatio)}
	case err == nil, u.packed.err == nil && errors.Is(err, io.EOF):
		return n, err
	default:
		return n, u.blame(err)
	}
}

func (u *unpacker) blame(err error) error {
	if u.packed.err != nil {
		return u.packed.err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrDamaged
	}
	return fmt.Errorf("%w (%s)", ErrDamaged, err.Error())
}

// meter counts what is read, and remembers a failure to read.
type meter struct {
	r     io.Reader
	bytes int64
	err   error
}

func (m *meter) Read(into []byte) (int, error) {
	n, err := m.r.Read(into)
	m.bytes += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		m.err = err
	}
	return n, err
}
