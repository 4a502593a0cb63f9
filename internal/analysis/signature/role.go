package signature

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"flakeboard/internal/text/plain"
)

// role says what a line of a failure's output is. Roles matter only to profiles, and never change a key.
type role uint8

const (
	// roleUnknown is a line that may or may not be an error.
	roleUnknown role = iota
	// roleSource is the test's source, as the runner quotes it. roleComment is a comment or a docstring in that source.
	roleSource
	roleComment
	// roleLogging is a line that the test printed or logged, and that reports no error.
	roleLogging
	// roleError is a line that the runner marks as an error, such as the first "E" line of pytest.
	roleError
	// roleActual is the value that an assertion got, such as "Received: 503".
	roleActual
)

// isHarmless reports whether an edit of the test can add such a line without changing how the test fails.
func (r role) isHarmless() bool { return r == roleSource || r == roleComment || r == roleLogging }

var (
	// actualPattern matches the labels that assertion libraries give to the value that they got.
	actualPattern = regexp.MustCompile(`(?i)^(E\s+)?(which is|actual|received( \w+)?|left|right|got|have|but( was| got)?|obtained) ?:`)
	// codeFramePattern matches source with a line number in the margin, as Jest and compilers quote it.
	codeFramePattern = regexp.MustCompile(`^\d* *\|`)
	capturedPattern  = regexp.MustCompile(`^-+ Captured .* -+$`)
	// quietLevelPattern matches a log level after a time or another prefix.
	quietLevelPattern = regexp.MustCompile(`^[^a-z]{0,40}(level=)?\b(DEBUG|INFO|TRACE)\b`)
)

// isAlarming reports whether a line is an error even if it stands among the test's logging.
func isAlarming(line string) bool {
	isSeparator := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(line, isSeparator) {
		if isErrorLevel(word) || isDamage(word) {
			return true
		}
	}
	return strings.HasPrefix(line, "Traceback ") || severityOf(line) == marked
}

// isErrorLevel reports whether a word is a log level for errors, or the name of an exception, such as "KeyError".
func isErrorLevel(word string) bool {
	switch word {
	case "ERROR", "CRITICAL", "FATAL", "SEVERE", "FAIL", "FAILED", "FAILURE":
		return true
	case "Error", "Exception":
		return false
	}
	return strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")
}

// isDamage knows the words for damage that troubleWords lacks. troubleWords cannot grow without changing keys.
func isDamage(word string) bool {
	for _, stem := range [...]string{
		"leak", "corrupt", "crash", "wrong", "missing", "lost", "broken", "deadlock", "overflow", "incorrect", "differ",
		"should", "must", "instead",
	} {
		if len(word) >= len(stem) && strings.EqualFold(word[:len(stem)], stem) {
			return true
		}
	}
	return strings.EqualFold(word, "bad")
}

// isNarration reports whether a line is logging by its wording alone. "connecting to db: EOF" is not: Go wraps errors so.
func isNarration(line string) bool {
	isWordPart := func(r rune) bool { return r == '_' || isAlphanumeric(r) }
	word, rest := cutWhile(strings.TrimLeftFunc(line, func(r rune) bool { return !isWordPart(r) }), isWordPart)
	word = strings.ToLower(word)
	hasQuietLevel := word == "debug" || word == "info" || word == "trace" || word == "note" ||
		plain.ContainsAny(line, "DEBUG", "INFO", "TRACE") && quietLevelPattern.MatchString(line)
	narrates := opensNarration(word) || word == "about" && strings.HasPrefix(rest, " to ")
	return (hasQuietLevel || narrates && !strings.Contains(line, ": ") && !soundsWrong(line)) && !isAlarming(line)
}

// opensNarration knows the first word of a line that says what the test is doing, such as "connecting to the replica".
func opensNarration(word string) bool {
	switch word {
	case "starting", "connecting", "waiting", "retrying", "checking", "testing", "loading", "sending", "fetching", "calling",
		"opening", "listening", "reading", "dialing", "attempting", "cleaning", "trying", "spawning", "launching", "building",
		"seeding", "using", "creating", "closing", "writing", "preparing", "initialising", "initializing", "serving",
		"processing", "running", "setting", "stopping", "shutting",
		"started", "connected", "created", "loaded", "finished", "done", "step", "attempt", "seed":
		return true
	}
	return false
}

// roleReader gives each line of an output its role. It reads the output in order, with the indentation.
type roleReader struct {
	isPytest, isGoTest bool
	// inLogging means that a line here is logging unless it is alarming: the line comes before the first error,
	// after a stack, or in a section of captured output.
	inLogging, inDocstring bool
	// isMarked means that the runner marks its errors, so a line that only sounds wrong is not an error.
	isMarked bool
	// goRole and goIndent belong to the last message of a Go test. Lines with more indentation continue that message.
	goRole   role
	goIndent int
	previous string
}

// rolesOf returns the role of each line, keyed by the line as a transcript holds it.
func rolesOf(t *transcript, output string) map[string]role {
	r := roleReader{
		isPytest: slices.ContainsFunc(t.lines, isPytestError),
		isGoTest: t.mentions("_test.go:") && slices.ContainsFunc(t.lines, goMessagePattern.MatchString),
		isMarked: slices.ContainsFunc(t.lines, opensError),
	}
	// If nothing reads like an error, any line may be the error.
	r.inLogging = !r.isPytest && (r.isMarked || soundsWrong(t.text))
	roles := map[string]role{}
	for raw := range strings.Lines(strings.ReplaceAll(output, "\u00a0", " ")) {
		for _, line := range splitLines(raw) {
			// A line that occurs twice is harmless only if it is harmless in both places.
			found := r.read(raw, line)
			if before, seen := roles[line]; !seen || before.isHarmless() || found > before && !found.isHarmless() {
				roles[line] = found
			}
			r.previous = line
		}
	}
	return roles
}

// isActual looks for the label's colon first, because the pattern is slow.
func isActual(line string) bool {
	const longestLabel = 40
	return strings.Contains(line[:min(len(line), longestLabel)], ":") && actualPattern.MatchString(line)
}

func isPytestError(line string) bool { return strings.HasPrefix(line, "E  ") }

// opensError reports whether a line starts an error in the form of a runner or a language.
func opensError(line string) bool {
	switch {
	case strings.HasSuffix(line, ": Failure"), strings.Contains(line, "): error: "), opensCrash(line):
		return true
	case !plain.ContainsAny(line, "Error", "Exception", "Failure"):
		return false
	}
	match := exceptionLine.FindStringSubmatch(line)
	return match != nil && plain.ContainsAny(match[1], "Error", "Exception", "Failure")
}

func (r *roleReader) read(raw, line string) role {
	indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
	switch {
	case r.isLitCommand(line):
		return roleSource
	case line[0] == '-' && capturedPattern.MatchString(line):
		r.inLogging = true
		return roleLogging
	case r.isPytest:
		return r.readPytest(raw, line, indent)
	case r.isGoTest && goMessagePattern.MatchString(line):
		// go test prints t.Log and t.Error alike, so a message is an error unless its wording is that of a log.
		r.goRole, r.goIndent = roleError, indent
		if isNarration(goMessagePattern.FindStringSubmatch(line)[2]) {
			r.goRole = roleLogging
		}
		return r.goRole
	case isActual(line):
		return roleActual
	case r.goRole == roleError && indent > r.goIndent:
		return roleActual
	case strings.HasPrefix(r.previous, `File "`) && indent > 0 && !strings.HasPrefix(line, `File "`) && !opensError(line):
		return roleSource
	case r.isMarked && codeFramePattern.MatchString(line) && !strings.HasPrefix(strings.TrimSpace(raw), ">"):
		return roleSource
	case isAtFrame(line):
		r.inLogging = true
		return roleUnknown
	case opensError(line):
		r.inLogging = false
		return roleError
	case !r.inLogging && r.isMarked && hasAnyPrefix(line, []string{"+ ", "- "}):
		return roleActual // A line of a diff.
	case !r.isMarked && !r.isGoTest && (severityOf(line) != neutral || isAlarming(line)):
		r.inLogging = false
		return roleUnknown
	case (r.inLogging || r.isGoTest && indent == 0) && !isAlarming(line), isNarration(line):
		return roleLogging
	}
	return roleUnknown
}

// isLitCommand reports whether lit is quoting one of the test's RUN lines. Such lines are most of a lit test's output.
func (r *roleReader) isLitCommand(line string) bool {
	return hasAnyPrefix(line, []string{"RUN: ", "# RUN: ", "# executed command: "}) ||
		strings.HasPrefix(r.previous, "# RUN: at line") && line[0] != '#'
}

// readPytest reads pytest's form: indented source with ">" at the line that failed, then "E" lines, then captured output.
func (r *roleReader) readPytest(raw, line string, indent int) role {
	wasInDocstring := r.inDocstring
	quotes := strings.Count(line, `"""`) + strings.Count(line, "'''")
	r.inDocstring = indent > 0 && wasInDocstring != (quotes%2 == 1)
	switch {
	case isPytestError(line) && !isPytestError(r.previous) && r.previous != "E":
		return roleError
	case isPytestError(line) && isActual(line):
		return roleActual
	case isPytestError(line), r.inLogging && isAlarming(line):
		return roleUnknown
	case r.inLogging:
		return roleLogging
	case indent > 0 && (wasInDocstring || quotes > 0 || line[0] == '#'):
		return roleComment
	case indent > 0, raw[0] == '>' && strings.Contains(line, " # "):
		return roleSource
	}
	return roleUnknown
}
