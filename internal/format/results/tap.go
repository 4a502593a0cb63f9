package results

import (
	"bytes"
	"fmt"

	"flakeboard/internal/history"
)

// tapParser reads one stream of the Test Anything Protocol, alone or as one file of `prove -v`.
type tapParser struct {
	*run
	// script is the file that prove names.
	script              string
	hasVersion, hasPlan bool
	// plan is the number of tests promised, and seen the number that came, both at the top level.
	plan, seen int
	// died means that prove reported an exit code, and bailed that the stream gave up.
	died, bailed bool

	// points holds the results that may yet get a parent, since subtests come before theirs.
	points []tapPoint
	// braced holds the parents that came first, and wait for their "}".
	braced []tapPoint
	// output gathers the diagnostics of the last point while listening, and yaml is the indent of the block being read, or -1.
	output    excerpt
	listening bool
	yaml      int
	// uses counts the tests of each name: descriptions such as "should be equal" repeat.
	uses map[testID]int
}

func opensTAP(line []byte) bool {
	switch line[0] {
	case 'T', 'K':
		return isTAPVersion(line)
	case '#':
		return hasPrefix(line, "# Subtest: ")
	case '1':
		_, ok := parseTAPPlan(line)
		return ok
	case 'o', 'n':
		if point, ok := parseTAPPoint(line); ok {
			return point.number > 0 || contains(line, "ok - ") || len(point.name) == 0
		}
	}
	return proveScript(line) != nil
}

func startTAP(file *reading) logParser {
	return &tapParser{run: file.newRun("tap"), yaml: -1, uses: map[testID]int{}}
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
		if use := p.readFrame(line); use != stray {
			return use
		}
	}
	switch _, isPlan := parseTAPPlan(text); {
	case string(text) == "}" && len(p.braced) > 0:
		p.addPoint(p.braced[len(p.braced)-1])
		p.braced = p.braced[:len(p.braced)-1]
	case isPlan, hasPrefix(text, "# Subtest"), hasPrefix(text, "# Looks like "):
		p.stopListening()
	case p.listening && (hasPrefix(text, "#") || indent > 0):
		p.output.addLine(line)
	}
	if len(line) > 0 && !hasPrefix(text, "#") && (p.seen == 0 || p.isWhole() || !p.hasPlan && !p.hasVersion) {
		return stray
	}
	return taken
}

// readFrame reads the lines around the results.
func (p *tapParser) readFrame(line []byte) lineUse {
	plan, isPlan := parseTAPPlan(line)
	script := proveScript(line)
	switch {
	case isPlan && p.hasPlan, (script != nil || isTAPVersion(line)) && (p.hasVersion || p.hasPlan || p.seen > 0):
		return beyond
	case isPlan:
		p.plan, p.hasPlan = plan, true
	case script != nil:
		p.script = string(script)
	case isTAPVersion(line):
		p.hasVersion = true
	case hasPrefix(line, "Bail out!"):
		p.bailed = true
	case hasPrefix(line, "Dubious, test returned "):
		p.died = true
	default:
		return stray
	}
	p.stopListening()
	return taken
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
	case indent == 0 && (hasPrefix(line, "ok ") || hasPrefix(line, "not ok ")):
		p.yaml = -1
		return false
	case string(text) == "type: 'suite'" && len(p.points) > 0:
		p.points[len(p.points)-1].isSuite = true
	case p.listening && !hasPrefix(text, "duration_ms"):
		p.output.addLine(line[min(indent, p.yaml):])
	}
	return true
}

func (p *tapParser) readPoint(point tapPoint) lineUse {
	if point.indent == 0 {
		if p.isWhole() && point.number <= 1 && p.seen > 0 {
			return beyond
		}
		p.seen++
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

// addPoint adopts the deeper points that came before it.
func (p *tapParser) addPoint(point tapPoint) {
	p.stopListening()
	first := len(p.points)
	for ; first > 0 && p.points[first-1].indent > point.indent; first-- {
		child := &p.points[first-1]
		child.name, child.indent = point.name[:min(len(point.name), maxName)]+" > "+child.name[:min(len(child.name), maxName)], point.indent
		point.hasFailedChild = point.hasFailedChild || child.outcome == failedOutcome
	}
	if point.indent == 0 {
		p.recordPoints(p.points[:first])
		p.points = append(p.points[:0], p.points[first:]...)
	}
	p.points = append(p.points, point)
	p.listening = point.outcome == failedOutcome
}

func (p *tapParser) stopListening() {
	if p.listening {
		p.points[len(p.points)-1].output = p.file.hold(&p.output)
		p.output.reset()
	}
	p.listening = false
}

func (p *tapParser) recordPoints(points []tapPoint) {
	for _, point := range points {
		// A suite only groups tests, unless it fails on its own account.
		if point.isSuite && (point.outcome != failedOutcome || point.hasFailedChild) {
			continue
		}
		if p.script != "" {
			point.name = p.script + " > " + point.name
		}
		test := p.id([]byte(point.name))
		if p.uses[test]++; p.uses[test] > 1 {
			test = p.id(fmt.Appendf(nil, "%s (%d)", point.name, p.uses[test]))
		}
		p.record(test, point.outcome, point.output)
	}
}

func (p *tapParser) isWhole() bool { return p.hasPlan && p.seen == p.plan && len(p.braced) == 0 }

func (p *tapParser) finish() {
	p.stopListening()
	p.recordPoints(p.points)
	if p.script != "" && p.seen > 0 {
		if script := p.id([]byte(p.script)); p.died && len(p.failures) == 0 {
			p.fail(script, history.KindFail, nil)
		} else {
			p.vouch(script)
		}
	}
	abandon := func() { p.abandon("the TAP stream does not have the number of tests that its plan gives") }
	switch {
	case p.bailed:
		p.abandon("the TAP stream bailed out")
	case p.seen > 0 && (p.isWhole() || p.died && p.script != ""):
		p.file.addOrExtend(p.step(history.Named))
	case p.seen > 2, p.seen > 0 && (p.hasPlan || p.hasVersion || p.script != ""), p.hasVersion && !p.isWhole():
		abandon()
	// What is left is a line or two that any program might print.
	case p.isWhole():
		p.file.guess = func() { p.run.finish(history.Named) }
	case p.hasPlan || p.seen > 1 || len(p.failures) > 0:
		p.file.guess = abandon
	}
}
