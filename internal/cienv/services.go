package cienv

import (
	"path"
	"regexp"
	"strings"
)

// service says which variables of a CI service give each field of a Job.
type service struct {
	// marker is a variable that only this service sets.
	marker                                        string
	builder, branch, change, revision, build, url templates
	// adjust does what a template cannot. It may be nil.
	adjust func(job *Job, getenv func(string) string)
}

// services lists Prow before Jenkins, because Prow can run its jobs on Jenkins.
func services() []service {
	return []service{{
		marker:   "GITHUB_ACTIONS",
		builder:  templates{"$GITHUB_JOB"},
		branch:   templates{"$GITHUB_BASE_REF", "$GITHUB_REF_NAME"},
		revision: templates{"$GITHUB_SHA"},
		build:    templates{"$GITHUB_RUN_NUMBER"},
		url:      templates{"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"},
		adjust:   adjustGitHub,
	}, {
		marker:   "GITLAB_CI",
		builder:  templates{"$CI_JOB_NAME"},
		branch:   templates{"$CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "$CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME", "$CI_COMMIT_REF_NAME"},
		change:   templates{"$CI_MERGE_REQUEST_IID", "$CI_EXTERNAL_PULL_REQUEST_IID"},
		revision: templates{"$CI_COMMIT_SHA"},
		build:    templates{"$CI_PIPELINE_ID"},
		url:      templates{"$CI_JOB_URL"},
		adjust:   adjustGitLab,
	}, {
		marker:   "BUILDKITE",
		builder:  templates{"$BUILDKITE_LABEL", "$BUILDKITE_STEP_KEY", "$BUILDKITE_PIPELINE_SLUG"},
		branch:   templates{"$BUILDKITE_PULL_REQUEST_BASE_BRANCH", "$BUILDKITE_BRANCH"},
		change:   templates{"$BUILDKITE_PULL_REQUEST"},
		revision: templates{"$BUILDKITE_COMMIT"},
		build:    templates{"$BUILDKITE_BUILD_NUMBER"},
		url:      templates{"$BUILDKITE_BUILD_URL#$BUILDKITE_JOB_ID", "$BUILDKITE_BUILD_URL"},
		adjust:   adjustBuildkite,
	}, {
		marker:   "CIRCLECI",
		builder:  templates{"$CIRCLE_JOB"},
		branch:   templates{"$CIRCLE_BRANCH", "$CIRCLE_TAG"},
		change:   templates{"$CIRCLE_PR_NUMBER", "$CIRCLE_PULL_REQUEST"},
		revision: templates{"$CIRCLE_SHA1"},
		build:    templates{"$CIRCLE_BUILD_NUM"},
		url:      templates{"$CIRCLE_BUILD_URL"},
		adjust:   adjustCircleCI,
	}, {
		marker:   "PROW_JOB_ID",
		builder:  templates{"$JOB_NAME"},
		branch:   templates{"$PULL_BASE_REF"},
		change:   templates{"$PULL_NUMBER"},
		revision: templates{"$PULL_PULL_SHA", "$PULL_BASE_SHA"},
		build:    templates{"$BUILD_ID"},
		adjust:   adjustProw,
	}, {
		marker:   "JENKINS_URL",
		builder:  templates{"$JOB_NAME"},
		branch:   templates{"$CHANGE_TARGET", "$ghprbTargetBranch", "$gitlabTargetBranch", "$GERRIT_BRANCH", "$BRANCH_NAME", "$GIT_BRANCH"},
		change:   templates{"$CHANGE_ID", "$ghprbPullId", "$gitlabMergeRequestIid", "$GERRIT_CHANGE_NUMBER"},
		revision: templates{"$GIT_COMMIT"},
		build:    templates{"$BUILD_NUMBER"},
		url:      templates{"$BUILD_URL"},
		adjust:   adjustJenkins,
	}}
}

var (
	pullRequestRef = regexp.MustCompile(`^refs/pull/(\d+)/`)
	// mergeQueueBranch is a branch of GitHub's merge queue. Any service may build it.
	mergeQueueBranch = regexp.MustCompile(`^gh-readonly-queue/(.+)/pr-(\d+)-[0-9a-f]+$`)
)

func adjustGitHub(job *Job, getenv func(string) string) {
	if match := pullRequestRef.FindStringSubmatch(getenv("GITHUB_REF")); match != nil {
		// An event such as pull_request_review gives no target branch, and its GITHUB_REF_NAME is "7/merge".
		job.Change, job.Branch = match[1], getenv("GITHUB_BASE_REF")
	} else if getenv("GITHUB_BASE_REF") != "" {
		// The event pull_request_target gives no number. The job must still not count as a build of the main line.
		// GITHUB_SHA is not a commit of the pull request, so it stays the same when the pull request changes.
		job.Change, job.Revision = getenv("GITHUB_HEAD_REF"), ""
	}
	// For example, "owner/repo/.github/workflows/ci.yml@refs/heads/main" gives "ci / JOB".
	if file, _, found := strings.Cut(getenv("GITHUB_WORKFLOW_REF"), "@"); found && job.Builder != "" {
		job.LongBuilder = strings.TrimSuffix(path.Base(file), path.Ext(file)) + " / " + job.Builder
	}
	job.Reruns = max(0, count(getenv("GITHUB_RUN_ATTEMPT"))-1)
	job.SummaryFile = getenv("GITHUB_STEP_SUMMARY")
}

func adjustGitLab(job *Job, getenv func(string) string) {
	job.useBuilder(GitLabBuilder(job.Builder))
	job.Reruns = count(getenv("CI_JOB_RETRY_COUNT")) // GitLab sets it since version 19.3.
}

func adjustBuildkite(job *Job, getenv func(string) string) {
	if job.Change == "false" {
		job.Change = ""
	}
	// A build that was started by hand may have the commit "HEAD".
	if job.Revision == "HEAD" {
		job.Revision = ""
	}
	if total := count(getenv("BUILDKITE_PARALLEL_JOB_COUNT")); total > 1 {
		job.useBuilder(BuildkiteShardBuilder(job.Builder, count(getenv("BUILDKITE_PARALLEL_JOB")), total))
	}
	job.Reruns = count(getenv("BUILDKITE_RETRY_COUNT"))
}

// adjustCircleCI drops the branch of a pull request, because CircleCI does not give the target branch.
func adjustCircleCI(job *Job, _ func(string) string) {
	if job.Change != "" {
		job.Change, job.Branch = path.Base(job.Change), ""
	}
}

func adjustProw(job *Job, getenv func(string) string) {
	// A batch tests several pull requests together, so the base commit is not what was tested.
	if getenv("JOB_TYPE") == "batch" {
		job.Change, job.Revision = "batch-"+job.Build, ""
	}
}

func adjustJenkins(job *Job, getenv func(string) string) {
	job.Branch = strings.TrimPrefix(strings.TrimPrefix(job.Branch, "refs/remotes/"), "origin/")
	// Gerrit also gives a change's number to the build that follows its merge.
	if getenv("GERRIT_EVENT_TYPE") == "change-merged" {
		job.Change = ""
	}
	// A multibranch project has a job for each branch, such as "shop/PR-12". They are all the builder "shop".
	if branch := getenv("BRANCH_NAME"); branch != "" && strings.Contains(job.Builder, "/") {
		job.LongBuilder, job.Builder = job.Builder, path.Dir(job.Builder)
		// Each branch numbers its builds from 1.
		if job.Build != "" {
			job.Build = branch + "-" + job.Build
		}
	}
}
