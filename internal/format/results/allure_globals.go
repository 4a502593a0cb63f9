package results

import (
	"io"
	"strings"
)

// allureGlobals is a *-globals.json, or a report's widgets/globals.json. If a hook such as beforeAll fails, its tests
// may be reported as passed or skipped, and only this file shows the failure.
type allureGlobals struct{ Errors []allureDetails }

// ReadAllureGlobals reads Allure's file of errors outside tests. Read cannot tell this file from other JSON by its
// content. A file that lists no error gives no step.
func (r *Reader) ReadAllureGlobals(source io.Reader, isInReport bool) (File, error) {
	file, format := r.open(source), allureFormat
	if isInReport {
		format = allureReportFormat
	}
	var globals allureGlobals
	err := newJSONDecoder(file.in).Decode(&globals)
	if err == nil && len(globals.Errors) == 0 {
		return File{Format: format}, nil
	}
	file.noteJSONError(err, "Allure")
	if err == nil {
		file.finishAllure(&Allure{format: format, globalErrors: globals.Errors})
	}
	return file.result()
}

// noteGlobalErrors leaves out an error that a test failed with too, as happens with a beforeEach hook.
func (a *Allure) noteGlobalErrors(r *run) {
	if len(a.globalErrors) == 0 {
		return
	}
	ofTests := map[uint32]bool{}
	for _, try := range a.attempts {
		ofTests[try.traceSum] = true
	}
	for _, failure := range a.globalErrors {
		if failure.Trace == "" || !ofTests[failure.traceSum()] {
			firstLine, _, _ := strings.Cut(strings.TrimSpace(string(failure.Message)), "\n")
			r.problem("Allure reports an error outside any test: " + quote([]byte(firstLine)))
		}
	}
}
