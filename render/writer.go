package render

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"flakeboard/internal/config"
	"flakeboard/internal/report/export"
	"flakeboard/internal/site/markdown"
	"flakeboard/internal/site/publish"
	"flakeboard/internal/site/view"
	"flakeboard/internal/text/progress"
)

// writer is one render.
type writer struct {
	log       *progress.Reporter
	converter *markdown.Converter
	theme     *theme
	content   contentDir
	view      *view.View
	stage     *publish.Stage
	// gateIndex holds the files of the published index, once they are written.
	gateIndex map[string][]byte
	// lists holds the paths of the whole lists that have been written. Many pages may lead to one.
	lists sync.Map
	// shortLists holds the pages that stand in for the lists that some page shows whole.
	shortLists sync.Map
}

// newWriter reads the theme and the content, so that a mistake in them shows before the long work starts.
func newWriter(site *config.Config, log io.Writer) (*writer, error) {
	w := &writer{converter: markdown.NewConverter()}
	if log != nil {
		w.log = progress.New(log)
	}
	var err error
	if w.theme, err = loadTheme(site.Theme, w.log); err != nil {
		return nil, err
	}
	w.content, err = loadContent(site.Content, w.converter)
	return w, err
}

func (w *writer) publish(ctx context.Context, v *view.View, output string) (publish.Summary, error) {
	w.view = v
	for _, note := range w.content.notes {
		if err := v.AddNote(note.Week, note.Test, note.Source); err != nil {
			w.log.Say("%v", note.settings.Errorf(note.subjectKey(), "the note is not shown: %v", err))
		}
	}
	for _, remark := range v.Unmatched {
		w.log.Say("%v", remark)
	}
	if v.Site.Renames != "" {
		w.log.Say("Some flaky tests disappeared when tests with similar names appeared. If they were renamed, add this to site.toml:")
		const mostShown = 5
		tables := strings.Split(v.Site.Renames, "\n\n")
		for line := range strings.Lines(strings.Join(tables[:min(len(tables), mostShown)], "\n\n")) {
			w.log.Say("%s", strings.TrimSpace(line))
		}
		if len(tables) > mostShown {
			w.log.Say("# sources.html has all %d.", len(tables))
		}
	}
	var err error
	if w.stage, err = publish.Begin(ctx, output); err != nil {
		return publish.Summary{}, err
	}
	defer w.stage.Discard()
	if err := w.run(ctx, w.jobs()); err != nil {
		return publish.Summary{}, err
	}
	for path, page := range w.shortLists.Range {
		if _, written := w.lists.Load(path); !written {
			if err := w.writeGeneratedPage(page.(view.Page)); err != nil {
				return publish.Summary{}, err
			}
		}
	}
	w.warnOfDeadLinks()
	return w.stage.Commit()
}

// jobs lists the work, the longest first. To bound memory, a job keeps nothing once it has written its files.
func (w *writer) jobs() []func() error {
	jobs := []func() error{
		w.writeGateIndex,
		w.writeSearchIndex,
		w.writeNewestBuild,
		// Without this file, GitHub Pages may turn each published Markdown file into a page of its own.
		func() error { return w.stage.Write(".nojekyll", nil) },
	}
	for _, feed := range w.view.Feeds() {
		jobs = append(jobs, func() error { return w.writeFeed(feed()) })
	}
	for _, download := range w.view.Downloads() {
		for _, format := range download.Formats {
			jobs = append(jobs, func() error {
				return w.stage.Stream(download.Path(format), func(out io.Writer) error {
					return download.Write(out, w.view.Report, format, export.Filter{})
				})
			})
		}
	}
	for _, f := range w.theme.files.sorted() {
		if strings.HasPrefix(f.path, assetsFolder) {
			jobs = append(jobs, func() error { return w.copy(f) })
		}
	}
	for _, f := range w.content.attachments {
		jobs = append(jobs, func() error { return w.copy(f) })
	}
	for _, page := range w.content.pages {
		jobs = append(jobs, func() error { return w.writeContentPage(page) })
	}
	for _, page := range w.view.Pages() {
		if !w.content.hasPage(page.Path) {
			jobs = append(jobs, func() error { return w.writeGeneratedPage(page) })
		}
	}
	return jobs
}

// run works on every core. Of several errors it returns the earliest job's, so that each run gives the same.
func (w *writer) run(ctx context.Context, jobs []func() error) error {
	task := w.log.Start("Writing pages", len(jobs))
	defer task.Done()
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	errs := make([]error, len(jobs))
	for i := 0; i < len(jobs) && running.Err() == nil; i++ {
		group.Go(func() error {
			defer task.Add(1)
			errs[i] = jobs[i]()
			return errs[i]
		})
	}
	if group.Wait() != nil {
		return cmp.Or(errs...)
	}
	return ctx.Err()
}

func (w *writer) writeSearchIndex() error {
	index, err := w.view.SearchIndex()
	if err != nil {
		return err
	}
	return index.Write(w.stage)
}

func (w *writer) copy(f file) error {
	data, err := f.bytes()
	if err != nil {
		return err
	}
	return w.stage.Write(f.path, data)
}
