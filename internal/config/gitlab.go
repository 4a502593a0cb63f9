package config

import (
	"cmp"
	"regexp"
	"strings"

	"flakeboard/internal/text/tomlfile"
)

// GitLabURL is the default of a gitlab source's url.
const GitLabURL = "https://gitlab.com"

// GitLab holds the keys that only a gitlab source has.
type GitLab struct {
	// Project is a path, such as "group/subgroup/name", or a project's number.
	Project string `toml:"project"`
	// URL is the server's address, without a closing slash.
	URL string `toml:"url"`
}

var gitLabProject = regexp.MustCompile(`^(https?://[^/@]+)?/?(\d+|\w[\w.-]*?(?:/\.?\w[\w.-]*?)+?)(?:\.git)?(?:/|/-/.*)?$`)

// GitLabProjectOf reads "group/name", or the address of one of the project's pages. URL is set only by an address.
func GitLabProjectOf(text string) (GitLab, bool) {
	if match := gitLabProject.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		return GitLab{URL: match[1], Project: match[2]}, true
	}
	return GitLab{}, false
}

func (s *Source) readGitLab(t tomlfile.Table) {
	s.Days = defaultDays
	t.Decode(s, &s.GitLab, &s.Server, &s.MainLines)
	s.checkServer(t)
	named, isProject := GitLabProjectOf(s.GitLab.Project)
	if !isProject {
		t.Fail("project", `a gitlab source needs a project and its group, as in project = "gitlab-org/cli"`)
	}
	server := strings.TrimSuffix(webAddress(t, "url", s.GitLab.URL), "/api/v4")
	if server != "" && named.URL != "" && server != named.URL {
		t.Fail("project", `url already names the server, so give only the project's path, as in project = "gitlab-org/cli"`)
	}
	s.GitLab = GitLab{Project: named.Project, URL: cmp.Or(server, named.URL, GitLabURL)}
	_, host, _ := strings.Cut(s.GitLab.URL, "://")
	s.Name = cmp.Or(s.Name, strings.ToLower(host+"/"+named.Project))
}
