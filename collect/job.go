package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/analysis/prepare/timeline"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/store"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/progress"
	"flakeboard/internal/text/secret"
)

// job is one collection.
type job struct {
	site     *config.Config
	store    *store.Writer
	progress *progress.Reporter
	masker   *secret.Masker
	// stop ends the collection's context.
	stop context.CancelFunc

	mu        sync.Mutex
	storeErr  error
	summary   Summary
	omissions []history.Omission
}

// stopOn ends the collection at an error of the store, since no source can go on after one.
func (j *job) stopOn(err error) error {
	if err != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.storeErr = cmp.Or(j.storeErr, err)
		j.stop()
	}
	return err
}

// collectAll runs the sources in turn. One that fails is only left out, unless all do.
func (j *job) collectAll(ctx context.Context) error {
	const outOfTime = "stopped at --max-time; the newest builds came first, and later runs fill in the older ones"
	var errs []error
	// A clone is read back to the oldest build, so it comes last. It has no builds, so it cannot make up for the others.
	isGit := func(s config.Source) bool { return s.Type == config.GitSource }
	others := slices.DeleteFunc(slices.Clone(j.site.Sources), isGit)
	clones := slices.DeleteFunc(slices.Clone(j.site.Sources), func(s config.Source) bool { return !isGit(s) })
	for i, settings := range slices.Concat(others, clones) {
		marks, err := j.store.Marks(settings.Name)
		if err != nil {
			return err
		}
		sink := &sink{job: j, source: settings.Name, marks: marks}
		// Each source gets its share of the time that is left, so that a large one cannot starve the others.
		share, cancel := source.ShareOfTime(ctx, len(j.site.Sources)-i)
		err = newSource(j.site, settings).Collect(share, sink)
		timeIsUp := share.Err() != nil
		cancel()
		switch {
		case j.storeErr != nil:
			return j.storeErr
		case errors.Is(ctx.Err(), context.Canceled):
			return fmt.Errorf("interrupted; what was collected is kept, and the next run goes on from there: %w",
				ctx.Err())
		case err != nil && timeIsUp:
			sink.Omit(history.Omission{Reason: outOfTime})
		case err != nil:
			sink.Omit(history.Omission{Reason: err.Error()})
			errs = append(errs, fmt.Errorf("source %s: %s", settings.Name, sink.Clean(err.Error())))
		}
		if len(errs) == i+1 && len(errs) == cmp.Or(len(others), len(clones)) {
			return errors.Join(errs...)
		}
	}
	return nil
}

// finish stores and tells what was left out, and drops old output.
func (j *job) finish() (Summary, error) {
	j.store.Keep()
	if err := j.omitUnreadBuilders(); err != nil {
		return Summary{}, err
	}
	slices.SortFunc(j.omissions, func(a, b history.Omission) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Subject, b.Subject),
			cmp.Compare(a.Reason, b.Reason))
	})
	omissions := slices.Compact(j.omissions)
	if err := j.store.SetOmissions(omissions); err != nil {
		return Summary{}, err
	}
	misdated, err := j.checkTimes(time.Now())
	if err != nil {
		return Summary{}, err
	}
	var assumed, harmless []string
	for _, omission := range slices.Concat(omissions, misdated) {
		switch {
		case omission.Assumed:
			assumed = append(assumed, omission.String())
		case omission.Harmless:
			harmless = append(harmless, omission.String())
		default:
			j.summary.LeftOut = append(j.summary.LeftOut, omission.String())
		}
	}
	j.sayFirst(10, "Assumed", assumed)
	j.sayFirst(5, "Passed over", harmless)
	j.sayFirst(50, "Left out", j.summary.LeftOut)

	if days := j.site.FailureOutput.KeepDays; days > 0 {
		dropped, err := j.store.DropOldOutput(time.Duration(days)*24*time.Hour, prepare.Builds(j.site))
		if err != nil {
			return Summary{}, err
		} else if dropped > 0 {
			j.progress.Say("Dropped %s older than %s.", plain.Count(dropped, "failure output"),
				plain.Count(days, "day"))
		}
	}
	return j.summary, nil
}

// omitUnreadBuilders names the builders that may use a runner that we do not read, and would seem never to fail a test.
func (j *job) omitUnreadBuilders() error {
	// Where tests are read, a few red builds may well have failed to compile.
	const manyRed = 5
	builders, err := j.store.UnreadBuilders()
	for _, b := range builders {
		isWanted := func(s config.Source) bool { return s.Name == b.Source && !s.Exclude.Match(b.Name) }
		if !slices.ContainsFunc(j.site.Sources, isWanted) || b.HasTests && b.RedBuilds < manyRed {
			continue
		}
		reason := "its red builds hold no test failure that can be read; " +
			"have its runner print or upload JUnit XML or, if it runs no tests, exclude it"
		j.omissions = append(j.omissions,
			history.Omission{Source: b.Source, Subject: b.Name, Reason: reason, Harmless: true})
	}
	return err
}

func (j *job) sayFirst(limit int, label string, lines []string) {
	for _, line := range lines[:min(limit, len(lines))] {
		j.progress.Say("%s: %s", label, line)
	}
	if more := len(lines) - limit; more > 0 {
		j.progress.Say("%s: %s more, which the site lists.", label, plain.Number(more))
	}
}

// checkTimes records which builds claim to start after now. If the collection changed the store, it returns a note on
// each time that the site will replace.
func (j *job) checkTimes(now time.Time) ([]history.Omission, error) {
	starts, err := j.store.StartsAfter(now)
	if err != nil {
		return nil, err
	}
	if err := j.store.SetFutureStart(timeline.FutureStart(starts, now)); err != nil || !j.store.Changed() {
		return nil, err
	}
	return j.store.Assumptions(prepare.Builds(j.site))
}
