package main

import "flakeboard/internal/config"

// GitLabSource splits the value of --gitlab into the keys project and url, for the template of site.toml.
// A value that names no project is kept, so that loading the file reports the mistake.
func (o initOptions) GitLabSource() config.GitLab {
	if named, isProject := config.GitLabProjectOf(o.GitLab); isProject {
		return named
	}
	return config.GitLab{Project: o.GitLab}
}
