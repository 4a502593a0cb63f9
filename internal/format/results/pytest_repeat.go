package results

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flakeboard/internal/history"
)

// minSureRepeats is the count from which the ids "[1-5]" to "[5-5]" are unlikely to be a test's own parameters.
// A lower count is taken for repetitions only if every test of the run has such ids.
const minSureRepeats = 5

// pytestRepeatID matches the third of 20 repetitions by pytest-repeat: "test_a[3-20]", or "test_a[utf8-3-20]".
var pytestRepeatID = regexp.MustCompile(`^(.*[\[-])([1-9]\d{0,5})-([1-9]\d{0,5})\]$`)

// pytestRepeats are the ids that differ only in their last two numbers.
type pytestRepeats struct {
	byNumber map[int]testID
	total    int
	// areParameters means that the numbers do not fit one series from 1 to total.
	areParameters bool
}

// joinPytestRepeats makes one test of the ids that pytest-repeat gave it. It returns how many names it saved.
func (r *run) joinPytestRepeats() (saved int) {
	groups, everyTest := r.findPytestRepeats()
	for _, start := range slices.Sorted(maps.Keys(groups)) {
		group := groups[start]
		isSeries := !group.areParameters && group.total > 1 && len(group.byNumber) == group.total
		if !isSeries || group.total < minSureRepeats && !everyTest {
			continue
		}
		name := start[:len(start)-1]
		if strings.HasSuffix(start, "-") {
			name += "]"
		}
		joined := r.id([]byte(name))
		for number := 1; number <= group.total; number++ {
			r.moveRepetition(group.byNumber[number], joined)
		}
		saved += group.total - 1
	}
	if saved == 0 {
		return 0
	}
	r.repetitions.mayBeSettings = true
	r.failures = slices.DeleteFunc(r.failures, func(f history.Failure) bool { return f.Test == "" })
	for i, failure := range r.failures {
		r.failureOf[r.id([]byte(failure.Test))] = i
	}
	return saved
}

// findPytestRepeats groups the ids by the text before their numbers, and reports whether every test has such an id.
func (r *run) findPytestRepeats() (groups map[string]*pytestRepeats, everyTest bool) {
	groups, everyTest = map[string]*pytestRepeats{}, true
	for test := range r.passed.Union(&r.failed).Union(&r.skipped).Union(&r.inconclusive).EachSet() {
		var match []string
		if name := r.name(testID(test)); strings.HasSuffix(name, "]") && strings.Contains(name, "-") {
			match = pytestRepeatID.FindStringSubmatch(name)
		}
		if match == nil {
			everyTest = false
			continue
		}
		number, _ := strconv.Atoi(match[2])
		total, _ := strconv.Atoi(match[3])
		if groups[match[1]] == nil {
			groups[match[1]] = &pytestRepeats{byNumber: map[int]testID{}, total: total}
		}
		group := groups[match[1]]
		group.byNumber[number] = testID(test)
		group.areParameters = group.areParameters || total != group.total || number > total
	}
	return groups, everyTest
}

// moveRepetition adds the result of one id to its test. A failure that is no longer needed is left without a name.
func (r *run) moveRepetition(from, to testID) {
	failure, first := r.failure(from), r.failure(to)
	if failure != nil || r.passed.Test(uint(from)) {
		r.repetitions.add(to, failure != nil && !failure.Retried)
	}
	switch {
	case failure != nil && first == nil:
		failure.Test, r.failureOf[to] = r.name(to), r.failureOf[from]
		r.failed.Set(uint(to))
	case failure != nil:
		first.Retried = first.Retried && failure.Retried
		first.Later = append(append(first.Later, failure.Output), failure.Later...)
		first.Later = first.Later[:min(len(first.Later), maxLater)]
		failure.Test = ""
	case r.passed.Test(uint(from)):
		r.passed.Set(uint(to))
	case r.skipped.Test(uint(from)):
		r.skip(to)
	default:
		r.noteInconclusive(to)
	}
	delete(r.failureOf, from)
	r.passed.Clear(uint(from))
	r.failed.Clear(uint(from))
	r.skipped.Clear(uint(from))
	r.inconclusive.Clear(uint(from))
	r.durations.rename(r.name(from), r.name(to))
}
