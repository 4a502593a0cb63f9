package sample

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"flakeboard/internal/history"
)

// form is the kind of output that a failure prints.
type form uint8

const (
	noOutput form = iota
	message
	mismatch
	assertion
	crash
	useAfterFree
	hang
	// varying is another message each time.
	varying
)

// failureMode is what stays the same in a fault's output.
type failureMode struct {
	form form
	// function is where it crashed or asserted.
	function string
	// text is the message, the expected line or the asserted expression.
	text string
}

func (s failureMode) kind() history.Kind {
	switch s.form {
	case hang:
		return history.KindTimeout
	case assertion, crash, useAfterFree:
		return history.KindCrash
	default:
		return history.KindFail
	}
}

var (
	flakeForms      = []form{mismatch, mismatch, crash, crash, assertion, hang, hang, message, noOutput}
	regressionForms = []form{mismatch, mismatch, mismatch, assertion, assertion, crash, message}

	roles = strings.Fields("Builder Cache Emitter Folder Map Printer Reader Solver Table Tracker Verifier Walker")
	verbs = strings.Fields("build check emit find fold insert lower merge read resolve rewrite visit")
)

func crashIn(function string) failureMode { return failureMode{form: crash, function: function} }

func expects(line string) failureMode { return failureMode{form: mismatch, text: line} }

func prints(text string) failureMode { return failureMode{form: message, text: text} }

func drawFailureMode(r *rand.Rand, forms []form) failureMode {
	topic, other, verb := pick(r, topics), pick(r, topics), pick(r, verbs)
	s := failureMode{form: pick(r, forms), function: capital(topic) + pick(r, roles) + "::" + verb + capital(other)}
	switch s.form {
	case mismatch:
		s.text = fmt.Sprintf("%s.%s @%s_%s", topic, verb, other, pick(r, aspects))
	case assertion:
		s.text = fmt.Sprintf(`%s->has%s() && "cannot %s this %s without its %s"`,
			capital(topic), capital(other), verb, topic, other)
	default:
		s.text = fmt.Sprintf("cannot %s the %s of %s '%s'", verb, other, topic, pick(r, aspects))
	}
	return s
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
