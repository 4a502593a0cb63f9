package collect

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/store"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/progress"
	"flakeboard/internal/text/secret"
)

// job is what the sources of one collection share. Its methods are safe for concurrent use.
type job struct {
	config   *config.Config
	store    *store.Writer
	progress *progress.Reporter
	masker   *secret.Masker

	mu        sync.Mutex
	summary   Summary
	omissions []history.Omission
}

func newJob(site *config.Config, writer *store.Writer, reporter *progress.Reporter) *job {
	var credentials []string
	for _, source := range site.Sources {
		login := strings.TrimSpace(os.Getenv(source.LoginEnv))
		_, password, _ := strings.Cut(login, ":")
		credentials = append(credentials, strings.TrimSpace(os.Getenv(source.TokenEnv)), login, password)
	}
	credentials = slices.DeleteFunc(credentials, func(s string) bool { return s == "" })
	return &job{
		config: site, store: writer, progress: reporter,
		masker:  secret.NewMasker(site.FailureOutput.Mask, credentials...),
		summary: Summary{Store: site.Store},
	}
}

// clean makes a line of outside text fit for the store and for a message.
func (j *job) clean(text string) string { return j.masker.Mask(plain.Line(text)) }

// put masks and signs a build's failures, and stores it. Call it from the goroutine that read the build.
func (j *job) put(entry store.Entry) error {
	build := entry.Build
	for _, field := range []*string{&build.Branch, &build.Revision, &build.Change, &build.Worker, &build.URL} {
		*field = j.clean(*field)
	}
	failed := map[string]bool{}
	for _, step := range build.Steps {
		for i := range step.Failures {
			f := &step.Failures[i]
			f.Output = j.masker.Mask(f.Output)
			f.Signature = signature.Of(f.Test, f.Kind, f.Output)
			failed[f.Test] = true
		}
	}
	changed, err := j.store.Put(entry)
	if err != nil || !changed {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.summary.Builds++
	j.summary.Failures += len(failed)
	return nil
}

// putIssues stores issues that are already masked and merged with the stored ones.
func (j *job) putIssues(issues []history.Issue) error {
	changed, err := j.store.PutIssues(issues)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.summary.Issues += changed
	return err
}

// omit lists something that was left out. The list is made anew by each
// collection, so a source names again what is still left out.
func (j *job) omit(omission history.Omission) {
	omission.Subject, omission.Reason = j.clean(omission.Subject), j.clean(omission.Reason)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.omissions = append(j.omissions, omission)
}

// finish stores and tells what was left out, and drops old output.
func (j *job) finish() (Summary, error) {
	j.store.Keep()
	slices.SortFunc(j.omissions, func(a, b history.Omission) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Reason, b.Reason))
	})
	omissions := slices.Compact(j.omissions)
	if err := j.store.SetOmissions(omissions); err != nil {
		return Summary{}, err
	}
	var harmless []string
	for _, omission := range omissions {
		if omission.Harmless {
			harmless = append(harmless, omission.String())
		} else {
			j.summary.LeftOut = append(j.summary.LeftOut, omission.String())
		}
	}
	j.sayFirst(5, "Passed over", harmless)
	j.sayFirst(50, "Left out", j.summary.LeftOut)

	if days := j.config.FailureOutput.KeepDays; days > 0 {
		dropped, err := j.store.DropOldOutput(time.Duration(days) * 24 * time.Hour)
		if err != nil {
			return Summary{}, err
		} else if dropped > 0 {
			j.progress.Say("Dropped %s older than %s.", plain.Count(dropped, "failure output"), plain.Count(days, "day"))
		}
	}
	return j.summary, nil
}

func (j *job) sayFirst(limit int, label string, lines []string) {
	for _, line := range lines[:min(limit, len(lines))] {
		j.progress.Say("%s: %s", label, line)
	}
	if more := len(lines) - limit; more > 0 {
		j.progress.Say("%s: %s more, which the site lists.", label, plain.Number(more))
	}
}
