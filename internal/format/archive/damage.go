package archive

import (
	"errors"
	"io"
	"io/fs"

	"flakeboard/internal/text/textfile"
)

// damageError is a textfile.ErrDamaged, after which readers keep what they have read.
type damageError struct{}

var (
	errDamaged    = error(damageError{})
	errUnreadable = errors.New("it is encrypted, or packed by another method than Deflate; unpack the archive")
)

func (damageError) Error() string        { return "the archive is cut off or corrupt; download it again" }
func (damageError) Is(target error) bool { return target == textfile.ErrDamaged }

// memberReader turns a member's decompression errors into errDamaged.
type memberReader struct{ r io.Reader }

func (m memberReader) Read(into []byte) (int, error) {
	n, err := m.r.Read(into)
	_, ofDisk := errors.AsType[*fs.PathError](err)
	_, ofLimit := errors.AsType[*textfile.LimitError](err)
	if err != nil && !errors.Is(err, io.EOF) && !ofDisk && !ofLimit {
		err = errDamaged
	}
	return n, err
}
