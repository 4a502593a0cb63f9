package view

import (
	"flakeboard/internal/history"
	"flakeboard/internal/site/search"
)

// indexer fills the search index. It judges nothing: a status is copied from the subject of the page.
type indexer struct {
	*View
	*search.Index
}

// SearchIndex gathers everything that the search page can find. Of two equally good matches, the one that was added
// first is listed first.
func (v *View) SearchIndex() (*search.Index, error) {
	x := &indexer{v, search.New(v.Config.FailureOutput.Publish)}
	for _, k := range keep(kinds(), func(k kind) bool { return k.search != nil }) {
		if err := k.search(x); err != nil {
			return nil, err
		}
	}
	x.addBuilds()
	return x.Index, nil
}

// searchByName is the search of a kind whose pages are found by their subjects' names alone.
func searchByName(heading string, pages func(*View) []Page) func(*indexer) error {
	return func(x *indexer) error {
		x.Begin(heading)
		for _, page := range pages(x.View) {
			if _, name, path := identify(page.Subject); path != "" {
				x.Add(search.Entry{Name: name, Page: path})
			}
		}
		return nil
	}
}

// addErrorLines adds the error lines of some failures to the newest entry. Failures of one variant share their lines.
func (x *indexer) addErrorLines(failures []int32) {
	added := map[history.VariantID]bool{}
	for _, i := range failures {
		if variant := x.History.Failures[i].Variant; !added[variant] {
			added[variant] = true
			x.AddErrorLines(x.ErrorLines(int(i)))
		}
	}
}
