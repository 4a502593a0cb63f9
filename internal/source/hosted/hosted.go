// Package hosted collects from a CI service that has runs, jobs, reports and logs. A source only speaks its
// service's API, through Service. This package decides what to fetch, reads it, stores it, and resumes.
package hosted

import (
	"context"
	"errors"
	"time"

	"flakeboard/internal/history"
)

// Service is the API of one project on a CI service. Its methods are called one at a time.
type Service interface {
	// ListRuns returns the runs that were created from a time on, newest first, finished or not.
	ListRuns(ctx context.Context, since time.Time) ([]Run, error)
	// Open lists a run's jobs. It returns ErrGone if the run was deleted, or started again, since it was listed.
	Open(ctx context.Context, run Run) (Jobs, error)
	// AccessAdvice tells the user which token or login the service needs.
	AccessAdvice() string
}

// Jobs are the jobs of one run.
type Jobs interface {
	// List returns every attempt at every job that has run.
	List() []Job
	// Reports returns the files that may hold a job's test results. A file may be an archive.
	Reports(ctx context.Context, job Job) ([]File, error)
	// Log returns a job's log, whole or in parts. It is asked for only if the reports hold no results, or are damaged.
	Log(ctx context.Context, job Job) ([]File, error)
}

// Run is a pipeline, a workflow run or a numbered build: some jobs on one revision.
type Run struct {
	// ID is unique within the source. Number is the number that people see.
	ID, Number string
	Created    time.Time
	// Version is above zero, and rises whenever a job of the run is run again. A time of the last update will do.
	Version  int64
	Finished bool
	// Change names a pull request or a merge request. Branch is then its own branch.
	Branch, Revision, Change string
	URL                      string
	Commits                  []history.Commit
}

// Job is one attempt at a job.
type Job struct {
	// ID is unique within the run.
	ID string
	// Builder has the job's name, and any hints at its platform. Jobs with one name make one build.
	Builder history.Builder
	// OtherName, if it is set, also chooses the job in the keys builders and exclude.
	OtherName string
	// Shard tells apart the parallel jobs of one builder, as in "2/3". A retry of one shard says nothing about another shard.
	Shard string
	// Attempt starts at 1.
	Attempt     int
	Start, End  time.Time
	Result      history.Result
	Worker, URL string
	// MadeUp marks a job from Matcher.Unmatched. It makes a build only if it has results.
	MadeUp bool
}

// File is a report, an archive of reports, or a part of a log.
type File struct {
	Name    string
	Content []byte
	// Step, if it is set, names the step of a report that is in no archive. The default is Name.
	Step string
	// Fault, if it is set, says why the file can never be read, such as its size, and what the user can do.
	Fault string
}

var (
	// ErrGone means that the service has deleted something for good.
	ErrGone = errors.New("it has been deleted")
	// ErrIncomplete may come with the runs from ListRuns, if the source has told the user that some are not listed.
	ErrIncomplete = errors.New("some runs could not be listed")
	// ErrMissing means that a log was not found. A fresh log may still appear, so it is asked for again for some days.
	ErrMissing = errors.New("it was not found")
)

// RateLimitError ends a collection early, without a loss. Any method of a Service may return it.
type RateLimitError struct {
	// Message says when the limit ends, and what the user can do.
	Message string
}

func (e RateLimitError) Error() string { return e.Message }
