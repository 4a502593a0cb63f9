package signature

import (
	"slices"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// A detail is the line that tells apart failures with one general message. For "Timed out waiting for the cluster:",
// it is the line below that says what was still missing. It splits causes, and is no part of a signature: a test that
// times out for a new reason every day still has a signature that repeats.

// detail returns the scrubbed detail of what a rule found, or "". The message is the one in the finding's title.
func (t *transcript) detail(found finding, message string) string {
	message = strings.TrimSpace(message)
	switch {
	case found.basis == history.BasisCode || found.blank:
		return ""
	case GoesOn(message):
		heading := slices.IndexFunc(t.lines, func(line string) bool { return strings.HasSuffix(line, message) })
		return t.lineUnder(heading)
	case found.basis == history.BasisMessage && t.mentions(tracebackHeading):
		return t.lineBehindException(found.title)
	}
	return ""
}

// GoesOn reports whether a message continues on the next lines: it ends in a colon, or leaves a parenthesis open.
func GoesOn(message string) bool {
	isCut := plain.ContainsAny(message, "...", ellipsis)
	return strings.HasSuffix(message, ":") || !isCut && strings.Count(message, "(") > strings.Count(message, ")")
}

// lineUnder picks the line that says most among the lines that a heading introduces.
func (t *transcript) lineUnder(heading int) string {
	if heading < 0 {
		return ""
	}
	var best candidate
	for _, line := range t.lines[heading+1 : min(len(t.lines), heading+1+maxDetailLines)] {
		// In pytest's output, each line of a message starts with "E".
		text, isMarked := strings.CutPrefix(line, "E ")
		if isStackLine(line) || !isMarked && strings.HasPrefix(t.lines[heading], "E ") {
			break
		}
		masked, _ := t.mask(text)
		this := candidate{wording: masked, severity: severityOf(text), telling: tellingWords(withoutSubject(masked))}
		if this.telling >= detailWords && (this.severity > best.severity || this.severity == best.severity && this.telling > best.telling) {
			best = this
		}
	}
	return fillIn(best.wording, nil)
}

func isStackLine(line string) bool {
	_, isFrame := parseFrame(line)
	return isFrame || isAtFrame(line) || strings.HasPrefix(line, tracebackHeading) || strings.HasPrefix(line, `File "`)
}

// lineBehindException explains a Python exception that does not explain itself. For a wrapper, such as
// "RetryError[raised KeyError]", it returns the wrapped exception. For a bare "AssertionError", it returns the statement.
func (t *transcript) lineBehindException(title string) string {
	at := -1
	for i, line := range t.lines {
		match := exceptionLine.FindStringSubmatch(t.line(i - 1))
		if strings.HasPrefix(line, "The above exception was the direct cause") && match != nil {
			if _, message, _ := strings.Cut(title, ": "); strings.Contains(message, className(match[1])) {
				at = i - 1
			}
		}
	}
	if at < 0 && !saysAnything(title) {
		for i, line := range t.lines {
			if line == title {
				at = i
			}
		}
	}
	if !saysAnything(t.line(at)) && strings.HasPrefix(t.line(at-2), `File "`) {
		at--
	}
	if masked, _ := t.mask(t.line(at)); saysAnything(masked) {
		return fillIn(masked, nil)
	}
	return ""
}

// withoutSubject drops the start of a line such as "db/0 [idle] waiting: no leader yet", which only says who reports.
func withoutSubject(line string) string {
	if _, said, ok := strings.Cut(line, ": "); ok && tellingWords(said) >= detailWords {
		return said
	}
	return line
}

// DetailOf returns a failure's detail, or "" if it has none.
func DetailOf(s *history.Snapshot, f *history.FailureRecord) string {
	if f.Detail == 0 {
		return ""
	}
	// Learn may have chosen another line as the message than the line that the detail stood under.
	v := &s.Variants[f.Variant]
	if v.Basis == history.BasisText && (v.Message < 0 || !GoesOn(strings.Split(v.Lines, "\n")[v.Message])) {
		return ""
	}
	return s.Details[f.Detail]
}

// DetailKey is the same for failures with the same message and detail, and "" for a failure without a detail.
// It depends on no other failure, so it stays as the history grows.
func DetailKey(s *history.Snapshot, f *history.FailureRecord) string {
	detail := DetailOf(s, f)
	if detail == "" {
		return ""
	}
	return hashOf(Wording(s.Variants[f.Variant].Title), Wording(withoutSubject(detail)))
}
