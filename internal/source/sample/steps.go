package sample

import (
	"fmt"
	"strings"
	"sync"

	"flakeboard/internal/history"
)

// The steps of every build, by number.
const (
	compileStep = iota
	testStep
	stepsPerBuild
)

var (
	stepNames    = [stepsPerBuild]string{"compile", "test"}
	stepCommands = [stepsPerBuild]string{"ninja", "ninja check-all"}
)

// step is a step of a build. It has one log, which shares its id.
type step struct {
	*build
	place int
}

func (s step) id() int { return s.index*stepsPerBuild + s.place + 1 }

func (b *build) steps() []step {
	steps := []step{{b, compileStep}}
	if b.hasTests() {
		steps = append(steps, step{b, testStep})
	}
	return steps
}

// span is when the step began and ended.
func (s step) span() (start, end int64) {
	bounds := [...]int64{s.start, s.end - (s.end-s.start)/4, s.end}
	if !s.hasTests() {
		bounds[testStep] = s.end
	}
	return bounds[s.place], bounds[s.place+1]
}

func (f *Farm) resultOf(b *build) history.Result { return b.result(b.hasTests() && f.run(b).red()) }

// stepResult is the build's own result for its last step, since any failure ends it.
func (f *Farm) stepResult(s step) history.Result {
	if s.place < len(s.steps())-1 {
		return history.ResultSuccess
	}
	return f.resultOf(s.build)
}

func (f *Farm) stdout(s step) string {
	if s.place == compileStep {
		return f.compileLog(s.build)
	}
	return f.litLog(s.build)
}

func (f *Farm) compileLog(b *build) string {
	const objects = 12
	var log strings.Builder
	for n := range objects {
		file := "lib/" + capital(topics[(b.commit+n)%len(topics)]) + roles[n%len(roles)] + ".cpp"
		fmt.Fprintf(&log, "[%d/%d] Building CXX object %s.o\n", n+1, objects, file)
		if b.fate == compileFailed && n == objects/2 {
			fmt.Fprintf(&log, "FAILED: %s.o\n%s:88:12: error: no member named 'scope' in 'kiln::Node'\n", file, b.builder.path("kiln/"+file))
			log.WriteString("ninja: build stopped: subcommand failed.\n")
			break
		}
	}
	return log.String()
}

// stepLog is a log as Buildbot keeps it: each line begins with its stream, h for the header and o for output.
type stepLog struct {
	id   int
	text string
	// starts holds the offset of each line, and last that of the end.
	starts []int
}

func (l *stepLog) lines() int { return len(l.starts) - 1 }

func (l *stepLog) slice(offset, limit int) string {
	first := min(offset, l.lines())
	return l.text[l.starts[first]:l.starts[first+min(limit, l.lines()-first)]]
}

func (f *Farm) makeLog(s step) *stepLog {
	log := &stepLog{id: s.id()}
	var text strings.Builder
	write := func(stream byte, lines string) {
		text.Grow(len(lines) + len(lines)/16)
		for line := range strings.Lines(lines) {
			log.starts = append(log.starts, text.Len())
			text.WriteByte(stream)
			text.WriteString(line)
		}
	}
	if s.fate != logsPruned {
		write('h', fmt.Sprintf("%s\n in dir %s (timeout 1200 secs)\n environment:\n  LANG=C.UTF-8\n  WORKER_PASSWORD=simulated-secret\n using PTY: False\n",
			stepCommands[s.place], s.builder.path("build")))
		write('o', f.stdout(s))
		write('h', f.logFooter(s))
	}
	log.text, log.starts = text.String(), append(log.starts, text.Len())
	return log
}

func (f *Farm) logFooter(s step) string {
	start, end := s.span()
	exit := "program finished with exit code 0"
	switch f.stepResult(s) {
	case history.ResultUnknown:
		return ""
	case history.ResultCancelled:
		exit = "process killed by signal 9\nprogram finished with exit code -1"
	case history.ResultFailure:
		exit = "program finished with exit code 1"
	default:
	}
	return fmt.Sprintf("%s\nelapsedTime=%d.000000\n", exit, end-start)
}

// logCache keeps the last few logs, since a collector asks for each in several pieces.
type logCache struct {
	mutex  sync.Mutex
	recent []*stepLog
	next   int
}

// cachedLogs is how many logs of so many tests take about 100 MB, within bounds.
func cachedLogs(tests int) int { return min(max(1_000_000/tests, 8), 256) }

func (f *Farm) log(s step) *stepLog {
	if log := f.logs.find(s.id()); log != nil {
		return log
	}
	log := f.makeLog(s)
	f.logs.keep(log)
	return log
}

func (c *logCache) find(id int) *stepLog {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, log := range c.recent {
		if log != nil && log.id == id {
			return log
		}
	}
	return nil
}

func (c *logCache) keep(log *stepLog) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.recent[c.next] = log
	c.next = (c.next + 1) % len(c.recent)
}
