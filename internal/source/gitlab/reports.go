package gitlab

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/hosted/restapi"
	"flakeboard/internal/source/httpclient"
)

// maxUnpacked is the most bytes in a job's JUnit reports. GitLab itself reads only 100 MB.
const maxUnpacked = 1 << 30

// Reports implements hosted.Jobs.
func (j *pipelineJobs) Reports(ctx context.Context, job hosted.Job) ([]hosted.File, error) {
	listed := j.byID[job.ID]
	if listed.ErasedAt != nil {
		return nil, hosted.ErrGone
	}
	advice := "its JUnit report could not be downloaded; list the report in artifacts:paths too, and keep the artifacts under 128 MiB"
	for _, route := range []struct{ fileType, path string }{{"junit", "artifacts?file_type=junit"}, {"archive", "artifacts"}} {
		// A job lists at least its log, so an empty list says nothing about its reports.
		if len(listed.Artifacts) > 0 && !hasArtifact(listed, route.fileType) {
			continue
		}
		var files []hosted.File
		_, err := j.client.Download(ctx, j.addressOf(job, route.path), func(body []byte) bool {
			files = reportFiles(body)
			return files != nil
		})
		// A server that does not know file_type sends the archive, or else one of these statuses.
		isAbsent := httpclient.HasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusGone)
		if !isAbsent && !errors.Is(err, httpclient.ErrTooLarge) {
			return files, err
		}
	}
	if slices.ContainsFunc(listed.Artifacts, func(artifact api.JobArtifact) bool { return artifact.FileType == "junit" }) {
		return []hosted.File{{Name: "artifacts", Fault: advice}}, nil
	}
	return nil, nil
}

// hasArtifact reports whether a job has an artifact of this type that is small enough to download.
func hasArtifact(job *api.Job, fileType string) bool {
	return slices.ContainsFunc(job.Artifacts, func(artifact api.JobArtifact) bool {
		return artifact.FileType == fileType && artifact.Size <= httpclient.MaxReply
	})
}

func (p *project) addressOf(job hosted.Job, path string) string {
	return fmt.Sprintf("%s/api/v4/projects/%s/jobs/%s/%s", p.config.GitLab.URL, url.PathEscape(p.config.GitLab.Project), job.ID, path)
}

// reportFiles returns nil unless a download is a whole zip, whole gzip data, or XML that was unpacked on its way.
func reportFiles(body []byte) []hosted.File {
	if bytes.HasPrefix(body, []byte("\x1f\x8b")) {
		return gzipMembers(body)
	}
	if _, err := zip.NewReader(bytes.NewReader(body), int64(len(body))); err == nil {
		return []hosted.File{{Name: "artifacts.zip", Content: body}}
	}
	if bytes.Contains(body, []byte("<testsuite")) && !restapi.IsMessage(body) {
		return []hosted.File{{Name: "junit.xml", Content: body}}
	}
	return nil
}

// gzipMembers splits the reports of one job, which the runner packs one after another. They stay packed.
func gzipMembers(body []byte) (files []hosted.File) {
	var member gzip.Reader
	room := int64(maxUnpacked)
	for rest := bytes.NewReader(body); rest.Len() > 0; {
		start := len(body) - rest.Len()
		if member.Reset(rest) != nil {
			return nil
		}
		member.Multistream(false)
		size, err := io.Copy(io.Discard, io.LimitReader(&member, room))
		if room -= size; err != nil {
			return nil
		} else if room == 0 {
			return []hosted.File{{Name: "junit.xml", Fault: "the reports unpack to over 1 GiB; leave the output of passed tests out"}}
		}
		name := cmp.Or(member.Name, fmt.Sprintf("junit-%d.xml", len(files)+1))
		files = append(files, hosted.File{Name: name, Content: body[start : len(body)-rest.Len()]})
	}
	return files
}
