// Package buildbotjson reads the JSON that a Buildbot master sends: that of its REST API (v2), live or saved, and
// saved replies of Buildbot 0.8.
package buildbotjson

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// Reply is any reply of the API. Only the collection that was asked for is not nil.
type Reply struct {
	Builders   []Builder    `json:"builders,omitzero"`
	Builds     []Build      `json:"builds,omitzero"`
	Changes    []Change     `json:"changes,omitzero"`
	Workers    []Worker     `json:"workers,omitzero"`
	Steps      []Step       `json:"steps,omitzero"`
	Logs       []Log        `json:"logs,omitzero"`
	LogChunks  []LogChunk   `json:"logchunks,omitzero"`
	ResultSets []ResultSet  `json:"test_result_sets,omitzero"`
	Results    []TestResult `json:"test_results,omitzero"`
}

// Seconds is a Unix time, or zero for none. Buildbot 0.8 gives fractions.
type Seconds float64

// Time returns the time in UTC, to the second.
func (s Seconds) Time() time.Time {
	const year10000 = 253402300800
	if s >= year10000 {
		s /= 1000 // A script that saved the reply may have turned it into milliseconds.
	}
	if s <= 0 || s >= year10000 {
		return time.Time{}
	}
	return time.Unix(int64(s), 0).UTC()
}

// Builder is a named job.
type Builder struct {
	ID   int      `json:"builderid"`
	Name string   `json:"name"`
	Tags []string `json:"tags"`
}

// WithoutJanitor removes the builder that a master uses to delete its old logs.
func WithoutJanitor(builders []Builder) []Builder {
	return slices.DeleteFunc(builders, func(b Builder) bool { return b.Name == "__Janitor" })
}

// Worker is a machine that builds.
type Worker struct {
	Info struct {
		Host any `json:"host"` // Whatever the worker's owner wrote, if anything.
	} `json:"workerinfo"`
	// ConfiguredOn gives the builders' ids only.
	ConfiguredOn []Builder `json:"configured_on"`
}

// Change is a commit that the master was told of.
type Change struct {
	ID       int64         `json:"changeid"`
	Revision string        `json:"revision"`
	When     Seconds       `json:"when_timestamp"`
	Comments string        `json:"comments"`
	Files    []ChangedFile `json:"files"`
}

// ChangedFile is a path.
type ChangedFile string

// UnmarshalJSON also takes the object with a name that Buildbot 0.8 may send.
func (f *ChangedFile) UnmarshalJSON(data []byte) error {
	var object struct{ Name string }
	_ = json.Unmarshal(data, &object) // A string is no object.
	*f = ChangedFile(cmp.Or(object.Name, scalar(data)))
	return nil
}

// Commits leaves out the changes that name no revision.
func Commits(changes []Change) []history.Commit {
	var commits []history.Commit
	for _, c := range changes {
		if c.Revision == "" {
			continue
		}
		subject, _, _ := strings.Cut(strings.TrimSpace(c.Comments), "\n")
		files := make([]string, len(c.Files))
		for i, file := range c.Files {
			files[i] = plain.Line(string(file))
		}
		commits = append(commits, history.Commit{
			Revision: c.Revision, Position: c.ID, Time: c.When.Time(),
			Subject: strings.TrimSpace(subject), Files: strings.Join(files, "\n"),
		})
	}
	return commits
}
