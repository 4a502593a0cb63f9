package report

import (
	"cmp"
	"net/url"
	"strings"
	"sync"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
)

// SourceFile is the file in which a test is written. URL is empty if the repository has no known web page.
type SourceFile struct{ Path, URL string }

// clones is what the git sources have stored.
type clones struct {
	all   []history.Clone
	graph *history.CommitGraph
	trees func() []*testname.Tree
}

func (p *Past) loadClones() (err error) {
	c := &p.clones
	c.all, c.graph, err = p.store.Clones()
	c.trees = sync.OnceValue(func() (trees []*testname.Tree) {
		for _, clone := range c.all {
			trees = append(trees, testname.NewTree(p.History.Tests, clone.Files))
		}
		return trees
	})
	return err
}

// SourceFileOf is zero unless exactly one file of the clones fits the test.
func (p *Past) SourceFileOf(test string) (found SourceFile) {
	for i, tree := range p.clones.trees() {
		file := tree.File(test)
		if file == "" {
			continue
		}
		if found.Path != "" || p.masker.MaskName(file) != file {
			return SourceFile{}
		}
		found.Path = file
		repository := p.clones.all[i].URL
		if len(p.clones.all) == 1 || repository == "" {
			repository = p.repositoryURL()
		}
		if repository != "" {
			found.URL = forgePage(repository, "blob", (&url.URL{Path: p.clones.all[i].Ref + "/" + file}).EscapedPath())
		}
	}
	return found
}

// repositoryURL is the tracker's repository, or else the page of the only clone.
func (p *Past) repositoryURL() string {
	if len(p.clones.all) != 1 {
		return p.Config.Tracker.URL
	}
	return cmp.Or(p.Config.Tracker.URL, p.clones.all[0].URL)
}

// forgePage returns an address in the form of GitHub or GitLab.
func forgePage(repository, page, subject string) string {
	if strings.Contains(repository, "gitlab") {
		repository += "/-"
	}
	return repository + "/" + page + "/" + subject
}

// filesOf returns a test's file if a clone has it, and otherwise the files that the test may be in.
func (l *CommitLog) filesOf(test string) []string {
	if file := l.past.SourceFileOf(test).Path; file != "" {
		return []string{file}
	}
	return l.locator().Paths(test)
}
