// Package signature reduces a failure's output to what stays the same from run
// to run and from one operating system to the next.
//
// Rules sign the outputs that have a known form, such as a crash (Of, Sign). Learn refines the rest from a whole
// history. wording decides whether two messages are the same, and Variety whether a test's output varies.
// The thresholds are in params.go.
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

// Version rises whenever the same output would get another key, extract or detail.
const Version = 3

const (
	noOutput       = "No output recorded"
	noUsefulOutput = "No useful output"
	keyBytes       = 6
)

// finding is what a recogniser makes of an output. The key is a hash of title and details.
type finding struct {
	title   string
	details []string
	weak    bool
	blank   bool
	basis   history.Basis
}

// Of returns the signature that the rules give a test's failure. The
// test's name may be empty, as it is for output pasted into an issue.
func Of(test string, kind history.Kind, output string) history.Signature {
	return newTranscript(test, output).recognise(kind, output).signature()
}

func (t *transcript) recognise(kind history.Kind, output string) finding {
	// What a test had printed when it was stopped is a matter of chance.
	if kind == history.KindTimeout {
		return timedOut()
	}
	blank := finding{title: noOutput, details: []string{t.test}, weak: true, blank: true}
	// A failure whose output was not kept could be any other; a silent one could not.
	if strings.TrimSpace(output) == "" {
		return blank
	}
	// Causes come before their consequences: a failed assertion also
	// prints a stack, and a crash also leaves FileCheck without input.
	type rules = []func(*transcript) (finding, bool)
	for basis, all := range [...]rules{
		history.BasisCode: {
			sanitizerReport, failedAssertion, fatalError, goPanic, goRace, rustPanic, uncaughtException, timeout,
			nativeCrash, fileCheckMismatch,
		},
		history.BasisMessage: {googleTestFailure, pythonException, thrownException, goTestMessage},
		history.BasisText:    {otherMessage},
	} {
		for _, rule := range all {
			if found, ok := rule(t); ok {
				found.basis = history.Basis(basis)
				return found
			}
		}
	}
	blank.title, blank.basis = noUsefulOutput, history.BasisText
	return blank
}

func (f finding) signature() history.Signature {
	strength := "strong"
	if f.weak {
		strength = "weak"
	}
	return history.Signature{
		Key:   hashOf(append([]string{strength, f.title}, f.details...)...),
		Title: plain.Clip(plain.Line(f.title), titleRunes),
		Weak:  f.weak, Blank: f.blank, Version: Version,
	}
}

// IsUnrecorded reports whether a signature is that of a failure without any output.
func IsUnrecorded(s history.Signature) bool { return s.Blank && s.Title == noOutput }

func hashOf(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return hex.EncodeToString(sum[:keyBytes])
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
