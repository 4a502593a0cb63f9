package jenkins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"flakeboard/internal/format/jenkinsdata"
	"flakeboard/internal/history"
	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/httpclient"
)

// jobs are the builders of one build: the job itself, its stages that stand for platforms, or its configurations.
type jobs struct {
	*service
	list []hosted.Job
	// reports holds, by the job's ID, the reports that were already fetched to find the stages.
	reports map[string][]hosted.File
}

// Open implements hosted.Service.
func (s *service) Open(ctx context.Context, run hosted.Run) (hosted.Jobs, error) {
	listed := s.listed[run.ID]
	j := &jobs{service: s, reports: map[string][]hosted.File{}}
	for _, child := range listed.Runs {
		// After a partial rebuild, a matrix build also lists the runs of earlier builds.
		if name := ownerOf(child.URL); child.Number == listed.Number {
			address := fmt.Sprintf("%s%s/%d/", listed.jobURL, url.PathEscape(name), child.Number)
			j.add(listed, child, listed.described.Builder+"/"+name, address, jenkinsdata.ResultOf(child.Result))
		}
	}
	if listed.Runs != nil {
		return j, nil
	}
	stages, files, err := s.fetchReport(ctx, run.URL)
	if err != nil {
		return nil, err
	}
	if len(stages) == 0 {
		j.reports[listed.described.Builder] = files
		j.add(listed, listed.build, listed.described.Builder, run.URL, listed.described.Result)
	}
	for i, place := range jenkinsdata.Place(listed.described, stages, s.isBuilder) {
		if j.reports[place.Builder] == nil {
			j.add(listed, listed.build, place.Builder, run.URL, place.Result)
		}
		j.reports[place.Builder] = append(j.reports[place.Builder], files[i])
	}
	return j, nil
}

func (j *jobs) add(parent listedBuild, b build, builder, address string, result history.Result) {
	record := b.record()
	j.list = append(j.list, hosted.Job{
		ID: builder, Builder: history.Builder{Name: builder}, OtherName: parent.described.Builder, Attempt: 1,
		Start: record.Start, End: record.Start.Add(record.Duration), Result: result, Worker: record.Worker, URL: address,
	})
}

func (s *service) isBuilder(name string) bool {
	if !s.isStored[name] {
		builds, _ := s.sink.StoredBuilds(s.sink.Clean(name)) // If the store fails, the sink ends the collection.
		s.isStored[name] = len(builds) > 0
	}
	return s.isStored[name]
}

// ownerOf returns the configuration or module in a build's address: "os=linux" for "…/job/shop/os=linux/12/".
func ownerOf(address string) string {
	return jenkinsdata.Unescape(path.Base(path.Dir(strings.TrimSuffix(address, "/"))))
}

// fetchReport returns a build's stages, and a file for each stage. A build without a test report has neither.
func (s *service) fetchReport(ctx context.Context, address string) (stages []jenkinsdata.Stage, files []hosted.File, err error) {
	found, err := getJSON[report](ctx, s, address+"testReport/", reportFields)
	switch {
	case httpclient.HasStatus(err, http.StatusNotFound):
		return nil, nil, nil
	case errors.Is(err, httpclient.ErrTooLarge):
		return nil, []hosted.File{{Name: "tests", Fault: err.Error() + "; read the job's folder with a files source"}}, nil
	case err != nil:
		return nil, nil, fmt.Errorf("the test report at %s: %w", address, err)
	}
	stages, suites := found.byStage()
	for _, stage := range stages {
		files = append(files, hosted.File{Name: cmp.Or(stage.Name, "tests"), Content: asFile(suites[stage.Name])})
	}
	return stages, files, nil
}

// List implements hosted.Jobs.
func (j *jobs) List() []hosted.Job { return j.list }

// Reports implements hosted.Jobs.
func (j *jobs) Reports(ctx context.Context, job hosted.Job) (files []hosted.File, err error) {
	files, isFetched := j.reports[job.ID]
	if !isFetched {
		_, files, err = j.fetchReport(ctx, job.URL)
	}
	return files, err
}

// Log implements hosted.Jobs.
func (j *jobs) Log(ctx context.Context, job hosted.Job) ([]hosted.File, error) {
	log, err := j.getLog(ctx, job.URL)
	if httpclient.HasStatus(err, http.StatusNotFound) {
		return nil, hosted.ErrMissing
	} else if err != nil {
		return nil, err
	}
	return []hosted.File{{Content: log}}, nil
}
