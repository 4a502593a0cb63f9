package files

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
)

// wordingSink words each build that it is given.
type wordingSink struct {
	testSink
	lines []string
	last  *history.Build
}

func (s *wordingSink) Put(update source.Update) error {
	if b := update.Build; b != nil {
		line := b.Builder + " " + b.Number
		for _, step := range b.Steps {
			line += fmt.Sprintf(" | %s %v %v", step.Name, step.Coverage, step.Counts)
			for _, failure := range step.Failures {
				line += fmt.Sprintf("; %s: %s", failure.Test, strings.TrimSpace(failure.Output))
			}
		}
		s.lines, s.last = append(s.lines, line), b
	}
	return s.testSink.Put(update)
}

func collected(t *testing.T, files ...string) *wordingSink {
	t.Helper()
	sink := &wordingSink{testSink: testSink{marks: source.Marks{}}}
	if err := sourceOf(t, files...).Collect(t.Context(), sink); err != nil {
		t.Fatal(err)
	}
	slices.Sort(sink.lines)
	return sink
}

const allureSummary = `data/suites.csv "Status","Start Time","Stop Time","Parent Suite","Suite","Sub Suite","Name"
"failed","2026-09-21","2026-09-21","","Cart","","opens"`

// allureFiles returns the same attempts as results and as a generated report.
func allureFiles(resultsFolder, reportFolder string) (results, report []string) {
	for i, try := range []struct {
		suite, status string
		second        int64
	}{
		{"Cart", "passed", 20}, {"Cart", "broken", 10}, {"Search", "failed", 10}, {"Login", "skipped", 10},
		{"Help", "failed", -90000}, {"Help", "passed", 10},
	} {
		times := fmt.Sprintf(`"start":%d000,"stop":%[1]d500`, 1790000000+try.second)
		shared := fmt.Sprintf(`"name":"opens","historyId":"h","status":%q,"labels":[{"name":"suite","value":%q}]`, try.status, try.suite)
		results = append(results, fmt.Sprintf(`%s%032d-result.json {"uuid":"u%[2]d",%s,%s,"statusDetails":{"message":"no %s"}}`,
			resultsFolder, i, shared, times, try.suite))
		report = append(report, fmt.Sprintf(`%sdata/test-cases/%016d.json {"uid":"r%[2]d",%s,"time":{%s},"statusMessage":"no %s"}`,
			reportFolder, i, shared, times, try.suite))
	}
	const attached = "1..1\nnot ok 1 - attached\n"
	results = append(results, fmt.Sprintf("%s%032d-attachment.txt %s", resultsFolder, 1, attached))
	return results, append(report, reportFolder+allureSummary, reportFolder+"index.html <html>",
		reportFolder+"data/attachments/0123456789abcdef.txt "+attached)
}

func TestAnAllureFolderIsOneRun(t *testing.T) {
	const run = " | allure named {4 1 1 1}; Cart > opens: no Cart; Search > opens: no Search"
	for folder, build := range map[string]string{"": "results 1", "linux/41/": "linux 41", "monday/": "results monday"} {
		results, report := allureFiles(folder, folder)
		namedResults, namedReport := allureFiles(folder+"allure-results/", folder+"allure-report/")
		for _, files := range [][]string{results, report, slices.Concat(namedResults, namedReport)} {
			sink := collected(t, files...)
			if diff := cmp.Diff([]string{build + run}, sink.lines); diff != "" || len(sink.omissions) > 0 {
				t.Errorf("%.50s: %s%v", files[0], diff, sink.omissions)
			}
		}
	}
}

func TestTheCopyOfTheNewestAllureReportIsNoBuild(t *testing.T) {
	_, numbered := allureFiles("", "41/")
	_, top := allureFiles("", "")
	if got := collected(t, append(numbered, top...)...).lines; len(got) != 1 || !strings.HasPrefix(got[0], "results 41 ") {
		t.Errorf("got %q", got)
	}
}

func TestAllureRetriesThatOnlyTheLastAttemptLists(t *testing.T) {
	sink := collected(t, `41/data/test-cases/a.json {"uid":"a","name":"pays","historyId":"h","status":"passed",
		"time":{"start":1790000009000},"extra":{"retries":[
		{"uid":"b","status":"failed","statusDetails":"no bank","time":{"start":1790000001000}}]}}`)
	if diff := cmp.Diff([]string{"results 41 | allure named {1 0 0 1}; pays: no bank"}, sink.lines); diff != "" {
		t.Error(diff)
	}
}

func TestADamagedAllureResultLeavesItsRunIncomplete(t *testing.T) {
	for _, content := range []string{"", `{"uuid":"x","historyId":"h","na`} {
		results, _ := allureFiles("41/", "")
		sink := collected(t, append(results, fmt.Sprintf("41/%032d-result.json %s", 99, content))...)
		if sink.last.Steps[0].Coverage != history.Incomplete || len(sink.omissions) != 1 || sink.omissions[0].Harmless {
			t.Errorf("%q gave %v and %v", content, sink.lines, sink.omissions)
		}
	}
}

const prowStarted = `{"timestamp":1790000000,"pull":"77","repo-commit":"ccccccc","repos":{"o/r":"main:aaaaaaa,77:bbbbbbb","o/tools":"v1"}}`

func TestProwBuilds(t *testing.T) {
	const pull = "pr-logs/pull/o_r/77/pull-unit/1900/"
	files := []string{
		pull + "started.json " + prowStarted,
		pull + `finished.json {"timestamp":1790000060,"passed":false,"result":"FAILURE","revision":"bbbbbbb"}`,
		pull + `artifacts/step/finished.json {"timestamp":1790000030,"passed":true,"result":"SUCCESS"}`,
		pull + "artifacts/step/unit.tap 1..1\nok 1 - adds\n",
	}
	b := collected(t, files...).last
	got := fmt.Sprintln(b.Start.Unix(), b.Duration, b.Result, b.Branch, b.Revision, b.Change)
	if want := "1790000000 1m0s failure main bbbbbbb 77\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	sink := collected(t, append(files, `logs/ci-unit/1901/finished.json {"timestamp":1790000060,"result":"ABORTED"}`,
		`logs/ci-unit/1902/started.json {"timestamp":1790000090}`)...)
	if diff := cmp.Diff([]string{"ci-unit 1901", "pull-unit 1900 | artifacts/step/unit.tap named {1 0 0 0}"}, sink.lines); diff != "" {
		t.Error(diff)
	}
}

func FuzzProw(f *testing.F) {
	f.Add(prowStarted, false)
	f.Fuzz(func(t *testing.T, text string, isFinished bool) {
		if facts, err := layout.ParseProw([]byte(text), isFinished); err == nil && facts.Time.IsZero() && facts.End.IsZero() {
			t.Error("neither a time nor an error")
		}
	})
}

func TestAFolderWithNothingToReadIsAnError(t *testing.T) {
	s, sink := sourceOf(t, "41/"+allureSummary, "41/index.html <html>", "42/index.html <html>"), &testSink{marks: source.Marks{}}
	for range 2 {
		err := s.Collect(t.Context(), sink)
		if err == nil || !strings.Contains(err.Error(), "2 .html, 1 .csv") || !strings.Contains(err.Error(), "Allure report") {
			t.Errorf("got %v", err)
		}
	}
}
