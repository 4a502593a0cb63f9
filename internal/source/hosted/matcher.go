package hosted

import (
	"context"
	"errors"
	"slices"
	"time"

	"flakeboard/internal/format/input"
	"flakeboard/internal/source"
)

// ErrAwaited means that something is missing, and that Progress.Awaits says to ask for it again in the next collection.
var ErrAwaited = errors.New("it is missing")

// Matcher is for Jobs whose reports belong to the whole run, so that the source must match reports to jobs.
// Other sources need not implement it.
type Matcher interface {
	// Prepare is called once, before any report or log is asked for.
	Prepare(ctx context.Context, progress Progress) error
	// IsCopy reports whether a file only repeats the reports of other jobs. The documents are the file's content.
	IsCopy(job Job, file File, documents []input.Document) bool
	// Unmatched makes up a job for each report that fits no job. It is called when all real jobs are stored.
	Unmatched() []Job
	// Storing returns the source's own marks, which are stored together with a job's build.
	Storing(job Job) source.Marks
}

// Progress tells a Matcher what the store has of a run.
type Progress interface {
	// IsChosen reports whether the keys builders and exclude choose a job.
	IsChosen(job Job) bool
	// Digest returns the digest of a stored job's first report, which is empty if the job had no results.
	Digest(jobID string) (digest string, isStored bool)
	// Version is the last version of the run that was stored whole, or zero.
	Version() int64
	// Awaits notes that something is missing, and reports whether it may still appear. The key is unique in the run.
	Awaits(key string) bool
	// Note lists something that will never be read.
	Note(subject, reason string, harmless bool)
}

func (r *runFetcher) Digest(jobID string) (string, bool) {
	digest, isStored := r.mark.Jobs[jobID]
	return digest, isStored
}

func (r *runFetcher) Version() int64 { return r.mark.Version }

func (r *runFetcher) Note(subject, reason string, harmless bool) { r.note(subject, reason, harmless) }

func (r *runFetcher) Awaits(key string) bool {
	if r.mark.Missed == nil {
		r.mark.Missed = map[string]time.Time{}
	}
	if r.mark.Missed[key].IsZero() {
		r.mark.Missed[key] = time.Now().UTC()
	}
	return time.Since(r.mark.Missed[key]) < logPatience && time.Since(r.run.Created) < rerunTime
}

// postpone lists what could not be fetched. Something awaited is no sign of a server in trouble, so it counts as no fault.
func (r *runFetcher) postpone(ctx context.Context, subject string, err error) error {
	if !errors.Is(err, ErrAwaited) {
		return r.fault(ctx, subject, err)
	}
	r.omitForNow(subject, err)
	return r.put(source.Update{})
}

// prepare reports whether the run's jobs can be read now.
func (r *runFetcher) prepare(ctx context.Context) (isReady bool, err error) {
	if r.matcher == nil {
		return true, nil
	}
	switch err := r.matcher.Prepare(ctx, r); {
	case errors.Is(err, ErrAwaited): // A run may really have no jobs, so the user is not told.
		return false, r.put(source.Update{})
	case err != nil:
		return false, r.fault(ctx, "run "+r.run.Number, err)
	}
	return true, nil
}

// fetchUnmatched stores the reports that fit no job, and reports whether all are stored.
func (r *runFetcher) fetchUnmatched(ctx context.Context) (isWhole bool, err error) {
	if r.matcher == nil {
		return true, nil
	}
	jobs := r.matcher.Unmatched()
	for _, ofBuilder := range groupByBuilder(jobs) {
		if err := r.fetchBuild(ctx, ofBuilder); err != nil {
			return false, err
		}
	}
	return !slices.ContainsFunc(jobs, r.isMissing), nil
}
