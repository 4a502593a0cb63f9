package github

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/source"
)

const (
	runMarkPrefix = "run/"
	// A mark under jobMarkPrefix and a job's name holds the workflow whose builder has that name.
	jobMarkPrefix = "job/"

	// rerunDays is a little over the 30 days for which GitHub lets a run be run again.
	rerunDays = 32
)

// runMark says what the store has of a run.
type runMark struct {
	Created time.Time `json:"created"`
	// Every job up to Attempt is stored, of those that the keys behind Choice choose.
	Attempt int    `json:"attempt,omitzero"`
	Choice  uint32 `json:"choice,omitzero"`
	// Jobs holds the stored jobs, each with the digest of its first report, if it had any.
	Jobs map[int64]string `json:"jobs,omitzero"`
	// Notes say what was lost for good, so that each collection can list it.
	Notes []note `json:"notes,omitzero"`
}

type note struct {
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
}

func runMarkKey(id int64) string { return runMarkPrefix + strconv.FormatInt(id, 10) }

// choice changes with the keys that choose jobs, so that the jobs which they add are fetched for earlier runs too.
func (c *collector) choice() uint32 {
	return crc32.ChecksumIEEE(fmt.Appendf(nil, "%q %q", c.config.Builders, c.config.Exclude))
}

// loadMarks returns the marks of the runs that may still be listed, lists their notes, and removes the others.
func (c *collector) loadMarks() (map[int64]runMark, error) {
	marks := map[int64]runMark{}
	outdated := source.Marks{}
	for key, value := range c.sink.Marks() {
		if job, ok := strings.CutPrefix(key, jobMarkPrefix); ok {
			c.workflowOf[job] = value
		}
		id, err := strconv.ParseInt(strings.TrimPrefix(key, runMarkPrefix), 10, 64)
		if err != nil {
			continue
		}
		var mark runMark
		c.sink.Marks().Decode(key, &mark)
		if mark.Created.Before(c.since) && time.Since(mark.Created) > rerunDays*24*time.Hour {
			outdated[key] = ""
			continue
		}
		marks[id] = mark
		for _, note := range mark.Notes {
			c.sink.Omit(history.Omission{Subject: note.Subject, Reason: note.Reason, Harmless: true})
		}
	}
	return marks, c.sink.Put(source.Update{Marks: outdated})
}

// oldestToList reaches back to every stored run that may have been run again: GitHub lists it by its first attempt.
func oldestToList(marks map[int64]runMark, since time.Time) time.Time {
	for _, mark := range marks {
		if mark.Created.Before(since) {
			since = mark.Created
		}
	}
	return since
}
