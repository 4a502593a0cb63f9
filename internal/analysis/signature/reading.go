package signature

import (
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

// reading is a whole output, sorted into the parts that a profile compares.
type reading struct {
	roles map[string]role
	// lines are all that the test printed but its stack, which differs from one system to the next.
	lines []outputLine
	// crashes has an item for each crash, panic, data race or sanitizer report. A key covers only the first of them.
	crashes []item
	// errors has an item for each error that the runner marks, and actual for each value that an assertion got.
	errors, actual []item
}

type outputLine struct {
	text, masked string
	role         role
}

// item is a part of an output. Its key is the same whenever the part recurs, and its text is for the reader.
type item struct{ key, text string }

func readOutput(test, output string) reading {
	t := newTranscript(test, output)
	r := reading{roles: rolesOf(t, output), crashes: t.crashes()}
	for _, line := range t.lines {
		if _, isFrame := parseFrame(line); !isFrame && !isAtFrame(line) {
			r.add(t, line, r.roles[line])
		}
	}
	// In a JUnit report, pytest explains an assertion in lines that a transcript takes for a shell's trace.
	for line := range strings.Lines(output) {
		if explanation, ok := strings.CutPrefix(line, " +  "); ok && len(r.lines) < maxItems {
			r.add(t, strings.TrimSpace(explanation[:min(len(explanation), maxLine)]), roleUnknown)
		}
	}
	if t.mismatch != nil {
		r.addFileCheckInput(t, splitLines(output))
	}
	for i, line := range t.lines {
		// GoogleTest's heading gives only a place. The expectation below the heading tells two failures apart.
		if strings.HasSuffix(line, ": Failure") && len(r.errors) < maxItems {
			if found, ok := googleTestFailure(t.part(i, min(len(t.lines), i+maxDetailLines))); ok {
				r.errors = append(r.errors, item{hashOf(found.title), found.title})
			}
		}
	}
	return r
}

func (r *reading) add(t *transcript, text string, is role) {
	masked, _ := t.mask(text)
	r.lines = append(r.lines, outputLine{text, masked, is})
	switch {
	case is == roleActual:
		r.actual = append(r.actual, item{hashOf(wordsOf(masked)...), text})
	case is == roleError && !opensCrash(text) && !strings.HasSuffix(text, ": Failure"):
		r.errors = append(r.errors, item{hashOf(messageWords(masked)...), strings.TrimPrefix(text, "E ")})
	}
}

func (r *reading) maskedLines() []string {
	masked := make([]string, len(r.lines))
	for i, l := range r.lines {
		masked[i] = l.masked
	}
	return masked
}

// errorLines returns the masked lines without the test's source and logging, and the key of each crash.
func (r *reading) errorLines() (lines []string) {
	for _, l := range r.lines {
		if !l.role.isHarmless() {
			lines = append(lines, l.masked)
		}
	}
	for _, crash := range r.crashes {
		lines = append(lines, crash.key)
	}
	return lines
}

// addFileCheckInput adds what the tool printed, which a transcript leaves out. The actual output is the line that
// FileCheck points to or, if it points to none, all the input.
func (r *reading) addFileCheckInput(t *transcript, lines []string) {
	rest := roleActual
	for i, line := range lines {
		if i+1 < len(lines) && plain.ContainsAny(line, "note: possible intended match here", "note: found here") {
			r.add(t, lines[i+1], roleActual)
			rest = roleUnknown
		}
		input, _ := fileCheckInput(lines[i:])
		for _, text := range input {
			switch {
			case isNarration(text):
			case severityOf(text) == marked:
				r.add(t, text, roleError)
			default:
				r.add(t, text, rest)
			}
		}
	}
}

// opensCrash reports whether a line starts the report of a crash, a panic, a data race or a sanitizer.
func opensCrash(line string) bool {
	return line == "WARNING: DATA RACE" || hasAnyPrefix(line, []string{"panic: ", "fatal error: ", "terminate called "}) ||
		strings.Contains(line, "Sanitizer: ") && !strings.Contains(line, "SUMMARY: ") ||
		plain.ContainsAny(line, ": runtime error: ", "panicked at ", ": Assertion `", "UNREACHABLE executed", "LLVM ERROR: ")
}

// crashes signs each report in an output by itself, and adds the signal that ended the process.
func (t *transcript) crashes() (found []item) {
	end := len(t.lines)
	for i, line := range slices.Backward(t.lines) {
		if !opensCrash(line) {
			continue
		}
		part := t.part(i, end)
		for _, rule := range []func(*transcript) (finding, bool){
			sanitizerReport, failedAssertion, fatalError, goPanic, goRace, rustPanic, uncaughtException,
		} {
			if crash, ok := rule(part); ok {
				found = append(found, item{crash.signature().Key, crash.title})
				break
			}
		}
		end = i
	}
	slices.Reverse(found)
	// After a report, the signal is only the report's consequence, and differs between systems.
	if ending := t.crashEnding(); ending != "" && len(found) == 0 && !isCrashBanner(t.text) {
		found = append(found, item{hashOf("signal"), ending})
	}
	return found
}

// part returns a transcript of the lines from start to end.
func (t *transcript) part(start, end int) *transcript {
	return &transcript{test: t.test, lines: t.lines[start:end], text: strings.Join(t.lines[start:end], "\n")}
}
