package main

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"flakeboard/internal/config"
)

const defaultExport = "issues/github.json"

// workflowData is for the workflow's template.
type workflowData struct {
	Config, Store, Output, Issues string
	// Repo is that of the first source on GitHub itself.
	Repo string
	// Tokens holds the expression for each variable from which a source takes its token or login.
	Tokens map[string]string
}

func (d *workflowData) addSources(site *config.Config) {
	d.Tokens = map[string]string{}
	for _, source := range site.Sources {
		for _, name := range []string{source.TokenEnv, source.LoginEnv} {
			switch {
			case name == "", name == "FLAKEBOARD_TOKEN", name == "FLAKEBOARD_LOGIN":
			case source.Type == config.GitHubSource && source.APIURL == config.GitHubAPI:
				d.Repo = cmp.Or(d.Repo, source.Repo)
				d.Tokens[name] = cmp.Or(d.Tokens[name], "secrets.FLAKEBOARD_GITHUB_TOKEN || github.token")
			case strings.HasPrefix(name, "GITHUB_"): // No secret's name may start so.
				d.Tokens[name] = "secrets.FLAKEBOARD_" + name
			default: // The workflow's own token is not for another server.
				d.Tokens[name] = "secrets." + name
			}
		}
	}
}

// Secrets returns the repository's secrets that Tokens uses, such as "secrets.GITLAB_TOKEN".
func (d workflowData) Secrets() (secrets []string) {
	for _, expression := range d.Tokens {
		secrets = append(secrets, strings.Fields(expression)[0])
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// initWorkflow writes the daily job of a site at the root of its repository.
func initWorkflow(out io.Writer, configFile string) error {
	site, err := config.Load(configFile)
	if err != nil {
		return err
	}
	issues, isRead := issueExport(site)
	data := workflowData{
		Config: filepath.Base(site.Path), Issues: issues,
		Store: relativePath(site.Dir, site.Store), Output: relativePath(site.Dir, site.Output),
	}
	data.addSources(site)
	for _, name := range []string{data.Store, data.Output} {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("a workflow sees only the site's folder, and %s lies outside it; "+
				"change store or output in %s", name, site.Path)
		}
	}
	if runsOnGitLab(site) {
		return initGitLabJob(out, site.Dir, data)
	}
	text, err := fillTemplate(workflowTemplate, data)
	if err != nil {
		return err
	}
	file := filepath.Join(site.Dir, ".github", "workflows", "flakeboard.yml")
	if err := createFile(file, text); err != nil {
		return err
	}
	fmt.Fprintln(out, "Wrote", file+". Push this folder as a repository, and follow the steps at the top of that file.")
	if !isRead && !site.Simulated() {
		const advice = "To show issues, add a [[source]] with type = \"issues\" and paths = [%q] to %s.\n"
		fmt.Fprintf(out, advice, issues, configFile)
	}
	return nil
}

// issueExport returns where, within the site, the workflow writes the issues, and whether a source reads them there.
func issueExport(site *config.Config) (file string, isRead bool) {
	for _, source := range site.Sources {
		if source.Type != config.IssuesSource {
			continue
		}
		for _, name := range source.Paths {
			if file := exportFor(relativePath(site.Dir, name)); filepath.IsLocal(file) {
				return file, true
			}
		}
	}
	return defaultExport, false
}

// exportFor returns a JSON file that a source's folder, file or glob takes in, or "".
func exportFor(pattern string) string {
	dir, last := doublestar.SplitPattern(pattern)
	inDir := path.Join(dir, path.Base(defaultExport))
	switch {
	case doublestar.MatchUnvalidated(pattern, inDir):
		return inDir
	case strings.ContainsAny(last, "*?[{"):
		return ""
	case path.Ext(last) == ".json":
		return pattern
	case path.Ext(last) == "":
		return path.Join(pattern, path.Base(defaultExport))
	}
	return ""
}
