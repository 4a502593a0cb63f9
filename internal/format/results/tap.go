package results

import (
	"bytes"
	"fmt"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// tapParser reads one stream of the Test Anything Protocol, alone or as one file of `prove -v`.
type tapParser struct {
	*run
	// script is the file that prove names.
	script              string
	hasVersion, hasPlan bool
	// plan is the number of tests promised, and seen the number that came, both at the top level.
	plan, seen int
	// exitCode is the one that prove reports, and counted the failures in the closing comments.
	exitCode, counted int
	// bailed means that the stream gave up, and lastFailed that its last result is a failure.
	bailed, lastFailed bool

	// points holds the results that may yet get a parent, since subtests come before theirs.
	points []tapPoint
	// braced holds the parents that came first, and wait for their "}".
	braced []tapPoint
	// output gathers the diagnostics of the last point while collecting,
	// and yaml is the indent of the block being read, or -1.
	output     excerpt
	collecting bool
	yaml       int
	// nameCounts counts the tests of each name: descriptions such as "should be equal" repeat.
	nameCounts map[testID]int
}

func opensTAP(line []byte) bool {
	switch line[0] {
	case 'T', 'K':
		return isTAPVersion(line)
	case '#':
		return bytes.HasPrefix(line, []byte("# Subtest: "))
	case '1':
		_, ok := parseTAPPlan(line)
		return ok
	case 'o', 'n':
		if point, ok := parseTAPPoint(line); ok {
			return point.number > 0 || bytes.Contains(line, []byte("ok - ")) || len(point.name) == 0
		}
	}
	return proveScript(line) != nil
}

func startTAP(file *fileParser) logParser {
	return &tapParser{run: file.newPart("tap"), yaml: -1, nameCounts: map[testID]int{}}
}

func (p *tapParser) read(line []byte) lineUse {
	text := bytes.TrimLeft(line, " \t")
	indent := len(line) - len(text)
	if p.readYAML(line, text, indent) {
		return taken
	}
	if point, ok := parseTAPPoint(text); ok {
		point.indent = indent
		return p.readPoint(point)
	}
	if indent == 0 && len(line) > 0 {
		if use := p.readBoundary(line); use != unrelated {
			return use
		}
	}
	if comment, ok := cutPrefix(line, "# "); ok {
		p.readComment(comment)
	}
	switch _, isPlan := parseTAPPlan(text); {
	case hasAnyPrefix(text, "Bail out!"):
		p.bailed = true
	case string(text) == "}" && len(p.braced) > 0:
		p.addPoint(p.braced[len(p.braced)-1])
		p.braced = p.braced[:len(p.braced)-1]
	case isPlan, hasAnyPrefix(text, "# Subtest", "# Looks like "):
		p.stopCollecting()
	case p.collecting && (bytes.HasPrefix(text, []byte("#")) || indent > 0):
		p.output.addLine(line)
	}
	underWay := p.seen > 0 && !p.isWhole() && (p.hasPlan || p.hasVersion)
	if len(line) > 0 && !bytes.HasPrefix(text, []byte("#")) && !underWay {
		return unrelated
	}
	return taken
}

// readBoundary reads the lines around the results.
func (p *tapParser) readBoundary(line []byte) lineUse {
	plan, isPlan := parseTAPPlan(line)
	script := proveScript(line)
	switch {
	case isPlan && p.hasPlan, (script != nil || isTAPVersion(line)) && (p.hasVersion || p.hasPlan || p.seen > 0):
		return afterRun
	case isPlan:
		p.plan, p.hasPlan = plan, true
		p.mayHaveStopped = p.lastFailed // A plan that comes last counts only what ran.
	case script != nil:
		p.script = string(script)
	case isTAPVersion(line):
		p.hasVersion = true
	case bytes.HasPrefix(line, []byte("Dubious, test returned ")):
		p.exitCode, _, _ = cutNumber(line[len("Dubious, test returned "):])
	default:
		return unrelated
	}
	p.stopCollecting()
	return taken
}

// readComment reads what a runner says of the whole stream.
func (p *tapParser) readComment(text []byte) {
	word, number, _ := bytes.Cut(text, []byte(" "))
	switch {
	case (string(word) == "fail" || string(word) == "cancelled") && p.isWhole():
		count, _, _ := cutNumber(bytes.TrimSpace(number))
		p.counted += count
		// Once a test has failed, Node does not report that its file then died.
		p.mayHaveStopped = p.mayHaveStopped || string(word) == "cancelled"
	case isNodeError(text), hasAnyPrefix(text, "Looks like your test exited with "):
		p.problem("outside any test, the stream has " + quote(text))
	}
}

// isNodeError knows Node's diagnostics of an error after a test's end, of a crash, and of too little coverage.
func isNodeError(text []byte) bool {
	return hasAnyPrefix(text, "Node.js v") || hasAnyPrefix(text, "Error: ", "Warning: ") &&
		plain.ContainsAny(string(text), "asynchronous activity", "does not meet threshold")
}

// readYAML keeps a block of diagnostics from being read as results.
func (p *tapParser) readYAML(line, text []byte, indent int) bool {
	switch {
	case p.yaml < 0 && string(text) == "---" && indent > 0:
		p.yaml = indent
	case p.yaml < 0:
		return false
	case string(text) == "..." && indent <= p.yaml:
		p.yaml = -1
	case hasAnyPrefix(line, "ok ", "not ok "):
		p.yaml = -1
		return false
	case string(text) == "type: 'suite'" && len(p.points) > 0:
		p.points[len(p.points)-1].isSuite = true
	case bytes.HasPrefix(text, []byte("duration_ms: ")) && len(p.points) > 0:
		p.points[len(p.points)-1].elapsed = milliseconds(text[len("duration_ms: "):])
	case p.collecting:
		if point := &p.points[len(p.points)-1]; hasAnyPrefix(text, "exitCode: ", "failureType: 'hookFailed'") {
			point.failedItself = true
		} else if point.isSuite && hasAnyPrefix(text, "failureType: ") {
			point.failedItself = string(text) != "failureType: 'subtestsFailed'"
		}
		p.output.addLine(line[min(indent, p.yaml):])
	}
	return true
}

func (p *tapParser) readPoint(point tapPoint) lineUse {
	if point.indent == 0 {
		if p.isWhole() && point.number <= 1 && p.seen > 0 {
			return afterRun
		}
		p.seen++
		p.file.signs.inProve = p.file.signs.inProve || p.script != ""
		p.lastFailed = point.outcome == failedOutcome
	}
	if point.name == "" {
		point.name = fmt.Sprintf("test %d", max(point.number, 1))
	}
	if point.braced {
		p.braced = append(p.braced, point)
	} else {
		p.addPoint(point)
	}
	if len(p.points)+len(p.braced) > maxTests {
		p.file.refuseTests()
	}
	return taken
}

// addPoint makes the deeper points that came before it its subtests.
func (p *tapParser) addPoint(point tapPoint) {
	p.stopCollecting()
	first := len(p.points)
	for ; first > 0 && p.points[first-1].indent > point.indent; first-- {
		child := &p.points[first-1]
		child.name = point.name[:min(len(point.name), maxName)] + " > " + child.name[:min(len(child.name), maxName)]
		child.indent = point.indent
		point.hasFailedChild = point.hasFailedChild || child.outcome == failedOutcome
	}
	if point.indent == 0 {
		p.recordPoints(p.points[:first])
		p.points = append(p.points[:0], p.points[first:]...)
	}
	p.points = append(p.points, point)
	p.collecting = point.outcome == failedOutcome
}

func (p *tapParser) stopCollecting() {
	if p.collecting {
		p.points[len(p.points)-1].output = p.file.copyOutput(&p.output)
		p.output.reset()
	}
	p.collecting = false
}

func (p *tapParser) recordPoints(points []tapPoint) {
	for _, point := range points {
		// A suite only groups tests, unless it fails on its own account.
		if point.isSuite && (point.outcome != failedOutcome || point.hasFailedChild && !point.failedItself) {
			continue
		}
		if p.script != "" {
			point.name = p.script + " > " + point.name
		}
		test := p.id([]byte(point.name))
		if p.nameCounts[test]++; p.nameCounts[test] > 1 {
			test = p.id(fmt.Appendf(nil, "%s (%d)", point.name, p.nameCounts[test]))
		}
		p.record(test, point.outcome, point.output)
		p.took(test, point.elapsed)
		if point.failedItself {
			p.failedOutsideTests(p.name(test))
		}
	}
}

func (p *tapParser) isWhole() bool { return p.hasPlan && p.seen == p.plan && len(p.braced) == 0 }

func (p *tapParser) finish() {
	p.stopCollecting()
	p.recordPoints(p.points)
	if p.counted > len(p.failures) {
		p.problem(fmt.Sprintf("the stream counts %s and names %d", plain.Count(p.counted, "failure"), len(p.failures)))
	}
	died := p.exitCode != 0 && p.script != ""
	// Test::More exits with the number of its failures.
	if died && (!p.isWhole() || len(p.failures) == 0 || p.exitCode > len(p.failures)) {
		p.failedOutsideTests(p.script)
	}
	if p.script != "" && (p.seen > 0 || died) {
		if script := p.id([]byte(p.script)); died && len(p.failures) == 0 {
			p.fail(script, history.KindFail, nil)
		} else {
			p.passGroup(script)
		}
	}
	finishDamaged := func() { p.finishDamaged("the TAP stream does not have the number of tests that its plan gives") }
	switch {
	case p.bailed:
		p.finishDamaged("the TAP stream bailed out")
	case p.seen > 0 && p.isWhole() || died:
		p.file.addOrExtend(p.step(history.Named), noRetry)
	case p.seen > 2, p.seen > 0 && (p.hasPlan || p.hasVersion || p.script != ""), p.hasVersion && !p.isWhole():
		finishDamaged()
	// What is left is a line or two that any program might print.
	case p.isWhole():
		p.file.fallback = func() { p.run.finish(history.Named) }
	case p.hasPlan || p.seen > 1 || len(p.failures) > 0:
		p.file.fallback = finishDamaged
		p.file.signs.unfinished("TAP")
	}
}
