package results

import (
	"bytes"
	"cmp"
	"time"

	"flakeboard/internal/history"
)

// junitCase is one <testcase>.
type junitCase struct {
	junitResult
	// file is where the test is, if the report says.
	class, file []byte
	// message and trace come from the failure, and streams from what the test printed.
	message, trace, streams excerpt
	// textDepth is that of the element whose text is being collected.
	textDepth int
}

// junitResult is the part of a case that has no text, and so is quick to clear for the next case.
type junitResult struct {
	id      testID
	dialect junitDialect
	line    int
	// depth is that of its element while that is open, and pending means that it is not recorded yet.
	depth   int
	pending bool

	failed, skipped bool
	// isSetUp marks a stand-in for what is no test. notRun is ctest's status, and interrupted lit's reason for a skip.
	isSetUp, notRun, interrupted bool
	// reruns counts the failed attempts that follow its failure.
	failureRecords, reruns int
	// todo is Node's mark of a failure that is expected.
	todo bool
	// failedAttempt is Surefire's and nextest's record of a retry, and flaky is Flank's mark.
	failedAttempt, flaky bool
	kind                 history.Kind
	elapsed              time.Duration
}

func (c *junitCase) begin(class []byte, dialect junitDialect, xml *xmlScanner) {
	c.junitResult = junitResult{}
	c.dialect, c.depth, c.pending = dialect, xml.depth(), true
	c.class, c.file = append(c.class[:0], class...), c.file[:0]
	c.message, c.trace, c.streams = excerpt{}, excerpt{}, excerpt{}
	for i := range xml.attributes {
		switch attribute := &xml.attributes[i]; string(attribute.name) {
		case "status", "result":
			c.readStatus(attribute.value)
		case "time":
			c.elapsed = seconds(attribute.value)
		case "flaky":
			c.flaky = string(attribute.value) == "true"
		case "file":
			c.file = appendUnescaped(c.file, attribute.value)
		case "line":
			c.line, _, _ = cutNumber(attribute.value)
		}
	}
}

func (c *junitCase) readStatus(status []byte) {
	if string(status) == "run" || string(status) == "completed" {
		return
	}
	switch string(bytes.ToLower(status)) {
	case "notrun", "disabled", "skipped", "skip", "suppressed", "ignored", "pending", "untested":
		c.skipped = true
		c.notRun = string(status) == "notrun"
	case "fail", "failed", "failure", "error":
		c.failed = true
		c.failureRecords++
	}
}

func (c *junitCase) startChild(xml *xmlScanner) {
	switch string(xml.name) {
	case "failure", "error":
		c.failureRecords++
		c.isSetUp = c.isSetUp || string(xml.raw("type")) == "hookFailed"
		c.skipped = c.skipped || string(xml.raw("type")) == testNGSkip
		c.failed = !c.todo && string(xml.raw("type")) != testNGSkip
		c.startFailure(xml)
	case "flakyFailure", "flakyError", "rerunFailure", "rerunError":
		if !c.failed && !c.failedAttempt {
			c.startFailure(xml)
		}
		if c.failed {
			c.reruns++
		}
		c.failedAttempt = true
		c.failureRecords++
	case "skipped", "ignored":
		c.skipped = true
		c.todo = string(xml.raw("type")) == "todo"
		message := xml.raw("message")
		c.interrupted = string(message) == "User interrupt"
		// ctest fails a test that it could not start, and reports it like one that skipped itself.
		if c.notRun && c.dialect == ctestDialect && len(message) > 0 && !hasAnyPrefix(message, "SKIP_", "Disabled") {
			c.failed = true
			c.startFailure(xml)
		}
	case "system-out", "system-err":
		if xml.text != nil {
			xml.text = &c.streams
		} else if c.failed || c.failedAttempt {
			c.collect(xml, &c.streams)
		}
	}
}

func (c *junitCase) startFailure(xml *xmlScanner) {
	message, failureType := xml.value("message"), xml.value("type")
	switch {
	case message == "Timeout" || failureType == "test timeout":
		c.kind = history.KindTimeout
	case message == "SEGFAULT" || message == "Subprocess aborted" || failureType == "test abort":
		c.kind = history.KindCrash
	}
	if message = cmp.Or(message, failureType); c.message.isBlank() && message != "Failed" {
		c.message.add([]byte(message))
	}
	c.collect(xml, &c.trace)
}

func (c *junitCase) collect(xml *xmlScanner, into *excerpt) {
	if xml.text == nil {
		xml.text = into
		c.textDepth = xml.depth()
	}
}

func (c *junitCase) endChild(xml *xmlScanner) {
	if xml.text != nil && xml.depth() < c.textDepth {
		xml.text.addLine(nil)
		xml.text = nil
	}
}

// fullOutput is the trace, under the message if it does not repeat that. What the test printed stands in for a trace.
func (c *junitCase) fullOutput() *excerpt {
	body := &c.trace
	if body.isBlank() {
		body = &c.streams
	}
	firstLine, _, _ := bytes.Cut(bytes.TrimSpace(c.message.text), []byte("\n"))
	if !bytes.Contains(body.text, firstLine) {
		c.message.addLine(nil)
		c.message.add(bytes.TrimSpace(body.text))
		return &c.message
	}
	return body
}
