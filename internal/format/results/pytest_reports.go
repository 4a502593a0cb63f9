package results

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"flakeboard/internal/history"
)

// pytestReports gathers the tracebacks. Their titles, such as "TestY.test_z[a]", lack the test's file.
type pytestReports struct {
	all []pytestReport
	// title is that of the open report, and captured means that it has come to the test's own output.
	title    string
	captured bool
	output   excerpt
}

type pytestReport struct {
	title  string
	output *excerpt
}

var (
	pytestPhase = regexp.MustCompile(`^ERROR (at \w+ of|collecting) `)
	// A subtest's title ends in its message and its values. The report of its test may only count such failures.
	pytestSubtest  = regexp.MustCompile(` [\[(].*[\])]$`)
	pytestParent   = regexp.MustCompile(`^\s*contains \d+ failed subtests?\s*$`)
	pytestLocation = regexp.MustCompile(`(?m)^(\S+\.py):\d+: `)
)

func (r *pytestReports) read(file *fileParser, line []byte) {
	// A row of "_ _ _" parts the frames of one traceback.
	if title := pytestTitle(line, '_'); title != nil && !bytes.HasPrefix(title, []byte("_ ")) {
		r.close(file)
		r.title = pytestPhase.ReplaceAllString(string(title), "")
		return
	}
	switch title := pytestTitle(line, '-'); {
	case bytes.HasPrefix(title, []byte("generated ")) || bytes.HasPrefix(title, []byte("coverage: ")):
		r.close(file)
	case bytes.HasPrefix(line, []byte("[gw")) && len(r.output.text) == 0: // Which worker of xdist ran it.
	default:
		r.captured = r.captured || bytes.HasPrefix(title, []byte("Captured "))
		r.addLine(line)
	}
}

func (r *pytestReports) addLine(line []byte) {
	if r.title != "" {
		r.output.addLine(line)
	}
}

func (r *pytestReports) close(file *fileParser) {
	if r.title != "" && len(r.all) < maxTests {
		r.all = append(r.all, pytestReport{r.title, file.copyOutput(&r.output)})
	}
	r.title = ""
	r.captured = false
	r.output.reset()
}

// attachOutput gives each failure its report. If some failures have no other mention, their reports name them.
func (r *pytestReports) attachOutput(run *run, someUnnamed bool) {
	byTitle := map[string][]string{}
	for _, failure := range run.failures {
		title := pytestTitleOf(failure.Test)
		byTitle[title] = append(byTitle[title], failure.Test)
	}
	for _, report := range r.all {
		tests := byTitle[report.title]
		if len(tests) == 0 {
			tests = byTitle[pytestSubtest.ReplaceAllString(report.title, "")]
		}
		if pytestParent.Match(report.output.text) {
			continue
		}
		if len(tests) > 0 {
			test := report.pick(tests, run)
			if run.failure(run.id([]byte(test))).Output != "" { // Its teardown failed too, or another subtest.
				run.noteLater(run.id([]byte(test)), report.output)
			}
			run.attachOutput(run.id([]byte(test)), history.KindFail, report.output)
		} else if someUnnamed {
			run.fail(run.id([]byte(report.guessID())), history.KindFail, report.output)
		}
	}
}

// pick chooses among tests of one title in different files: the one whose file the traceback names, or else the next.
func (r *pytestReport) pick(tests []string, run *run) string {
	next := ""
	for _, test := range tests {
		if run.failure(run.id([]byte(test))).Output != "" {
			continue
		}
		if file, _, _ := strings.Cut(test, "::"); bytes.Contains(r.output.text, []byte(file+":")) {
			return test
		}
		next = cmp.Or(next, test)
	}
	return cmp.Or(next, tests[0])
}

// guessID takes the file from the first frame of the traceback.
func (r *pytestReport) guessID() string {
	location := pytestLocation.FindSubmatch(r.output.text)
	if location == nil || strings.HasSuffix(r.title, ".py") {
		return r.title
	}
	return strings.ReplaceAll(string(location[1]), `\`, "/") + "::" + replaceBeforeParameters(r.title, ".", "::")
}

func replaceBeforeParameters(name, from, to string) string {
	bare, _, _ := strings.Cut(name, "[")
	return strings.ReplaceAll(bare, from, to) + name[len(bare):]
}

func pytestTitleOf(id string) string {
	if _, name, ok := strings.Cut(id, "::"); ok {
		return replaceBeforeParameters(name, "::", ".")
	}
	return id
}
