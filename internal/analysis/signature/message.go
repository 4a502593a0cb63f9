package signature

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

// timeoutWordings are those with which a runner stops a test. A test's own
// complaint that something timed out is an ordinary message.
var timeoutWordings = []string{
	"Reached timeout of ", "command reached timeout: True", "command timed out: ", "Exceeded timeout of ",
	"Failed: Timeout >", "Failed: Timeout (>", "Timeout (0:", "TestTimedOutException", "-- Test timed out",
	"Test timeout of ", "Test timed out in ", "Error: Timeout of ", "***Timeout",
	"Async callback was not invoked within",
}

func timedOut() finding { return finding{title: "Timeout", weak: true} }

func timeout(t *transcript) (finding, bool) { return timedOut(), t.mentions(timeoutWordings...) }

var (
	googleTestPattern     = regexp.MustCompile(`^(.*?)(?::\d+)?: Failure$`)
	googleTestMSVCPattern = regexp.MustCompile(`^(.*\.\w+)\(\d+\): error: (.*)`)
	// googleTestBarePattern is the place as the XML and JSON reports give it.
	googleTestBarePattern = regexp.MustCompile(`^(.*\.(?:cc|cpp|cxx|h|mm)):\d+$`)
	googleTestOpenings    = []string{"Value of: ", "Expected", "Failed", "Death test: ", "Actual function call"}
)

// googleTestFailure knows the first failed expectation by its file and expressions, without their values.
func googleTestFailure(t *transcript) (finding, bool) {
	var body []string
	match, i := t.find(": Failure", googleTestPattern)
	if match == nil {
		if match, i = t.find("): error: ", googleTestMSVCPattern); match != nil {
			body = append(body, match[2])
		}
	}
	if match == nil && hasAnyPrefix(t.line(1), googleTestOpenings) {
		match, i = googleTestBarePattern.FindStringSubmatch(t.line(0)), 0
	}
	if match == nil {
		return finding{}, false
	}
	body = slices.DeleteFunc(append(body, t.lines[i+1:]...), func(line string) bool {
		return hasAnyPrefix(line, []string{"Which is: ", "Actual: "})
	})
	return t.inFile(t.scrub(expectation(body)), strings.ToLower(baseName(match[1]))), true
}

func expectation(body []string) string {
	switch {
	case len(body) == 0:
		return "Failed"
	case len(body) > 2 && strings.HasPrefix(body[0], "Expected equality"):
		return "Expected " + body[1] + " == " + body[2]
	case len(body) > 1 && body[0] == "Failed":
		return body[1]
	}
	expected, _, _ := strings.Cut(body[0], ", actual: ")
	return expected
}

// inFile is the finding for a message whose only place is a file. The tests of
// one file share their plainest messages, so such a one is the test's own.
func (t *transcript) inFile(message, file string) finding {
	if tellingWords(message) < 2 {
		return finding{title: cmp.Or(message, "Failure in "+file), details: []string{file, t.test}, weak: true}
	}
	return t.located(message, file)
}

var (
	errorMarks   = []string{"error:", "fatal:", "error]", "exception:"}
	troubleWords = []string{
		"error", "fail", "fatal", "cannot", "can't", "could not", "couldn't", "unable", "expected", "want", "got ",
		"denied", "refused", "no such", "not found", "no space", "timed out", "timeout", "invalid", "mismatch", "assert",
	}
)

func soundsWrong(line string) bool { return plain.ContainsAny(strings.ToLower(line), troubleWords...) }

// otherMessage takes the first line that is marked as an error, else the first
// that sounds like one. Output with neither may be a banner that every test
// prints, so its last line is the test's own signature.
func otherMessage(t *transcript) (finding, bool) {
	lower := strings.Split(strings.ToLower(t.text), "\n")
	for _, words := range [][]string{errorMarks, troubleWords} {
		for i, line := range lower {
			if !plain.ContainsAny(line, words...) {
				continue
			}
			if message := t.gist(t.line(i)); saysAnything(message) {
				return t.located(message), true
			}
		}
	}
	for _, line := range slices.Backward(t.lines) {
		if message := t.scrub(line); saysAnything(message) {
			return finding{title: message, details: []string{t.test}, weak: true}, true
		}
	}
	return finding{}, false
}

// gist scrubs a diagnostic, without the tool, place or time that it begins
// with: those differ between the tests that one cause hits.
func (t *transcript) gist(line string) string {
	if before, after, ok := strings.Cut(line, " error: "); ok &&
		(strings.HasSuffix(before, ":") || strings.HasSuffix(before, ": fatal")) {
		line = after
	}
	message := t.scrub(strings.TrimPrefix(line, "error: "))
	for {
		word, rest := cutField(message)
		if bare := strings.Trim(word, `[]()'":`); rest == "" || bare != "" && bare != number && bare != "<path>" {
			return message
		}
		message = rest
	}
}
