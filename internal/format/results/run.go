package results

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"
	"golang.org/x/text/unicode/norm"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/textfile"
)

// testID is a test's number in the Reader's table of names.
type testID = uint32

// run gathers the results of one run of a test runner. A test may be reported
// many times: its last pass or failure decides, and a skip changes neither.
type run struct {
	file   *fileParser
	format string
	names  *history.Names
	// passed, failed and skipped hold every test that ever was. inconclusive holds expected
	// failures and cached results, which give no evidence but do not count as skips.
	passed, failed, skipped, inconclusive bitset.BitSet
	// passedGroups holds what passed and is no test, such as a Go package. It counts only when it fails,
	// but its rate needs its passes.
	passedGroups bitset.BitSet
	failures     []history.Failure
	failureOf    map[testID]int
	durations    durations
	repetitions  repetitions
	problems     []string
	// hasUnrun and isCutShort lower the coverage. mayHaveStopped counts only in a run with a failure.
	hasUnrun, isCutShort, mayHaveStopped bool
	// longNames holds a sum of the whole name of each test whose name is shortened.
	longNames map[testID]uint32
	// namesBefore is the size of the table of names when the run began.
	namesBefore int
	// nextID follows the number that was last looked up.
	nextID testID
}

func (f *fileParser) newRun(format string) *run {
	return &run{
		file: f, format: format, names: f.names, namesBefore: f.names.Len(),
		failureOf: map[testID]int{}, longNames: map[testID]uint32{},
	}
}

// id numbers a test, after making its name one line of valid text.
func (r *run) id(name []byte) testID {
	// Most reports list their tests in the same order each time.
	if names := r.names; int(r.nextID) >= names.Len() || names.Name(r.nextID) != string(name) {
		var known bool
		// Only clean names are in the table, so a known one needs no cleaning.
		if r.nextID, known = names.Find(name); !known {
			r.nextID = r.newID(name)
		}
	}
	r.nextID++
	return r.nextID - 1
}

func (r *run) name(test testID) string { return r.names.Name(test) }

func (r *run) newID(name []byte) testID {
	if r.names.Len()-r.namesBefore >= maxTests {
		r.file.refuseTests()
	}
	if isCleanName(name) {
		return r.names.Number(name)
	}
	test := r.names.Number([]byte(cleanName(name)))
	if len(name) <= maxName {
		return test
	}
	// Of names that differ only past the limit, the first is just shortened, and the others end in their sum.
	sum := crc32.ChecksumIEEE(name)
	if first, seen := r.longNames[test]; seen && first != sum {
		return r.names.Number(fmt.Appendf(nil, "%s %08x", plain.Clip(r.name(test), maxName-9), sum))
	}
	r.longNames[test] = sum
	return test
}

func isCleanName(name []byte) bool {
	for _, b := range name {
		if b < ' ' || b > '~' {
			return false
		}
	}
	return 0 < len(name) && len(name) <= maxName && name[0] != ' ' && name[len(name)-1] != ' '
}

// cleanName also composes accents, which the file names of macOS may hold apart.
func cleanName(name []byte) string {
	text := strings.ReplaceAll(norm.NFC.String(plain.Line(textfile.String(name))), noBreakSpace, " ")
	if clean := plain.Clip(strings.TrimSpace(text), maxName); clean != "" {
		return clean
	}
	return "(unnamed)"
}

func (r *run) pass(test testID) {
	r.passed.Set(uint(test))
	if failure := r.failure(test); failure != nil {
		failure.Retried = true
	}
}

func (r *run) skip(test testID) { r.skipped.Set(uint(test)) }

func (r *run) noteInconclusive(test testID) { r.inconclusive.Set(uint(test)) }

func (r *run) passGroup(test testID) { r.passedGroups.Set(uint(test)) }

// fail records a failed attempt. A test keeps the first output that it has; output may be nil.
func (r *run) fail(test testID, kind history.Kind, output *excerpt) {
	if r.failure(test) == nil {
		r.failed.Set(uint(test))
		r.failureOf[test] = len(r.failures)
		r.failures = append(r.failures, history.Failure{Test: r.name(test)})
	}
	r.failure(test).Retried = false
	r.attachOutput(test, kind, output)
}

// failAttempt is fail for a runner that tells of each attempt once.
func (r *run) failAttempt(test testID, kind history.Kind, output *excerpt) {
	r.noteLater(test, output)
	r.fail(test, kind, output)
}

// noteLater counts another failed attempt of a test that has failed; output may be nil.
func (r *run) noteLater(test testID, output *excerpt) {
	if failure := r.failure(test); failure != nil && len(failure.Later) < maxLater {
		failure.Later = append(failure.Later, r.file.finalOutput(output))
	}
}

// passAgain records a pass that the runner does not call a retry. It shows a flake, and still the run has failed.
func (r *run) passAgain(test testID) {
	r.pass(test)
	if failure := r.failure(test); failure != nil {
		failure.Repeated = true
	}
}

// attachOutput gives a failure its output, if it has none yet. Output that tells of a crash or a timeout sets the kind.
func (r *run) attachOutput(test testID, kind history.Kind, output *excerpt) {
	failure := r.failure(test)
	if failure == nil || failure.Output != "" {
		return
	}
	failure.Output = r.file.finalOutput(output)
	if kind == history.KindFail {
		kind = kindOf(failure.Output)
	}
	failure.Kind = max(failure.Kind, kind)
}

// passOnRetry records a test that failed and then passed.
func (r *run) passOnRetry(test testID, output *excerpt) {
	r.fail(test, history.KindFail, output)
	r.pass(test)
}

// failure returns nil for a test that has not failed. The pointer lasts until the next failure.
func (r *run) failure(test testID) *history.Failure {
	if !r.failed.Test(uint(test)) {
		return nil
	}
	return &r.failures[r.failureOf[test]]
}

// step gives each test one outcome, and counts.
func (r *run) step(coverage history.Coverage) history.Step {
	ran := r.passed.Union(&r.failed)
	passed, skipped := r.passed.Difference(&r.failed), r.skipped.Difference(ran)
	notRun := skipped.Union(r.inconclusive.Difference(ran))
	tests := int(ran.Count() + notRun.Count())
	passed.InPlaceUnion(r.passedGroups.Difference(ran.Union(notRun)))
	retried := 0
	for _, failure := range r.failures {
		if failure.Retried {
			retried++
		}
	}
	if slices.ContainsFunc(r.failures, func(f history.Failure) bool { return f.FailsTheRun() }) {
		r.file.signs.noteFailedRun()
	}
	if coverage = r.coverage(coverage); tests == 0 && coverage == history.Named {
		coverage = history.NoTests
	}
	return history.Step{
		Format:         r.format,
		Coverage:       coverage,
		Passed:         history.TestSet{Names: r.names, Bits: passed},
		Skipped:        history.TestSet{Names: r.names, Bits: notRun},
		Failures:       r.failures,
		Repetitions:    r.repetitions.byName(r.names),
		Problems:       r.problems,
		MayHaveStopped: r.mayHaveStopped && len(r.failures) > retried,
		Durations:      r.durations.slowest(r.failures),
		Counts: history.Counts{
			Tests:   count32(tests),
			Failed:  count32(len(r.failures) - retried),
			Skipped: count32(int(skipped.Count())),
			Retried: count32(retried),
		},
	}
}

// countedStep is a step with the runner's own counts, which include the tests that it does not name.
func (r *run) countedStep(coverage history.Coverage, counted history.Counts) history.Step {
	step := r.step(coverage)
	step.Counts.Tests = max(step.Counts.Tests, counted.Tests)
	step.Counts.Skipped = max(step.Counts.Skipped, counted.Skipped)
	step.Counts.Retried = max(step.Counts.Retried, counted.Retried)
	return step
}

// finish adds the run to the file as a finished step.
func (r *run) finish(coverage history.Coverage) { r.file.add(r.step(coverage)) }

// finishReport ends a format that fills the file, and names every test.
func (r *run) finishReport() {
	if r.file.damage != nil {
		r.finish(history.Incomplete)
	} else {
		r.finish(history.Named)
	}
}

// finishDamaged adds the run to the file as a step that was cut short.
func (r *run) finishDamaged(fault string) {
	r.file.damaged(fault)
	r.finish(history.Incomplete)
}

func (f *fileParser) add(step history.Step) {
	if len(f.Steps) == maxRuns {
		f.in.refuse(textfile.Exceeds("the file has more than %s test runs", plain.Number(maxRuns)))
		return
	}
	if step.Passed.Names != f.names {
		step.Passed, step.Skipped = addAll(f.names.NewSet(), step.Passed), addAll(f.names.NewSet(), step.Skipped)
	}
	f.Steps = append(f.Steps, step)
	f.lastFailed = nil
}

func (f *fileParser) refuseTests() {
	f.in.refuse(textfile.Exceeds("a run has more than %s tests", plain.Number(maxTests)))
}
