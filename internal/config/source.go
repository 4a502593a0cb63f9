package config

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/text/tomlfile"
)

// SourceType says where a source reads from.
type SourceType string

// The types of source.
const (
	BuildbotSource SourceType = "buildbot"
	FilesSource    SourceType = "files"
	GitHubSource   SourceType = "github-actions"
	IssuesSource   SourceType = "issues"
	SampleSource   SourceType = "sample"

	BuildkiteSource SourceType = "buildkite"
	GitLabSource    SourceType = "gitlab"
)

// sourceTypes has the method that reads each type's table.
var sourceTypes = map[SourceType]func(*Source, tomlfile.Table){
	BuildbotSource: (*Source).readBuildbot,
	FilesSource:    (*Source).readFiles,
	GitSource:      (*Source).readGit,
	GitHubSource:   (*Source).readGitHub,
	IssuesSource:   (*Source).readIssues,
	JenkinsSource:  (*Source).readJenkins,
	SampleSource:   (*Source).readSample,

	BuildkiteSource: (*Source).readBuildkite,
	GitLabSource:    (*Source).readGitLab,
}

// Source is one [[source]] table. Only the structs for the source's type are set.
type Source struct {
	Type SourceType `toml:"type"`
	// Name is unique within the file, and keys the source's history in the store.
	Name string `toml:"name"`

	MainLines `toml:"-"`
	Server    `toml:"-"`
	Buildbot  `toml:"-"`
	GitHub    `toml:"-"`
	Git       `toml:"-"`
	Inputs    `toml:"-"`
	Files     `toml:"-"`
	Sample    Sample
	GitLab    GitLab    `toml:"-"`
	Buildkite Buildkite `toml:"-"`
}

// Read reads the keys of the source's type.
func (s *Source) Read(t tomlfile.Table) {
	var types []string
	for _, known := range slices.Sorted(maps.Keys(sourceTypes)) {
		types = append(types, string(known))
	}
	t.DecodeKey("type", &s.Type)
	sourceType := SourceType(t.Choice("type", string(s.Type), types...))
	if sourceTypes[sourceType] == nil {
		t.Fail("type", `a [[source]] needs a type, as in type = "files"; the types are %s`, strings.Join(types, ", "))
		return
	}
	t.Name = "this " + string(sourceType) + " source"
	sourceTypes[sourceType](s, t)
	s.Type = sourceType
	s.Name = cmp.Or(s.Name, string(sourceType))
}

// checkSources holds the rules that concern several sources.
func (c *Config) checkSources(top tomlfile.Table) {
	var buildbots []*Source
	for i, t := range top.Tables("source") {
		source := &c.Sources[i]
		if i > 0 && (source.Type == SampleSource || c.Sources[0].Type == SampleSource) {
			t.Fail("type", "a sample source must be the only one, so that simulated and real history never mix; "+
				"remove it, and give store a new file name")
		}
		if slices.ContainsFunc(c.Sources[:i], func(other Source) bool { return other.Name == source.Name }) {
			t.Fail("name", `an earlier source is named %q too; name this one, as in name = "%[1]s-2"`, source.Name)
		}
		if source.Type == BuildbotSource {
			buildbots = append(buildbots, source)
		}
	}
	c.setDefaultToken(GitHubSource, "GITHUB_TOKEN", GitHubAPI, func(s Source) string { return s.APIURL })
	c.setDefaultToken(GitLabSource, "GITLAB_TOKEN", GitLabURL, func(s Source) string { return s.GitLab.URL })
	c.setDefaultToken(BuildkiteSource, "BUILDKITE_API_TOKEN", BuildkiteAPI, func(s Source) string { return s.Buildkite.APIURL })
	c.setJenkinsLogin()
	// With two servers there is no default, because it would send one server's secret to the other server.
	if len(buildbots) == 1 {
		buildbots[0].TokenEnv = cmp.Or(buildbots[0].TokenEnv, defaultTokenEnv)
		buildbots[0].LoginEnv = cmp.Or(buildbots[0].LoginEnv, defaultLoginEnv)
	}
}

// setDefaultToken fills in token_env for the sources of one type. If they name several servers, only the vendor's own
// server gets the default, so that one server's token is never sent to another.
func (c *Config) setDefaultToken(sourceType SourceType, variable, vendor string, server func(Source) string) {
	for i, source := range c.Sources {
		isOtherServer := func(other Source) bool { return other.Type == sourceType && server(other) != server(source) }
		if source.Type == sourceType && (server(source) == vendor || !slices.ContainsFunc(c.Sources, isOtherServer)) {
			c.Sources[i].TokenEnv = cmp.Or(source.TokenEnv, variable)
		}
	}
}

// MainLines separates builds of merged code from pre-merge builds.
type MainLines struct {
	// Branches are the main branches. If the list is empty, each builder's most common branch is used.
	Branches Globs `toml:"branches"`
	// TryBuilders build changes that have not landed.
	TryBuilders Globs `toml:"try_builders"`
}

// Server holds the keys of any source that asks a CI server.
type Server struct {
	// Builders and Exclude select builders. By default, all builders are selected.
	Builders Globs `toml:"builders"`
	Exclude  Globs `toml:"exclude"`
	// Days is how far back to collect.
	Days int `toml:"days"`
	// TokenEnv names the environment variable with a bearer token.
	TokenEnv string `toml:"token_env"`
}

const defaultDays = 14

func (s *Server) checkServer(t tomlfile.Table) {
	t.CheckRange("days", s.Days, 1, maxDays)
	checkVariable(t, "token_env", s.TokenEnv)
}

// Buildbot holds the keys that only a buildbot source has.
type Buildbot struct {
	// URL is the server's base, with a closing slash and no credentials.
	URL string `toml:"url"`
	// Tags choose builders, beside Builders.
	Tags Globs `toml:"tags"`
	// WholeLogs turns off reading a log's end first.
	WholeLogs bool `toml:"whole_logs"`
	// LoginEnv names the environment variable with "user:password".
	LoginEnv string `toml:"login_env"`
}

const (
	defaultTokenEnv = "FLAKEBOARD_TOKEN"
	defaultLoginEnv = "FLAKEBOARD_LOGIN"
)

func (s *Source) readBuildbot(t tomlfile.Table) {
	s.Days = defaultDays
	t.Decode(s, &s.Buildbot, &s.Server, &s.MainLines)
	base, _, _ := strings.Cut(webAddress(t, "url", s.URL), "/api/v2")
	_, server, found := strings.Cut(base, "://")
	if !found {
		t.Fail("url", `a buildbot source needs the address of its front page, as in url = "https://ci.example.org/"`)
	}
	s.URL = base + "/"
	s.Name = cmp.Or(s.Name, server)
	s.checkServer(t)
	checkVariable(t, "login_env", s.LoginEnv)
}

// Inputs holds the keys that issues sources and files sources share.
type Inputs struct {
	// Paths are folders, files or globs.
	Paths []string `toml:"paths"`
	// DateOrder settles dates such as 03/04/2026: "dmy", "mdy" or empty.
	DateOrder string `toml:"date_order"`
}

func (s *Source) readIssues(t tomlfile.Table) {
	t.Decode(s, &s.Inputs)
	s.checkInputs(t)
}

func (s *Source) checkInputs(t tomlfile.Table) {
	s.DateOrder = t.Choice("date_order", s.DateOrder, "dmy", "mdy")
	if len(s.Paths) == 0 {
		t.Fail("paths", `this source needs folders, files or globs to read, as in paths = ["results"]`)
		return
	}
	s.Name = cmp.Or(s.Name, nameFromPath(s.Paths[0]))
	for i, pattern := range s.Paths {
		s.Paths[i] = resolve(t, pattern)
		if _, err := os.Stat(s.Paths[i]); err != nil && !doublestar.ValidatePattern(withSlashes(pattern)) {
			t.FailAt("paths", pattern, "paths has a bad glob, %q; close each [ with ] and each { with }", pattern)
		}
	}
}

// Files holds the keys that only a files source has.
type Files struct {
	// Layout describes the folders under each path, such as "{builder}/{build}".
	Layout string `toml:"layout"`
}

func (s *Source) readFiles(t tomlfile.Table) {
	t.Decode(s, &s.Inputs, &s.Files, &s.MainLines)
	s.checkInputs(t)
	if _, err := layout.Parse(s.Layout); err != nil {
		t.Fail("layout", "layout is wrong: %v", err)
	}
}

// Sample sizes the simulated farm.
type Sample struct {
	Builders int   `toml:"builders"`
	Tests    int   `toml:"tests"`
	Days     int   `toml:"days"`
	Seed     int64 `toml:"seed"`
}

func (s *Source) readSample(t tomlfile.Table) {
	s.Sample = Sample{Builders: 10, Tests: 600, Days: 86, Seed: 1}
	t.Decode(s, &s.Sample, &s.MainLines)
	t.CheckRange("builders", s.Sample.Builders, 1, 1000)
	t.CheckRange("tests", s.Sample.Tests, 1, 1_000_000)
	t.CheckRange("days", s.Sample.Days, 1, 3650)
	s.Days = s.Sample.Days // The sample is collected as a Buildbot is, back to its first day.
}
