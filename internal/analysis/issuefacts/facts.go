// Package issuefacts works out what an issue says about flaky tests, and joins that to a history.
// It does no I/O, and each fact keeps the words that it came from.
package issuefacts

import (
	"slices"
	"time"

	"flakeboard/internal/history"
)

// Options are what a site knows beyond the issue. The zero value is ready to use.
type Options struct {
	// FlakyLabels mark the report of a flake, beside any label that says "flaky" itself.
	FlakyLabels []string
	// Builders are those of the history. They are known by name, whatever that looks like.
	Builders []KnownBuilder
}

// KnownBuilder is a builder of the history.
type KnownBuilder struct {
	Name     string
	Platform history.Platform
}

// Facts are what an issue's text says. Each list is in order of first mention,
// and each Quote is one short line of the issue's own words, not escaped.
type Facts struct {
	// Flaky is whether the issue reports a flake. FlakyQuote is the evidence either way, if there is any.
	Flaky      bool
	FlakyQuote string
	// Tests are the tests that it reports, each once, in its fullest spelling.
	Tests []Mention
	// Builders and Platforms are where it was seen to fail.
	Builders  []Mention
	Platforms []PlatformMention
	Builds    []BuildLink
	Failures  []PastedFailure
	// FixedBy holds numbers of pull requests, without "#", and commit hashes.
	FixedBy []Mention
	// FixedAt is the time of the last post that names a fix, if that is known.
	FixedAt time.Time

	// literals may be names of tests, which only a history can tell.
	literals []Mention
	// passages may hold such names, and qualifiers tell apart the tests that one name fits.
	passages []passage
	// flakyIfTest is the evidence that it reports a flake, should the history know a test in its title.
	flakyIfTest string
	qualifiers  []string
}

// Mention is a name, and the words around it.
type Mention struct {
	Name, Quote string
	// Others are a test's names in further suites that run the same file.
	Others []string
}

// hasName reports whether one of the mentions has a name that is the same by some rule.
func hasName(mentions []Mention, name string, same func(a, b string) bool) bool {
	return slices.ContainsFunc(mentions, func(m Mention) bool { return same(m.Name, name) })
}

// PlatformMention is a platform on which a failure was seen.
type PlatformMention struct {
	history.Platform
	Quote string
}

// BuildLink is a link to a build's page.
type BuildLink struct {
	// URL is http or https.
	URL string
	// Builder is the builder's id or name, as the link has it. Some servers' links have neither.
	Builder, Number string
	Quote           string
	// Posted is when the link was posted, if that is known.
	Posted time.Time
	// passed marks a build that the issue shows as a good one.
	passed bool
}

// PastedFailure is a failure's output, pasted into the issue.
type PastedFailure struct {
	// Test is empty where the output does not tell.
	Test      string
	Kind      history.Kind
	Output    string
	Signature history.Signature
}

// Names returns the names alone. It is never nil.
func Names(mentions []Mention) []string {
	names := make([]string, len(mentions))
	for i, mention := range mentions {
		names[i] = mention.Name
	}
	return names
}

// PlatformNames returns the names of the platforms. It is never nil.
func (f *Facts) PlatformNames() []string {
	names := make([]string, len(f.Platforms))
	for i, mention := range f.Platforms {
		names[i] = mention.Name
	}
	return names
}
