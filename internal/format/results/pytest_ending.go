package results

import (
	"bytes"
	"regexp"
	"strings"

	"flakeboard/internal/text/plain"
)

// pytestEnding follows what shows how a session ended, other than its counts.
type pytestEnding struct {
	// selected is how many tests the session meant to run, and reachedEnd that its progress came to 100%.
	selected                int
	hasProgress, reachedEnd bool
	// stop is the banner of a session that ended at a failure, as with -x.
	stop string
	// root is the folder that ids start from, and last what was printed since the last result.
	root string
	last excerpt
}

var (
	pytestSelected = regexp.MustCompile(`collected (\d+) items?(?:.* (\d+) selected)?|` +
		`workers \[(\d+) items?\]|^gw0 \[(\d+)\]`)
	pytestComplaint = regexp.MustCompile(`^(?:ERROR|FAILED|FAIL|FATAL|(?i:error)): |(?i:\bleaked\b)`)
	pytestFrame     = regexp.MustCompile(`(?m)^ *File "(.*\.py)", line \d+,? in (test\w*)$`)
)

// readSign reports whether the line is one with which pytest or a plugin fails the session itself.
func (p *pytestParser) readSign(line []byte) bool {
	switch banner := string(pytestTitle(line, '!')); {
	case plain.ContainsAny(banner, "stopping after", "Interrupted: "):
		p.ending.stop = quote([]byte(banner))
	case plain.ContainsAny(banner, "KeyboardInterrupt", "Exit: ", "timeout"):
		p.cutShort("pytest was interrupted: " + quote([]byte(banner)))
	case hasAnyPrefix(line, "INTERNALERROR>"):
		p.cutShort("pytest had an internal error")
	case hasAnyPrefix(line, "FAIL Required test coverage", "ERROR: Coverage failure", "Tests pass, but maximum allowed"),
		// A hook that fails the session prints its reason after the last test.
		p.ending.reachedEnd && p.section == "" && p.counts == nil && pytestComplaint.Match(line):
		p.problem("pytest failed the session: " + quote(line))
	default:
		return false
	}
	p.reports.close(p.file)
	return true
}

func (e *pytestEnding) readHeader(line []byte) {
	if root, ok := cutPrefix(line, "rootdir: "); ok {
		e.root, _, _ = strings.Cut(strings.ReplaceAll(string(root), `\`, "/"), ", ")
	} else if match := pytestSelected.FindSubmatch(line); match != nil {
		for _, group := range match[1:] {
			if number, _, ok := cutNumber(group); ok {
				e.selected = number
			}
		}
	}
}

// readProgress takes a line that has "[ 12%]" or "[ 3/25]" in it.
func (e *pytestEnding) readProgress(line []byte) {
	e.hasProgress = true
	e.last.reset()
	if bytes.Contains(line, []byte("[100%]")) {
		e.reachedEnd = true
	} else if rest, total, ok := cutLastNumber(line[:len(line)-1]); ok && len(rest) > 0 {
		_, done, _ := cutLastNumber(rest[:len(rest)-1])
		e.reachedEnd = done == total
	}
}

// settleCounts compares the closing counts with what the session meant to run.
func (p *pytestParser) settleCounts() {
	e, c := &p.ending, p.counts
	missing := e.selected - c.passed - c.failed - c.skipped - c.expected
	switch {
	case e.reachedEnd:
	case e.stop != "":
		p.leftTestsOut("pytest stopped early: " + e.stop)
	// A plugin that shards the tests may take some away after they are counted, but then the progress ends.
	case e.hasProgress && missing > 0:
		p.leftTestsOut("pytest did not run " + plain.Count(missing, "test") + " that it had collected")
	}
	for _, failure := range p.failures {
		if strings.HasSuffix(failure.Test, ".py") {
			p.leftTestsOut("pytest could not collect " + failure.Test)
		}
	}
}

// blameLast fails the test in which the process hung or crashed. Without -v, only the dump of its stack names it.
func (p *pytestParser) blameLast() {
	e := &p.ending
	if len(p.running) > 0 && !p.parallel {
		p.failLast(p.running, &e.last)
	} else if frame := pytestFrame.FindSubmatch(e.last.text); frame != nil && e.root != "" {
		file := strings.TrimPrefix(strings.ReplaceAll(string(frame[1]), `\`, "/"), e.root+"/")
		p.failLast([]byte(file+"::"+string(frame[2])), &e.last)
	}
}
