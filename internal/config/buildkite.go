package config

import (
	"cmp"
	"regexp"
	"strings"

	"flakeboard/internal/text/tomlfile"
)

// BuildkiteAPI is the default of a buildkite source's api_url.
const BuildkiteAPI = "https://api.buildkite.com"

// Buildkite holds the keys that only a buildkite source has.
type Buildkite struct {
	// Pipeline is "organization/slug".
	Pipeline string `toml:"pipeline"`
	// APIURL has no closing slash, and no "/v2".
	APIURL string `toml:"api_url"`
}

var buildkitePipeline = regexp.MustCompile(`^(?:https://buildkite\.com/)?([\w-]+/[\w-]+)(?:/|/builds\b.*)?$`)

// BuildkitePipelineOf returns "organization/slug", which may also be written as the pipeline's address.
func BuildkitePipelineOf(text string) (string, bool) {
	if match := buildkitePipeline.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		return match[1], true
	}
	return "", false
}

func (s *Source) readBuildkite(t tomlfile.Table) {
	s.Days = defaultDays
	t.Decode(s, &s.Buildkite, &s.Server, &s.MainLines)
	s.checkServer(t)
	pipeline, isPipeline := BuildkitePipelineOf(s.Buildkite.Pipeline)
	if !isPipeline {
		t.Fail("pipeline", `a buildkite source needs an organization and a pipeline's slug, as in pipeline = "acme/shop"`)
	}
	server := strings.TrimSuffix(webAddress(t, "api_url", s.Buildkite.APIURL), "/v2")
	s.Buildkite = Buildkite{Pipeline: pipeline, APIURL: cmp.Or(server, BuildkiteAPI)}
	s.Name = cmp.Or(s.Name, "buildkite.com/"+strings.ToLower(pipeline))
}
