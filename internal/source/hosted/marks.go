package hosted

import (
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/source"
)

const (
	runMarkPrefix = "run/"
	// coveredMark holds the time before which every run is stored. After a long pause, a collection goes back to it.
	coveredMark = "covered"
	// rerunTime is a little over the 30 days for which GitHub lets a run be run again. Other services get the same.
	rerunTime = 32 * 24 * time.Hour
)

// runMark says what the store has of a run.
type runMark struct {
	Created time.Time `json:"created"`
	// The store has every job of this Version of the run, of the jobs that the keys behind Choice choose.
	Version int64  `json:"attempt,omitzero"`
	Choice  uint32 `json:"choice,omitzero"`
	// Jobs holds the stored jobs, each with the digest of its first report, if it had any.
	Jobs map[string]string `json:"jobs,omitzero"`
	// Notes say what was lost for good, so that each collection can list it.
	Notes []note `json:"notes,omitzero"`
	// Missed holds the time at which each awaited thing, such as a log, was first found missing.
	Missed map[string]time.Time `json:"missed,omitzero"`
}

type note struct {
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
}

// choice changes with the keys that choose jobs, so that the jobs which they add are fetched for earlier runs too.
func (c *collector) choice() uint32 {
	return crc32.ChecksumIEEE(fmt.Appendf(nil, "%q %q", c.config.Builders, c.config.Exclude))
}

// loadMarks returns the marks of the runs that may still be listed, and the time from which runs are wanted.
// It lists the notes of those marks, and removes the other marks.
func (c *collector) loadMarks(now time.Time) (marks map[string]runMark, since time.Time, err error) {
	marks = map[string]runMark{}
	stored := c.sink.Marks()
	var covered, newest time.Time
	stored.Decode(coveredMark, &covered)
	for key := range stored {
		if id, ok := strings.CutPrefix(key, runMarkPrefix); ok {
			var mark runMark
			if stored.Decode(key, &mark); mark.Created.After(newest) {
				newest = mark.Created
			}
			marks[id] = mark
		}
	}
	since = now.UTC().Truncate(24*time.Hour).AddDate(0, 0, -c.config.Days)
	if covered.IsZero() {
		covered = newest
	}
	if !covered.IsZero() && covered.Before(since) {
		since = covered
	}
	// If this collection is cut short, the next one must reach just as far back.
	changed := source.Marks{}
	changed.Encode(coveredMark, since)
	for id, mark := range marks {
		if mark.Created.Before(since) && now.Sub(mark.Created) > rerunTime {
			changed[runMarkPrefix+id] = ""
			delete(marks, id)
			continue
		}
		for _, note := range mark.Notes {
			c.sink.Omit(history.Omission{Subject: note.Subject, Reason: note.Reason, Harmless: true})
		}
	}
	return marks, since, c.sink.Put(source.Update{Marks: changed})
}

// markCovered notes that every run up to a time is stored, except for the open runs. A run that never ends is
// given up after rerunTime.
func (c *collector) markCovered(covered time.Time, open []Run) error {
	for _, run := range open {
		if run.Created.Before(covered) && (run.Finished || time.Since(run.Created) < rerunTime) {
			covered = run.Created
		}
	}
	marks := source.Marks{}
	marks.Encode(coveredMark, covered.UTC())
	return c.sink.Put(source.Update{Marks: marks})
}

// oldestToList reaches back to every stored run that may have been run again, since a run is listed by its creation.
func oldestToList(marks map[string]runMark, since time.Time) time.Time {
	for _, mark := range marks {
		if mark.Created.Before(since) {
			since = mark.Created
		}
	}
	return since
}
