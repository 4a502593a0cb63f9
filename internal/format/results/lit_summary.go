package results

import (
	"bytes"
	"cmp"
	"time"

	"flakeboard/internal/history"
)

// litSummary is the end of a run:
//
//	Failed Tests (1):
//	  Suite :: b.test
//
//	Testing Time: 0.16s
//
//	Total Discovered Tests: 2
//	  Passed: 1 (50.00%)
//	  Failed: 1 (50.00%)
//
// Old versions have other labels and no total, and give the time first. With -q there is no time,
// and only failures are counted.
type litSummary struct {
	started bool
	// group is the outcome of the tests being listed, of which groupLeft are still to come.
	group     outcome
	groupLeft int
	// listedFailures counts the names in the groups of failures.
	listedFailures int
	hasPaths       bool

	hasTime, hasTotal, hasCounts bool
	elapsed                      time.Duration
	total                        int
	byOutcome                    [timeoutOutcome + 1]int
}

// litLabels are the words of groups and counts, in every version.
var litLabels = map[string]outcome{
	"Passed": passedOutcome, "Expected Passes": passedOutcome,
	"Passed With Retry": retriedOutcome, "Passes With Retry": retriedOutcome,
	"Unsupported": skippedOutcome, "Skipped": skippedOutcome, "Excluded": skippedOutcome,
	"Expectedly Failed": expectedOutcome, "Expected Failures": expectedOutcome, "Expected Failing": expectedOutcome,
	"Failed": failedOutcome, "Failing": failedOutcome, "Unexpected Failures": failedOutcome,
	"Unresolved": failedOutcome, "Unexpectedly Passed": failedOutcome, "Unexpected Passes": failedOutcome,
	"Unexpected Passing": failedOutcome, "Timed Out": timeoutOutcome, "Individual Timeouts": timeoutOutcome,
}

func opensLitSummary(line []byte) bool {
	label, _, isGroup := parseLitGroup(line)
	return isGroup && litLabels[string(label)] != noOutcome ||
		hasShape(line, "Testing Time: 0") || hasShape(line, litTotal+"0")
}

func (p *litParser) readSummary(line []byte) lineUse {
	s := &p.summary
	if name := bytes.TrimLeft(line, " \t"); s.groupLeft > 0 && bytes.Contains(name, []byte(" :: ")) {
		p.readListed(name)
		return taken
	}
	if s.groupLeft > 0 && hasShape(line, "  ") && !bytes.Contains(line, []byte(": ")) {
		s.countListed() // With -r it is a path, and only the test's result has its name.
		s.hasPaths = true
		return taken
	}
	if s.readCount(line) {
		return taken
	}
	if s.hasCounts || s.hasTotal {
		return afterRun
	}
	if label, size, ok := parseLitGroup(line); ok {
		s.group = cmp.Or(litLabels[string(label)], failedOutcome) // Unasked, lit lists only failures.
		s.groupLeft = size
	} else if elapsed, ok := bytes.CutPrefix(line, []byte("Testing Time: ")); ok {
		s.elapsed, s.hasTime = seconds(elapsed), true
	} else if total, ok := bytes.CutPrefix(line, []byte(litTotal)); ok {
		s.total, _, s.hasTotal = cutNumber(total)
	} else if p.hasHeader && !s.started {
		return taken // Only lit's own lines can end a run that is under way.
	} else {
		return unrelated
	}
	s.started = true
	return taken
}

// readListed takes a name from a group. For GoogleTest, only the groups name the cases.
func (p *litParser) readListed(name []byte) {
	s := &p.summary
	s.countListed()
	if _, isShard := failedBinary(name); !isShard {
		test := p.id(name)
		p.record(test, s.group, nil)
		p.shards.attachCaseOutput(p.run, test, name)
	} else if s.group.isFailure() {
		p.shards.fail(p.run, name, s.group)
	}
}

func (s *litSummary) countListed() {
	s.groupLeft--
	if s.group.isFailure() {
		s.listedFailures++
	}
}

// readCount reads a line such as "  Passed With Retry  : 1 (11.11%)".
func (s *litSummary) readCount(line []byte) bool {
	label, value, _ := bytes.Cut(line, []byte(":"))
	label, _ = bytes.CutSuffix(bytes.TrimSpace(label), []byte(" Tests"))
	number, rest, ok := cutNumber(bytes.TrimLeft(value, " "))
	if !ok || len(rest) > 0 && !bytes.HasPrefix(rest, []byte(" (")) || len(label) == 0 {
		return false
	}
	outcome, known := litLabels[string(label)]
	if !known && (line[0] != ' ' || !s.started) || !s.started && line[0] != ' ' {
		return false
	}
	s.byOutcome[outcome] += number
	s.started, s.hasCounts = true, true
	return true
}

// isLit reports whether there is more to go by than one line that any program might print.
func (s *litSummary) isLit() bool { return s.hasTotal || s.hasTime && s.hasCounts }

func (s *litSummary) counted() int {
	sum := 0
	for _, n := range s.byOutcome {
		sum += n
	}
	return sum
}

// isWhole reports whether every test is counted and every failure named. started
// is how many tests the run began with, where a shard of many cases counts as one.
func (s *litSummary) isWhole(started, namedFailures int) bool {
	failed := s.byOutcome[failedOutcome] + s.byOutcome[timeoutOutcome]
	switch {
	case s.groupLeft > 0, max(s.listedFailures, namedFailures) < failed,
		s.listedFailures > failed+s.byOutcome[noOutcome]:
		return false
	case !s.hasTime:
		return s.hasTotal || s.hasCounts && (s.listedFailures > 0 || s.counted() == started)
	case s.hasTotal:
		return s.counted() == s.total
	default:
		return s.hasCounts && s.counted() >= started
	}
}

func (s *litSummary) counts() history.Counts {
	return history.Counts{
		Tests:   count32(max(s.total, s.counted())),
		Failed:  count32(s.listedFailures),
		Skipped: count32(s.byOutcome[skippedOutcome]),
		Retried: count32(s.byOutcome[retriedOutcome]),
	}
}
