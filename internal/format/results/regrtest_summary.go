package results

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// regrtestState is what regrtest last said of a module.
type regrtestState uint8

const (
	moduleStarted regrtestState = iota
	modulePassed
	moduleSkipped
	moduleChangedEnvironment
	moduleFailed
	moduleOmitted
)

type regrtestModule struct {
	// first is the state before the re-run, if there was one.
	state, first regrtestState
	rerun        bool
	kind         history.Kind
	elapsed      time.Duration
}

// regrtestSummary follows the closing lists. A run with -w prints them twice, and the last ones count.
type regrtestSummary struct {
	// result is such as "FAILURE then SUCCESS".
	result     string
	passed     int
	hasOmitted bool
	ended      bool
	// list is the heading of the list that is being read.
	list        string
	hasDuration bool
}

var (
	regrtestList   = regexp.MustCompile(`^\d+ (re-run tests?|tests? [a-z ()]+):$`)
	regrtestPassed = regexp.MustCompile(`^(?:All )?(\d+) tests? OK\.$`)
)

func (s *regrtestSummary) interrupted() bool {
	return strings.Contains(s.result, "INTERRUPTED") || strings.Contains(s.result, "WORKER BUG")
}

func isRegrtestEnd(line []byte) bool {
	return hasAnyPrefix(line, "Tests result: ", "Result: ")
}

func (p *regrtestParser) moduleNamed(name string) *regrtestModule {
	if p.modules[name] == nil {
		if len(p.order) == maxTests {
			p.file.refuseTests()
		}
		p.modules[name] = &regrtestModule{}
		p.order = append(p.order, name)
	}
	return p.modules[name]
}

// noteStatus takes the words after a module's name in a progress line.
func (p *regrtestParser) noteStatus(name string, status []byte) {
	module := p.moduleNamed(name)
	module.elapsed = max(module.elapsed, regrtestTime(status))
	switch {
	case bytes.HasPrefix(status, []byte("passed")):
		module.state = modulePassed
	case hasAnyPrefix(status, "skipped", "ran no tests", "run no tests"):
		module.state = moduleSkipped
	case hasAnyPrefix(status, "failed (env changed)", "env changed"):
		module.state = moduleChangedEnvironment
	case bytes.HasPrefix(status, []byte("failed")):
		module.state = moduleFailed
	case bytes.HasPrefix(status, []byte("timed out")):
		module.state, module.kind = moduleFailed, history.KindTimeout
	case hasAnyPrefix(status, "crashed", "worker "):
		module.state, module.kind = moduleFailed, max(module.kind, history.KindCrash)
	}
}

var regrtestDuration = regexp.MustCompile(`(?:\(|in |^)((?:[\d.]+ (?:hour|min|sec|ms) ?)+)\)?$`)

// regrtestTime reads the "(1 min 2 sec)" or "in 38.1 sec" that follows the result of a slow module.
func regrtestTime(status []byte) time.Duration {
	match := regrtestDuration.FindSubmatch(status)
	if match == nil {
		return 0
	}
	elapsed, _ := time.ParseDuration(strings.NewReplacer("hour", "h", "min", "m", "sec", "s", " ", "").
		Replace(string(match[1])))
	return elapsed
}

func (p *regrtestParser) startRerun() {
	p.rerunning = true
	for _, module := range p.modules {
		if module.state == moduleFailed || module.state == moduleChangedEnvironment {
			module.first, module.state = module.state, moduleStarted
		}
	}
}

// readSummary reports whether the line is one of the closing lines.
func (p *regrtestParser) readSummary(line []byte) bool {
	s := &p.summary
	if s.list != "" && bytes.HasPrefix(line, []byte(" ")) {
		if !bytes.HasPrefix(line, []byte("        ")) { // A reason under a name.
			for name := range strings.FieldsSeq(string(line)) {
				p.readListed(strings.TrimSuffix(name, ":"))
			}
		}
		return true
	}
	s.list = ""
	// --slowest lists "- test_a: 38.1 sec".
	if name, elapsed, ok := bytes.Cut(line, []byte(": ")); ok && s.result != "" && hasAnyPrefix(name, "- test") {
		p.noteStatus(string(name[len("- "):]), elapsed)
		return true
	}
	if result, ok := bytes.CutPrefix(line, []byte("== Tests result: ")); ok {
		s.result = strings.TrimSuffix(string(result), " ==")
	} else if bytes.HasPrefix(line, []byte("Total duration: ")) {
		s.hasDuration = true
	} else if _, result, _ := bytes.Cut(line, []byte(": ")); s.hasDuration && isRegrtestEnd(line) {
		if s.ended = true; len(result) > len(s.result) || s.result == "" {
			s.result = string(result)
		}
	} else if !s.readHeading(line) {
		return false
	}
	p.switchModule("")
	return true
}

func (s *regrtestSummary) readHeading(line []byte) bool {
	if !hasShape(line, "0") && !bytes.HasPrefix(line, []byte("All ")) {
		return false
	}
	if match := regrtestPassed.FindSubmatch(line); match != nil {
		s.passed, _, _ = cutNumber(match[1])
		return true
	}
	if match := regrtestList.FindSubmatch(line); match != nil {
		s.list = string(match[1])
	}
	return s.list != ""
}

func (p *regrtestParser) readListed(name string) {
	switch list, module := p.summary.list, p.moduleNamed(name); {
	case strings.HasPrefix(list, "re-run"):
		module.rerun = true
	case strings.Contains(list, "failed"):
		module.state = moduleFailed
	case strings.Contains(list, "environment"):
		module.state = moduleChangedEnvironment
	case strings.Contains(list, "omitted"):
		module.state = moduleOmitted
		p.summary.hasOmitted = true
	default:
		module.state = moduleSkipped
	}
}

// settleResult notes what the closing lines tell beyond the modules that failed.
func (p *regrtestParser) settleResult() {
	s := &p.summary
	if s.hasOmitted {
		p.leftTestsOut("regrtest omitted some tests")
	}
	if !s.ended || strings.HasSuffix(s.result, "SUCCESS") {
		return
	}
	for _, name := range p.order {
		// Beside a failure, the result does not show whether this would have failed the run too.
		if p.modules[name].state == moduleChangedEnvironment && !strings.HasSuffix(s.result, "ENV CHANGED") {
			p.problem(name + " changed the environment")
		}
	}
	if !slices.ContainsFunc(p.failures, func(f history.Failure) bool { return !f.Retried }) {
		p.problem("no failed test explains regrtest's result " + quote([]byte(s.result)))
	}
}

func (p *regrtestParser) recordModule(name string, module *regrtestModule) {
	unfinished := module.state == moduleStarted && module.first == moduleStarted && !p.summary.ended
	if module.state == moduleOmitted || unfinished {
		return
	}
	test := p.id([]byte(name))
	output := p.outputs[name]
	firstResult, lastResult, _ := strings.Cut(p.summary.result, " then ")
	lastResult = cmp.Or(lastResult, firstResult)
	failedFirst := module.first == moduleFailed ||
		module.rerun && (module.first == moduleStarted || firstResult != "SUCCESS")
	// A changed environment is a failure only where it failed the step.
	failedStep := module.state == moduleChangedEnvironment && lastResult == "ENV CHANGED"
	if failedFirst || module.state == moduleFailed || failedStep {
		p.fail(test, module.kind, output)
		if module.kind == history.KindCrash && output != nil && kindOf(string(output.text)) == history.KindTimeout {
			p.failure(test).Kind = history.KindTimeout // The watchdog ends a worker by making it exit.
		}
	}
	switch {
	case module.state == moduleFailed:
	case module.state == moduleSkipped:
		p.skip(test)
	case module.state == moduleChangedEnvironment && lastResult != "SUCCESS":
		p.noteInconclusive(test)
	case module.state == modulePassed || p.summary.ended && !p.summary.interrupted():
		p.pass(test)
	}
	p.took(test, module.elapsed)
}
