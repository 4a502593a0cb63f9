// Package buildbot reads what a Buildbot master says: live, through its REST
// API (v2), and from replies that somebody saved, those of Buildbot 0.8 too.
//
// It only ever reads. A log's header, which holds the worker's environment,
// never leaves the package.
package buildbot

import (
	"slices"
	"strconv"
	"time"

	"flakeboard/internal/history"
)

// Build is a build as the REST API describes it.
type Build struct {
	ID         int        `json:"buildid"`
	BuilderID  int        `json:"builderid"`
	Number     int        `json:"number"`
	StartedAt  Seconds    `json:"started_at"`
	CompleteAt Seconds    `json:"complete_at"`
	Results    *int       `json:"results"`
	Properties Properties `json:"properties"`
}

// Running reports whether the build has no result yet.
func (b Build) Running() bool { return b.Results == nil }

// Result is how the build ended.
func (b Build) Result() history.Result { return resultOf(b.Results) }

// Key identifies the build for good. Its ids do not: they start again with a new database.
func (b Build) Key(builder string) history.BuildKey {
	return history.BuildKey{Builder: builder, Number: strconv.Itoa(b.Number), Epoch: max(0, b.StartedAt.Time().Unix())}
}

// Record returns the build in the store's terms, without its steps.
func (b Build) Record(builder string) history.Build {
	record := history.Build{BuildKey: b.Key(builder), Start: b.StartedAt.Time(), Result: b.Result()}
	if !record.Start.IsZero() {
		record.Duration = max(0, b.CompleteAt.Time().Sub(record.Start))
	}
	b.Properties.Fill(&record)
	return record
}

// resultOf translates Buildbot's result codes, which history.Result lists in the same order.
func resultOf(code *int) history.Result {
	const cancelled = 6
	if code == nil || *code < 0 || *code > cancelled {
		return history.ResultUnknown
	}
	return history.ResultSuccess + history.Result(*code)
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

// Builder is a builder as the REST API describes it.
type Builder struct {
	ID   int      `json:"builderid"`
	Name string   `json:"name"`
	Tags []string `json:"tags"`
}

// triesChanges knows the tag that CPython, among others, gives its try builders.
func (b Builder) triesChanges() bool { return slices.Contains(b.Tags, "PullRequest") }

// withoutJanitor leaves out the builder with which a master prunes its own logs.
func withoutJanitor(builders []Builder) []Builder {
	return slices.DeleteFunc(builders, func(b Builder) bool { return b.Name == "__Janitor" })
}

// change is a commit that the master was told of.
type change struct {
	ID       int64   `json:"changeid"`
	Revision string  `json:"revision"`
	When     Seconds `json:"when_timestamp"`
}

// commitsOf leaves out the changes that name no revision.
func commitsOf(changes []change) []history.Commit {
	var commits []history.Commit
	for _, c := range changes {
		if c.Revision != "" {
			commits = append(commits, history.Commit{Revision: c.Revision, Position: c.ID, Time: c.When.Time()})
		}
	}
	return commits
}
