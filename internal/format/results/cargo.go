package results

import (
	"fmt"
	"regexp"
	"strings"

	"flakeboard/internal/history"
)

// cargoParser reads one `cargo test`, which runs a program for each target:
//
//	     Running unittests src/lib.rs (target/debug/deps/shop-145b3f473f3853c6)
//	running 2 tests
//	test tests::drains ... FAILED
//	failures:
//	---- tests::drains stdout ----
//	test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.21s
type cargoParser struct {
	*run
	// target leads the names of the next program's tests, and targets counts those of each name.
	target  string
	targets map[string]int
	program *cargoProgram
	counted history.Counts
	// lastFailed is about the last program that ended.
	lastFailed, hasEnded, hasUnnamed bool
	// lacksStart means that only the end of a program is in sight.
	lacksStart bool
}

type cargoProgram struct {
	planned, passed int
	// running is the test that has started and not ended, where that shows.
	running string
	// failed is in order, and section is the test whose output is being read.
	failed     []string
	outputs    map[string]*excerpt
	section    string
	output     excerpt
	inFailures bool
	// panicked is the message of a panic while it is being printed, as it is at once with --nocapture.
	panicked *excerpt
}

var (
	cargoTarget = regexp.MustCompile(`^ {3,5}(?:Running (?:.* \()?.*deps[/\\]([\w-]+)-[0-9a-f]{16}|Doc-tests (\S+)$)`)
	cargoPlan   = regexp.MustCompile(`^running (\d+) tests?$`)
	cargoCounts = regexp.MustCompile(`^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured`)
	// The line of a documentation test changes with every edit above it.
	cargoNameEnd = regexp.MustCompile(`(?: \(line \d+\))?(?: - (?:should panic|compile|compile fail))?$`)
	cargoPanic   = regexp.MustCompile(`^thread '(.+)'(?: \(\d+\))? panicked at `)
	cargoHang    = regexp.MustCompile(`^test (.+) has been running for over|^thread '(.+)'.* has overflowed its stack`)
)

func opensCargo(line []byte) bool {
	return hasAnyPrefix(line, "     Running ", "   Doc-tests ") && cargoTarget.Match(line) ||
		hasAnyPrefix(line, "running ") && cargoPlan.Match(line) ||
		hasAnyPrefix(line, "test result: ") && cargoCounts.Match(line)
}

func startCargo(file *fileParser) logParser {
	return &cargoParser{run: file.newRun("cargo-test"), targets: map[string]int{}}
}

func (p *cargoParser) read(line []byte) lineUse {
	if p.program != nil {
		p.readProgram(line)
		return taken
	}
	if match := cargoTarget.FindSubmatch(line); match != nil {
		p.target = string(match[1]) + string(match[2])
		if p.targets[string(match[1])]++; len(match[1]) > 0 && p.targets[p.target] > 1 {
			p.target = fmt.Sprintf("%s (%d)", p.target, p.targets[p.target])
		}
		p.mayHaveStopped = false
		return taken
	}
	if match := cargoPlan.FindSubmatch(line); match != nil {
		p.program = &cargoProgram{outputs: map[string]*excerpt{}}
		p.program.planned, _, _ = cutNumber(match[1])
		p.mayHaveStopped = false
		return taken
	}
	return p.readBetween(line)
}

func (p *cargoParser) readBetween(line []byte) lineUse {
	switch {
	case hasAnyPrefix(line, "    Finished "):
		return afterRun
	case cargoCounts.Match(line):
		p.lacksStart = true
	case hasAnyPrefix(line, "error: test failed", "error: doctest failed") && p.lastFailed:
		p.lastFailed = false
	case hasAnyPrefix(line, "  process didn't exit successfully", "error: test failed", "error: doctest failed"):
		p.problem("outside any test, cargo reports " + quote(line))
	case hasAnyPrefix(line, "error: ") && containsAny(line, " target failed:", " targets failed:"):
		p.mayHaveStopped = false // Only --no-fail-fast counts them.
	default:
		return unrelated
	}
	return taken
}

func (p *cargoParser) testID(name string) testID {
	if strings.ContainsRune(name, ' ') {
		name = cargoNameEnd.ReplaceAllString(name, "")
	}
	return p.id([]byte(strings.TrimPrefix(p.target+"."+name, ".")))
}

func (p *cargoParser) readProgram(line []byte) {
	g := p.program
	text := string(line)
	section, isSection := strings.CutPrefix(text, "---- ")
	switch {
	case strings.HasPrefix(text, "test result: ") && p.readCounts(line):
	case strings.HasPrefix(text, "  process didn't exit successfully"):
		g.output.addLine(line)
		p.leftTestsOut("a test program died: " + quote(line))
		p.endProgram(true)
	case text == "failures:" || text == "successes:":
		g.switchSection(p.file, "")
		g.inFailures = true
	case g.inFailures && isSection && strings.HasSuffix(section, " stdout ----"):
		g.switchSection(p.file, strings.TrimSuffix(section, " stdout ----"))
	case g.inFailures:
		g.output.addLine(line)
	case !p.readResult(text):
		g.output.addLine(line)
		g.notePanic(line)
	}
}

// notePanic keeps a panic for the test that its thread is named after, since parallel tests mix their lines.
func (g *cargoProgram) notePanic(line []byte) {
	if match := cargoPanic.FindSubmatch(line); match != nil && len(g.outputs) < maxRuns {
		g.panicked = &excerpt{}
		g.outputs[string(match[1])] = g.panicked
	} else if len(line) == 0 {
		g.panicked = nil
	}
	if g.panicked != nil {
		g.panicked.addLine(line)
	}
}

func (g *cargoProgram) switchSection(file *fileParser, next string) {
	if g.section != "" {
		g.outputs[g.section] = file.copyOutput(&g.output)
	}
	g.section = next
	g.output.reset()
}

// readResult reads "test name ... ok". With one thread and --nocapture, the test's own output comes before the word.
func (p *cargoParser) readResult(text string) bool {
	g := p.program
	name, word := g.running, text
	if rest, ok := strings.CutPrefix(text, "test "); ok && strings.Contains(rest, " ...") {
		name, word, _ = strings.Cut(rest, " ...")
		word = strings.TrimPrefix(word, " ")
		g.running = name
		g.output.reset()
	} else if quiet, ok := strings.CutSuffix(text, " --- FAILED"); ok {
		name, word = quiet, "FAILED"
	} else if match := cargoHang.FindStringSubmatch(text); match != nil {
		g.running = match[1] + match[2]
	}
	word, elapsed, _ := strings.Cut(word, " <")
	switch {
	case name == "":
		return false
	case word == "ok" || strings.HasPrefix(word, "bench:"):
		p.record(p.testID(name), passedOutcome, nil)
		g.passed++
	case word == "ignored" || strings.HasPrefix(word, "ignored, "):
		p.skip(p.testID(name))
	case word == "FAILED" || strings.HasPrefix(word, "FAILED ("):
		g.failed = append(g.failed, name)
		if g.output.isBlank() && g.outputs[name] != nil {
			g.output = *g.outputs[name]
		}
		g.outputs[name] = p.file.copyOutput(&g.output)
		p.fail(p.testID(name), history.KindFail, nil)
	default:
		return false
	}
	if elapsed != "" {
		p.took(p.testID(name), seconds([]byte(strings.TrimSuffix(elapsed, ">"))))
	}
	g.running, g.panicked = "", nil
	return true
}

// readCounts reports whether a line is this program's own end, and not one that a test printed.
func (p *cargoParser) readCounts(line []byte) bool {
	g := p.program
	match := cargoCounts.FindSubmatch(line)
	var counts [4]int
	for i := 1; i < len(match); i++ {
		counts[i-1], _, _ = cutNumber(match[i])
	}
	passed, failed, ignored := counts[0]+counts[3], counts[1], counts[2]
	if match == nil || passed+failed+ignored != g.planned || g.section != "" {
		return false
	}
	// The last lines list the failures, which is all that names them where a result was mixed with output.
	for name := range strings.Lines(string(g.output.text)) {
		if name, listed := strings.CutPrefix(strings.TrimSuffix(name, "\n"), "    "); listed && failed > 0 && g.inFailures {
			g.failed = append(g.failed, name)
		}
	}
	p.endProgram(false)
	if failed > 0 && len(g.failed) == 0 {
		p.problem("cargo test counts failures that it does not name")
	}
	p.counted.Tests += count32(g.planned)
	p.counted.Skipped += count32(ignored)
	p.hasUnnamed = p.hasUnnamed || g.passed < passed
	p.lastFailed = failed > 0
	p.mayHaveStopped = p.lastFailed
	return true
}

func (p *cargoParser) endProgram(died bool) {
	g := p.program
	if died && g.running != "" {
		p.failLast([]byte(p.name(p.testID(g.running))), &g.output)
	}
	g.switchSection(p.file, "")
	for _, name := range g.failed {
		output := g.outputs[name]
		if bare := strings.TrimSuffix(name, " - should panic"); g.outputs[bare] != nil {
			output = g.outputs[bare]
		}
		p.fail(p.testID(name), history.KindFail, output)
	}
	p.program = nil
	p.hasEnded = true
}

func (p *cargoParser) finish() {
	switch {
	case p.program != nil && p.program.passed == 0 && len(p.failures) == 0 && p.target == "" && !p.hasEnded &&
		p.program.running == "":
		p.file.fallback = func() { p.finishDamaged("the output of cargo test ends before its first result") }
		p.file.signs.unfinished("cargo test")
	case p.program != nil:
		p.endProgram(true)
		p.finishDamaged("the output of cargo test ends before its closing counts")
	case p.lacksStart:
		p.finishDamaged("the output of cargo test has closing counts without their tests")
	case !p.hasEnded:
	case p.hasUnnamed:
		p.file.addOrRetry(p.countedStep(history.Assumed, p.counted), maybeRetry)
	default:
		p.file.addOrRetry(p.countedStep(history.Named, p.counted), maybeRetry)
	}
}
