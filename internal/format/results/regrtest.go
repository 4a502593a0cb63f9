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
	regrtestFailed   = regexp.MustCompile(`^test ([\w.]+) (failed|crashed)\b`)
)

func opensRegrtest(line []byte) bool {
	if line[0] == 'R' || line[0] == '=' {
		return hasPrefix(line, "Run ") && regrtestHeader.Match(line) || hasPrefix(line, "== Tests result: ")
	}
	text, clocked := cutRegrtestClock(line)
	return clocked && (regrtestHeader.Match(text) || regrtestRerun.Match(text) || regrtestProgress.Match(text) && contains(text, "] test"))
}

// cutRegrtestClock removes "0:01:02 load avg: 1.50 ". Not every system has the load.
func cutRegrtestClock(line []byte) ([]byte, bool) {
	_, rest, ok := cutNumber(line)
	if !ok || !hasShape(rest, ":00:00") {
		return line, false
	}
	rest = bytes.TrimLeft(rest[len(":00:00"):], " ")
	for _, label := range []string{"load avg: ", "mem: "} {
		if figure, ok := cutPrefix(rest, label); ok {
			rest = bytes.TrimLeft(figure, "0123456789. ")
		}
	}
	if len(rest) > len("MiB ") && hasPrefix(rest[1:], "iB ") {
		rest = rest[len("MiB "):]
	}
	return rest, true
}

func startRegrtest(file *reading) logParser {
	return &regrtestParser{run: file.newRun("regrtest"), outputs: map[string]*excerpt{}, modules: map[string]*regrtestModule{}}
}

func (p *regrtestParser) read(line []byte) lineUse {
	if p.summary.ended {
		return beyond
	}
	text, clocked := cutRegrtestClock(line)
	switch {
	case hasPrefix(text, "[") && p.readProgress(text, clocked):
	case p.quoting:
		p.quoting = !isRegrtestEnd(line)
		p.print(line)
	case hasPrefix(text, "R") && p.readAnnouncement(text):
	case p.readSummary(line):
	case !clocked:
		p.print(line)
		if !p.hasProgress && p.module == "" && p.summary.result == "" {
			return stray // So far there is only a sentence that any script might print.
		}
	}
	return taken
}

func (p *regrtestParser) readAnnouncement(text []byte) bool {
	if regrtestHeader.Match(text) {
		p.quoting, p.quotedTotal = p.hasHeader && (p.hasProgress || p.module != ""), 0
		p.hasHeader = true
		p.start.note(p.file.line, 0)
		return true
	}
	if match := regrtestReruns.FindSubmatch(text); match != nil {
		p.listenTo("")
		p.startRerun()
		p.total, _, _ = cutNumber(match[1])
		p.index, p.hasHeader = 0, p.total == 0 // Only the re-runs that give their number have a header.
		return true
	}
	if match := regrtestRerun.FindSubmatch(text); match != nil {
		p.listenTo(string(match[1]))
		p.moduleNamed(p.module).rerun = true
		return true
	}
	return false
}

// readProgress reads "[ 3/5/1] test_a failed". In a sequential run the module is only starting, and " -- " leads the last one's result.
func (p *regrtestParser) readProgress(text []byte, clocked bool) bool {
	match := regrtestProgress.FindSubmatch(text)
	if match == nil || !clocked && !hasPrefix(match[3], "test") {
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
	p.total, p.index, p.hasProgress, p.quoting = total, index, true, false
	p.start.note(p.file.line, index)
	status, previous, _ := cut(match[4], " -- ")
	if name, status, _ := cut(previous, " "); !hasPrefix(name, "running") && len(name) > 0 {
		p.noteStatus(string(name), status)
	}
	p.listenTo(string(match[3]))
	p.noteStatus(p.module, bytes.TrimSpace(status))
	return true
}

func (p *regrtestParser) print(line []byte) {
	if hasPrefix(line, "test ") && !p.quoting {
		if match := regrtestFailed.FindSubmatch(line); match != nil && (!p.hasProgress || string(match[1]) == p.module) {
			p.listenTo(string(match[1])) // With -q nothing else says whose output this is.
			p.noteStatus(p.module, []byte("failed"))
		}
	}
	warning, _ := cutPrefix(line, "Warning -- ")
	isState := hasPrefix(warning, "  Before:") || hasPrefix(warning, "  After:")
	p.inEnvironment = hasPrefix(warning, "os.environ was modified") || p.inEnvironment && isState
	// A verbose module lists its hundreds of passing cases, which would crowd out the failing ones.
	if p.module != "" && (!p.inEnvironment || !isState) && !hasSuffix(line, " ... ok") && !contains(line, " ... skipped ") {
		p.output.addLine(line)
	}
}

// listenTo keeps what the last module printed, and turns to another.
func (p *regrtestParser) listenTo(module string) {
	if module == p.module {
		return
	}
	// The first attempt's output stands, unless it only points to the verbose re-run.
	kept := p.outputs[p.module]
	vague := kept == nil || contains(kept.text, "run in verbose mode for details") && contains(p.output.text, "Traceback")
	if p.module != "" && vague && !p.output.isBlank() && (!p.rerunning || !contains(p.output.text, "\nOK")) {
		p.outputs[p.module] = p.file.hold(&p.output)
	}
	p.module = module
	p.output.reset()
}

func (p *regrtestParser) finish() {
	p.listenTo("")
	for _, name := range p.order {
		p.recordModule(name, p.modules[name])
	}
	s := &p.summary
	p.file.end = End{Format: p.format, Clean: s.result == "SUCCESS", start: p.start}
	switch {
	case len(p.order) == 0 && !s.ended && !p.hasProgress && s.result == "":
		p.file.guess = func() { p.abandon("the output of regrtest ends before its first test") }
	case !s.ended:
		p.abandon("the output of regrtest ends before its result")
	case s.interrupted():
		p.abandon("regrtest was interrupted")
	case p.hasProgress && int(p.passed.Count()) >= s.passed:
		p.run.finish(history.Named)
	case s.hasOmitted:
		p.run.finish(history.Incomplete)
	default:
		step := p.step(history.Assumed)
		step.Counts.Tests += count32(s.passed - int(p.passed.Count()))
		p.file.add(step)
	}
}
