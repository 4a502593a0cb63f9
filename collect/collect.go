// Package collect brings a site's store up to date from its sources.
//
// Each build is stored whole or not at all, so a collection is safe to stop at
// any moment and to repeat.
package collect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/config"
	"flakeboard/internal/report/check"
	"flakeboard/internal/source"
	"flakeboard/internal/source/buildbot"
	"flakeboard/internal/source/buildkite"
	"flakeboard/internal/source/files"
	"flakeboard/internal/source/git"
	"flakeboard/internal/source/github"
	"flakeboard/internal/source/gitlab"
	"flakeboard/internal/source/issues"
	"flakeboard/internal/source/jenkins"
	"flakeboard/internal/source/sample"
	"flakeboard/internal/store"
	"flakeboard/internal/text/progress"
)

// Options say what to collect.
type Options struct {
	// Config is the path of site.toml.
	Config string
	// MaxTime, if set, stops the collection cleanly after so long. A later one goes on from there.
	MaxTime time.Duration
	// Log takes progress and warnings. With nil there are none.
	Log io.Writer
	// WillRender leaves the index for `check` to the render that follows, so that the history is analysed only once.
	// Give Summary.IndexTicket to that render.
	WillRender bool
}

// Summary is what a collection did.
type Summary struct {
	// Store is the path of the store.
	Store string
	// Builds were added or read again, and hold so many Failures.
	Builds, Failures int
	// Issues were added or changed.
	Issues int
	// LeftOut has a line for each source, build or file that is missing from the store, whole or in part.
	LeftOut []string
	// IndexTicket is set if Options.WillRender was, and the store needs a new index.
	IndexTicket string
}

// Run reads every source into the store. What it cannot read is named in the
// summary; it fails only if the store cannot be written or no source can be read.
func Run(ctx context.Context, options Options) (summary Summary, err error) {
	site, err := config.Load(options.Config)
	if err != nil {
		return Summary{}, err
	}
	if len(site.Sources) == 0 {
		return Summary{}, fmt.Errorf("%s has no [[source]] to collect from; "+
			"add one, or run `flakeboard render` to show the store as it is", site.Path)
	}
	var reporter *progress.Reporter
	if options.Log != nil {
		reporter = progress.New(options.Log)
	}
	if options.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.MaxTime)
		defer cancel()
	}
	writer, err := store.OpenWriter(ctx, site.Store, site.Simulated(), func() {
		reporter.Say("Another flakeboard is collecting into %s; waiting for it to finish.", site.Store)
	})
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()
	if old, now := writer.Formats(); old != now {
		reporter.Say("Migrated %s from format %d to %d, which older releases cannot read.", site.Store, old, now)
	}
	masker := site.Masker()
	signer := store.Signer{Version: signature.Version, Sign: prepare.Signer(masker)}
	if signed, err := writer.SignAgain(signer); err != nil {
		return Summary{}, err
	} else if signed {
		reporter.Say("Regrouped the stored failures by error, using this release's rules.")
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	j := &job{site: site, store: writer, progress: reporter, masker: masker, stop: stop}
	j.summary.Store = site.Store
	if err := j.collectAll(ctx); err != nil {
		return Summary{}, err
	}
	if summary, err = j.finish(); err != nil {
		return Summary{}, err
	}
	if options.WillRender {
		summary.IndexTicket, err = check.Postpone(site, writer)
		return summary, err
	}
	return summary, check.Prepare(site, writer)
}

// newSource is the one place that knows every type of source.
func newSource(site *config.Config, settings config.Source) source.Source {
	return map[config.SourceType]source.Source{
		config.GitSource:       git.Source{Config: settings},
		config.BuildbotSource:  buildbot.Source{Config: settings},
		config.BuildkiteSource: buildkite.Source{Config: settings},
		config.GitLabSource:    gitlab.Source{Config: settings},
		config.FilesSource:     files.Source{Site: site, Config: settings},
		config.GitHubSource:    github.Source{Config: settings},
		config.IssuesSource:    issues.Source{Site: site, Config: settings},
		config.JenkinsSource:   jenkins.Source{Config: settings},
		config.SampleSource:    sample.Source{Site: site, Config: settings},
	}[settings.Type]
}
