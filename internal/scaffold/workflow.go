package scaffold

import (
	_ "embed"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"flakeboard/internal/config"
)

//go:embed workflow.yml.tmpl
var workflowTemplate string

const defaultExport = "issues/github.json"

// WriteWorkflow creates the GitHub Actions workflow of a site at the root of its repository,
// and returns the file's path.
func WriteWorkflow(site *config.Config) (string, error) {
	issues, _ := IssueExport(site)
	data := struct{ Config, Store, Output, Issues string }{
		filepath.Base(site.Path), relative(site.Dir, site.Store), relative(site.Dir, site.Output), issues,
	}
	for _, name := range []string{data.Store, data.Output} {
		if !filepath.IsLocal(name) {
			return "", fmt.Errorf("a workflow sees only the site's folder, and %s lies outside it; change store or output in %s", name, site.Path)
		}
	}
	text, err := fill(workflowTemplate, data)
	if err != nil {
		return "", err
	}
	file := filepath.Join(site.Dir, ".github", "workflows", "flakeboard.yml")
	return file, create(file, text)
}

// IssueExport returns where, within the site, the workflow writes the issues, and whether a source reads them there.
func IssueExport(site *config.Config) (file string, isRead bool) {
	for _, source := range site.Sources {
		if source.Type != config.IssuesSource {
			continue
		}
		for _, name := range source.Paths {
			if file := exportFor(relative(site.Dir, name)); filepath.IsLocal(file) {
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
