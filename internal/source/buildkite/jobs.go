package buildkite

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	api "github.com/buildkite/go-buildkite/v4"

	"flakeboard/internal/cienv"
	"flakeboard/internal/history"
	"flakeboard/internal/source/hosted"
)

// agentLost is the exit status of a job whose agent stopped answering.
const agentLost = -1

// job adds a field that the library lacks.
type job struct {
	api.Job
	// Matrix is an object with a value for each dimension, or a single value.
	Matrix json.RawMessage `json:"matrix"`
}

// jobsOf returns the attempts that ran a command.
func jobsOf(listed []job, slug string) (jobs []hosted.Job) {
	listed = slices.DeleteFunc(listed, func(j job) bool { return j.Type != "script" })
	retryOf := map[string]string{}
	for i, j := range listed {
		listed[i].Name = cmp.Or(j.Name, j.Label, j.StepKey, slug)
		if j.RetriedInJobID != "" {
			retryOf[j.RetriedInJobID] = j.ID
		}
		if j.RetrySource != nil {
			retryOf[j.ID] = j.RetrySource.JobID
		}
	}
	joinShards(listed)
	ambiguous := ambiguousNames(listed)
	for _, j := range listed {
		result, hasEnded := j.result()
		if !hasEnded || j.StartedAt == nil {
			continue
		}
		builder := history.Builder{Name: j.Name, Tags: j.AgentQueryRules}
		if ambiguous[j.Name] && j.variant() != "" {
			builder.Name += " (" + j.variant() + ")"
		}
		attempt := 1
		for id := retryOf[j.ID]; id != "" && attempt <= len(retryOf); id = retryOf[id] {
			attempt++
		}
		jobs = append(jobs, hosted.Job{
			ID: j.ID, Builder: builder, OtherName: cmp.Or(j.StepKey, j.Name), Attempt: attempt, Result: result,
			Start: j.StartedAt.Time, End: timeOf(j.FinishedAt), Worker: cmp.Or(j.Agent.Hostname, j.Agent.Name), URL: j.WebURL,
			Shard: j.shard(),
		})
	}
	return jobs
}

// joinShards removes the shard's number from the names of a step's parallel jobs, if every shard has its own number.
// So "rspec 1" and "rspec 2" become "rspec", but two shards that are both named "node 1" keep that name.
func joinShards(jobs []job) {
	shortNames := make([]string, len(jobs))
	labels := map[string]map[string]bool{}
	for i, j := range jobs {
		if j.ParallelGroupIndex != nil && j.ParallelGroupTotal != nil {
			short := cienv.BuildkiteShardBuilder(j.Name, *j.ParallelGroupIndex, *j.ParallelGroupTotal)
			if shortNames[i] = short; labels[short] == nil {
				labels[short] = map[string]bool{}
			}
			labels[short][j.Name] = true
		}
	}
	for i, short := range shortNames {
		if short != "" && len(labels[short]) >= max(2, *jobs[i].ParallelGroupTotal) {
			jobs[i].Name = short
		}
	}
}

// ambiguousNames finds the names that different steps, or different cells of a matrix, share.
// As one builder, a break in one cell would look flaky.
func ambiguousNames(jobs []job) map[string]bool {
	variants, ambiguous := map[string]string{}, map[string]bool{}
	for _, j := range jobs {
		if other, isKnown := variants[j.Name]; isKnown && other != j.variant() {
			ambiguous[j.Name] = true
		}
		variants[j.Name] = j.variant()
	}
	return ambiguous
}

// variant is the job's matrix values, such as "arm64, linux", or else its step's key.
func (j job) variant() string {
	var dimensions map[string]json.RawMessage
	if json.Unmarshal(j.Matrix, &dimensions) != nil {
		dimensions = map[string]json.RawMessage{"": j.Matrix}
	}
	var values []string
	for _, name := range slices.Sorted(maps.Keys(dimensions)) {
		values = append(values, strings.Trim(string(dimensions[name]), `"`))
	}
	return cmp.Or(strings.Join(values, ", "), j.StepKey)
}

func (j job) shard() string {
	if j.ParallelGroupIndex == nil || j.ParallelGroupTotal == nil {
		return ""
	}
	return fmt.Sprintf("%d/%d", *j.ParallelGroupIndex+1, *j.ParallelGroupTotal)
}

func (j job) result() (result history.Result, hasEnded bool) {
	switch {
	case j.State == "canceled":
		return history.ResultCancelled, true
	case !slices.Contains([]string{"passed", "failed", "timed_out", "finished"}, j.State):
		return history.ResultUnknown, false
	case j.SoftFailed:
		return history.ResultWarnings, true
	case j.State == "passed", j.State == "finished" && j.ExitStatus != nil && *j.ExitStatus == 0:
		return history.ResultSuccess, true
	case j.State != "timed_out" && j.ExitStatus != nil && *j.ExitStatus == agentLost: // The running test is not to blame.
		return history.ResultRetry, true
	}
	return history.ResultFailure, true
}
