package signature

import (
	"cmp"
	"regexp"
	"slices"

	"flakeboard/internal/history"
)

// diagnosticPattern matches a compiler's error, which no harness prints.
var diagnosticPattern = regexp.MustCompile(`\.\w+(:N)*: (fatal )?error: `)

// candidate is a line that may be a variant's message.
type candidate struct {
	index    int
	wording  string
	severity severity
	// telling counts the line's specific words, up to distinctiveWords. Words such as "error" and "failed" do not count.
	telling int
}

// strength ranks lines as messages. A severe line that says little, such as "Assertion failed", ranks close to
// a milder line that says more.
func (c candidate) strength() int {
	if c.severity == neutral {
		return c.telling - distinctiveWords
	}
	return 2*c.telling + 3*int(c.severity)
}

// rivals reports whether a line says about as much as another, and so could be the message in its place.
func (c candidate) rivals(other candidate) bool {
	isError := c.severity >= troubled && c.telling >= 2
	return isError && c.wording != other.wording && c.strength() >= other.strength()-3
}

// chooseMessages finds the line of each variant that says what went wrong: the strongest line that is not boilerplate.
func chooseMessages(variants []*variant, recurs func(string) bool) {
	candidates := map[*variant][]candidate{}
	companions := map[string]map[string]bool{}
	for _, v := range variants {
		if v.Basis == history.BasisMessage {
			v.Message = 0
		}
		if v.Basis != history.BasisText || v.Lines == "" {
			continue
		}
		lines := candidatesOf(v, recurs)
		candidates[v] = lines
		for _, line := range lines {
			if i := slices.IndexFunc(lines, func(other candidate) bool { return other.rivals(line) }); i >= 0 {
				addTo(companions, line.wording, lines[i].wording)
			}
		}
	}
	for v, lines := range candidates {
		best := lines[0]
		for _, line := range lines {
			// Prefer a rival that appears beside far fewer different errors. Lines that always appear together tie.
			if line.rivals(lines[0]) && !diagnosticPattern.MatchString(v.lines[best.index]) &&
				len(companions[best.wording]) >= minCompanions*max(1, len(companions[line.wording])) {
				best = line
			}
		}
		v.Message = best.index
		// The only error line is boilerplate, so the output does not say what went wrong.
		isOnlyBoilerplate := len(lines) == 2 && best.index == 1 && len(companions[best.wording]) >= minCompanions
		v.weak = best.telling < distinctiveWords || best.severity == neutral || isOnlyBoilerplate
		v.own = best.telling == 0 || best.severity == neutral || isOnlyBoilerplate
	}
}

// candidatesOf returns a variant's lines, the strongest first.
func candidatesOf(v *variant, recurs func(string) bool) []candidate {
	lines := make([]candidate, len(v.lines))
	for i, line := range v.lines {
		lines[i] = candidate{i, wording(line, recurs), severityOf(line), min(distinctiveWords, tellingWords(line))}
	}
	slices.SortStableFunc(lines, func(a, b candidate) int { return cmp.Compare(b.strength(), a.strength()) })
	return lines
}
