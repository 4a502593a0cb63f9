package issuefacts

import "strings"

// wordClass is a set of the kinds of word that matter in a report of a failure.
type wordClass uint16

const (
	fails wordClass = 1 << iota
	// recurs is in "it happened again" and "seen on Linux".
	recurs
	passes
	flake
	// chance says "not every time", of a failure or of anything else.
	chance
	always
	negates
	contrasts
	locates
	targets
	testWord
	// ciWord is a machine or a job that runs tests.
	ciWord
	// adds is in "also fails".
	adds
	// proposes marks a request for a tool or a policy.
	proposes
	conditional
)

var wordClasses = vocabulary(map[wordClass]string{
	fails: `fail fails failed failing failure failures crash crashes crashed crashing hang hangs hung hanging
		timeout timeouts timesout time-outs timedout time-out timed-out segfault segfaults segfaulting segfaulted broke
		broken breaks breaking breakage red deadlock deadlocks deadlocked aborts unresolved xpass xpasses stalls
		stalled stuck freezes leaks leaked panics erroring errors regressed`,
	recurs: `happen happens happened happening occur occurs occurred occurring seen seeing saw observed hit hits
		hitting triggered reproduce reproduces reproduced reproducible reproducing repro repros affects affected
		affecting encountered`,
	passes: `passes passed passing green stable fine ok okay works worked succeeds succeeded succeed successful
		successfully unaffected reliable`,
	flake: `flaky flakey flake flakes flaked flaking flakiness flakyness flakeyness flakily deflake de-flake
		flappy flapping flaky-test flakey-test`,
	chance: `intermittent intermittently intermittant intermittantly sporadic sporadically randomly occasional
		occasionally sometimes spuriously nondeterministic non-deterministic nondeterministically non-deterministically
		nondeterminism non-determinism indeterministic rarely infrequent infrequently frequent frequently often
		periodically unstable unreliable racy transient erratic erratically inconsistently instability aleatory
		unpredictably timing-dependent timing-sensitive`,
	always: `always consistently deterministically reliably permanently`,
	negates: `not no never cannot can't cant couldn't don't doesn't didn't isn't wasn't aren't weren't won't
		haven't hasn't unable without neither nor none`,
	contrasts: `but while whereas although though however yet`,
	locates:   `on in under for with at`,
	targets:   `triple target targets targeting targetting cross-compiling cross-compile unlike unsupported`,
	testWord:  `test tests unittest unittests testsuite test-suite lit gtest check-all`,
	ciWord: `bot bots buildbot buildbots builder builders ci premerge pre-merge precommit pre-commit postcommit
		post-commit presubmit runner runners`,
	adds: `also too another same similarly likewise well`,
	proposes: `proposal rfc feature detect detecting detection dashboard policy document documentation support
		mechanism option implement tooling automatically automatic add allow report reporting`,
	conditional: `if whether unless either`,
})

func vocabulary(lists map[wordClass]string) map[string]wordClass {
	words := map[string]wordClass{}
	for class, list := range lists {
		for word := range strings.FieldsSeq(list) {
			words[word] |= class
		}
	}
	return words
}

// pairClasses gives a word another class before a certain word.
var pairClasses = map[[2]string]wordClass{
	{"time", "out"}: fails, {"times", "out"}: fails, {"timed", "out"}: fails, {"timing", "out"}: fails,
	{"race", "condition"}: chance, {"timing", "dependent"}: chance, {"timing", "sensitive"}: chance,
	{"non", "deterministic"}: chance, {"non", "deterministically"}: chance,
	{"pass", "on"}: passes, {"0", "failures"}: negates, {"zero", "failures"}: negates,
	{"not", "only"}: 0, {"not", "just"}: 0, {"not", "sure"}: 0, {"not", "clear"}: 0,
	// To a compiler's developers these are the input that shows a bug.
	{"test", "case"}: 0, {"test", "program"}: 0, {"test", "code"}: 0, {"test", "file"}: 0, {"test", "input"}: 0,
}

// classify settles the words whose class depends on their neighbours.
func (s *sentence) classify(i int) wordClass {
	word, next := s.word(i), s.word(i+1)
	at := func(offset int, wanted wordClass) bool { return wordClasses[s.word(i+offset)]&wanted != 0 }
	if class, ok := pairClasses[[2]string{word, next}]; ok {
		return class
	}
	switch word {
	case "random", "spurious", "rare":
		if at(1, fails) || at(2, fails) || at(2, testWord|ciWord) && at(3, fails) {
			return chance
		}
	case "pass", "work", "working":
		if at(-1, negates) {
			return passes
		}
	case "failed", "try", "tried", "trying":
		if next == "to" && at(2, recurs) {
			return negates
		}
	}
	own := wordClasses[word]
	if own&negates != 0 && (at(1, always) || next == "deterministic") { // "doesn't always fail"
		return chance
	}
	if left, right, _ := strings.Cut(word, "/"); wordClasses[left] != 0 && wordClasses[right] != 0 { // "flaky/failing"
		return wordClasses[left] | wordClasses[right]
	}
	if strings.HasPrefix(word, "check-") {
		return testWord
	}
	return own
}
