package signature

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

const tracebackHeading = "Traceback (most recent call last)"

var (
	pythonFramePattern = regexp.MustCompile(`^File "(.*)", line \d+,? in (\S+)`)
	pytestPlacePattern = regexp.MustCompile(`^(\S+\.py):\d+:(?: in (\S+)| [\w.]+)?$`)
	// exceptionLine matches "pkg.SomeError: message" in Python, Java, C# and JavaScript.
	exceptionLine = regexp.MustCompile(
		`^(?:Caused by: |Exception in thread ".*" |Uncaught )?((?:[\w$]+\.)*(?:[A-Z][\w$]*|error|timeout|gaierror))(?: \[\w+\])?(?: ?:\s*(.*))?$`)
)

// pythonException knows a traceback by its last exception and the innermost function outside the test framework.
func pythonException(t *transcript) (finding, bool) {
	if !t.mentions(tracebackHeading) {
		return pytestFailure(t)
	}
	var found finding
	var place []string
	inTraceback := false
	for _, line := range t.lines {
		if strings.HasPrefix(line, `File "`) {
			inTraceback = true
			if match := pythonFramePattern.FindStringSubmatch(line); match != nil &&
				!plain.ContainsAny(match[1], "unittest", "_pytest") {
				place = []string{baseName(match[1]), match[2]}
			}
		} else if inTraceback && !strings.Contains(firstWord(line), "(") {
			if match := exceptionLine.FindStringSubmatch(line); match != nil {
				found, inTraceback = t.exception(match[1], match[2], place), false
			}
		}
	}
	return found, found.title != ""
}

// pytestFailure reads pytest's own form, in which "E" marks the exception and its place comes before or after.
func pytestFailure(t *transcript) (finding, bool) {
	if !t.mentions("E  ", ".py:") {
		return finding{}, false
	}
	var raised, file, function string
	for i, line := range t.lines {
		if rest, ok := strings.CutPrefix(line, "E "); ok && !strings.HasPrefix(t.line(i-1), "E ") && t.line(i-1) != "E" {
			raised = strings.TrimSpace(rest)
		} else if rest, ok := strings.CutPrefix(line, "def "); ok {
			function, _, _ = strings.Cut(rest, "(")
		} else if strings.Contains(line, ".py:") {
			if match := pytestPlacePattern.FindStringSubmatch(line); match != nil {
				file = baseName(match[1])
				if match[2] != "" {
					function = match[2]
				}
			}
		}
	}
	if raised == "" {
		return finding{}, false
	}
	class, message := "AssertionError", raised
	if match := exceptionLine.FindStringSubmatch(raised); match != nil {
		class, message = match[1], match[2]
	}
	if function == "" {
		return t.exception(class, message, nil), true
	}
	return t.exception(class, message, []string{file, function}), true
}

func (t *transcript) exception(class, message string, place []string) finding {
	return t.located(withMessage(className(class), t.scrub(message)), place...)
}

// className drops the module from the name of an exception.
func className(class string) string { return class[strings.LastIndex(class, ".")+1:] }

// thrownException knows the traces of Java, C# and JavaScript, whose frames
// begin with "at", by the root cause and its innermost frame outside libraries.
func thrownException(t *transcript) (finding, bool) {
	first := slices.IndexFunc(t.lines, isAtFrame)
	if first < 0 {
		return finding{}, false
	}
	var found finding
	var place []string
	for i, line := range t.lines {
		if cause := strings.HasPrefix(line, "Caused by: "); !cause && (i > first || found.title != "") {
			continue
		}
		match := exceptionLine.FindStringSubmatch(line)
		if match == nil || !plain.ContainsAny(match[1], "Error", "Exception", "Failure", "Throwable", ".") {
			continue
		}
		if own := t.ownPlace(i); own != nil {
			place = own
		}
		found = t.exception(match[1], match[2], place)
	}
	if found.title == "" {
		found = t.located(t.scrub(t.lines[0]), t.ownPlace(0)...)
	}
	return found, true
}

func isAtFrame(line string) bool {
	return strings.HasPrefix(line, "at ") && (strings.HasSuffix(line, ")") || strings.Contains(line, ":"))
}

var (
	libraryPrefixes = []string{
		"java.", "javax.", "jdk.", "sun.", "kotlin.", "scala.", "junit.", "org.junit.", "org.opentest4j.", "org.testng.",
		"org.assertj.", "org.hamcrest.", "org.mockito.", "org.awaitility.", "org.scalatest.", "com.google.common.truth.",
		"System.", "Xunit.", "NUnit.", "Microsoft.VisualStudio.",
	}
	libraryPaths = []string{"node_modules", "node:", "(internal/", "(<anonymous>)"}
	scriptFrame  = regexp.MustCompile(`^(?:(.*) \()?(.*):\d+:\d+\)?$`)
)

// ownPlace names the first frame from a line on that is not a library's.
func (t *transcript) ownPlace(start int) []string {
	for _, line := range t.lines[start:] {
		if !isAtFrame(line) || plain.ContainsAny(line, libraryPaths...) {
			continue
		}
		call := strings.TrimPrefix(line[len("at "):], "async ")
		if match := scriptFrame.FindStringSubmatch(call); match != nil {
			if match[1] == "" || strings.Contains(match[1], "<anonymous>") {
				// The tests of one file are all anonymous functions.
				return []string{baseName(match[2]), t.test}
			}
			return []string{baseName(match[2]), match[1]}
		}
		method, _, _ := strings.Cut(call, "(")
		// Java puts a class loader or a module before a slash.
		if method = baseName(method); !hasAnyPrefix(method, libraryPrefixes) {
			return []string{scrubValues(method)}
		}
	}
	return nil
}
