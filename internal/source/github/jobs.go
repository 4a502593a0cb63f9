package github

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	api "github.com/google/go-github/v93/github"

	"flakeboard/internal/history"
	"flakeboard/internal/source/hosted"
)

// job is one attempt at a job.
type job struct {
	id      int64
	attempt int
	// name is the job's own, with its labels if another job of the run differs from it only in those.
	name        string
	labels      []string
	start, end  time.Time
	result      history.Result
	worker, url string
	// uploads means that one of its steps is named as if it uploads something.
	uploads bool
}

// jobsOf returns the jobs that have run, in the order of their attempts and starts.
func (c *collector) jobsOf(r *run, listed []*api.WorkflowJob) (jobs []*job, rerunning bool) {
	for _, one := range listed {
		rerunning = rerunning || one.GetRunAttempt() > int64(r.attempt)
		if one.GetConclusion() != "" && one.GetConclusion() != "skipped" {
			jobs = append(jobs, c.newJob(r, one))
		}
	}
	addLabelsToSharedNames(jobs)
	slices.SortFunc(jobs, func(a, b *job) int {
		return cmp.Or(cmp.Compare(a.attempt, b.attempt), a.start.Compare(b.start), cmp.Compare(a.id, b.id))
	})
	return withoutCopies(jobs), rerunning
}

func (c *client) jobsOfAllAttempts(ctx context.Context, r *run) ([]*api.WorkflowJob, error) {
	total := 0
	jobs, err := eachPage(c, func(page api.ListOptions) ([]*api.WorkflowJob, int, *api.Response, error) {
		options := &api.ListWorkflowJobsOptions{Filter: "all", ListOptions: page}
		list, reply, err := c.actions.ListWorkflowJobs(ctx, c.owner, c.repo, r.id, options)
		total = max(total, list.GetTotalCount())
		return list.GetJobs(), total, reply, err
	})
	if err == nil && len(jobs) < total {
		return nil, fmt.Errorf("the list has only %d of %d jobs", len(jobs), total)
	}
	if r.attempt == 1 || !slices.ContainsFunc(jobs, func(j *api.WorkflowJob) bool { return j.RunAttempt == nil }) {
		return jobs, err
	}
	// The API does not promise to tell a job's attempt.
	jobs = nil
	for attempt := int64(1); attempt <= int64(r.attempt); attempt++ {
		listed, err := eachPage(c, func(page api.ListOptions) ([]*api.WorkflowJob, int, *api.Response, error) {
			list, reply, err := c.actions.ListWorkflowJobsAttempt(ctx, c.owner, c.repo, r.id, attempt, &page)
			return list.GetJobs(), list.GetTotalCount(), reply, err
		})
		if err != nil {
			return nil, err
		}
		for _, one := range listed {
			one.RunAttempt = new(attempt)
		}
		jobs = append(jobs, listed...)
	}
	return jobs, nil
}

func (c *collector) newJob(r *run, listed *api.WorkflowJob) *job {
	j := &job{
		id: listed.GetID(), attempt: max(int(listed.GetRunAttempt()), 1),
		name:   cmp.Or(strings.TrimSpace(c.sink.Clean(listed.GetName())), r.workflow),
		start:  cmp.Or(listed.GetStartedAt().UTC(), r.created),
		end:    listed.GetCompletedAt().UTC(),
		result: resultOf(listed.GetConclusion()), url: cmp.Or(listed.GetHTMLURL(), r.url),
	}
	for _, label := range listed.Labels {
		j.labels = append(j.labels, c.sink.Clean(label))
	}
	if !ranOnHostedRunner(listed) {
		j.worker = listed.GetRunnerName()
	}
	j.uploads = slices.ContainsFunc(listed.Steps, func(step *api.TaskStep) bool {
		return strings.Contains(strings.ToLower(step.GetName()), "upload") && step.GetConclusion() != "skipped"
	})
	return j
}

// ranOnHostedRunner knows GitHub's own runners. They are new for each job, so they are no workers.
func ranOnHostedRunner(listed *api.WorkflowJob) bool {
	name := listed.GetRunnerName()
	return listed.GetRunnerGroupName() == "GitHub Actions" || strings.HasPrefix(name, "GitHub Actions") || name == "Hosted Agent"
}

func resultOf(conclusion string) history.Result {
	switch conclusion {
	case "success":
		return history.ResultSuccess
	case "failure", "timed_out":
		return history.ResultFailure
	case "cancelled", "stale":
		return history.ResultCancelled
	}
	return history.ResultUnknown
}

// addLabelsToSharedNames tells apart the jobs of a matrix whose name leaves out the platform.
func addLabelsToSharedNames(jobs []*job) {
	type sibling struct {
		name    string
		attempt int
	}
	first := map[sibling]*job{}
	shared := map[string]bool{}
	for _, j := range jobs {
		key := sibling{j.name, j.attempt}
		first[key] = cmp.Or(first[key], j)
		shared[j.name] = shared[j.name] || !slices.Equal(first[key].labels, j.labels)
	}
	for _, j := range jobs {
		if shared[j.name] {
			j.name = fmt.Sprintf("%s (%s)", j.name, strings.Join(j.labels, ", "))
		}
	}
}

// withoutCopies drops the jobs that a later attempt did not run again. GitHub lists those anew, with their old times.
func withoutCopies(jobs []*job) []*job {
	type execution struct {
		name       string
		start, end int64
		result     history.Result
	}
	firstAttempt := map[execution]int{}
	return slices.DeleteFunc(jobs, func(j *job) bool {
		key := execution{j.name, j.start.Unix(), j.end.Unix(), j.result}
		firstAttempt[key] = cmp.Or(firstAttempt[key], j.attempt)
		return j.attempt > firstAttempt[key]
	})
}

// groupByName returns the jobs of each builder.
func groupByName(jobs []*job) (groups [][]*job) {
	places := map[string]int{}
	for _, j := range jobs {
		if _, known := places[j.name]; !known {
			places[j.name] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[j.name]] = append(groups[places[j.name]], j)
	}
	return groups
}

// hostedJob names a job's builder after the job. If another workflow's job of that name was stored first, the
// builder is "WORKFLOW / JOB".
func (c *collector) hostedJob(r *run, j *job) hosted.Job {
	name, other := j.name, r.workflow+" / "+j.name
	if owner, taken := c.workflowOf[j.name]; taken && owner != r.workflow {
		name, other = other, name
	}
	return hosted.Job{
		ID: j.key(), Builder: describe(name, j.labels), OtherName: other, Attempt: j.attempt,
		Start: j.start, End: j.end, Result: j.result, Worker: j.worker, URL: j.url, MadeUp: j.id < 0,
	}
}

func (j *job) key() string { return strconv.FormatInt(j.id, 10) }

var (
	hostedArm = regexp.MustCompile(
		`^(?:(?:ubuntu|windows)-[\d.]+-arm|macos-(?:latest|1[4-9]|[2-9]\d)|macos-\w+-xlarge)$`)
	hostedIntel = regexp.MustCompile(
		`^(?:(?:ubuntu|windows)-(?:latest|[\d.]+)|macos-1[0-3]|macos-\w+-(?:large|intel))$`)
)

// describe gives the hints at a builder's platform: its labels, and the arch that GitHub's own runners leave unsaid.
func describe(name string, labels []string) history.Builder {
	builder := history.Builder{Name: name, Tags: labels}
	switch label := strings.ToLower(strings.Join(labels, " ")); {
	case hostedArm.MatchString(label):
		builder.Host = "arm64"
	case hostedIntel.MatchString(label):
		builder.Host = "x86_64"
	}
	return builder
}
