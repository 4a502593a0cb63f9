package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"flakeboard/internal/config"
)

//go:embed init_gitlab_job.yml.tmpl
var gitLabJobTemplate string

// gitLabJobFile is apart from .gitlab-ci.yml, which most projects have already.
const gitLabJobFile = ".gitlab/flakeboard.yml"

// runsOnGitLab reports whether a site's daily job is for GitLab CI: the site reads GitLab, and not GitHub Actions.
func runsOnGitLab(site *config.Config) bool {
	isGitLab := func(s config.Source) bool { return s.Type == config.GitLabSource }
	isGitHub := func(s config.Source) bool { return s.Type == config.GitHubSource }
	return slices.ContainsFunc(site.Sources, isGitLab) && !slices.ContainsFunc(site.Sources, isGitHub)
}

// initGitLabJob writes the daily job and, if the folder has no pipeline yet, a pipeline that includes the job.
func initGitLabJob(out io.Writer, dir string, data workflowData) error {
	text, err := fillTemplate(gitLabJobTemplate, data)
	if err != nil {
		return err
	}
	job, pipeline := filepath.Join(dir, gitLabJobFile), filepath.Join(dir, ".gitlab-ci.yml")
	if err := createFile(job, text); err != nil {
		return err
	}
	fmt.Fprintln(out, "Wrote", job+". Push this folder as a project, and follow the steps at the top of that file.")
	const include = "include:\n  - local: " + gitLabJobFile + "\n"
	err = createFile(pipeline, include)
	if errors.Is(err, fs.ErrExist) {
		fmt.Fprintf(out, "Add this to %s:\n%s", pipeline, include)
		return nil
	}
	if err == nil {
		fmt.Fprintf(out, "Wrote %s.\n", pipeline)
	}
	return err
}
