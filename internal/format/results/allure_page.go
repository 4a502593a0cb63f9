package results

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"regexp"
)

// A single-file report holds each file of an ordinary report in a call such as d('data/test-cases/5ed9.json','BASE64').
var allurePageFile = regexp.MustCompile(`^['"](?:data/test-(?:cases|results)/[^/'"]+|(widgets/globals))\.json['"], ?['"]`)

// IsAllurePage reports whether a file starts like the page of an Allure report.
func IsAllurePage(head []byte) bool {
	return isMarkup(head) &&
		containsAny(head, "allure-report-uuid", "allureReportOptions", "allure-app-loader", "<title>Allure Report", "<title> Allure Report")
}

// readAllurePage gives no step for the index.html of an ordinary report, which holds no results.
func readAllurePage(file *fileParser) {
	// longestCall is enough for a file's name and the quotes around it.
	const longestCall = 200
	page, in := &Allure{format: allureReportFormat, IsWholeRun: true}, file.in
	for skipPast(in, "d(") {
		if len(in.window) < longestCall {
			in.more()
		}
		call := allurePageFile.FindSubmatch(in.window[:min(len(in.window), longestCall)])
		if call == nil {
			continue
		}
		isGlobals := call[1] != nil
		in.take(len(call[0]))
		end := bytes.IndexAny(in.window, `'"`)
		for end < 0 && in.more() {
			end = bytes.IndexAny(in.window, `'"`)
		}
		if end < 0 {
			break
		}
		file.noteJSONError(page.addEmbedded(file, in.take(end), isGlobals), "Allure")
	}
	// The window now holds the last bytes of the file. The index.html of an ordinary report is smaller than a window.
	isCutOff := !bytes.Contains(in.window, []byte("</html>"))
	if isCutOff && (len(page.attempts) > 0 || in.size > windowSize) {
		file.damage = &DamageError{Fault: "this single-file Allure report is cut off"}
	}
	if len(page.attempts)+len(page.globalErrors) > 0 {
		file.finishAllure(page)
	}
}

func (a *Allure) addEmbedded(file *fileParser, encoded []byte, isGlobals bool) error {
	decoder := json.NewDecoder(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(encoded)))
	if isGlobals {
		var globals allureGlobals
		err := decoder.Decode(&globals)
		a.globalErrors = append(a.globalErrors, globals.Errors...)
		return err
	}
	var result allureResult
	if err := decoder.Decode(&result); err != nil {
		return err
	}
	if len(a.attempts) >= maxTests {
		file.refuseTests()
	}
	a.attempts = append(a.attempts, result.attempts(file)...)
	return nil
}

// skipPast consumes the input up to the end of the next mark. If there is no mark, the input's last bytes stay in the window.
func skipPast(in *input, mark string) bool {
	const kept = 4096
	for {
		if at := bytes.Index(in.window, []byte(mark)); at >= 0 {
			in.take(at + len(mark))
			return true
		}
		if in.take(max(0, len(in.window)-kept)); !in.more() {
			return false
		}
	}
}
