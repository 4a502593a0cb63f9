package input

import (
	"fmt"
	"strings"
	"testing"

	"flakeboard/internal/text/dates"
)

const (
	goLog = "=== RUN   TestPays\n--- PASS: TestPays (0.00s)\nPASS\nok  \tshop\t0.01s\n"
	reply = `{"builds": [{"buildid": 5, "builderid": 1, "number": 5, "started_at": 1788739200, "complete_at": ` +
		`1788739800, "results": 0}], "meta": {}}`
	contents = `{"logchunks": [{"content": "hnot ok 1 - header\noTAP version 13\no1..1\nook 1 - pays\n"}], "meta": {}}`
)

func junit(class, name string) string {
	return fmt.Sprintf("<testsuite><testcase classname=%q name=%q/></testsuite>", class, name)
}

func TestKindsAreToldByContent(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"x", junit("a", "b"), "report"},
		{"x", contents, "report"},
		{"x", reply, "reply"},
		{"x", "Weekly export\ntest,build,status\na,1,pass\n", "history"},
		{"x", "name,size,time\na,1,2\n", ""},
		{"x", `{"meta": {}, "coverage": 1}`, ""},
		{"x", "| test | status | time |\n" + goLog, "report"},
		{"a/RUN.json.gz", `{"build": 1}`, "run"},
		{"run.json", `{"Action":"pass","Package":"shop","Test":"TestPays"}` + "\n" +
			`{"Action":"pass","Package":"shop"}` + "\n", "report"},
		{"run.json", `{"build": `, "fault"},
		{"build.json", `{"compiler": "gcc"}`, ""},
		{"build.json", reply[:60], "fault"},
	} {
		doc := NewReader(dates.Unsettled).Read(c.name, strings.NewReader(c.text))[0]
		got := ""
		for kind, is := range map[string]bool{
			"report": len(doc.Report.Steps) > 0, "reply": len(doc.Reply.Builds) > 0, "history": len(doc.History) > 0,
			"run": doc.Run != nil, "fault": len(doc.Faults) > 0,
		} {
			if is {
				got += kind
			}
		}
		if got != c.want {
			t.Errorf("%s with %q is %q, want %q: %v", c.name, c.text, got, c.want, doc.Faults)
		}
	}
}

func TestOnlyTheSameRunIsADuplicate(t *testing.T) {
	for _, c := range []struct {
		name  string
		texts []string
		want  int
	}{
		{"a copy", []string{goLog, "\ufeff" + goLog}, 1},
		{"two formats", []string{junit("shop", "TestPays"), goLog}, 1},
		{"as many tests, but others", []string{junit("shop", "TestRefunds"), goLog}, 2},
		{"two stages", []string{goLog, strings.Replace(goLog, "0.01s", "0.02s", 1)}, 2},
	} {
		reader := NewReader(dates.Unsettled)
		var documents []Document
		for _, text := range c.texts {
			documents = append(documents, reader.Read("x", strings.NewReader(text))...)
		}
		if steps := Steps(
			documents,
		); len(steps) != c.want ||
			c.want == 1 && strings.Contains(steps[0].Format, "junit") {
			t.Errorf("%s: got %+v, want %d steps", c.name, steps, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{reply, contents, "make\n environment:\n  A=b\n using PTY: False\n" + goLog,
		`{"build": 1}`} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, isRunFile bool) {
		name := map[bool]string{true: RunFile, false: "log"}[isRunFile]
		for _, doc := range NewReader(dates.Unsettled).Read(name, strings.NewReader(text)) {
			if doc.Format == "" && len(doc.Report.Steps)+len(doc.History) > 0 {
				t.Errorf("results without a format: %+v", doc)
			}
		}
	})
}
