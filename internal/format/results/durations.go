package results

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/history"
)

// durations holds the attempts that may be worth keeping.
type durations struct {
	all []history.TestDuration
	// floor is what a pass must exceed to be among the slowest.
	floor time.Duration
	// renamed holds the new names that all has yet to get.
	renamed map[string]string
}

// took notes how long an attempt lasted, once its result is recorded. Zero is for a time that is not given.
func (r *run) took(test testID, elapsed time.Duration) {
	d := &r.durations
	isSlow := elapsed > d.floor && !r.skipped.Test(uint(test)) && !r.inconclusive.Test(uint(test))
	if !isSlow && (elapsed <= 0 || !r.failed.Test(uint(test))) {
		return
	}
	d.all = append(d.all, history.TestDuration{Test: r.name(test), Duration: elapsed})
	if len(d.all) > 2*(len(r.failures)+history.MaxDurations) {
		d.slowest(r.failures)
	}
}

func (d *durations) rename(from, to string) {
	if d.renamed == nil {
		d.renamed = map[string]string{}
	}
	d.renamed[from] = to
}

// timedTest is a time that a runner gives before the test's result.
type timedTest struct {
	test    testID
	elapsed time.Duration
}

func (r *run) tookAll(times []timedTest) {
	for _, timed := range times {
		r.took(timed.test, timed.elapsed)
	}
}

// slowest keeps and returns the longest attempts of the failures and of the slowest passes, the slowest first.
func (d *durations) slowest(failures []history.Failure) []history.TestDuration {
	if len(d.all) == 0 {
		return nil
	}
	for i := range d.all {
		d.all[i].Test = cmp.Or(d.renamed[d.all[i].Test], d.all[i].Test)
	}
	slices.SortStableFunc(d.all, func(a, b history.TestDuration) int { return cmp.Compare(b.Duration, a.Duration) })
	failed := failedTests(&history.Step{Failures: failures})
	seen, passes := map[string]bool{}, 0
	d.all = slices.DeleteFunc(d.all, func(timed history.TestDuration) bool {
		if seen[timed.Test] || passes == history.MaxDurations && !failed[timed.Test] {
			return true
		}
		if seen[timed.Test] = true; !failed[timed.Test] {
			if passes++; passes == history.MaxDurations {
				d.floor = timed.Duration
			}
		}
		return false
	})
	return d.all
}

// seconds reads a duration such as "1.25", "1,250.5" or "1.25s". Nonsense gives zero.
func seconds(text []byte) time.Duration {
	text, _ = cutSuffix(text, "s")
	whole, rest, _ := cutNumber(text)
	for hasShape(rest, ",000.") || hasShape(rest, ",000,") { // Old versions of Surefire group the digits.
		var group int
		group, rest, _ = cutNumber(rest[1:])
		whole = min(whole, maxSeconds)*1000 + group
	}
	elapsed := time.Duration(whole) * time.Second
	for i, unit := 1, time.Second/10; i < len(rest); i, unit = i+1, unit/10 {
		if rest[i]-'0' > 9 || rest[0] != '.' && rest[0] != ',' {
			return 0
		}
		elapsed += time.Duration(rest[i]-'0') * unit
	}
	if whole > maxSeconds {
		return 0
	}
	return elapsed
}

// maxSeconds is no real duration, even as milliseconds.
const maxSeconds = 500_000_000

// milliseconds reads a number of them, such as "12.5".
func milliseconds(text []byte) time.Duration { return seconds(text) / 1000 }
