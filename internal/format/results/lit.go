package results

import (
	"bytes"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// litParser reads the text that LLVM's lit prints:
//
//	-- Testing: 2 tests, 2 workers --
//	PASS: Suite :: a.test (1 of 2)
//	FAIL: Suite :: b.test (2 of 2)
//	******************** TEST 'Suite :: b.test' FAILED ********************
//	output
//	********************
//
// and then the groups and counts of litSummary.
type litParser struct {
	*run
	hasHeader bool
	start     runStart
	// total and index are those of the last "(index of total)", and shown is how many there were.
	total, index, shown int
	// interruption is the line with which lit gave up on the remaining tests.
	interruption string
	// afterResult means that the line before this one was a result, whose output may follow.
	afterResult bool
	// slowestTests is the list of --time-tests, which comes before that of the failures.
	slowestTests []timedTest
	batch        batch
	block        litBlock
	shards       litShards
	summary      litSummary
}

func opensLit(line []byte) bool {
	switch line[0] {
	case '-':
		return isLitHeader(line)
	case '*':
		_, ok := parseLitBanner(line)
		return ok
	}
	if !plain.IsUpper(line[0]) {
		return false
	}
	if result := new(litResult); result.parse(line) {
		return bytes.Contains(result.name, []byte(" :: "))
	}
	return opensLitSummary(line)
}

func startLit(file *fileParser) logParser {
	shards := litShards{failed: map[string]*excerpt{}, cases: map[string]*excerpt{}}
	return &litParser{run: file.newRun("lit"), shards: shards}
}

func (p *litParser) read(line []byte) lineUse {
	if p.block.active && p.readBlock(line) {
		return taken
	}
	if len(line) == 0 {
		return taken
	}
	if result := new(litResult); result.parse(line) {
		return p.readResult(result)
	}
	afterResult := p.afterResult
	p.afterResult = false
	if isLitHeader(line) {
		return p.readHeader(line)
	}
	if name, ok := parseLitBanner(line); ok && !p.summary.started {
		p.block.open(name)
		return taken
	}
	if afterResult && (bytes.HasPrefix(line, []byte("Exit Code: ")) || bytes.HasPrefix(line, []byte("Script:"))) {
		p.block.open(nil) // With -a, a test that passed has output too.
		return taken
	}
	if elapsed, name, ok := parseLitTime(line); ok {
		p.slowestTests = append(p.slowestTests, timedTest{p.id(name), elapsed})
		return taken
	}
	if isLitInterruption(line) {
		p.interruption = quote(line)
	}
	return p.readSummary(line)
}

func (p *litParser) readHeader(line []byte) lineUse {
	if p.hasHeader || p.shown > 0 || p.summary.started || len(p.failures) > 0 {
		return afterRun
	}
	p.hasHeader = true
	p.start.note(p.file.line, 0)
	p.total, _, _ = cutNumber(line[len(litHeader):])
	return taken
}

// follows reports whether a result can be the next of this run. Without the
// header, the log may be a few failures that someone pasted in any order.
func (p *litParser) follows(result *litResult) bool {
	return !p.summary.started && (!p.hasHeader || result.total == p.total && result.index > p.index)
}

func (p *litParser) readResult(result *litResult) lineUse {
	restarts := result.index == 1 && p.shown > 0 && p.index == p.total
	if restarts || !p.follows(result) {
		return afterRun
	}
	p.total = result.total
	p.index = result.index
	p.afterResult = true
	p.shown++
	outcome := litOutcomeOf(result.code)
	if outcome != noOutcome && !outcome.isFailure() { // Then every test has its line.
		p.start.note(p.file.line, result.index)
	}
	if _, ok := shardBinary(result.name); ok || outcome.isFailure() && unshardedFolder(result.name) != nil {
		p.shards.report(result.name, outcome)
	} else if outcome.isFailure() || outcome == retriedOutcome {
		p.record(p.id(result.name), outcome, nil)
	} else {
		p.batch.add(p.run, result.name, outcome)
	}
	return takenResult
}

func (p *litParser) finish() {
	p.batch.flush(p.run)
	if p.block.active {
		p.closeBlock()
	}
	if p.summary.listedFailures == 0 || p.summary.hasPaths {
		p.shards.failAll(p.run)
	}
	if !p.hasHeader && len(p.failures) == 0 && p.shown == 0 && !p.summary.isLit() {
		return
	}
	p.tookAll(p.slowestTests)
	p.file.Duration += p.summary.elapsed
	p.file.end = p.end()
	allNamed := p.shown > 0 && p.shown == p.total && !p.shards.seen && p.summary.byOutcome[passedOutcome] <= p.shown
	// The last test to run may be the one that reaches --max-failures.
	if p.interruption != "" && (!allNamed || !strings.Contains(p.interruption, "maximum number")) {
		p.cutShort("lit stopped early: " + p.interruption)
	}
	if p.summary.hasPaths && p.summary.listedFailures > len(p.failures) {
		p.problem("lit lists failures by their path alone")
	}
	switch {
	case !p.summary.isWhole(p.total, len(p.failures)):
		p.finishDamaged("lit's closing counts are missing or do not add up")
	case allNamed:
		p.file.add(p.countedStep(history.Named, p.summary.counts()))
	default:
		p.file.add(p.countedStep(history.Assumed, p.summary.counts()))
	}
}

func (p *litParser) end() End {
	counts := &p.summary.byOutcome
	return End{
		Format: p.format, ExpectedFailures: counts[expectedOutcome], start: p.start,
		// With -q there is no time, and no count of retries.
		Clean: p.summary.hasTime && counts[noOutcome] == 0,
	}
}
