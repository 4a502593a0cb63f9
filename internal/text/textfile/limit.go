package textfile

import "fmt"

// LimitError refuses an input that is past one of the documented limits.
type LimitError struct {
	// Fault says what is too large, and gives the limit.
	Fault string
}

func (e *LimitError) Error() string {
	return e.Fault + ", which is the limit; split the file or leave it out"
}

// TooLarge refuses a subject, such as "line 7", that has more than limit bytes.
func TooLarge(subject string, limit int64) *LimitError {
	units := []string{"bytes", "KiB", "MiB", "GiB"}
	for len(units) > 1 && limit >= 1024 && limit%1024 == 0 {
		limit, units = limit/1024, units[1:]
	}
	return &LimitError{Fault: fmt.Sprintf("%s is larger than %d %s", subject, limit, units[0])}
}
