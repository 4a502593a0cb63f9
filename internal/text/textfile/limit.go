package textfile

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// LimitError refuses an input that is past one of the documented limits.
type LimitError struct{ fault string }

func (e *LimitError) Error() string {
	return e.fault + ", which is the limit; split the file or leave it out"
}

// Exceeds returns a LimitError. The message says what is too large, and gives the limit.
func Exceeds(format string, args ...any) *LimitError {
	return &LimitError{fmt.Sprintf(format, args...)}
}

// TooLarge refuses a subject, such as "line 7", that has more than limit bytes.
func TooLarge(subject string, limit int64) *LimitError {
	return Exceeds("%s is larger than %s", subject, humanize.IBytes(uint64(limit)))
}
