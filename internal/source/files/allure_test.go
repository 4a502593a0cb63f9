package files

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/history"
)

// recordedAllure returns one run of allure-jest 3.13: its "results", or their report by "allure2" (2.46) or "allure3" (3.18).
// Cart and Login pass on retry, Login after its beforeEach hook failed. Search fails twice. An afterAll hook fails.
func recordedAllure(t *testing.T, form, folder string) (files []string) {
	t.Helper()
	recorded := os.DirFS("testdata/allure/" + form + "/41")
	err := fs.WalkDir(recorded, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(recorded, name)
		files = append(files, folder+name+" "+string(text))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// singleFile embeds a report's files as `allure generate --single-file` does. The padding stands for Allure's own script.
func singleFile(name, call string, files []string) string {
	page := name + " <!DOCTYPE html><title>Allure Report</title><script>" + strings.Repeat("load();", 20_000)
	for _, file := range files {
		path, text, _ := strings.Cut(file, " ")
		page += fmt.Sprintf(call, path, base64.StdEncoding.EncodeToString([]byte(text)))
	}
	return page + "</script></html>"
}

const allure2Call, allure3Call = "d('%s','%s'),\n", `d("%s","%s"),`

func TestEveryFormOfARecordedAllureRunGivesTheSameResults(t *testing.T) {
	results := recordedAllure(t, "results", "41/allure-results/")
	for form, files := range map[string][]string{
		"results": results,
		"Allure 2, published": slices.Concat(recordedAllure(t, "allure2", "41/"), recordedAllure(t, "allure2", ""),
			[]string{"41/summary.json {}", "last-history/history.json {}"}),
		"Allure 3": append(recordedAllure(t, "allure3", "41/"),
			"41/app-b332.js x", "41/test-results.json {}", "41/data/test-env-groups/01.json {}"),
		"results and report":    append(recordedAllure(t, "allure2", "41/allure-report/"), results...),
		"Allure 2, single file": {singleFile("41/index.html", allure2Call, recordedAllure(t, "allure2", ""))},
		"Allure 3, single file": {singleFile("41.html", allure3Call, recordedAllure(t, "allure3", ""))},
		"results and single file": append(results,
			singleFile("41/allure-report/index.html", allure3Call, recordedAllure(t, "allure3", ""))),
	} {
		sink := collected(t, files...)
		const want = " named {4 1 1 2}; Cart > opens: Error: no cart; Login > opens: Error: no user; Search > opens: Error: no index"
		if len(sink.lines) != 1 || !strings.HasPrefix(sink.lines[0], "results 41 ") || !strings.HasSuffix(sink.lines[0], want) {
			t.Fatalf("%s: got %q", form, sink.lines)
		}
		problems := []string{"Allure reports an error outside any test: “afterAll failed: no teardown”"}
		if diff := cmp.Diff(problems, sink.last.Steps[0].Problems); diff != "" || len(sink.last.Steps) != 1 || len(sink.omissions) > 0 {
			t.Errorf("%s: %s%q %v", form, diff, sink.lines, sink.omissions)
		}
	}
}

func TestACutOffSingleFileReportIsIncomplete(t *testing.T) {
	page := singleFile("41.html", allure2Call, recordedAllure(t, "allure2", ""))
	sink := collected(t, page[:len(page)-2000])
	if sink.last.Steps[0].Coverage != history.Incomplete || len(sink.omissions) != 1 || sink.omissions[0].Harmless {
		t.Errorf("got %v and %v", sink.lines, sink.omissions)
	}
}

func TestAllureEnvironmentsAreNotRetries(t *testing.T) {
	const result = `41/data/test-results/%032d.json {"id":"%[1]d","name":"pays","historyId":"h","environment":%q,"status":%q,` +
		`"start":179000000000%[1]d,"stop":179000000000%[1]d}`
	sink := collected(t, fmt.Sprintf(result, 1, "linux", "failed"), fmt.Sprintf(result, 2, "mac", "passed"))
	if diff := cmp.Diff([]string{"results 41 | allure named {2 1 0 0}; pays [environment=linux]: "}, sink.lines); diff != "" {
		t.Error(diff)
	}
}

func TestAllureAttemptsInOneMillisecondGoByTheirNumbers(t *testing.T) {
	const result = `41/%032d-result.json {"uuid":"%[1]d","name":"pays","historyId":"h","status":%q,` +
		`"parameters":[{"name":"Retry","value":"%[1]d"}],"start":1790000000000,"stop":1790000000000}`
	sink := collected(t, fmt.Sprintf(result, 1, "failed"), fmt.Sprintf(result, 2, "passed"))
	if diff := cmp.Diff([]string{"results 41 | allure named {1 0 0 1}; pays: "}, sink.lines); diff != "" {
		t.Error(diff)
	}
}

func TestAllureFilesWithoutResultsSayWhatTheyAre(t *testing.T) {
	for file, want := range map[string]string{
		"index.html <!DOCTYPE html><title>Allure Report</title></html>":                 "index.html: it is the page of an Allure report",
		`history.jsonl {"uuid":"a","knownTestCaseIds":[]}`:                              "history.jsonl: it is Allure's history file",
		"report.csv Full Name,Name,Status,Stack Trace,Parent Suite,Sub Suite\na,b,c,,,": "report.csv: it is the summary table",
	} {
		err := sourceOf(t, file).Collect(t.Context(), &testSink{marks: map[string]string{}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", file, err)
		}
	}
}
