// Package jenkinsdata says what a Jenkins build tested. It serves both Jenkins's API and its build.xml files, so that
// the two give the same builders, numbers and revisions.
package jenkinsdata

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// Job names a Jenkins job.
type Job struct {
	// Builder is the job's full name, such as "team/shop". For a branch's job, it is the name of the multibranch project.
	Builder string
	// Branch is set only for a job of a multibranch project. It may be a pull request, such as "PR-12".
	Branch string
}

// Build is what Jenkins records about one build.
type Build struct {
	Number   string
	Start    time.Time
	Duration time.Duration
	// Result is Jenkins's own word, such as "UNSTABLE". Running can be true although a result is already set.
	Result  string
	Running bool
	Worker  string
	// Revision is set where a multibranch project states the revision that it built.
	Revision   string
	Checkouts  []Checkout
	Parameters map[string]string
}

// Checkout is one git repository that a build checked out: the project, a shared library or a tool.
type Checkout struct {
	Remote, Branch, Revision string
}

var changeJob = regexp.MustCompile(`^(?:PR|MR)-(\d+)(?:-head|-merge)?$`)

// Describe returns the build without its steps.
func (j Job) Describe(b Build) history.Build {
	tested := j.Tested(b)
	build := history.Build{
		BuildKey: history.BuildKey{Builder: j.Builder, Number: b.Number, Epoch: b.Start.Unix()},
		Start:    b.Start, Duration: b.Duration, Result: ResultOf(b.Result), Worker: b.Worker, Revision: tested.Revision,
		Branch: cmp.Or(j.Branch, b.Parameters["ghprbSourceBranch"], shortBranch(tested.Branch)),
		Change: cmp.Or(b.Parameters["ghprbPullId"], b.Parameters["GERRIT_CHANGE_NUMBER"]),
	}
	if b.Parameters["GERRIT_EVENT_TYPE"] == "change-merged" {
		build.Change = ""
	}
	if j.Branch != "" {
		build.Number = j.Branch + "-" + b.Number // Each branch numbers its builds from 1.
	}
	if match := changeJob.FindStringSubmatch(j.Branch); match != nil {
		build.Change = match[1]
	}
	return build
}

// Tested returns the checkout of the project itself. Jenkins does not mark a shared library, so without a stated
// revision the most likely checkout is taken. A library is loaded first, so the later checkout wins a tie.
func (j Job) Tested(b Build) (best Checkout) {
	for _, checkout := range b.Checkouts {
		if b.Revision != "" && checkout.Revision == b.Revision {
			return checkout
		}
		if j.likelihood(checkout) >= j.likelihood(best) {
			best = checkout
		}
	}
	best.Revision = cmp.Or(b.Revision, best.Revision)
	return best
}

// likelihood counts the signs that a checkout is the job's own project.
func (j Job) likelihood(c Checkout) (signs int) {
	if c.Revision == "" {
		return -1
	}
	repository := strings.ToLower(strings.TrimSuffix(path.Base(c.Remote), ".git"))
	if slices.Contains(strings.Split(strings.ToLower(j.Builder), "/"), repository) {
		signs += 2
	}
	// The git step records a remote branch, such as "origin/main". A library has only its version, such as "main".
	if j.Branch == "" && shortBranch(c.Branch) != c.Branch || j.Branch != "" && shortBranch(c.Branch) == j.Branch {
		signs++
	}
	return signs
}

func shortBranch(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "refs/remotes/"), "origin/")
}

// ResultOf translates Jenkins's result. UNSTABLE is a failure, because it is what failed tests usually give.
func ResultOf(word string) history.Result {
	switch word {
	case "SUCCESS":
		return history.ResultSuccess
	case "UNSTABLE", "FAILURE":
		return history.ResultFailure
	case "ABORTED", "NOT_BUILT":
		return history.ResultCancelled
	}
	return history.ResultUnknown
}

// Unescape turns a name such as "feature%2Fx" into "feature/x".
func Unescape(name string) string {
	plain, _ := url.PathUnescape(name) // A name that is not escaped stays as it is.
	return cmp.Or(plain, name)
}
