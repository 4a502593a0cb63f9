// Package cienv describes the current CI job from the variables that the CI service sets.
// It reads only the variables that services.go names, and none of those holds a secret.
package cienv

import (
	"os"
	"slices"
	"strconv"
)

// Job is a CI job. A field is empty if the service does not give it.
type Job struct {
	// Builder is the job's name. LongBuilder is the name that a source uses when two jobs share a name.
	Builder, LongBuilder string
	// Branch is the target branch if the job tests a pull request.
	Branch string
	// Change is the pull request's number.
	Change               string
	Revision, Build, URL string
	// Reruns counts how often the whole job has been run again.
	Reruns int
	// SummaryFile takes Markdown, which the service shows on the job's page.
	SummaryFile string
}

// Read describes the job. Outside CI it returns the zero Job.
func Read(getenv func(string) string) Job {
	for _, s := range services() {
		if getenv(s.marker) != "" {
			return s.read(getenv)
		}
	}
	return Job{}
}

// Markers lists the variables by which Read recognises a CI service.
func Markers() (names []string) {
	for _, s := range services() {
		names = append(names, s.marker)
	}
	return names
}

// BuilderNames lists the names that a history may have for the job, the most specific first.
func (j Job) BuilderNames() []string {
	return slices.DeleteFunc([]string{j.LongBuilder, j.Builder}, func(name string) bool { return name == "" })
}

func (s service) read(getenv func(string) string) Job {
	job := Job{
		Builder: s.builder.expand(getenv), Branch: s.branch.expand(getenv), Change: s.change.expand(getenv),
		Revision: s.revision.expand(getenv), Build: s.build.expand(getenv), URL: s.url.expand(getenv),
	}
	if s.adjust != nil {
		s.adjust(&job, getenv)
	}
	if match := mergeQueueBranch.FindStringSubmatch(job.Branch); match != nil {
		job.Branch, job.Change = match[1], match[2]
	}
	return job
}

// templates are ways to write one value, such as "$SERVER/runs/$ID".
type templates []string

// expand returns the first template whose variables are all set.
func (t templates) expand(getenv func(string) string) string {
	for _, template := range t {
		isComplete := true
		value := os.Expand(template, func(name string) string {
			isComplete = isComplete && getenv(name) != ""
			return getenv(name)
		})
		if isComplete {
			return value
		}
	}
	return ""
}

// count reads a variable that holds a count. Any other text counts as 0.
func count(text string) int {
	n, _ := strconv.ParseUint(text, 10, 16)
	return int(n)
}
