package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/format/input"
	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/httpclient"
)

// owns reports whether a job uploaded an artifact. It fails if the answer depends on a log that could not be fetched.
func (r *runReader) owns(ctx context.Context, j *job, a *artifact) (bool, error) {
	if !a.asked && !a.certain {
		a.asked = true
		r.askLogs(ctx, a)
	}
	if a.doubt != nil && (a.owner == j || r.logs[j].mayComeLater()) {
		return false, fmt.Errorf("a log that may tell which job uploaded %s: %w", a.name, a.doubt)
	}
	return a.owner == j, nil
}

// askLogs looks for the log that names an artifact, likeliest job first. Without such a log, the guess stands.
// Excluded and cancelled jobs are asked too, so that their artifacts go to no other job.
func (r *runReader) askLogs(ctx context.Context, a *artifact) {
	for _, c := range a.candidates {
		log := r.logs[c.job]
		if log == nil {
			if log = r.fetchLog(ctx, c.job); !r.isWanted(c.job) || r.keptBytes > maxKeptLogs {
				r.release(c.job)
			}
		}
		switch {
		case slices.Contains(log.uploaded, a.id):
			a.owner, a.doubt = c.job, nil
			return
		case a.owner == c.job && len(log.uploaded) > 0:
			a.owner = nil
		case log.mayComeLater() && (c.running || !a.candidates[0].running):
			a.doubt = log.err
		}
	}
}

func (log *jobLog) mayComeLater() bool {
	return log != nil && log.err != nil && !errors.Is(log.err, hosted.ErrGone) && !errors.Is(log.err, httpclient.ErrTooLarge)
}

// IsCopy implements hosted.Matcher. It knows an artifact into which a closing job has gathered the reports of earlier jobs.
func (r *runReader) IsCopy(asked hosted.Job, file hosted.File, members []input.Document) bool {
	if file.Name == "" { // It is a part of a log.
		return false
	}
	j := r.byKey[asked.ID]
	words := wordsOf(file.Name)
	isMerged := slices.Contains(words, "merged") || slices.Contains(words, "combined")
	matrix, _, _ := strings.Cut(j.name, " (")
	return slices.ContainsFunc(r.jobs, func(earlier *job) bool {
		digest, _ := r.progress.Digest(earlier.key())
		if digest == "" || earlier.end.After(j.start) || earlier.name == j.name ||
			strings.HasPrefix(earlier.name, matrix+" (") {
			return false
		}
		// Two runs may write the same report, but not if it tells the time.
		return isMerged || slices.ContainsFunc(members, func(doc input.Document) bool {
			return doc.Digest == digest && (len(members) > 1 || !doc.Report.Start.IsZero())
		})
	})
}

// varyingPart is an id or a hash in an artifact's name.
var varyingPart = regexp.MustCompile(`[-_. ]*\b(?:\d{6,}|[0-9a-f]{40})\b`)

func (a *artifact) steadyName() string { return varyingPart.ReplaceAllString(a.name, "") }

// Unmatched implements hosted.Matcher. It makes up a job for each artifact that fits no single job, unless a possible
// uploader has shown results. That job has the artifact's name, and the negative of its id.
func (r *runReader) Unmatched() (jobs []hosted.Job) {
	isAccountedFor := func(c candidate) bool {
		digest, _ := r.progress.Digest(c.key())
		return digest != "" || !r.isReadable(c.job)
	}
	for _, a := range r.artifacts {
		isNew := slices.ContainsFunc(a.candidates, func(c candidate) bool { return r.isNew(c.job) })
		if a.owner != nil || !isNew || slices.ContainsFunc(a.candidates, isAccountedFor) {
			continue
		}
		a.asked, a.doubt = true, nil
		name := cmp.Or(r.sink.Clean(a.steadyName()), r.run.workflow)
		a.owner = &job{id: -a.id, name: name, start: cmp.Or(a.created, r.run.created), url: r.run.url}
		for _, c := range a.candidates {
			a.owner.attempt = max(a.owner.attempt, c.attempt)
		}
		r.byKey[a.owner.key()] = a.owner
		jobs = append(jobs, r.hostedJob(r.run, a.owner))
	}
	slices.SortStableFunc(jobs, func(a, b hosted.Job) int { return cmp.Compare(a.Attempt, b.Attempt) })
	return jobs
}
