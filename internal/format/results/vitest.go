package results

import (
	"bytes"
	"regexp"
	"strings"
)

// vitestParser reads the console of `vitest run`:
//
//	 RUN  v4.1.0 /app
//	 ✓ cart.test.js > cart > adds 1ms
//	⎯⎯⎯ Failed Tests 1 ⎯⎯⎯
//	 FAIL  cart.test.js > cart > rounds
//	output
//	⎯⎯⎯[1/1]⎯
//	 Test Files  1 failed (1)
//	      Tests  1 failed | 1 passed (2)
type vitestParser struct {
	jsRun
	started bool
	// section is the title of the last banner, such as "Failed Tests 1".
	section string
	// wantsError means that the next line of text is an error outside any test.
	wantsError bool
	// listed is the file whose tests the default reporter is listing.
	listed vitestName
	// printing holds the failures whose output is being read. Tests with the same error share one output.
	printing []jsTest
	output   excerpt
	// crossed holds the tests that are marked as failed. It is for a run that ends before it prints the errors.
	crossed        []vitestCross
	unnamedRetries int
}

type vitestCross struct {
	test    jsTest
	message *excerpt
}

// vitestName is "|project| file > suite > test", in which only the file is always present.
type vitestName struct{ project, file, title string }

const (
	vitestRule = "⎯"
	// vitestProject matches a project's label, without and with colour.
	vitestProject = `(\|.*?\| | \S.*?  )?`
)

var (
	vitestHeader = regexp.MustCompile(`^ RUN  v\d+\.\d+\.\d+`)
	vitestBanner = regexp.MustCompile(`^⎯+ (\w.*?) ⎯+$`)
	vitestFailed = regexp.MustCompile(`^ FAIL  ` + vitestProject + `(.+?)(?: \[ .* \]| > (.*))?$`)
	vitestFile   = regexp.MustCompile(`^ ([✓❯↓×]) ` + vitestProject + `(.+?) +\(\d+(?: tests?\b[^)]*)?\)(?: +\d+ ?m?s)?(?: \d+ MB heap used)?$`)
	vitestResult = regexp.MustCompile(`^( +)([✓×↓□]) ` + vitestProject +
		`(.+?)(?: +(\d+)ms)?( \(retry x\d+\))?(?: \(repeat x\d+\))?(?: \d+ MB heap used)?$`)
	vitestSource = regexp.MustCompile(`^ {3,}\d*\|(?: |$)`)
)

func opensVitest(line []byte) bool {
	if line[0] == ' ' {
		return hasAnyPrefix(line, " RUN  v") && vitestHeader.Match(line) || hasShape(line, " Test Files  0")
	}
	return hasAnyPrefix(line, vitestRule) && vitestBanner.Match(line)
}

func startVitest(file *fileParser) logParser { return &vitestParser{jsRun: file.newJSRun("Vitest")} }

func (p *vitestParser) read(line []byte) lineUse {
	isFirst := !p.started
	p.started = true
	switch {
	case hasAnyPrefix(line, " RUN  v") && vitestHeader.Match(line) && !isFirst:
		return afterRun
	case hasAnyPrefix(line, vitestRule):
		return p.readRule(line)
	case p.wantsError && len(line) > 0:
		p.problem("outside any test, Vitest reports " + quote(line))
		p.wantsError = false
	case p.ended && hasShape(line, "     Errors  0"):
		p.problem("outside any test, Vitest counts " + quote(line[len("     Errors"):]))
	case p.ended:
		return unrelated
	case hasAnyPrefix(line, " Test Files  "):
		p.endOutput()
		p.files, p.section = parseJSCounts(line), "counts"
	case p.section == "counts" && hasAnyPrefix(line, "      Tests  "):
		p.tests = parseJSCounts(line)
		p.ended = p.tests.total > 0 || bytes.HasSuffix(line, []byte("no tests"))
	case strings.HasPrefix(p.section, "Failed "):
		p.readFailure(line)
	case p.section == "":
		p.readProgress(line)
	}
	return taken
}

func (p *vitestParser) readRule(line []byte) lineUse {
	banner := vitestBanner.FindSubmatch(line)
	if banner == nil {
		if bytes.HasSuffix(line, []byte("]"+vitestRule)) {
			p.endOutput()
		}
		return taken
	}
	if p.ended && hasAnyPrefix(banner[1], "Failed ") {
		return afterRun
	}
	p.endOutput()
	p.section = string(banner[1])
	p.wantsError = containsAny(banner[1], "Error", "Rejection", "Exception")
	return taken
}

func (p *vitestParser) readFailure(line []byte) {
	if hasAnyPrefix(line, " FAIL  ") {
		if match := vitestFailed.FindSubmatch(line); match != nil {
			if !p.output.isBlank() || len(p.printing) == maxTests {
				p.endOutput()
			}
			p.printing = append(p.printing, vitestName{string(match[1]), string(match[2]), string(match[3])}.test())
			return
		}
	}
	// The JUnit report quotes no source code, and a failure must look the same in both.
	if len(p.printing) > 0 && !vitestSource.Match(line) {
		p.output.addLine(line)
	}
}

func (n vitestName) test() jsTest {
	if n.title == "" {
		return jsTest{n.project + n.file, n.file}
	}
	return jsTest{n.project + n.file, n.file + "." + n.title}
}

func (p *vitestParser) endOutput() {
	for _, test := range p.printing {
		if strings.HasPrefix(p.section, "Failed Suites") {
			p.failSuite(test, &p.output)
		} else {
			p.failTest(test, &p.output)
		}
	}
	p.printing = p.printing[:0]
	p.output.reset()
}

// readProgress reads what Vitest prints while tests run. That includes the tests' own output.
func (p *vitestParser) readProgress(line []byte) {
	text := bytes.TrimLeft(line, " ")
	if message, ok := cutPrefix(text, "→ "); ok {
		if last := len(p.crossed) - 1; last >= 0 && p.crossed[last].message == nil {
			p.crossed[last].message = p.file.copyOutput(&excerpt{text: message})
		}
		return
	}
	if !hasAnyPrefix(text, "✓ ", "❯ ", "↓ ", "× ", "□ ") {
		if len(line) == 0 {
			p.listed = vitestName{}
		}
		return
	}
	if match := vitestFile.FindSubmatch(line); match != nil && !bytes.Contains(match[3], []byte(" > ")) {
		p.listed = vitestName{project: string(match[2]), file: string(match[3])}
		if string(match[1]) == "✓" {
			p.passGroup(p.id(match[3]))
		}
	} else if match := vitestResult.FindSubmatch(line); match != nil {
		p.readResult(match)
	}
}

func (p *vitestParser) readResult(match [][]byte) {
	indent, mark, title, elapsed, wasRetried := len(match[1]), string(match[2]), string(match[4]), match[5], len(match[6]) > 0
	name := vitestName{p.listed.project, p.listed.file, title}
	switch {
	case indent == 1 && strings.Contains(title, " > "):
		name.project = string(match[3])
		name.file, name.title, _ = strings.Cut(title, " > ")
	case indent == 3 && name.file != "" && len(elapsed) > 0:
	default: // Since version 4, the default reporter indents a test in place of naming its suites.
		if mark == "✓" && wasRetried {
			p.unnamedRetries++
		}
		return
	}
	switch test := name.test(); mark {
	case "✓":
		id := p.passTest(test.name)
		if p.took(id, milliseconds(elapsed)); wasRetried {
			p.holdRetry(jsAttempt{test: id})
		}
	case "×":
		if p.crossed = append(p.crossed, vitestCross{test: test}); len(p.crossed) > maxTests {
			p.file.refuseTests()
		}
	default:
		if note := strings.LastIndex(test.name, " ["); note > 0 && strings.HasSuffix(test.name, "]") && mark == "↓" {
			return // The brackets hold a part of the name, or the reason for the skip.
		}
		p.skip(p.id([]byte(test.name)))
	}
}

func (p *vitestParser) finish() {
	p.endOutput()
	if p.wantsError {
		p.problem("outside any test, Vitest reports " + quote([]byte(p.section)))
	}
	if !p.ended || p.seenFailures < p.tests.failed {
		for _, cross := range p.crossed {
			if _, seen := p.failureAt[cross.test]; !seen {
				p.failTest(cross.test, cross.message)
			}
		}
	}
	p.finishRun(p.unnamedRetries)
}
