package results

import (
	"fmt"
	"hash/crc32"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// maxSettings is the longest list of settings, as in `go test -cpu 1,2,4,8`, that is told apart from chance.
const maxSettings = 4

// repetitions counts the results of the tests that a run repeats.
type repetitions struct {
	// seen and failedFirst hold each test's first result, so that a test that runs once needs no entry in byTest.
	seen, failedFirst bitset.BitSet
	byTest            map[testID]*sequence
	// mayBeSettings means that the runner prints the same for several settings of a test as for repetitions.
	mayBeSettings bool
}

// sequence is the results of one test, in order.
type sequence struct {
	runs   uint
	failed bitset.BitSet
}

// add counts a pass or a failure that is not a retry.
func (r *repetitions) add(test testID, failed bool) {
	if !r.seen.Test(uint(test)) {
		r.seen.Set(uint(test))
		r.failedFirst.SetTo(uint(test), failed)
		return
	}
	if r.byTest == nil {
		r.byTest = map[testID]*sequence{}
	}
	if r.byTest[test] == nil {
		r.byTest[test] = &sequence{}
		r.byTest[test].add(r.failedFirst.Test(uint(test)))
	}
	r.byTest[test].add(failed)
}

// forget drops a test whose results turned out to be retries, or to belong to different tests.
func (r *repetitions) forget(test testID) {
	r.seen.Clear(uint(test))
	delete(r.byTest, test)
}

func (r *repetitions) byName(names *history.Names) map[string]history.Repetitions {
	if len(r.byTest) == 0 {
		return nil
	}
	all := make(map[string]history.Repetitions, len(r.byTest))
	for test, s := range r.byTest {
		counts := history.Repetitions{Runs: count32(int(s.runs)), Failed: count32(int(s.failed.Count()))}
		if counts.IsMixed() && (s.passesOnlyFirst() || r.mayBeSettings && s.failsInBlocks()) {
			counts.Pattern = crc32.ChecksumIEEE(fmt.Append(nil, s.runs, s.failed.Words())) | 1
		}
		all[names.Name(test)] = counts
	}
	return all
}

func (s *sequence) add(failed bool) {
	s.failed.SetTo(s.runs, failed)
	s.runs++
}

// leadingFailures counts the failures before the first pass.
func (s *sequence) leadingFailures() (n uint) {
	for s.failed.Test(n) {
		n++
	}
	return n
}

// passesOnlyFirst is true of a test that leaves state behind, and so cannot run twice.
func (s *sequence) passesOnlyFirst() bool { return !s.failed.Test(0) && s.failed.Count() == s.runs-1 }

// failsInBlocks reports whether the results split into a few equal blocks that each pass or fail as a whole.
// `go test -cpu 1,4 -count=3` gives FFF PPP for a test that is broken on one CPU.
func (s *sequence) failsInBlocks() bool {
	for blocks := uint(2); blocks <= maxSettings; blocks++ {
		size, fits := s.runs/blocks, s.runs%blocks == 0
		for i := uint(0); fits && i < s.runs; i++ {
			fits = s.failed.Test(i) == s.failed.Test(i-i%size)
		}
		if fits {
			return true
		}
	}
	return false
}
