package results

import (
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
	pytestPhase    = regexp.MustCompile(`^ERROR (at \w+ of|collecting) `)
	pytestLocation = regexp.MustCompile(`(?m)^(\S+\.py):\d+: `)
)

func (r *pytestReports) read(file *reading, line []byte) {
	// A row of "_ _ _" parts the frames of one traceback.
	if title := pytestTitle(line, '_'); title != nil && !hasPrefix(title, "_ ") {
		r.close(file)
		r.title = pytestPhase.ReplaceAllString(string(title), "")
		return
	}
	switch title := pytestTitle(line, '-'); {
	case hasPrefix(title, "generated ") || hasPrefix(title, "coverage: "):
		r.close(file)
	case hasPrefix(line, "[gw") && len(r.output.text) == 0: // Which worker of xdist ran it.
	default:
		r.captured = r.captured || hasPrefix(title, "Captured ")
		r.addLine(line)
	}
}

func (r *pytestReports) addLine(line []byte) {
	if r.title != "" {
		r.output.addLine(line)
	}
}

func (r *pytestReports) close(file *reading) {
	if r.title != "" && len(r.all) < maxTests {
		r.all = append(r.all, pytestReport{r.title, file.hold(&r.output)})
	}
	r.title, r.captured = "", false
	r.output.reset()
}

// explain gives each failure its report. If some failures have no other mention, their reports name them.
func (r *pytestReports) explain(run *run, someUnnamed bool) {
	byTitle := map[string][]string{}
	for _, failure := range run.failures {
		title := pytestTitleOf(failure.Test)
		byTitle[title] = append(byTitle[title], failure.Test)
	}
	for _, report := range r.all {
		tests := byTitle[report.title]
		if len(tests) > 0 {
			test := report.pick(tests, run)
			run.explain(run.id([]byte(test)), history.KindFail, report.output)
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
		if file, _, _ := strings.Cut(test, "::"); contains(r.output.text, file+":") {
			return test
		} else if next == "" {
			next = test
		}
	}
	if next == "" {
		return tests[0]
	}
	return next
}

// guessID takes the file from the first frame of the traceback.
func (r *pytestReport) guessID() string {
	location := pytestLocation.FindSubmatch(r.output.text)
	if location == nil || strings.HasSuffix(r.title, ".py") {
		return r.title
	}
	name, parameters, hasParameters := strings.Cut(r.title, "[")
	id := strings.ReplaceAll(string(location[1]), `\`, "/") + "::" + strings.ReplaceAll(name, ".", "::")
	if hasParameters {
		id += "[" + parameters
	}
	return id
}

func pytestTitleOf(id string) string {
	_, name, ok := strings.Cut(id, "::")
	if !ok {
		return id
	}
	name, parameters, hasParameters := strings.Cut(name, "[")
	if name = strings.ReplaceAll(name, "::", "."); hasParameters {
		name += "[" + parameters
	}
	return name
}
