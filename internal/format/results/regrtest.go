package results

import (
	"bytes"
	"regexp"

	"flakeboard/internal/history"
)

// regrtestParser reads the output of CPython's `python -m test`. A module is a
// test. Progress lines say whose output follows, and the closing lists say how each ended.
type regrtestParser struct {
	*run
	// total is the number of modules, and index the last one's place among them.
	total, index int
	start        runStart
	// hasHeader means that the run, or its re-run, has announced itself.
	hasHeader, hasProgress, rerunning bool
	// quoting means that we are within another run that a test printed, as test_regrtest does.
	quoting     bool
	quotedTotal int

	// module is the one that is printing.
	module  string
	output  excerpt
	outputs map[string]*excerpt
	// slow is the module that a parallel run last named as the only one that is still running.
	slow string
	// inEnvironment means that the next lines show os.environ before and after a test.
	inEnvironment bool

	modules map[string]*regrtestModule
	order   []string
	summary regrtestSummary
}

var (
	regrtestHeader   = regexp.MustCompile(`^Run (\d+ )?tests? (sequentially|in parallel using \d)`)
	regrtestProgress = regexp.MustCompile(`^\[ *(\d+)(?:/(\d+))?(?:/\d+)?\] ([\w.]+)(.*)`)
	regrtestRerun    = regexp.MustCompile(`^Re-running (?:test )?'?([\w.]+)'? in verbose mode`)
	regrtestReruns   = regexp.MustCompile(`^Re-running (\d+ )?failed tests in verbose mode`)
	regrtestSlow     = regexp.MustCompile(`^running(?: \(1\))?: ([\w.]+) \([^,]*\)$`)
	regrtestFailed   = regexp.MustCompile(`^test ([\w.]+) (failed|crashed)\b`)
)

func opensRegrtest(line []byte) bool {
	if line[0] == 'R' || line[0] == '=' {
		return bytes.HasPrefix(line, []byte("Run ")) && regrtestHeader.Match(line) ||
			bytes.HasPrefix(line, []byte("== Tests result: "))
	}
	text, clocked := cutRegrtestClock(line)
	return clocked && (regrtestHeader.Match(text) || regrtestRerun.Match(text) ||
		regrtestProgress.Match(text) && bytes.Contains(text, []byte("] test")))
}

// cutRegrtestClock removes "0:01:02 load avg: 1.50 ". Not every system has the load.
func cutRegrtestClock(line []byte) ([]byte, bool) {
	_, rest, ok := cutNumber(line)
	if !ok || !hasShape(rest, ":00:00") {
		return line, false
	}
	rest = bytes.TrimLeft(rest[len(":00:00"):], " ")
	for _, label := range []string{"load avg: ", "mem: "} {
		if figure, ok := bytes.CutPrefix(rest, []byte(label)); ok {
			rest = bytes.TrimLeft(figure, "0123456789. ")
		}
	}
	if len(rest) > len("MiB ") && bytes.HasPrefix(rest[1:], []byte("iB ")) {
		rest = rest[len("MiB "):]
	}
	return rest, true
}

func startRegrtest(file *fileParser) logParser {
	return &regrtestParser{run: file.newRun("regrtest"), modules: map[string]*regrtestModule{},
		outputs: map[string]*excerpt{}}
}

func (p *regrtestParser) read(line []byte) lineUse {
	if p.summary.ended {
		return afterRun
	}
	text, clocked := cutRegrtestClock(line)
	switch {
	case bytes.HasPrefix(text, []byte("[")) && p.readProgress(text, clocked):
	case p.quoting:
		p.quoting = !isRegrtestEnd(line)
		p.print(line)
	case bytes.HasPrefix(text, []byte("R")) && p.readAnnouncement(text):
	case p.readSummary(line):
	case clocked && hasAnyPrefix(text, "running"):
		p.slow = ""
		if match := regrtestSlow.FindSubmatch(text); match != nil {
			p.slow = string(match[1])
		}
	case p.slow != "" && p.modules[p.slow] == nil && containsAny(line, timeLimitMarks...):
		p.fail(p.id([]byte(p.slow)), history.KindTimeout, &excerpt{text: line})
	case !clocked:
		p.print(line)
		if !p.hasProgress && p.module == "" && p.summary.result == "" {
			return unrelated // So far there is only a sentence that any script might print.
		}
	}
	return taken
}

func (p *regrtestParser) readAnnouncement(text []byte) bool {
	if regrtestHeader.Match(text) {
		p.quoting = p.hasHeader && (p.hasProgress || p.module != "")
		p.quotedTotal = 0
		p.hasHeader = true
		p.start.note(p.file.line, 0)
		return true
	}
	if match := regrtestReruns.FindSubmatch(text); match != nil {
		p.switchModule("")
		p.startRerun()
		p.total, _, _ = cutNumber(match[1])
		p.index = 0
		p.hasHeader = p.total == 0 // Only the re-runs that give their number have a header.
		return true
	}
	if match := regrtestRerun.FindSubmatch(text); match != nil {
		p.switchModule(string(match[1]))
		p.moduleNamed(p.module).rerun = true
		return true
	}
	return false
}

// readProgress reads "[ 3/5/1] test_a failed". In a sequential run the module is only starting,
// and " -- " leads the last one's result.
func (p *regrtestParser) readProgress(text []byte, clocked bool) bool {
	match := regrtestProgress.FindSubmatch(text)
	if match == nil || !clocked && !bytes.HasPrefix(match[3], []byte("test")) {
		return false
	}
	index, _, _ := cutNumber(match[1])
	total, _, _ := cutNumber(match[2])
	if bytes.Count(text[:bytes.IndexByte(text, ']')], []byte("/")) == 1 && total < index {
		total = p.total // A run without end gives only the count of its failures.
	}
	if p.quoting && p.quotedTotal == 0 {
		p.quotedTotal = total
	}
	if p.total > 0 && total != p.total || index < p.index || p.quoting && total == p.quotedTotal {
		return false
	}
	p.total = total
	p.index = index
	p.hasProgress = true
	p.quoting = false
	p.start.note(p.file.line, index)
	status, previous, _ := bytes.Cut(match[4], []byte(" -- "))
	if name, status, _ := bytes.Cut(previous, []byte(" ")); !bytes.HasPrefix(name, []byte("running")) && len(name) > 0 {
		p.noteStatus(string(name), status)
	}
	p.switchModule(string(match[3]))
	p.noteStatus(p.module, bytes.TrimSpace(status))
	return true
}

func (p *regrtestParser) print(line []byte) {
	if bytes.HasPrefix(line, []byte("test ")) && !p.quoting {
		match := regrtestFailed.FindSubmatch(line)
		if match != nil && (!p.hasProgress || string(match[1]) == p.module) {
			p.switchModule(string(match[1])) // With -q nothing else says whose output this is.
			p.noteStatus(p.module, []byte("failed"))
		}
	}
	warning, _ := bytes.CutPrefix(line, []byte("Warning -- "))
	isState := hasAnyPrefix(warning, "  Before:", "  After:")
	p.inEnvironment = bytes.HasPrefix(warning, []byte("os.environ was modified")) || p.inEnvironment && isState
	// A verbose module lists its hundreds of passing cases, which would crowd out the failing ones.
	isPassingCase := bytes.HasSuffix(line, []byte(" ... ok")) || bytes.Contains(line, []byte(" ... skipped "))
	if p.module != "" && (!p.inEnvironment || !isState) && !isPassingCase {
		p.output.addLine(line)
	}
}

// switchModule keeps what the last module printed, and starts on the output of another.
func (p *regrtestParser) switchModule(module string) {
	if module == p.module {
		return
	}
	// The first attempt's output stands, unless it only points to the verbose re-run.
	kept := p.outputs[p.module]
	replaces := kept == nil ||
		bytes.Contains(kept.text, []byte("run in verbose mode for details")) &&
			bytes.Contains(p.output.text, []byte("Traceback"))
	passedRerun := p.rerunning && bytes.Contains(p.output.text, []byte("\nOK"))
	if p.module != "" && replaces && !p.output.isBlank() && !passedRerun {
		p.outputs[p.module] = p.file.copyOutput(&p.output)
	}
	p.module = module
	p.output.reset()
}

func (p *regrtestParser) finish() {
	// In a sequential run, the watchdog or a crash ends the whole process.
	if module := p.modules[p.module]; module != nil && module.state == moduleStarted && !p.summary.ended {
		p.failLast([]byte(p.module), &p.output)
	}
	p.switchModule("")
	for _, name := range p.order {
		p.recordModule(name, p.modules[name])
	}
	s := &p.summary
	p.settleResult()
	p.file.end = End{Format: p.format, Clean: s.result == "SUCCESS", start: p.start}
	switch {
	case len(p.order) == 0 && !s.ended && !p.hasProgress && s.result == "":
		p.file.fallback = func() { p.finishDamaged("the output of regrtest ends before its first test") }
	case !s.ended:
		p.finishDamaged("the output of regrtest ends before its result")
	case s.interrupted():
		p.finishDamaged("regrtest was interrupted")
	case p.hasProgress && int(p.passed.Count()) >= s.passed:
		p.run.finish(history.Named)
	default:
		step := p.step(history.Assumed)
		step.Counts.Tests += count32(s.passed - int(p.passed.Count()))
		p.file.add(step)
	}
}
