package signature_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
)

// printed is a failure in a build of its own.
type printed struct{ test, output string }

// learn returns the signature of each failure.
func learn(failures []printed) []history.LearnedSignature {
	s := &history.Snapshot{Numbers: []string{""}}
	for _, f := range failures {
		s.Tests = append(s.Tests, f.test)
	}
	s.Tests = slices.Compact(slices.Sorted(slices.Values(s.Tests)))
	for i, f := range failures {
		signed := history.Failure{Test: f.test, Output: f.output}
		signature.Sign(&signed)
		variant := history.Variant{Signature: signed.Signature, Extract: signed.Extract}
		if !slices.Contains(s.Variants, variant) {
			s.Variants = append(s.Variants, variant)
		}
		test, _ := s.FindTest(f.test)
		s.Builds = append(s.Builds, history.BuildRecord{Labels: &history.Labels{}, Start: int64(i)})
		s.Numbers = append(s.Numbers, signed.Numbers)
		s.Failures = append(s.Failures, history.FailureRecord{
			Test: test, Build: history.BuildID(i), Variant: history.VariantID(slices.Index(s.Variants, variant)), Numbers: int32(i + 1),
		})
	}
	slices.SortStableFunc(s.Failures, func(a, b history.FailureRecord) int { return int(a.Test - b.Test) })
	signature.Learn(s)
	learned := make([]history.LearnedSignature, len(failures))
	for _, f := range s.Failures {
		learned[f.Build] = s.Signatures[f.Signature]
	}
	return learned
}

func each(n int, failure func(i int) printed) (all []printed) {
	for i := range n {
		all = append(all, failure(i))
	}
	return all
}

func randomWord(random *rand.Rand) string {
	word := make([]byte, 7)
	for i := range word {
		word[i] = byte('g' + random.IntN(20))
	}
	return string(word)
}

func TestSignaturesAreLearnedFromTheHistory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	faults := []string{"the timer never fired", "the queue lost its head", "the mutex had two owners", "the page stayed dirty"}
	hosts := strings.Fields("alder birch cedar elm hazel larch")
	for name, c := range map[string]struct {
		failures []printed
		want     []string
	}{
		"a harness's own lines are not the message": {
			each(12, func(i int) printed {
				return printed{fmt.Sprint("board.case", i%4), "Error: harness reported broken suite\nSTART - test_error_codes\n" +
					" PASS - test_error_codes in 0.1 seconds\nAssertion failed: " + faults[i%4] + "\nEXECUTION SUCCESSFUL"}
			}),
			[]string{"Assertion failed: " + faults[0], "Assertion failed: " + faults[1], "Assertion failed: " + faults[2], "Assertion failed: " + faults[3]},
		},
		"a compiler's error outranks its command and any warning": {
			each(6, func(i int) printed {
				return printed{"lib.case", "warning: expected that " + faults[i%4] + "\nFAILED: main.o\ncc -D" + hosts[i] + " -Werror=format -fno-default-inline -O2 -Wall -c main.c\n" +
					"util.h:5:8: error: the comparison is always true"}
			}),
			[]string{"util.h:N: error: the comparison is always true"},
		},
		"a long common start does not join different ends": {
			each(6, func(i int) printed {
				return printed{fmt.Sprint("e2e.case", i), "fail " + strings.Repeat("in the shared helper ", 7) + faults[i%2]}
			}),
			[]string{"fail in the shared helper", "fail in the shared helper"},
		},
		"one message in many tests is one signature": {
			each(20, func(i int) printed {
				return printed{fmt.Sprint("test_db_", i), fmt.Sprintf("def test_db_%d():\nE   OperationalError: database is locked after %d ms\n"+
					"test_db.py:%d: OperationalError", i, 100+37*i, 10*i)}
			}),
			[]string{"OperationalError: database is locked after N ms"},
		},
		"a word that never recurs is a value": {
			each(9, func(int) printed {
				return printed{"a", "error: cannot attach volume " + randomWord(random) + " to the node"}
			}),
			[]string{"error: cannot attach volume … to the node"},
		},
		"a number that never varied means something": {
			each(20, func(i int) printed {
				return printed{"a", fmt.Sprint("error: the gateway answered with ", []int{503, 404}[i/15])}
			}),
			[]string{"error: the gateway answered with 503", "error: the gateway answered with 404"},
		},
		"one that varies does not": {
			each(20, func(i int) printed { return printed{"a", fmt.Sprint("error: the gateway dropped ", i%3, " requests")} }),
			[]string{"error: the gateway dropped N requests"},
		},
		"messages that are new each time are one signature": {
			each(30, func(int) printed {
				return printed{"a", "error: " + randomWord(random) + " " + randomWord(random) + " " + randomWord(random)}
			}),
			[]string{"Output that differs each time"},
		},
		"a word of success is no title": {each(2, func(int) printed { return printed{"a", "passed"} }), []string{"No useful output"}},
	} {
		var keys, titles []string
		for _, learned := range learn(c.failures) {
			if !slices.Contains(keys, learned.Key) {
				keys, titles = append(keys, learned.Key), append(titles, learned.Title)
			}
		}
		if !slices.EqualFunc(titles, c.want, strings.HasPrefix) {
			t.Errorf("%s:\n got %q\nwant %q", name, titles, c.want)
		}
	}
}

func TestAKeyStaysOrLeadsOnAsTheHistoryGrows(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	failures := each(30, func(i int) printed {
		return printed{"a", []string{"error: cannot attach volume %s to the node", "error: %s", "error: the lock was held"}[i%3]}
	})
	for i := range failures {
		failures[i].output = strings.Replace(failures[i].output, "%s", randomWord(random), 1)
	}
	final := learn(failures)
	for n := 1; n < len(failures); n++ {
		for i, early := range learn(failures[:n]) {
			if early.Key != final[i].Key && !slices.Contains(final[i].Aliases, early.Key) {
				t.Fatalf("after %d failures, %q had a key that is now lost", n, failures[i].output)
			}
		}
	}
}

func TestAnOutputOpensAtItsTitle(t *testing.T) {
	output := strings.Repeat("PASS - a case\n", 40) + "Assertion failed: the queue lost its head\nHalting"
	rest, skipped := signature.OpenAt(output, "Assertion failed: the queue lost its head")
	if skipped != 37 || strings.Count(rest, "\n") != 4 {
		t.Errorf("skipped %d lines, and left %q", skipped, rest)
	}
}
