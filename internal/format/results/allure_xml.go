package results

import (
	"bytes"
	"strconv"
	"strings"
)

// allureXMLReader reads a *-testsuite.xml of Allure 1.
type allureXMLReader struct {
	xml      xmlScanner
	suite    string
	test     allureResult
	text     excerpt
	attempts []allureAttempt
}

// The depths of <test-suite><test-cases><test-case>, and of what is inside a test case. Steps lie deeper.
const allureCaseDepth, allureFieldDepth = 3, 5

func isAllureXML(head []byte) bool {
	root, _ := firstElement(head)
	return strings.HasSuffix(root, "test-suite") && bytes.Contains(head, []byte("urn:model.allure.qatools.yandex.ru"))
}

func readAllureXML(file *fileParser) {
	r := &allureXMLReader{xml: xmlScanner{file: file}}
	var open []string
	for token := r.xml.next(); token != xmlDone; token = r.xml.next() {
		if token == xmlStart {
			open = append(open, string(r.xml.name))
		}
		place := ""
		if 1 < len(open) && len(open) <= allureFieldDepth {
			place = strings.Join(open[min(len(open), allureCaseDepth)-1:], "/")
		}
		if token == xmlStart {
			r.start(place)
		} else if len(open) > 0 {
			r.end(place)
			open = open[:len(open)-1]
		}
	}
	file.finishAllure(&Allure{format: allureFormat, attempts: r.attempts})
}

func (r *allureXMLReader) start(place string) {
	r.text.reset()
	r.xml.text = &r.text
	switch place {
	case "test-case":
		r.test = allureResult{Status: r.xml.value("status")}
		r.test.Start, _ = strconv.ParseFloat(r.xml.value("start"), 64) // A test may have no times.
		r.test.Stop, _ = strconv.ParseFloat(r.xml.value("stop"), 64)
	case "test-case/parameters/parameter":
		parameter := allurePair{Name: looseText(r.xml.value("name")), Value: looseText(r.xml.value("value"))}
		r.test.Parameters = append(r.test.Parameters, parameter)
	}
}

func (r *allureXMLReader) end(place string) {
	r.xml.text = nil
	switch text := looseText(bytes.TrimSpace(r.text.text)); place {
	case "name":
		r.suite = string(text)
	case "test-case/name":
		r.test.Name = text
	case "test-case/failure/message":
		r.test.StatusDetails.Message = text
	case "test-case/failure/stack-trace":
		r.test.StatusDetails.Trace = text
	case "test-case":
		if len(r.attempts) == maxTests {
			r.xml.file.refuseTests()
		}
		// Two tests of a suite may share a title, and nothing marks a retry. So a test case gets no historyId.
		r.test.Labels = []allurePair{{Name: "suite", Value: looseText(r.suite)}}
		r.attempts = append(r.attempts, r.test.attempts(r.xml.file)...)
	}
}
