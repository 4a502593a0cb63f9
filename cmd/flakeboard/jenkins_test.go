package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/source/hosted/hostedtest"
	"flakeboard/internal/source/jenkins/jenkinstest"
)

func wantJenkinsBuilds(t *testing.T, site *testSite, want ...string) {
	t.Helper()
	got := site.rows("builds", "builder build branch revision try tests failed retried", "|")
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got builds\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestJenkinsInitAndPaging(t *testing.T) {
	farm := &hostedtest.Farm{}
	for n := 1; n <= 205; n++ {
		farm.Runs = append(farm.Runs, hostedtest.Run{
			Number: n, Created: time.Now().Add(time.Duration(n-300) * time.Minute), Branch: "main", Revision: fmt.Sprintf("%040d", n),
			Jobs: []hostedtest.Job{{Name: "unit tests", Attempt: 1, Tests: []hostedtest.Test{{Class: "Cart", Name: "adds"}}}},
		})
	}
	server := httptest.NewServer(jenkinstest.StandIn().Handler(farm, ""))
	defer server.Close()
	site := newTestSite(t, "")
	_ = os.Remove(site.path("site.toml")) // init overwrites nothing.
	t.Setenv("FLAKEBOARD_LOGIN", jenkinstest.StandIn().Secret)
	site.want(0, "init", "--jenkins", server.URL)
	site.want(0, "build")
	got := site.rows("builds", "builder build branch revision tests", "|")
	if want := fmt.Sprintf("unit tests|1|main|%040d|1", 1); len(got) != 205 || !slices.Contains(got, want) {
		t.Errorf("got %d builds, want 205 with %s: %q", len(got), want, got)
	}
}

func TestJenkinsKindsOfProject(t *testing.T) {
	ended := fmt.Sprintf(`"result":"UNSTABLE","timestamp":%d`, time.Now().Add(-time.Hour).UnixMilli())
	suite := func(stage, fields string) string {
		return fmt.Sprintf(`{"name":"s","enclosingBlockNames":[%s],"cases":[{"className":"C","name":"a",%s}]}`, stage, fields)
	}
	passed, failed := `"status":"FIXED"`, `"status":"REGRESSION","errorDetails":"boom"`
	const branch, library = "/ci/job/shop/job/feature%252Fx/", `{"lastBuiltRevision":{"SHA1":"lib"}}`
	replies := map[string]string{
		"/ci/":          `{"jobs":[{"name":"shop"},{"name":"grid"},{"name":"maven"},{"name":"deleted"}]}`,
		"/ci/job/shop/": `{"_class":"x.WorkflowMultiBranchProject","jobs":[{"name":"feature%2Fx"},{"name":"PR-12"}]}`,
		branch: `{"fullName":"shop/feature%2Fx","allBuilds":[{"number":1,` + ended +
			`,"actions":[{"revision":{"hash":"aaa"}},` + library + `]}]}`,
		branch + "1/testReport/": `{"suites":[` + suite(`"linux","Test"`, passed) + "," + suite(`"mac","Test"`, failed) + `]}`,
		"/ci/job/shop/job/PR-12/": `{"fullName":"shop/PR-12","allBuilds":[{"number":1,` + ended +
			`,"actions":[` + library + `,{"revision":{"pullHash":"bbb"}}]}]}`,
		"/ci/job/shop/job/PR-12/1/testReport/": `{"suites":[` + suite(`"Test"`, `"status":"PASSED","flakyFailures":[{}]`) + `]}`,
		"/ci/job/grid/": `{"fullName":"grid","allBuilds":[{"number":7,` + ended + `,"runs":[` +
			`{"number":7,"url":"http://wrong.invalid/job/grid/os=linux/7/",` + ended + `},` +
			`{"number":6,"url":"http://wrong.invalid/job/grid/os=mac/6/",` + ended + `}]}]}`,
		"/ci/job/grid/os=linux/7/testReport/": `{"suites":[` + suite("", failed) + `]}`,
		"/ci/job/maven/":                      `{"fullName":"maven","allBuilds":[{"number":3,` + ended + `}]}`,
		"/ci/job/maven/3/testReport/": `{"childReports":[{"child":{"url":"http://wrong.invalid/job/maven/core/3/"},` +
			`"result":{"suites":[` + suite("", failed) + `]}}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if reply, ok := replies[strings.TrimSuffix(r.URL.EscapedPath(), "api/json")]; ok {
			fmt.Fprint(w, reply)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	site := newTestSite(t, fmt.Sprintf("[[source]]\ntype = 'jenkins'\nurl = '%s/ci'\n", server.URL))
	site.want(0, "collect")
	wantJenkinsBuilds(t, site,
		"grid/os=linux|7|||false|1|1|0", "maven|3|||false|1|1|0",
		"shop / Test / linux|feature/x-1|feature/x|aaa|false|1|0|0", "shop / Test / mac|feature/x-1|feature/x|aaa|false|1|1|0",
		"shop|PR-12-1|PR-12|bbb|true|1|0|1")
}

func TestJenkinsJobsFolder(t *testing.T) {
	report, err := os.ReadFile("../../internal/format/jenkinsdata/testdata/junitResult.xml")
	if err != nil {
		t.Fatal(err)
	}
	record := func(root, inside string) string {
		return fmt.Sprintf("<?xml version='1.1' encoding='UTF-8'?>\n<%s><description>&#x1b;</description>%s"+
			"<timestamp>1700000000000</timestamp><result>UNSTABLE</result></%[1]s>", root, inside)
	}
	built := func(branch, revision string, number int) string {
		return fmt.Sprintf("<entry><string>%s</string><hudson.plugins.git.util.Build><marked><sha1>%s</sha1></marked>"+
			"<hudsonBuildNumber>%d</hudsonBuildNumber></hudson.plugins.git.util.Build></entry>", branch, revision, number)
	}
	checkouts := "<actions><git><buildsByBranchName>" + built("origin/main", "aaa", 4) + built("origin/old", "old", 2) +
		"</buildsByBranchName></git><git><buildsByBranchName>" + built("v1", "lib", 4) + "</buildsByBranchName></git></actions>"
	const log = "Started by timer\n=== RUN   TestA\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tshop\t0.1s\n"
	const shop, grid = "jobs/team/jobs/shop/branches/", "jobs/grid/configurations/axis-jdk/17/axis-os/linux/"
	site := newTestSite(t, "[[source]]\ntype = 'files'\npaths = ['jobs']\n")
	for name, content := range map[string]string{
		"jobs/unit/config.xml": "<project/>", "jobs/unit/builds/permalinks": "lastFailedBuild 4\n",
		"jobs/unit/builds/4/build.xml": record("build", checkouts), "jobs/unit/builds/4/log": log,
		"jobs/unit/builds/lastFailedBuild/build.xml": record("build", checkouts), "jobs/unit/builds/lastFailedBuild/log": log,
		"jobs/unit/builds/5/build.xml": record("build", "<completed>false</completed>"), "jobs/unit/builds/5/log": log,
		"jobs/grid/builds/7/build.xml": record("matrix-build", ""), grid + "builds/7/build.xml": record("matrix-run", ""),
		shop + "PR-12/builds/1/build.xml":     record("flow-build", "<actions><a><revision><pullHash>bbb</pullHash></revision></a></actions>"),
		shop + "fix-x.1a2/name-utf8.txt":      "fix%2Fx",
		shop + "fix-x.1a2/builds/1/build.xml": record("flow-build", ""), shop + "fix-x.1a2/builds/1/log": log,
		shop + "fix-x.1a2/builds/1/junitResult.xml": string(report),
	} {
		site.write(name, content)
	}
	for range 2 {
		site.want(0, "collect")
		wantJenkinsBuilds(t, site,
			"grid/jdk=17,os=linux|7|||false|0|0|0",
			"team/shop / Test / linux|fix/x-1|fix/x||false|2|0|1", "team/shop / Test / windows|fix/x-1|fix/x||false|2|1|0",
			"team/shop|PR-12-1|PR-12|bbb|true|0|0|0", "unit|4|main|aaa|false|1|1|0")
	}
}

func TestJenkinsDamagedRecordIsNamed(t *testing.T) {
	site := newTestSite(t, "[[source]]\ntype = 'files'\npaths = ['jobs']\n")
	site.write("jobs/unit/builds/1/build.xml", "")
	site.write("jobs/unit/builds/2/build.xml", "<build><timestamp>1700000000000</timestamp><result>SUCCESS</result></build>")
	site.write("jobs/unit/builds/2/archive/report.xml", junitOf("a"))
	if said := fmt.Sprint(site.run("collect")); !strings.Contains(said, "1/build.xml: this is not a whole record") {
		t.Errorf("the damaged file is not named: %s", said)
	}
	wantJenkinsBuilds(t, site, "unit|2|||false|1|0|0")
}
