package signature

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

var (
	goPanicPattern   = regexp.MustCompile(`^(panic|fatal error): (.*?)(?: \[recovered.*)?$`)
	goMessagePattern = regexp.MustCompile(`^(\S+\.go):\d+:\s*(.*)`)
)

func goPanic(t *transcript) (finding, bool) {
	match, i := t.find("panic: ", goPanicPattern)
	if match == nil && t.mentions("goroutine ") {
		match, i = t.find("fatal error: ", goPanicPattern)
	}
	if match == nil {
		return finding{}, false
	}
	if strings.HasPrefix(match[2], "test timed out") {
		return timedOut(), true
	}
	message := match[1] + ": " + t.scrub(strings.TrimPrefix(match[2], "runtime error: "))
	culprits, _ := goCulprits(t.lines[i:])
	if culprits == nil {
		found := t.located(message)
		found.weak = true
		return found, true
	}
	// Only the innermost counts: the next may well be the test itself.
	return t.located(message+" in "+culprits[0], culprits[0]), true
}

func goRace(t *transcript) (finding, bool) {
	i := slices.Index(t.lines, "WARNING: DATA RACE")
	if i < 0 {
		return finding{}, false
	}
	one, length := goCulprits(t.lines[i:])
	other, _ := goCulprits(t.lines[i+length:])
	sides := racers(one, other)
	if sides == nil {
		return t.located("Data race"), true
	}
	return t.located("Data race in "+sides[0], sides...), true
}

var goRuntimePrefixes = []string{
	"runtime.", "runtime/", "panic(", "testing.", "reflect.", "sync.", "sync/", "internal/", "created by ",
}

// goCulprits names the program's own functions in the first stack, and says
// how many lines lie up to its end. A frame is a call and, below it, a file.
func goCulprits(lines []string) (names []string, length int) {
	started := false
	for i := 0; i+1 < len(lines); i++ {
		call := lines[i]
		if !strings.HasSuffix(call, ")") || !plain.ContainsAny(lines[i+1], ".go:", ".s:") {
			if started {
				return names, i
			}
			continue
		}
		started = true
		i++
		if open := strings.LastIndex(call, "("); open > 0 && !hasAnyPrefix(call, goRuntimePrefixes) {
			// Closures are numbered in the order of the source.
			name, _, _ := strings.Cut(baseName(call[:open]), ".func")
			names = append(names, name)
		}
	}
	return names, len(lines)
}

// goTestMessage knows a failed Go test by a line that it logged. Nothing marks
// which lines are errors, so it takes the first that reads like one, else the last.
func goTestMessage(t *transcript) (finding, bool) {
	if !t.mentions(".go:") {
		return finding{}, false
	}
	var file, message string
	for i, line := range t.lines {
		if !strings.Contains(line, ".go:") {
			continue
		}
		if match := goMessagePattern.FindStringSubmatch(line); match != nil {
			file, message = baseName(match[1]), match[2]
			if message == "" {
				message = t.testifyMessage(i + 1)
			}
			if match[2] == "" || soundsWrong(message) {
				break
			}
		}
	}
	if file == "" {
		return finding{}, false
	}
	return t.inFile(t.scrub(message), file), true
}

// testifyMessage reads the block that testify prints below an empty message.
func (t *transcript) testifyMessage(start int) string {
	for i := start; i < len(t.lines); i++ {
		if message, ok := strings.CutPrefix(t.lines[i], "Error:"); ok {
			if strings.HasSuffix(message, "error:") {
				message += " " + t.line(i+1)
			}
			return message
		}
	}
	return t.line(start)
}
