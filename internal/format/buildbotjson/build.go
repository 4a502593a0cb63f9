package buildbotjson

import (
	"strconv"

	"flakeboard/internal/history"
)

// Progress is how far a build or a step has come.
type Progress struct {
	StartedAt  Seconds `json:"started_at"`
	CompleteAt Seconds `json:"complete_at,omitzero"`
	// Code is nil until the end.
	Code *int `json:"results"`
}

// Running reports whether there is no result yet.
func (p Progress) Running() bool { return p.Code == nil }

// Result translates Buildbot's result codes, which history.Result lists in the same order.
func (p Progress) Result() history.Result {
	const cancelled = 6
	if p.Running() || *p.Code < 0 || *p.Code > cancelled {
		return history.ResultUnknown
	}
	return history.ResultSuccess + history.Result(*p.Code)
}

// Passed counts the result "warnings" as a pass, because compiler warnings alone can cause it.
func (p Progress) Passed() bool {
	return p.Result() == history.ResultSuccess || p.Result() == history.ResultWarnings
}

// Build is one run of a builder.
type Build struct {
	ID        int `json:"buildid"`
	BuilderID int `json:"builderid"`
	Number    int `json:"number"`
	Progress
	Properties Properties `json:"properties"`
}

// Key identifies the build permanently. Buildbot's ids cannot, because they start again with a new database.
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

// Step is one of a build's steps.
type Step struct {
	ID      int    `json:"stepid"`
	BuildID int    `json:"buildid"`
	Number  int    `json:"number"`
	Name    string `json:"name"`
	Progress
}
