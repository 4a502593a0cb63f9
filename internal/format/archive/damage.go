package archive

import (
	"errors"
	"io"
	"io/fs"

	"flakeboard/internal/text/textfile"
)

// damageError is a textfile.ErrDamaged, after which readers keep what they have read.
type damageError struct{}

var errDamaged error = damageError{}

func (damageError) Error() string        { return "the archive is cut off or corrupt; download it again" }
func (damageError) Is(target error) bool { return target == textfile.ErrDamaged }

// damageMarker turns the faults of a member's packing into errDamaged.
type damageMarker struct{ r io.Reader }

func (d damageMarker) Read(into []byte) (int, error) {
	n, err := d.r.Read(into)
	_, ofDisk := errors.AsType[*fs.PathError](err)
	_, ofLimit := errors.AsType[*textfile.LimitError](err)
	if err != nil && !errors.Is(err, io.EOF) && !ofDisk && !ofLimit {
		err = errDamaged
	}
	return n, err
}

// failing repeats an error that was met while looking ahead.
type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }
