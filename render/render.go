// Package render writes a flakeboard site from its store. It never touches the
// network, and the same store, configuration, content and theme give the same bytes.
package render

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/report/check"
	"flakeboard/internal/site/view"
)

// Options say which site to write, and where.
type Options struct {
	// Config is the path of site.toml.
	Config string
	// Output, where it is set, replaces the output folder that Config names.
	Output string
	// AsOf, where it is set, replays the site as it stood at the end of that day.
	AsOf time.Time
	// Log takes progress and warnings. It may be nil.
	Log io.Writer
	// IndexTicket, where it is set, comes from the collection just before. Site then also saves the index for `check`
	// in the store. Without it, Site never changes the store.
	IndexTicket string
}

// Summary says what Site did.
type Summary struct {
	// Output is the folder that holds the site.
	Output string
	// Written, Unchanged and Removed count files.
	Written, Unchanged, Removed int
	// Worst holds the few flakes that the front page ranks first.
	Worst []Flake
	// RecentWeeks are the last weeks of the history that they are ranked over: four, or more where builds are few.
	RecentWeeks int
	// StaticCharts is set when the program was built without the chart runtime.
	// Site has then said so in Options.Log.
	StaticCharts bool
}

// Flake is a flaky test, as the front page sums it up.
type Flake struct {
	Test string
	// OtherTests flake through the same cause, and a build counts once for all of them.
	OtherTests int
	// Error is the line that the failures usually print. It is empty if there is none, or output is kept off the site.
	Error string
	// Platforms are those where it flakes now.
	Platforms []string
	Status    string
	// Flaky of Runs is the rate that its page gives, on the builders where it flakes. From and To are its period.
	Flaky, Runs int
	From, To    time.Time
	// In Summary.RecentWeeks, it failed FailedBuilds builds, and turned RedBuilds red.
	RedBuilds, FailedBuilds int
	// Page is a path under Summary.Output.
	Page string
}

// Site writes the site. If it fails, the output folder is as it was.
func Site(ctx context.Context, options Options) (Summary, error) {
	site, err := config.Load(options.Config)
	if err != nil {
		return Summary{}, err
	}
	output, err := outputFolder(site, options)
	if err != nil {
		return Summary{}, err
	}
	w, err := newWriter(site, options.Log)
	if err != nil {
		return Summary{}, err
	}
	analysis, err := report.Open(site, report.Options{AsOf: options.AsOf})
	if err != nil {
		return Summary{}, err
	}
	closeHistory := sync.OnceValue(analysis.Close)
	defer func() { _ = closeHistory() }() // Nothing was changed.

	v, err := view.New(analysis)
	if err != nil {
		return Summary{}, err
	}
	files, err := w.publish(ctx, v, output)
	if err != nil {
		return Summary{}, err
	}
	if !w.theme.hasChartRuntime() {
		w.log.Say("The charts are static, because this binary was built without the chart runtime; " +
			"`make` with npm installed builds it in.")
	}
	if options.IndexTicket != "" && options.AsOf.IsZero() {
		index, err := check.IndexForStore(&analysis.Core, w.gateIndex)
		if err = errors.Join(err, closeHistory()); err == nil {
			err = check.SavePostponed(ctx, site, options.IndexTicket, index)
		}
		if err != nil {
			w.log.Say("The site is complete, but `flakeboard check` will be slow until the next collection: %v", err)
		}
	}
	return Summary{
		Output: output, Written: files.Written, Unchanged: files.Unchanged, Removed: files.Removed,
		Worst: worstFlakes(w.view), RecentWeeks: analysis.RecentWeeks, StaticCharts: !w.theme.hasChartRuntime(),
	}, nil
}

func outputFolder(site *config.Config, options Options) (string, error) {
	output := cmp.Or(options.Output, site.Output)
	if !options.AsOf.IsZero() && isSameFolder(output, site.Output) {
		message := "a replay would replace today's site in " + site.Output + "; give it an output folder of its own"
		return "", &config.Error{Path: site.Path, Message: message}
	}
	if folder := site.InputFolderOf(output); folder != "" {
		message := output + " lies in the " + folder + " folder; give the site an output folder of its own"
		return "", &config.Error{Path: site.Path, Message: message}
	}
	return output, nil
}

// isSameFolder also works on folders that do not exist yet.
func isSameFolder(a, b string) bool {
	if infoA, err := os.Stat(a); err == nil {
		infoB, err := os.Stat(b)
		return err == nil && os.SameFile(infoA, infoB)
	}
	absoluteA, errA := filepath.Abs(a)
	absoluteB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && absoluteA == absoluteB
}

func worstFlakes(v *view.View) []Flake {
	const few = 3
	var flakes []Flake
	worst := v.Worst()
	for _, cause := range worst[:min(few, len(worst))] {
		var builders []history.BuilderID
		for _, builder := range cause.CurrentBuilders() {
			builders = append(builders, builder.ID)
		}
		flakes = append(flakes, Flake{
			Test: cause.Lead().Name, OtherTests: cause.TestCount - 1, Platforms: v.PlatformsOf(builders),
			Error: cause.Error, Status: cause.Status.String(), Page: cause.Path,
			Flaky: cause.Headline.Flaky, Runs: cause.Headline.Runs, From: cause.Headline.From, To: cause.Headline.To,
			RedBuilds: cause.Within.Red, FailedBuilds: cause.Within.Failed,
		})
	}
	return flakes
}
