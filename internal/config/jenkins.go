package config

import (
	"cmp"
	"slices"
	"strings"

	"flakeboard/internal/text/tomlfile"
)

// JenkinsSource reads a Jenkins server, a folder or one job.
const JenkinsSource SourceType = "jenkins"

// readJenkins keeps url and login_env in the same fields as a Buildbot's.
func (s *Source) readJenkins(t tomlfile.Table) {
	var keys struct {
		URL      string `toml:"url"`
		LoginEnv string `toml:"login_env"`
	}
	s.Days = defaultDays
	t.Decode(s, &keys, &s.Server, &s.MainLines)
	base := strings.TrimSuffix(webAddress(t, "url", keys.URL), "/api/json")
	_, server, found := strings.Cut(base, "://")
	if !found {
		t.Fail("url", `a jenkins source needs the address of the server, a folder or a job, as in url = "https://ci.example.org/"`)
	}
	s.URL, s.LoginEnv = base+"/", keys.LoginEnv
	s.Name = cmp.Or(s.Name, server)
	s.checkServer(t)
	checkVariable(t, "login_env", s.LoginEnv)
}

// setJenkinsLogin fills in the defaults of token_env and login_env, unless another server might own those secrets.
func (c *Config) setJenkinsLogin() {
	for i := range c.Sources {
		source := &c.Sources[i]
		isOtherServer := func(other Source) bool {
			return other.Type == BuildbotSource || other.Type == JenkinsSource && jenkinsRoot(other) != jenkinsRoot(*source)
		}
		if source.Type == JenkinsSource && source.TokenEnv+source.LoginEnv == "" && !slices.ContainsFunc(c.Sources, isOtherServer) {
			source.TokenEnv, source.LoginEnv = defaultTokenEnv, defaultLoginEnv
		}
	}
}

func jenkinsRoot(s Source) string {
	root, _, _ := strings.Cut(s.URL, "/job/")
	return strings.TrimSuffix(root, "/")
}
