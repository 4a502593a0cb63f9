package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/httpclient"
)

// jobLog is a log that was asked for.
type jobLog struct {
	// content is nil once it has been released.
	content []byte
	// uploaded holds the ids of the artifacts that the job uploaded.
	uploaded []int64
	err      error
}

// Reports implements hosted.Jobs.
func (r *runReader) Reports(ctx context.Context, asked hosted.Job) (files []hosted.File, err error) {
	j := r.byKey[asked.ID]
	for _, a := range r.artifacts {
		if a.expired || !a.mayBeFrom(j) {
			continue
		}
		if a.size > httpclient.MaxReply {
			r.noteTooLarge(a)
			continue
		}
		if owns, err := r.owns(ctx, j, a); err != nil {
			return nil, err
		} else if !owns {
			continue
		}
		switch content, err := r.fetch(ctx, r.actions.DownloadArtifact, a.id, a.accept); {
		case err == nil:
			// An artifact's name may change with each run, so it does not name the step.
			files = append(files, hosted.File{Name: a.name, Step: "log", Content: content})
		case errors.Is(err, httpclient.ErrTooLarge):
			r.noteTooLarge(a)
		case !errors.Is(err, hosted.ErrGone):
			return nil, fmt.Errorf("the artifact %s: %w", a.name, err)
		}
	}
	return files, nil
}

// noteTooLarge names an artifact that is not read. It is probably a package, unless the key artifacts chooses it.
func (r *runReader) noteTooLarge(a *artifact) {
	reason := fmt.Sprintf("it is over %d MiB and was not read; if it holds test reports, upload them as a separate artifact",
		httpclient.MaxReply>>20)
	r.progress.Note("the artifact "+a.steadyName(), reason, len(r.config.Artifacts) == 0)
}

// Log implements hosted.Jobs. It returns one part for each step of the workflow.
func (r *runReader) Log(ctx context.Context, asked hosted.Job) (parts []hosted.File, err error) {
	if asked.MadeUp {
		return nil, nil
	}
	j := r.byKey[asked.ID]
	log := r.logs[j]
	if log == nil || log.err == nil && log.content == nil {
		log = r.fetchLog(ctx, j)
	}
	if log.err != nil {
		return nil, log.err
	}
	for _, text := range logSteps(log.content) {
		parts = append(parts, hosted.File{Content: text})
	}
	r.release(j)
	return parts, nil
}

func (r *runReader) fetchLog(ctx context.Context, j *job) *jobLog {
	log := &jobLog{}
	if content, err := r.fetch(ctx, r.actions.GetWorkflowJobLogs, j.id, acceptLog); err != nil {
		log.err = err
	} else {
		log.content, log.uploaded = content, uploadedIn(content)
	}
	r.logs[j] = log
	r.keptBytes += len(log.content)
	return log
}

// release frees the content of a job's log.
func (r *runReader) release(j *job) {
	if log := r.logs[j]; log != nil {
		r.keptBytes -= len(log.content)
		log.content = nil
	}
}

// fetch downloads a log or an artifact. GitHub answers 410 for what has expired. A 404 may pass, so it is not
// believed at once.
func (r *runReader) fetch(ctx context.Context, locate locator, id int64, accept func([]byte) error) ([]byte, error) {
	content, err := r.download(ctx, locate, id, accept)
	isMissing := httpclient.HasStatus(err, http.StatusNotFound) || errors.Is(err, errEmpty)
	switch {
	case isMissing && r.progress.Awaits(fmt.Sprint(id)):
		return nil, fmt.Errorf("%w: %w", hosted.ErrAwaited, err)
	case isMissing, httpclient.HasStatus(err, http.StatusGone):
		return nil, hosted.ErrGone
	}
	return content, err
}
