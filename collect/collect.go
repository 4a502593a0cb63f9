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

	"flakeboard/internal/config"
	"flakeboard/internal/history"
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
}

// Run reads every source into the store. What it cannot read is named in the
// summary; it fails only if the store cannot be written or no source can be read.
func Run(ctx context.Context, options Options) (summary Summary, err error) {
	site, err := config.Load(options.Config)
	if err != nil {
		return Summary{}, err
	}
	if len(site.Sources) == 0 {
		return Summary{}, fmt.Errorf("%s has no [[source]] to collect from; add one, or run `flakeboard render` to show the store as it is", site.Path)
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

	j := newJob(site, writer, reporter)
	if err := j.collectAll(ctx); err != nil {
		return Summary{}, err
	}
	return j.finish()
}

func (j *job) collectAll(ctx context.Context) error {
	var unread []history.Omission
	for i, source := range j.config.Sources {
		err := j.collectInTurn(ctx, source, len(j.config.Sources)-i)
		_, storeFailed := errors.AsType[*store.Error](err)
		switch {
		case storeFailed:
			return err
		case errors.Is(ctx.Err(), context.Canceled):
			return fmt.Errorf("interrupted; what was collected is kept, and the next run goes on from there: %w", ctx.Err())
		case errors.Is(err, errOutOfTime):
			j.omit(history.Omission{Source: source.Name, Reason: err.Error()})
		case err != nil:
			unread = append(unread, history.Omission{Source: source.Name, Reason: j.clean(err.Error())})
		}
	}
	var errs []error
	for _, omission := range unread {
		if len(unread) == len(j.config.Sources) {
			errs = append(errs, errors.New(omission.String()))
		} else {
			j.omit(omission)
		}
	}
	return errors.Join(errs...)
}

var errOutOfTime = errors.New("stopped at --max-time; the newest builds came first, and later runs fill in the older ones")

// collectInTurn gives a source its share of the time that is left, so that a large one cannot starve the others.
func (j *job) collectInTurn(ctx context.Context, source config.Source, sourcesLeft int) error {
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/time.Duration(sourcesLeft))
		defer cancel()
	}
	err := j.collectSource(ctx, source)
	if _, storeFailed := errors.AsType[*store.Error](err); err != nil && !storeFailed && ctx.Err() != nil {
		return errOutOfTime
	}
	return err
}

// collectSource returns an error only if the source as a whole cannot be read, the context ends or the store fails.
func (j *job) collectSource(ctx context.Context, source config.Source) error {
	switch source.Type {
	case config.BuildbotSource:
		return j.collectBuildbot(ctx, source)
	case config.FilesSource:
		return j.collectFiles(ctx, source)
	case config.IssuesSource:
		return j.collectIssues(ctx, source)
	case config.SampleSource:
		return j.collectSample(ctx, source)
	}
	return fmt.Errorf("unknown type of source %q", source.Type)
}
