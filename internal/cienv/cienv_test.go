package cienv

import (
	"strings"
	"testing"
)

func TestEachServiceDescribesItsJob(t *testing.T) {
	const github = "GITHUB_ACTIONS=true GITHUB_JOB=test "
	for variables, want := range map[string]Job{
		"JOB_NAME=nightly BUILD_NUMBER=3": {},
		github + "GITHUB_REF=refs/pull/7/merge GITHUB_REF_NAME=7/merge GITHUB_BASE_REF=v2 GITHUB_SHA=abc GITHUB_RUN_NUMBER=41 " +
			"GITHUB_RUN_ATTEMPT=2 GITHUB_SERVER_URL=https://git.test GITHUB_REPOSITORY=o/r GITHUB_RUN_ID=9 " +
			"GITHUB_WORKFLOW_REF=o/r/.github/workflows/ci.yml@refs/pull/7/merge GITHUB_STEP_SUMMARY=sum": {
			Builder: "test", LongBuilder: "ci / test", Branch: "v2", Change: "7", Revision: "abc", Build: "41",
			URL: "https://git.test/o/r/actions/runs/9", Reruns: 1, SummaryFile: "sum",
		},
		github + "GITHUB_REF=refs/heads/main GITHUB_REF_NAME=main GITHUB_RUN_ID=9":     {Builder: "test", Branch: "main"},
		github + "GITHUB_REF_NAME=gh-readonly-queue/rel/2/pr-8-0af":                    {Builder: "test", Branch: "rel/2", Change: "8"},
		github + "GITHUB_REF=refs/heads/main GITHUB_BASE_REF=main GITHUB_HEAD_REF=fix": {Builder: "test", Branch: "main", Change: "fix"},
		"GITLAB_CI=true CI_JOB_NAME=unit CI_COMMIT_REF_NAME=fix CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_MERGE_REQUEST_IID=5": {
			Builder: "unit", Branch: "main", Change: "5",
		},
		github + "GITHUB_REF=refs/pull/7/merge GITHUB_REF_NAME=7/merge":    {Builder: "test", Change: "7"},
		github + "GITHUB_BASE_REF=main GITHUB_HEAD_REF=fix GITHUB_SHA=abc": {Builder: "test", Branch: "main", Change: "fix"},

		"BUILDKITE=true BUILDKITE_BRANCH=gh-readonly-queue/main/pr-8-0af BUILDKITE_PULL_REQUEST=false": {Branch: "main", Change: "8"},
		"CIRCLECI=true CIRCLE_BRANCH=gh-readonly-queue/main/pr-8-0af":                                  {Branch: "main", Change: "8"},
		"JENKINS_URL=x GIT_BRANCH=origin/gh-readonly-queue/main/pr-8-0af":                              {Branch: "main", Change: "8"},

		"JENKINS_URL=x GIT_BRANCH=origin/fix gitlabTargetBranch=main gitlabMergeRequestIid=5":        {Branch: "main", Change: "5"},
		"JENKINS_URL=x GERRIT_BRANCH=main GERRIT_CHANGE_NUMBER=5 GERRIT_EVENT_TYPE=patchset-created": {Branch: "main", Change: "5"},
		"JENKINS_URL=x GERRIT_BRANCH=main GERRIT_CHANGE_NUMBER=5 GERRIT_EVENT_TYPE=change-merged":    {Branch: "main"},

		"BUILDKITE=true BUILDKITE_COMMIT=HEAD BUILDKITE_RETRY_COUNT=2": {Reruns: 2},
		"BUILDKITE=true BUILDKITE_LABEL=unit-300 BUILDKITE_PARALLEL_JOB=299 BUILDKITE_PARALLEL_JOB_COUNT=400": {
			Builder: "unit", LongBuilder: "unit-300",
		},
		"GITLAB_CI=true CI_JOB_RETRY_COUNT=2": {Reruns: 2},
		"GITLAB_CI=true CI_JOB_NAME=unit/2":   {Builder: "unit/2"},
		"BUILDKITE=true BUILDKITE_LABEL=unit-2 BUILDKITE_PARALLEL_JOB=1 BUILDKITE_PARALLEL_JOB_COUNT=3": {
			Builder: "unit", LongBuilder: "unit-2",
		},
		"BUILDKITE=true BUILDKITE_LABEL=unit BUILDKITE_BRANCH=main BUILDKITE_PULL_REQUEST=false":          {Builder: "unit", Branch: "main"},
		"CIRCLECI=true CIRCLE_JOB=unit CIRCLE_BRANCH=fix CIRCLE_PULL_REQUEST=https://git.test/o/r/pull/6": {Builder: "unit", Change: "6"},
		"PROW_JOB_ID=x JENKINS_URL=x JOB_NAME=pull-unit PULL_BASE_REF=main PULL_NUMBER=4 PULL_PULL_SHA=abc PULL_BASE_SHA=def": {
			Builder: "pull-unit", Branch: "main", Change: "4", Revision: "abc",
		},
		"PROW_JOB_ID=x JOB_TYPE=batch BUILD_ID=3 PULL_BASE_SHA=def": {Build: "3", Change: "batch-3"},
		"JENKINS_URL=x JOB_NAME=team/shop GIT_BRANCH=origin/main":   {Builder: "team/shop", Branch: "main"},
		"JENKINS_URL=x JOB_NAME=shop/PR-12 BRANCH_NAME=PR-12 CHANGE_ID=12 CHANGE_TARGET=main BUILD_NUMBER=1": {
			Builder: "shop", LongBuilder: "shop/PR-12", Branch: "main", Change: "12", Build: "PR-12-1",
		},
	} {
		environment := map[string]string{}
		for variable := range strings.FieldsSeq(variables) {
			name, value, _ := strings.Cut(variable, "=")
			environment[name] = value
		}
		if got := Read(func(name string) string { return environment[name] }); got != want {
			t.Errorf("%s:\n got %+v\nwant %+v", variables, got, want)
		}
	}
}
