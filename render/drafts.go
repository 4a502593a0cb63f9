package render

import (
	"errors"
	"io"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/report"
	"flakeboard/internal/report/export"
	"flakeboard/internal/site/view"
)

// DraftOptions say which drafts to write, and how.
type DraftOptions struct {
	// Options.Output is not used.
	Options
	// JSON chooses that format over CSV.
	JSON bool
	// Tests, Builders and Since narrow the rows, as the flags of `flakeboard export` do.
	Tests, Builders []string
	Since           time.Time
}

// Drafts writes the table of `flakeboard export drafts`: the issues to open, and
// a comment for each open one, in the words of the site's theme.
func Drafts(out io.Writer, options DraftOptions) (err error) {
	site, err := config.Load(options.Config)
	if err != nil {
		return err
	}
	w, err := newWriter(site, options.Log)
	if err != nil {
		return err
	}
	r, err := report.Open(site, report.Options{AsOf: options.AsOf})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	if w.view, err = view.New(r); err != nil {
		return err
	}
	drafts, err := w.view.Drafts(w.executeDraft)
	if err != nil {
		return err
	}
	filter := export.Filter{Tests: options.Tests, Builders: options.Builders, Since: options.Since}
	filter.Warn(r, w.log)
	if !r.HasIssues() && len(drafts) > 0 {
		w.log.Say("%s has no issues source, so some of these flakes may have an issue already.", site.Path)
	}
	format := export.CSV
	if options.JSON {
		format = export.JSON
	}
	return export.Drafts(drafts).Write(out, r, format, filter)
}
