package github

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/format/input"
	"flakeboard/internal/history"
	"flakeboard/internal/source/httpclient"
)

// results are what a job's artifacts or its log hold.
type results struct {
	steps []history.Step
	// digest is that of the first report.
	digest string
	// faults say what could not be read, and never will be.
	faults []string
	pruned bool
}

// jobLog is a log that was fetched.
type jobLog struct {
	results
	uploaded []int64
	err      error
}

func (found results) stepsOf(j *job) []history.Step {
	steps := found.steps
	if found.pruned {
		steps = append(steps, history.Step{Name: "log", Coverage: history.Pruned})
	}
	for i := range steps {
		steps[i].Origin = fmt.Sprintf("%d.%d", j.id, i)
		steps[i].Attempt = j.attempt - 1
	}
	return steps
}

// read returns the results in a job's artifacts or, if they hold none or are damaged, those in its log.
func (r *runReader) read(ctx context.Context, j *job) (results, error) {
	uploaded, err := r.readArtifacts(ctx, j)
	if err != nil || len(uploaded.steps) > 0 && len(uploaded.faults) == 0 || j.isMadeUp() {
		return uploaded, err
	}
	log := r.log(ctx, j)
	switch {
	case log.err != nil:
		return results{}, log.err
	case len(log.steps) > 0, len(uploaded.faults) == 0:
		return log.results, nil
	}
	uploaded.pruned = log.pruned && len(uploaded.steps) == 0
	return uploaded, nil
}

func (r *runReader) readArtifacts(ctx context.Context, j *job) (results, error) {
	var documents []input.Document
	for _, a := range r.artifacts {
		if a.expired || a.size > httpclient.MaxReply || !a.mayBeFrom(j) {
			continue
		}
		if err := r.findOwner(ctx, a); err != nil {
			return results{}, err
		} else if a.owner != j {
			continue
		}
		content, err := r.download(ctx, r.actions.DownloadArtifact, a.id)
		if errors.Is(err, errGone) || errors.Is(err, httpclient.ErrTooLarge) {
			continue
		} else if err != nil {
			return results{}, fmt.Errorf("the artifact %s: %w", a.name, err)
		}
		if members := r.reader.Read(a.name, bytes.NewReader(content)); !r.repeatsEarlierJobs(j, a, members) {
			documents = append(documents, members...)
		}
	}
	return r.gather(documents, "an artifact"), nil
}

// findOwner settles which job uploaded an artifact: by its name and time, else by what the logs say, else by a guess.
func (r *runReader) findOwner(ctx context.Context, a *artifact) error {
	if a.asked {
		return nil
	}
	for _, c := range a.candidates {
		if a.certain || !r.isWanted(c.job) && r.logs[c.job] == nil {
			continue
		}
		// Another job's log may fail for good, and must not hold this one back.
		log := r.log(ctx, c.job)
		if slices.Contains(log.uploaded, a.id) {
			a.owner = c.job
			break
		}
		if a.owner == c.job && len(log.uploaded) > 0 {
			a.owner = nil
		}
	}
	a.asked = true
	return ctx.Err()
}

// repeatsEarlierJobs knows an artifact into which a closing job has gathered the reports of the jobs before it.
func (r *runReader) repeatsEarlierJobs(j *job, a *artifact, members []input.Document) bool {
	words := wordsOf(a.name)
	isMerged := slices.Contains(words, "merged") || slices.Contains(words, "combined")
	matrix, _, _ := strings.Cut(j.name, " (")
	return slices.ContainsFunc(r.jobs, func(earlier *job) bool {
		digest := r.mark.Jobs[earlier.id]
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

// log fetches and reads a job's log, once.
func (r *runReader) log(ctx context.Context, j *job) *jobLog {
	if r.logs[j] != nil {
		return r.logs[j]
	}
	log := &jobLog{}
	r.logs[j] = log
	content, err := r.download(ctx, r.actions.GetWorkflowJobLogs, j.id)
	switch {
	case errors.Is(err, errGone):
		log.pruned = true
	case errors.Is(err, httpclient.ErrTooLarge):
		log.faults = []string{fmt.Sprintf("the log: %v; have the job upload its reports as an artifact", err)}
	case err != nil:
		log.err = fmt.Errorf("the log: %w", err)
	default:
		var documents []input.Document
		for _, text := range logSteps(content) {
			documents = append(documents, r.reader.Read("log", bytes.NewReader(text))...)
		}
		log.results = r.gather(documents, "the log")
		log.uploaded = uploadedIn(content)
	}
	return log
}

// gather joins the documents of one job. A step is named after its file, or else "log".
func (r *runReader) gather(documents []input.Document, place string) (found results) {
	for _, doc := range documents {
		for i := range doc.Report.Steps {
			doc.Report.Steps[i].Name = cmp.Or(r.sink.Clean(doc.Member), "log")
			found.digest = cmp.Or(found.digest, doc.Digest)
		}
		// Artifacts hold all manner of files, and only a fault in a report, or in the archive itself, matters.
		if len(doc.Faults) > 0 && (doc.Report.Format != "" || doc.Member == "") {
			found.faults = append(found.faults, fmt.Sprintf("%s: %v", cmp.Or(doc.Member, place), doc.Faults[0]))
		}
	}
	found.steps = input.Steps(documents)
	return found
}
