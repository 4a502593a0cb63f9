package signature

import (
	"regexp"
	"slices"
	"strings"
)

// assertionWordings are those of the C libraries. Only the expression and the file are common to all.
var assertionWordings = []struct {
	marker           string
	pattern          *regexp.Regexp
	expression, file int
}{
	// glibc and libstdc++
	{"' failed", regexp.MustCompile("([^\\s/\\\\:]+):\\d+: (?:.*: )?Assertion [`'](.*)' failed"), 2, 1},
	// macOS and the BSDs
	{"), function ", regexp.MustCompile(`Assertion failed: \((.*)\), function .*, file (.*), line \d+`), 1, 2},
	// MSVC
	{"Assertion failed: ", regexp.MustCompile(`Assertion failed: (.*), file (.*), line \d+`), 1, 2},
	// musl
	{"Assertion failed: ", regexp.MustCompile(`Assertion failed: (.*) \((\S+): .*: \d+\)$`), 1, 2},
	// Android
	{`: assertion "`, regexp.MustCompile(`([^\s/\\:]+):\d+: (?:.*: )?assertion "(.*)" failed`), 2, 1},
}

// sharedHeaders hold assertions that any caller's mistake sets off.
var sharedHeaders = strings.Fields(`casting.h smallvector.h arrayref.h densemap.h stringref.h ilist_iterator.h
	apint.h error.h optional vector span stl_vector.h unique_ptr.h`)

var assertionMessage = regexp.MustCompile(`&& ?"(.+)"\)*$`)

func failedAssertion(t *transcript) (finding, bool) {
	if !t.mentions("ssertion ") {
		return finding{}, false
	}
	for _, wording := range assertionWordings {
		if match, i := t.find(wording.marker, wording.pattern); match != nil {
			return assertion(match[wording.expression], match[wording.file], t.lines[i:]), true
		}
	}
	return finding{}, false
}

// assertion leaves the expression unscrubbed: it is source text, and never varies.
func assertion(expression, path string, following []string) finding {
	expression = strings.Join(strings.Fields(expression), " ")
	file := strings.ToLower(baseName(path))
	found := finding{title: "Assertion failed: " + expression, details: []string{file, expression}}
	if match := assertionMessage.FindStringSubmatch(expression); match != nil {
		found.title = "Assertion failed: " + strings.ReplaceAll(match[1], `" "`, "")
	}
	if slices.Contains(sharedHeaders, file) {
		s, _ := readStack(following)
		culprits := s.culprits()
		found.details = append(found.details, culprits[:min(1, len(culprits))]...)
		found.weak = culprits == nil
	}
	return found
}

var (
	unreachablePattern = regexp.MustCompile(`UNREACHABLE executed(?: at (.*):\d+)?!`)
	fatalPattern       = regexp.MustCompile(`(?:LLVM ERROR|error in backend|fatal internal error): (.*)`)
	checkPattern       = regexp.MustCompile(`(?:Check|CHECK) failed: (.*)`)
)

// fatalError knows the ways in which a program gives up on purpose.
func fatalError(t *transcript) (finding, bool) {
	if match, i := t.find("UNREACHABLE executed", unreachablePattern); match != nil {
		if match[1] == "" {
			return t.located(withMessage("UNREACHABLE", t.scrub(t.line(i-1)))), true
		}
		return t.located(withMessage("UNREACHABLE", t.scrub(t.line(i-1))), strings.ToLower(baseName(match[1]))), true
	}
	for _, marker := range []string{"LLVM ERROR: ", "error in backend: ", "fatal internal error: "} {
		if match, _ := t.find(marker, fatalPattern); match != nil {
			found := t.located("Fatal error: " + t.scrub(match[1]))
			// "LLVM ERROR: aborting" follows the error that matters.
			if said, ok := otherMessage(t); found.weak && ok && !said.weak {
				return said, true
			}
			return found, true
		}
	}
	if match, _ := t.find(" failed: ", checkPattern); match != nil {
		return t.located("Check failed: " + t.scrub(match[1])), true
	}
	return finding{}, false
}

var rustPanicPattern = regexp.MustCompile(`^thread '.*panicked at (?:'(.*)', )?(\S+):\d+:\d+:?$`)

func rustPanic(t *transcript) (finding, bool) {
	match, i := t.find("panicked at ", rustPanicPattern)
	if match == nil {
		return finding{}, false
	}
	message := match[1]
	if message == "" {
		message = t.line(i + 1)
	}
	return t.inFile(withMessage("Panic", t.scrub(message)), baseName(match[2])), true
}

func withMessage(heading, message string) string {
	if message == "" {
		return heading
	}
	return heading + ": " + message
}
