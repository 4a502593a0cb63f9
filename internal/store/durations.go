package store

import (
	"encoding/binary"
	"time"

	"flakeboard/internal/history"
)

// durationUnit is finer than any clue needs, and keeps most durations within two bytes.
const durationUnit = 10 * time.Millisecond

// encodeDurations gives pairs of varints: a test's id, and its duration.
func (c *cache) encodeDurations(durations []history.TestDuration) (encoded []byte) {
	for _, d := range durations {
		encoded = binary.AppendUvarint(encoded, uint64(c.tests.id(d.Test)))
		encoded = binary.AppendUvarint(encoded, uint64(max(0, d.Duration)/durationUnit))
	}
	return encoded
}

// EachDuration calls visit with every duration that was kept of the loaded tests and builds, build by build.
func (r *Reader) EachDuration(visit func(history.TestID, history.BuildID, time.Duration)) error {
	return r.read(func() error {
		var row int
		var encoded []byte
		return r.db.each("SELECT build, tests FROM durations ORDER BY build", columns{&row, &encoded}, func() error {
			for build := lookUp(r.rows.builds, row); build >= 0 && len(encoded) > 0; {
				testRow, n := binary.Uvarint(encoded)
				units, m := binary.Uvarint(encoded[max(0, n):])
				if n <= 0 || m <= 0 {
					return damageError("a duration cannot be read")
				}
				encoded = encoded[n+m:]
				if test := lookUp(r.testsByRow, int(testRow)); test >= 0 {
					visit(history.TestID(test), build, time.Duration(units)*durationUnit)
				}
			}
			return nil
		})
	})
}
