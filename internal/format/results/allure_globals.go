package results

import (
	"cmp"
	"io"
	"slices"
	"strings"
)

// allureGlobals is a *-globals.json, a *-container.json, or a report's widgets/globals.json. If a hook such as afterAll
// fails, its tests may be reported as passed or skipped, and only such a file shows the failure.
type allureGlobals struct {
	Errors []allureDetails
	// A container lists its hooks.
	Befores, Afters []struct {
		Name, Status  looseText
		StatusDetails allureDetails
	}
}

func (g *allureGlobals) failures() []allureDetails {
	failures := g.Errors
	for _, hook := range slices.Concat(g.Befores, g.Afters) {
		if statusOutcome(string(hook.Status)).isFailure() {
			failures = append(failures, allureDetails{cmp.Or(hook.StatusDetails.Message, hook.Name), hook.StatusDetails.Trace})
		}
	}
	return failures
}

// ReadAllureGlobals reads Allure's file of errors outside tests. Read cannot tell this file from other JSON by its
// content. A file that lists no error gives no step.
func (r *Reader) ReadAllureGlobals(source io.Reader, isInReport bool) (File, error) {
	file, format := r.open(source), allureFormat
	if isInReport {
		format = allureReportFormat
	}
	var globals allureGlobals
	err := newJSONDecoder(file.in).Decode(&globals)
	if err == nil && len(globals.failures()) == 0 {
		return File{Format: format}, nil
	}
	file.noteJSONError(err, "Allure")
	if err == nil {
		file.finishAllure(&Allure{format: format, globalErrors: globals.failures()})
	}
	return file.result()
}

// noteGlobalErrors leaves out an error that a test failed with too, as happens with a beforeEach hook.
// It notes an error once, even if two files have it.
func (a *Allure) noteGlobalErrors(r *run) {
	if len(a.globalErrors) == 0 {
		return
	}
	known := map[uint32]bool{}
	for _, try := range a.attempts {
		known[try.traceSum] = true
	}
	for _, failure := range a.globalErrors {
		if failure.Trace == "" || !known[failure.traceSum()] {
			firstLine, _, _ := strings.Cut(strings.TrimSpace(string(failure.Message)), "\n")
			r.problem("Allure reports an error outside any test: " + quote([]byte(firstLine)))
			known[failure.traceSum()] = true
		}
	}
}
