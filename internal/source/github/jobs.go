package github

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	api "github.com/google/go-github/v93/github"

	"flakeboard/internal/history"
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

// isMadeUp reports whether the job only stands for an artifact whose own job is not known.
func (j *job) isMadeUp() bool { return j.id < 0 }

// listJobs returns the jobs that have run, in the order of their attempts and starts.
func (c *collector) listJobs(ctx context.Context, r *run) (jobs []*job, rerunning bool, err error) {
	listed, err := c.jobsOfAllAttempts(ctx, r)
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
	return withoutCopies(jobs), rerunning, err
}

func (c *client) jobsOfAllAttempts(ctx context.Context, r *run) ([]*api.WorkflowJob, error) {
	jobs, err := eachPage(func(page api.ListOptions) ([]*api.WorkflowJob, int, *api.Response, error) {
		options := &api.ListWorkflowJobsOptions{Filter: "all", ListOptions: page}
		list, reply, err := c.actions.ListWorkflowJobs(ctx, c.owner, c.repo, r.id, options)
		return list.GetJobs(), list.GetTotalCount(), reply, err
	})
	if r.attempt == 1 || !slices.ContainsFunc(jobs, func(j *api.WorkflowJob) bool { return j.RunAttempt == nil }) {
		return jobs, err
	}
	// The API does not promise to tell a job's attempt.
	jobs = nil
	for attempt := int64(1); attempt <= int64(r.attempt); attempt++ {
		listed, err := eachPage(func(page api.ListOptions) ([]*api.WorkflowJob, int, *api.Response, error) {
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
	// GitHub's own runners are new for each job.
	if !strings.HasPrefix(listed.GetRunnerName(), "GitHub Actions") {
		j.worker = listed.GetRunnerName()
	}
	j.uploads = slices.ContainsFunc(listed.Steps, func(step *api.TaskStep) bool {
		return strings.Contains(strings.ToLower(step.GetName()), "upload") && step.GetConclusion() != "skipped"
	})
	return j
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

func (c *collector) isChosen(r *run, j *job) bool {
	names := []string{j.name, r.workflow + " / " + j.name}
	return (len(c.config.Builders) == 0 || slices.ContainsFunc(names, c.config.Builders.Match)) &&
		!slices.ContainsFunc(names, c.config.Exclude.Match)
}

// builderOf is the job's name, after that of its workflow if another workflow's job of that name was stored first.
func (c *collector) builderOf(r *run, j *job) string {
	if owner, taken := c.workflowOf[j.name]; taken && owner != r.workflow {
		return r.workflow + " / " + j.name
	}
	return j.name
}

// newBuild describes a builder's jobs by the first attempt that came to its end.
func (c *collector) newBuild(r *run, jobs []*job) *history.Build {
	first := jobs[max(0, slices.IndexFunc(jobs, func(j *job) bool { return !j.result.Interrupted() }))]
	build := &history.Build{
		BuildKey: history.BuildKey{Builder: c.builderOf(r, first), Number: r.number, Epoch: r.created.Unix()},
		Start:    first.start, Result: first.result, Worker: first.worker, URL: first.url,
		Branch: r.branch, Revision: r.revision, Change: r.change,
	}
	// Shards may share a name.
	for _, j := range jobs {
		if j.attempt == first.attempt && !j.result.Interrupted() {
			build.Result = max(build.Result, j.result)
			build.Duration = max(build.Duration, j.end.Sub(first.start))
		}
	}
	return build
}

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
