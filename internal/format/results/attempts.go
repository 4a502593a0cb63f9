package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// suiteSeparator joins the suites of a test and its title.
const suiteSeparator = " > "

// attempt is one try at a test, in a format that gives tests an identity apart from their names.
type attempt struct {
	// identity is the same for the retries of a test. Two tests may share a name, but never an identity.
	identity, name string
	// details, such as parameters, tell apart the tests that share a name.
	details  map[string]string
	outcome  outcome
	output   *excerpt
	start    time.Time
	duration time.Duration
}

// failureText returns the output of a failed attempt. A trace often repeats the message.
func (f *fileParser) failureText(result outcome, message, trace string) *excerpt {
	if !result.isFailure() {
		return nil
	}
	var output excerpt
	if message = strings.TrimSpace(message); !strings.Contains(trace, message) {
		output.addLine([]byte(message))
	}
	output.add([]byte(trace))
	return f.copyOutput(&output)
}

// joinNames leaves out the parts that are empty or repeated.
func joinNames(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(slices.Compact(kept), suiteSeparator)
}

// recordTests records each test's attempts, which are in the order in which they ran.
func (r *run) recordTests(tests [][]attempt) {
	for i, name := range distinctNames(tests) {
		test := r.id([]byte(name))
		// Details that differ only in control codes give one number. One test's pass must not excuse the other's failure.
		failedBefore := r.failure(test) != nil && !r.failure(test).Retried
		for _, try := range tests[i] {
			switch {
			case try.outcome.isFailure():
				r.failAttempt(test, history.KindFail, try.output)
			case try.outcome == passedOutcome && !failedBefore:
				r.pass(test)
			default:
				r.record(test, try.outcome, nil)
			}
		}
		r.took(test, tests[i][len(tests[i])-1].duration)
	}
}

// distinctNames adds to a shared name the details in which its tests differ, as in "pays [card=visa]".
// Tests that are still alike are numbered. Other names get no details, because details may change in every run.
func distinctNames(tests [][]attempt) []string {
	names := make([]string, len(tests))
	sharing := map[string][]int{}
	for i, attempts := range tests {
		names[i] = cleanName([]byte(attempts[0].name))
		sharing[names[i]] = append(sharing[names[i]], i)
	}
	for _, indexes := range sharing {
		if len(indexes) == 1 {
			continue
		}
		uses := map[[2]string]int{}
		for _, i := range indexes {
			for key, value := range tests[i][0].details {
				uses[[2]string{key, value}]++
			}
		}
		for _, i := range indexes {
			details := maps.Clone(tests[i][0].details)
			maps.DeleteFunc(details, func(key, value string) bool { return value == "" || uses[[2]string{key, value}] == len(indexes) })
			if len(details) > 0 {
				names[i] += " [" + listDetails(details) + "]"
			}
		}
	}
	seen := map[string]int{}
	for i, name := range names {
		if seen[name]++; seen[name] > 1 {
			names[i] = fmt.Sprintf("%s #%d", name, seen[name])
		}
	}
	return names
}

func listDetails(details map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(details)) {
		pairs = append(pairs, key+"="+details[key])
	}
	return strings.Join(pairs, ", ")
}

// statusOutcome knows the words of Allure and CTRF.
func statusOutcome(status string) outcome {
	switch strings.ToLower(status) {
	case "passed":
		return passedOutcome
	case "failed", "broken":
		return failedOutcome
	case "skipped", "pending", "canceled":
		return skippedOutcome
	}
	return noOutcome
}

// unixTime reads milliseconds since 1970, or the seconds that some reporters write instead. Anything else is no time.
func unixTime(stamp float64) time.Time {
	const firstSecond, firstMillisecond, lastMillisecond = 1e9, 1e12, 1e13
	switch {
	case firstMillisecond <= stamp && stamp < lastMillisecond:
		return time.UnixMilli(int64(stamp)).UTC()
	case firstSecond <= stamp && stamp < lastMillisecond/1000:
		return time.Unix(int64(stamp), 0).UTC()
	}
	return time.Time{}
}

func millisecondsOf(length float64) time.Duration {
	return time.Duration(min(max(length, 0), maxSeconds*1000) * float64(time.Millisecond))
}

// span is a start and a stop, in milliseconds since 1970.
type span struct{ Start, Stop float64 }

func (s span) length() time.Duration { return millisecondsOf(s.Stop - cmp.Or(s.Start, s.Stop)) }
