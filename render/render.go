// Package render writes a flakeboard site from its store. It never touches the
// network, and the same store, configuration, content and theme give the same bytes.
package render

import (
	"context"
	"errors"
	"io"
	"time"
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
}

// Summary says what Site did.
type Summary struct {
	// Output is the folder that holds the site.
	Output string
	// Written, Unchanged and Removed count files.
	Written, Unchanged, Removed int
	// Worst holds the few flakes that the front page ranks first.
	Worst []Flake
	// StaticCharts is set when the program was built without the chart runtime.
	// Site has then said so in Options.Log.
	StaticCharts bool
}

// Flake is a flaky test, as the front page sums it up.
type Flake struct {
	Test      string
	Platforms []string
	Status    string
	// Flaky of Runs runs flaked, and RedBuilds builds were turned red.
	Flaky, Runs, RedBuilds int
	// Page is a path under Summary.Output.
	Page string
}

// Site writes the site. If it fails, the output folder is as it was.
func Site(ctx context.Context, options Options) (Summary, error) {
	return Summary{}, errors.New("render: the pages are not written yet")
}
