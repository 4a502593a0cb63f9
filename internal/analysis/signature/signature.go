// Package signature reduces a failure's output to what stays the same from run
// to run and from one operating system to the next.
//
// When in doubt it splits rather than merges: two signatures for one cause cost
// a little evidence, while one signature for two causes can excuse a real break.
package signature

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// Version rises whenever the same output would get another key.
const Version = 1

const (
	keyBytes   = 6
	titleRunes = 110
)

// finding is what a recogniser makes of an output. The key is a hash of title and details.
type finding struct {
	title   string
	details []string
	weak    bool
}

// recognisers are tried in order, causes before their consequences: a failed
// assertion also prints a stack, and a crash also leaves FileCheck without input.
var recognisers = []func(*transcript) (finding, bool){
	sanitizerReport,
	failedAssertion,
	fatalError,
	goPanic,
	goRace,
	rustPanic,
	uncaughtException,
	timeout,
	nativeCrash,
	fileCheckMismatch,
	googleTestFailure,
	pythonException,
	thrownException,
	goTestMessage,
	otherMessage,
}

// Of returns the signature of a test's failure. The test's name may be empty,
// as it is for output pasted into an issue.
func Of(test string, kind history.Kind, output string) history.Signature {
	// What a test had printed when it was stopped is a matter of chance.
	if kind == history.KindTimeout {
		return timedOut().signature()
	}
	// A failure whose output was not kept could be any other; a silent one could not.
	if strings.TrimSpace(output) == "" {
		return blank(test, "No output recorded")
	}
	t := newTranscript(test, output)
	for _, recognise := range recognisers {
		if found, ok := recognise(t); ok {
			return found.signature()
		}
	}
	return blank(test, "No useful output")
}

func blank(test, title string) history.Signature {
	s := finding{title: title, details: []string{test}, weak: true}.signature()
	s.Blank = true
	return s
}

func (f finding) signature() history.Signature {
	strength := "strong"
	if f.weak {
		strength = "weak"
	}
	sum := sha256.Sum256([]byte(strings.Join(append([]string{strength, f.title}, f.details...), "\n")))
	return history.Signature{
		Key:     hex.EncodeToString(sum[:keyBytes]),
		Title:   plain.Clip(plain.Line(f.title), titleRunes),
		Weak:    f.weak,
		Version: Version,
	}
}

// located is the finding for a message and the places in the code that it came
// from. A message that has no place and says little, such as "expected true",
// could come from anywhere, so it is weak and the test's own.
func (t *transcript) located(message string, places ...string) finding {
	if len(places) == 0 && !distinctive(message) {
		return finding{title: message, details: []string{t.test}, weak: true}
	}
	return finding{title: message, details: places}
}
