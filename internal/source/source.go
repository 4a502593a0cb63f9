// Package source says what a source of history is. Each folder below it holds one source, apart from httpclient
// and filelist, which any of them may use.
package source

import (
	"context"
	"encoding/json"

	"flakeboard/internal/history"
	"flakeboard/internal/text/progress"
)

// Source is one [[source]] of site.toml.
type Source interface {
	// Collect gives the sink whatever is new, newest first. It tells the sink of what it cannot read, and fails
	// only if that is everything, the context ends, or the sink fails.
	Collect(ctx context.Context, sink Sink) error
}

// Sink is a source's part of the store. It is safe for concurrent use. When one of its methods fails, the context
// of the collection ends too.
type Sink interface {
	// Marks returns the source's marks as the last collection left them.
	Marks() Marks
	// StoredBuilds returns the keys of the builds that the source has stored for a builder.
	StoredBuilds(builder string) (map[history.BuildKey]bool, error)
	// Put masks secrets in an update, signs its failures and stores it. Call it from the goroutine that read them.
	Put(update Update) error
	// Omit lists something that was left out. Each collection makes the list anew, so name again what still is.
	Omit(omission history.Omission)
	// Clean masks secrets in outside text, and makes it one line. Use it on what goes into a mark or a name.
	Clean(text string) string
	// Progress is where the source says what it is doing.
	Progress() *progress.Reporter
}

// Update is a change to the store. Any part may be left out.
type Update struct {
	Builders []history.Builder
	Commits  []history.Commit
	// Issues are merged with the stored ones.
	Issues []history.Issue
	// Build is stored whole or not at all. Its steps replace the stored ones of the same origins, and join the others.
	Build *history.Build
	// Drop holds the origins of steps that no longer belong to the build.
	Drop []string
	// Retract only drops those steps, and the build if it has no others.
	Retract bool
	// Marks are stored last, so that they never claim more than the store has. An empty value removes a mark.
	Marks Marks
}

// Marks are a source's notes on what it has read, which spare the next collection reading it again.
// Those of every release must still be understood.
type Marks map[string]string

// Decode reads a mark that holds JSON. One that is missing or damaged only makes the source read more.
func (m Marks) Decode(key string, into any) {
	_ = json.Unmarshal([]byte(m[key]), into)
}

// Encode sets a mark to the JSON of a value.
func (m Marks) Encode(key string, value any) {
	encoded, _ := json.Marshal(value) // A mark that cannot be written is left empty, which is safe.
	m[key] = string(encoded)
}
