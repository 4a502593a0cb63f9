package results

import (
	"bytes"
	"html"
	"slices"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/textfile"
)

// jenkinsReader reads junitResult.xml, in which Jenkins keeps all JUnit reports of a build. Each stage of a pipeline
// gives a step, which has the stage's name.
type jenkinsReader struct {
	file *fileParser
	xml  xmlScanner
	// text is that of a short element, such as a name.
	text excerpt

	suite junitSuite
	// blocks are the stages around the suite, innermost first.
	blocks []string
	stages []string
	runs   map[string]*run
	// run is that of the suite's stage, once the suite has a case.
	run *run
	// failedFinally holds the tests that failed without a pass on retry. Another record's pass does not excuse them.
	failedFinally map[stageTest]bool

	test        junitCase
	class, name string
	// flakes counts the case's failed attempts before its pass.
	flakes int
}

type stageTest struct {
	run  *run
	test testID
}

// These are the depths of the elements in result/suites/suite/cases/case.
const (
	jenkinsSuiteDepth = 3
	jenkinsCaseDepth  = 5
)

func isJenkins(head []byte) bool {
	root, inside := firstElement(head)
	child, _ := firstElement(inside)
	return root == "result" && child == "suites"
}

func readJenkins(file *fileParser) {
	r := &jenkinsReader{file: file, xml: xmlScanner{file: file}, runs: map[string]*run{}, failedFinally: map[stageTest]bool{}}
	for token := r.xml.next(); token != xmlDone; token = r.xml.next() {
		if r.xml.text = nil; token == xmlStart {
			r.start()
		} else {
			r.end()
		}
	}
	if len(r.stages) == 0 {
		file.newRun("jenkins").finishReport()
	}
	for _, stage := range r.stages {
		r.runs[stage].finishReport()
		file.Steps[len(file.Steps)-1].Name = stage
	}
}

// isIn reports whether the open element at a depth has this name.
func (r *jenkinsReader) isIn(depth int, name string) bool {
	return r.xml.depth() >= depth && bytes.HasPrefix(r.xml.path[r.xml.starts[depth-1]:], []byte(name))
}

func (r *jenkinsReader) start() {
	r.text.reset()
	switch name, depth := string(r.xml.name), r.xml.depth(); {
	case depth == jenkinsSuiteDepth:
		r.suite, r.blocks, r.run = junitSuite{}, nil, nil
	case depth == jenkinsCaseDepth && name == "case":
		r.test, r.class, r.name, r.flakes = junitCase{}, "", "", 0
	case depth == jenkinsCaseDepth+1 && name == "errorStackTrace":
		r.test.failed, r.xml.text = true, &r.test.trace
	case depth == jenkinsCaseDepth+1 && name == "errorDetails":
		r.test.failed, r.xml.text = true, &r.test.message
	case depth == jenkinsCaseDepth+2 && r.isIn(jenkinsCaseDepth+1, "flakyFailures"):
		r.flakes++
	case depth == jenkinsCaseDepth+2 && r.isIn(jenkinsCaseDepth+1, "rerunFailures"):
		r.test.reruns++
	case r.flakes == 1 && r.isIn(jenkinsCaseDepth+1, "flakyFailures") && name == "message":
		r.xml.text = &r.test.message
	case r.flakes == 1 && r.isIn(jenkinsCaseDepth+1, "flakyFailures") && name == "stackTrace":
		r.xml.text = &r.test.trace
	case name != "stdout" && name != "stderr":
		r.xml.text = &r.text
	}
}

func (r *jenkinsReader) end() {
	text := string(bytes.TrimSpace(r.text.text))
	switch name, depth := string(r.xml.name), r.xml.depth()+1; {
	case depth == jenkinsSuiteDepth+1 && name == "name":
		if r.suite.name = text; text == "pytest" {
			r.suite.dialect = pytestDialect
		}
	case depth == jenkinsSuiteDepth+2 && r.isIn(jenkinsSuiteDepth+1, "enclosingBlockNames"):
		r.blocks = append(r.blocks, text)
	case depth == jenkinsCaseDepth && name == "case":
		r.record()
	case depth != jenkinsCaseDepth+1:
	case name == "className":
		r.class = text
	case name == "testName":
		r.name = text
	case name == "skipped":
		r.test.skipped = text == "true"
	case name == "duration":
		r.test.elapsed = seconds([]byte(text))
	}
}

// startStage sets the run of the suite's stage.
func (r *jenkinsReader) startStage() {
	slices.Reverse(r.blocks)
	stage := plain.Clip(strings.Join(slices.Compact(r.blocks), " / "), maxName)
	if r.runs[stage] == nil && len(r.stages) == maxRuns {
		r.file.in.refuse(textfile.Exceeds("the report has more than %s stages", plain.Number(maxRuns)))
		stage = r.stages[0]
	} else if r.runs[stage] == nil {
		r.runs[stage], r.stages = r.file.newRun("jenkins"), append(r.stages, stage)
	}
	r.run = r.runs[stage]
}

func (r *jenkinsReader) record() {
	if r.run == nil {
		r.startStage()
	}
	// The name is the same as in the JUnit report that Jenkins read. appendTestName expects escaped text.
	class, name := []byte(html.EscapeString(r.class)), []byte(html.EscapeString(r.name))
	test := r.run.id(r.suite.appendTestName(nil, class, name, &xmlScanner{}))
	switch key := (stageTest{r.run, test}); {
	case r.test.skipped:
		r.run.skip(test)
	case r.test.failed:
		r.failedFinally[key] = true
		r.run.failAttempt(test, history.KindFail, r.test.fullOutput())
		for range r.test.reruns {
			r.run.noteLater(test, nil)
		}
	case r.failedFinally[key]:
	case r.flakes > 0:
		r.run.passOnRetry(test, r.test.fullOutput())
	default:
		r.run.pass(test)
	}
	r.run.took(test, r.test.elapsed)
}
