// Package config reads site.toml and checks it once, before any work starts.
package config

import "regexp"

// Config is a checked site.toml. Defaults are filled in, and paths are ready to open.
type Config struct {
	// Path is the file that was read, and Dir is its folder.
	Path, Dir string

	Title string
	// BaseURL is empty, or absolute with a closing slash.
	BaseURL string
	Store   string
	Output  string
	// Content is the folder of written pages. It need not exist.
	Content string
	// Theme is the folder whose files override the default theme's. It need not exist.
	Theme string

	Sources       []Source
	Platforms     []PlatformRule
	Tracker       Tracker
	Issues        []IssueRule
	FailureOutput FailureOutput
}

// SourceType says where a source reads from.
type SourceType string

// The types of source.
const (
	BuildbotSource SourceType = "buildbot"
	FilesSource    SourceType = "files"
	IssuesSource   SourceType = "issues"
	SampleSource   SourceType = "sample"
)

// Source is one [[source]] table. Only the fields of its type are set.
type Source struct {
	Type SourceType
	// Name is unique within the file, and keys the source's history in the store.
	Name string

	// Branches are the main lines; with none, each builder's commonest branch is.
	Branches Globs
	// TryBuilders build changes that have not landed.
	TryBuilders Globs

	// URL is a Buildbot's base, with a closing slash and no credentials.
	URL string
	// Builders, Tags and Exclude choose builders; with neither of the first two, all are chosen.
	Builders, Tags, Exclude Globs
	// Days is how far back to collect, or how long the sample's history is.
	Days int
	// WholeLogs turns off reading a log's end first.
	WholeLogs bool
	// TokenEnv names the environment variable with a bearer token, and LoginEnv the one with "user:password".
	TokenEnv, LoginEnv string

	// Paths are folders, files or globs.
	Paths []string
	// Layout describes the folders under each path, such as "{builder}/{build}".
	Layout string
	// DateOrder settles dates such as 03/04/2026: "dmy", "mdy" or empty.
	DateOrder string

	// SampleBuilders, SampleTests and Seed size the simulated farm.
	SampleBuilders, SampleTests int
	Seed                        int64
}

// PlatformRule is one [[platform]] table. An empty OS or Arch is left to the builder's own hints.
type PlatformRule struct {
	Builders Globs
	OS, Arch string
}

// Tracker is the [tracker] table.
type Tracker struct {
	// URL is the repository in which new issues are opened, without a closing slash.
	URL string
	// FlakyLabels mark an issue as the report of a flake.
	FlakyLabels []string
}

// IssueRule is one [[issue]] table: a correction of what was read from an issue.
type IssueRule struct {
	// Number names the issue or, where it has none, Title does.
	Number int
	Title  string
	// Flaky overrules the verdict on the issue, where it is set.
	Flaky *bool
	// Link and Unlink name tests, in any spelling.
	Link, Unlink []string
}

// FailureOutput is the [failure_output] table.
type FailureOutput struct {
	// Publish is false to keep output off the site.
	Publish bool
	// Mask holds patterns to hide, beside the well-known token shapes.
	Mask []*regexp.Regexp
	// KeepDays is the age at which output is dropped from the store; zero keeps it for ever.
	KeepDays int
}

// Simulated reports whether the site shows the sample farm.
func (c *Config) Simulated() bool {
	for _, source := range c.Sources {
		if source.Type == SampleSource {
			return true
		}
	}
	return false
}
