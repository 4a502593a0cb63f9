package results

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/text/plain"
)

// trxReader reads the report of `dotnet test --logger trx`. Its results come before the definitions with their classes.
type trxReader struct {
	*run
	xml     xmlScanner
	results []trxResult
	// open holds the results that have not ended. The rows of a data-driven test are results within a parent result.
	open   []trxResult
	output excerpt
	// classOf goes by a test's id, and defined is the test whose definition is open.
	classOf map[string]string
	defined string
	// summary is the run's outcome, and counted its failures. inError marks an open message that is an error.
	summary        string
	counted, named int
	inError        bool
}

type trxResult struct {
	id, name string
	outcome  outcome
	elapsed  time.Duration
	output   *excerpt
	// parentID is set for a data row, and rows and hasFailedRow for its parent.
	parentID     string
	depth, rows  int
	hasFailedRow bool
}

var trxOutcomes = map[string]outcome{
	"Passed": passedOutcome, "PassedButRunAborted": passedOutcome, "Warning": passedOutcome, "Completed": passedOutcome,
	"Failed": failedOutcome, "Error": failedOutcome, "Aborted": failedOutcome, "Timeout": timeoutOutcome,
	"NotExecuted": skippedOutcome, "Inconclusive": skippedOutcome, "NotRunnable": skippedOutcome,
}

func isTRX(head []byte) bool {
	root, _ := firstElement(head)
	return root == "TestRun" && bytes.Contains(head, []byte("/VisualStudio/TeamTest/"))
}

func readTRX(file *fileParser) {
	r := &trxReader{run: file.newRun("trx"), xml: xmlScanner{file: file}, classOf: map[string]string{}}
	for token := r.xml.next(); token != xmlDone; token = r.xml.next() {
		if r.xml.text != nil {
			r.output.addLine(nil)
			r.xml.text = nil
		}
		if token == xmlStart {
			r.start()
		} else {
			r.end()
		}
	}
	for len(r.open) > 0 { // The report was cut off.
		r.endResult()
	}
	for _, result := range r.results {
		r.recordResult(result)
	}
	if r.counted > r.named || r.named == 0 && trxOutcomes[r.summary].isFailure() {
		r.problem("no failed test explains the run's outcome " + quote([]byte(r.summary)))
	}
	r.mayHaveStopped = true // The results are in no order.
	r.finishReport()
}

func (r *trxReader) start() {
	switch xml := &r.xml; string(xml.name) {
	case "Times":
		r.file.noteTime(xml.value("start"), 0)
		r.file.noteTime(xml.value("finish"), 0)
	case "UnitTestResult":
		r.startResult()
	case "Message", "StackTrace", "Text":
		xml.text = &r.output
	case "UnitTest":
		r.defined = xml.value("id")
	case "TestMethod":
		r.classOf[r.defined], _, _ = strings.Cut(xml.value("className"), ", ") // Its assembly may follow.
	case "ResultSummary":
		r.summary = xml.value("outcome")
	case "Counters":
		r.counted = xml.number("failed") + xml.number("error") + xml.number("timeout") + xml.number("aborted")
	case "RunInfo":
		r.inError = xml.value("outcome") == "Error"
		r.output.reset()
	}
	if len(r.results) > maxTests || len(r.classOf) > maxTests {
		r.file.refuseTests()
	}
}

func (r *trxReader) startResult() {
	result := trxResult{
		id: r.xml.value("testId"), name: r.xml.value("testName"), outcome: trxOutcomes[r.xml.value("outcome")], depth: r.xml.depth(),
	}
	if result.outcome.isFailure() {
		r.named++
	}
	for part := range bytes.SplitSeq(r.xml.raw("duration"), []byte(":")) {
		result.elapsed = result.elapsed*60 + seconds(part)
	}
	if len(r.open) > 0 {
		parent := &r.open[len(r.open)-1]
		r.keepOutput(parent)
		result.parentID = parent.id
		if result.name == "" || result.name == parent.name {
			result.name = fmt.Sprintf("%s (Data Row %s)", parent.name, cmp.Or(r.xml.value("dataRowInfo"), strconv.Itoa(parent.rows)))
		}
		parent.rows++
		parent.hasFailedRow = parent.hasFailedRow || result.outcome.isFailure()
	}
	r.open = append(r.open, result)
	r.output.reset()
}

func (r *trxReader) keepOutput(result *trxResult) {
	if result.outcome.isFailure() && result.output == nil && !r.output.isBlank() {
		result.output = r.file.copyOutput(&r.output)
	}
	r.output.reset()
}

// endResult leaves out the parent of data rows, unless the parent has a failure that no row explains.
func (r *trxReader) endResult() {
	result := r.open[len(r.open)-1]
	r.open = r.open[:len(r.open)-1]
	if result.rows == 0 || result.outcome.isFailure() && !result.hasFailedRow {
		r.keepOutput(&result)
		r.results = append(r.results, result)
	}
	r.output.reset()
}

func (r *trxReader) end() {
	if len(r.open) > 0 && r.xml.depth() < r.open[len(r.open)-1].depth {
		r.endResult()
	}
	if string(r.xml.name) != "RunInfo" || !r.inError {
		return
	}
	first, _, _ := bytes.Cut(bytes.TrimSpace(r.output.text), []byte("\n"))
	switch {
	case plain.ContainsAny(string(first), "run was aborted", "Aborting test run"):
		r.cutShort("the run was aborted: " + quote(first))
	// Microsoft.Testing.Platform adds this to every run in which a test failed. Its other codes are other faults.
	case r.named > 0 && hasAnyPrefix(first, "Exit code indicates failure: '2'"):
	case !bytes.HasSuffix(first, []byte("[FAIL]")): // xUnit repeats each failure here.
		r.problem("outside any test, the report has " + quote(first))
	}
}

func (r *trxReader) recordResult(result trxResult) {
	if class := cmp.Or(r.classOf[result.id], r.classOf[result.parentID]); class != "" && !strings.HasPrefix(result.name, class+".") {
		result.name = class + "." + result.name
	}
	test := r.id([]byte(result.name))
	if result.outcome.isFailure() {
		r.noteLater(test, result.output)
	}
	r.record(test, result.outcome, result.output)
	r.took(test, result.elapsed)
}
