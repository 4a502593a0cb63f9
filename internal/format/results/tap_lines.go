package results

import (
	"bytes"
	"strings"
	"time"
)

// tapPoint is a line such as "not ok 3 - name # TODO reason".
type tapPoint struct {
	name           string
	number, indent int
	outcome        outcome
	elapsed        time.Duration
	// braced marks a parent whose subtests follow it, between braces.
	braced                  bool
	isSuite, hasFailedChild bool
	// failedItself marks a file, a suite or a hook that failed outside its tests.
	failedItself bool
	output       *excerpt
}

func parseTAPPoint(line []byte) (point tapPoint, ok bool) {
	rest, failed := bytes.CutPrefix(line, []byte("not "))
	rest, ok = bytes.CutPrefix(rest, []byte("ok"))
	if !ok || len(rest) > 0 && rest[0] != ' ' || bytes.HasPrefix(rest, []byte("  \t")) {
		return point, false
	}
	if point.outcome = passedOutcome; failed {
		point.outcome = failedOutcome
	}
	rest = bytes.TrimLeft(rest, " ")
	if number, after, ok := cutNumber(rest); ok && (len(after) == 0 || after[0] == ' ') {
		point.number, rest = number, after
	}
	rest, point.braced = bytes.CutSuffix(rest, []byte(" {"))
	name, comment, _ := strings.Cut(" "+string(rest), " #")
	switch directive := strings.ToLower(strings.TrimSpace(comment)); {
	case strings.HasPrefix(directive, "skip"):
		point.outcome = skippedOutcome
	case strings.HasPrefix(directive, "todo"):
		point.outcome = expectedOutcome
	case strings.HasPrefix(directive, "time="):
		point.elapsed, _ = time.ParseDuration(directive[len("time="):])
	case comment != "":
		name += " #" + comment
	}
	name = strings.TrimPrefix(strings.TrimSpace(name), "- ")
	// `bats --timing` adds " in 12ms".
	if rest, ok := strings.CutSuffix(name, "ms"); ok {
		if bare, ok := strings.CutSuffix(strings.TrimRight(rest, "0123456789"), " in "); ok {
			point.elapsed = milliseconds([]byte(rest[len(bare+" in "):]))
			name = bare
		}
	}
	point.name = strings.ReplaceAll(name, `\#`, "#")
	return point, true
}

func parseTAPPlan(line []byte) (int, bool) {
	rest, ok := bytes.CutPrefix(line, []byte("1.."))
	plan, rest, isNumber := cutNumber(rest)
	return plan, ok && isNumber && (len(rest) == 0 || bytes.HasPrefix(rest, []byte(" #")))
}

func isTAPVersion(line []byte) bool {
	line, _ = bytes.CutPrefix(line, []byte("K"))
	return hasShape(line, "TAP version 0")
}

// proveScript returns the file of the "t/x.t ....." that `prove -v` prints before each stream, or nil.
func proveScript(line []byte) []byte {
	if _, dotted := cutSuffix(line, ".."); !dotted {
		return nil
	}
	script, dots, _ := bytes.Cut(line, []byte(" "))
	if len(bytes.Trim(dots, ".")) > 0 || len(dots) == 0 || !bytes.ContainsAny(script, "./") {
		return nil
	}
	return script
}
