package config

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"flakeboard/internal/text/tomlfile"
)

// GitHubAPI is the default of api_url.
const GitHubAPI = "https://api.github.com"

// GitHub holds the keys that only a github-actions source has.
type GitHub struct {
	// Repo is "owner/name".
	Repo string `toml:"repo"`
	// Workflows are file names. If the list is empty, all workflows are read.
	Workflows []string `toml:"workflows"`
	// Artifacts selects the artifacts to read. If the list is empty, all artifacts are read.
	Artifacts Globs `toml:"artifacts"`
	// APIURL has no closing slash.
	APIURL string `toml:"api_url"`
}

var (
	repository   = regexp.MustCompile(`^(?:https://github\.com/)?([\w-]+/\.*[\w-][\w.-]*?)(?:\.git)?/?$`)
	workflowFile = regexp.MustCompile(`^(?:[^*?\[]+\.ya?ml|\d+)$`)
)

// RepositoryOf returns "owner/name", which may also be written as its address on GitHub.
func RepositoryOf(text string) (string, bool) {
	if match := repository.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		return match[1], true
	}
	return "", false
}

func (s *Source) readGitHub(t tomlfile.Table) {
	s.Days = defaultDays
	t.Decode(s, &s.GitHub, &s.Server, &s.MainLines)
	s.checkServer(t)
	var isRepo bool
	if s.Repo, isRepo = RepositoryOf(s.Repo); !isRepo {
		t.Fail("repo", `a github-actions source needs a repository and its owner, as in repo = "llvm/llvm-project"`)
	}
	s.Name = cmp.Or(s.Name, strings.ToLower(s.Repo))
	s.APIURL = cmp.Or(webAddress(t, "api_url", s.APIURL), GitHubAPI)
	for i, workflow := range s.Workflows {
		s.Workflows[i] = path.Base(withSlashes(strings.TrimSpace(workflow)))
		if !workflowFile.MatchString(s.Workflows[i]) {
			t.FailAt("workflows", workflow, `%q is not the name of a workflow's file, as in workflows = ["ci.yml"]`,
				workflow)
		}
	}
}
