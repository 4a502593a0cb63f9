package buildkite

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	api "github.com/buildkite/go-buildkite/v4"

	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/hosted/restapi"
	"flakeboard/internal/source/httpclient"
)

// buildJobs implements hosted.Jobs.
type buildJobs struct {
	*pipeline
	number string
	// reports holds each job's artifacts that look like reports. It is nil until they are listed.
	reports map[string][]api.Artifact
}

// List implements hosted.Jobs.
func (b *buildJobs) List() []hosted.Job { return b.jobs[b.number] }

// Log implements hosted.Jobs. The readers of logs remove Buildkite's timestamps.
func (b *buildJobs) Log(ctx context.Context, job hosted.Job) ([]hosted.File, error) {
	log, err := b.client.Log(ctx, b.jobAddress(job.ID)+"/log.txt")
	return []hosted.File{{Content: log}}, err
}

func (b *buildJobs) jobAddress(id string) string {
	return b.buildsAddress() + "/" + b.number + "/jobs/" + url.PathEscape(id)
}

// Reports implements hosted.Jobs.
func (b *buildJobs) Reports(ctx context.Context, job hosted.Job) (files []hosted.File, err error) {
	if b.reports == nil {
		if err := b.listReports(ctx); err != nil {
			return nil, fmt.Errorf("the artifacts: %w", err)
		}
	}
	room := int64(httpclient.MaxReply)
	for _, artifact := range b.reports[job.ID] {
		file := hosted.File{Name: artifact.Path}
		if artifact.FileSize > room {
			file.Fault = "the job's reports are over 128 MiB; upload them gzipped"
		} else if file, err = b.download(ctx, artifact); err != nil {
			return nil, fmt.Errorf("%s: %w", artifact.Path, err)
		}
		files, room = append(files, file), room-int64(len(file.Content))
	}
	return files, nil
}

func (b *buildJobs) download(ctx context.Context, artifact api.Artifact) (hosted.File, error) {
	address := b.jobAddress(artifact.JobID) + "/artifacts/" + url.PathEscape(artifact.ID) + "/download"
	content, err := b.client.Download(ctx, address, func(body []byte) bool {
		if artifact.SHA1 == "" && artifact.FileSize == 0 {
			return !restapi.IsMessage(body)
		}
		return int64(len(body)) == artifact.FileSize || fmt.Sprintf("%x", sha1.Sum(body)) == artifact.SHA1
	})
	isLost := errors.Is(err, restapi.ErrPrivateStorage) || errors.Is(err, httpclient.ErrTooLarge)
	if isLost || httpclient.HasStatus(err, http.StatusNotFound, http.StatusGone) {
		return hosted.File{Name: artifact.Path, Fault: fmt.Sprintf("it cannot be downloaded (%v); print the results in the log too", err)}, nil
	}
	return hosted.File{Name: artifact.Path, Content: content}, err
}

// listReports lists the artifacts of all jobs at once, which takes fewer requests.
func (b *buildJobs) listReports(ctx context.Context) error {
	artifacts, err := restapi.List(func(a api.Artifact) string { return a.ID }, func(page int) ([]api.Artifact, bool, error) {
		options := &api.ArtifactListOptions{ListOptions: api.ListOptions{Page: page, PerPage: restapi.PerPage}}
		listed, reply, err := b.library.Artifacts.ListByBuild(ctx, b.organization, b.slug, b.number, options)
		return listed, err == nil && reply.NextPage != 0, err
	})
	if err != nil {
		return err
	}
	b.reports = map[string][]api.Artifact{}
	for _, artifact := range artifacts {
		if artifact.State == "finished" && looksLikeReport(artifact.Path) {
			b.reports[artifact.JobID] = append(b.reports[artifact.JobID], artifact)
		}
	}
	return nil
}

var (
	reportName   = regexp.MustCompile(`(?i)(\.(xml|trx|tap)|(test|report|result|junit|spec|ctrf|allure).*\.(jsonl?|zip|tar|tgz))(\.gz)?$`)
	coverageName = regexp.MustCompile(`(?i)(^|[/\\])(coverage|cobertura|jacoco|clover)[^/\\]*$`)
)

func looksLikeReport(path string) bool {
	return reportName.MatchString(path) && !coverageName.MatchString(path)
}
