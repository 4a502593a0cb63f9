package hosted

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"flakeboard/internal/format/input"
	"flakeboard/internal/history"
	"flakeboard/internal/source/httpclient"
)

// logPatience is how long after a job a log that is not found may still appear.
const logPatience = 3 * 24 * time.Hour

// results are what a job's reports or its log hold.
type results struct {
	steps []history.Step
	// digest is that of the first report.
	digest string
	// faults say what could not be read, and never will be.
	faults []string
	pruned bool
}

func (found results) stepsOf(job Job) []history.Step {
	steps := found.steps
	if found.pruned {
		steps = append(steps, history.Step{Name: "log", Coverage: history.Pruned})
	}
	for i := range steps {
		steps[i].Origin, steps[i].Attempt = fmt.Sprintf("%s.%d", job.ID, i), job.Attempt-1
		if job.Shard != "" {
			steps[i].Name += " " + job.Shard
		}
	}
	return steps
}

// read returns the results in a job's reports or, if they hold none or are damaged, those in its log.
func (r *runFetcher) read(ctx context.Context, job Job) (results, error) {
	files, err := r.jobs.Reports(ctx, job)
	if err != nil && !errors.Is(err, ErrGone) {
		return results{}, err
	}
	reported := r.gather(job, files)
	if len(reported.steps) > 0 && len(reported.faults) == 0 {
		return reported, nil
	}
	logged, err := r.readLog(ctx, job)
	if err != nil || len(logged.steps) > 0 || len(reported.faults) == 0 {
		return logged, err
	}
	reported.pruned = logged.pruned && len(reported.steps) == 0
	return reported, nil
}

func (r *runFetcher) readLog(ctx context.Context, job Job) (results, error) {
	parts, err := r.jobs.Log(ctx, job)
	switch {
	case errors.Is(err, ErrGone), errors.Is(err, ErrMissing) && time.Since(cmp.Or(job.End, r.run.Created)) > logPatience:
		return results{pruned: true}, nil
	case errors.Is(err, httpclient.ErrTooLarge):
		return results{faults: []string{fmt.Sprintf("the log: %v; make the job upload its test reports", err)}}, nil
	case err != nil:
		return results{}, fmt.Errorf("the log: %w", err)
	}
	return r.gather(job, parts), nil
}

// gather reads the files of one job. A step is named after its report, or else "log".
func (r *runFetcher) gather(job Job, files []File) (found results) {
	var documents []input.Document
	for _, file := range files {
		name := cmp.Or(file.Name, "log")
		if file.Fault != "" {
			found.faults = append(found.faults, name+": "+file.Fault)
			continue
		}
		members := r.reader.Read(name, bytes.NewReader(file.Content))
		if r.matcher != nil && r.matcher.IsCopy(job, file, members) {
			continue
		}
		for _, doc := range members {
			for i := range doc.Report.Steps {
				doc.Report.Steps[i].Name = r.sink.Clean(cmp.Or(doc.Member, file.Step, name))
				found.digest = cmp.Or(found.digest, doc.Digest)
			}
			// An archive holds all kinds of files. Only a fault in a report, or in the archive itself, matters.
			if len(doc.Faults) > 0 && (doc.Report.Format != "" || doc.Member == "") {
				found.faults = append(found.faults, fmt.Sprintf("%s: %v", cmp.Or(doc.Member, name), doc.Faults[0]))
			}
			documents = append(documents, doc)
		}
	}
	found.steps = input.Steps(documents)
	return found
}
