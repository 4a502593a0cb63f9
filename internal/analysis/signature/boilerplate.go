package signature

import (
	"cmp"
	"regexp"
	"slices"

	"flakeboard/internal/history"
)

// A line that comes with minCompanions different complaints is about none of them in particular.
const minCompanions = 3

// diagnosticPattern matches a compiler's error, which no harness prints.
var diagnosticPattern = regexp.MustCompile(`\.\w+(:N)*: (fatal )?error: `)

// candidate is a line that may be a variant's message.
type candidate struct {
	index    int
	skeleton string
	severity severity
	// telling counts its words that not every failure has, up to those that make it distinctive.
	telling int
}

// strength ranks a marked line that says little, such as "Assertion failed", near a plainer one that says more.
func (c candidate) strength() int {
	if c.severity == neutral {
		return c.telling - distinctiveWords
	}
	return 2*c.telling + 3*int(c.severity)
}

// rivals reports whether a line says about as much as another, and so could be the message in its place.
func (c candidate) rivals(other candidate) bool {
	return c.skeleton != other.skeleton && c.severity >= troubled && c.telling >= 2 && c.strength() >= other.strength()-3
}

// chooseMessages finds the line of each variant that says what went wrong: the strongest that is no boilerplate.
func chooseMessages(variants []*variant, recurs map[string]bool) {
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
				addTo(companions, line.skeleton, lines[i].skeleton)
			}
		}
	}
	for v, lines := range candidates {
		best := lines[0]
		for _, line := range lines {
			// Of lines that always come together, none is another's boilerplate.
			if line.rivals(lines[0]) && !diagnosticPattern.MatchString(v.lines[best.index]) &&
				len(companions[best.skeleton]) >= minCompanions*max(1, len(companions[line.skeleton])) {
				best = line
			}
		}
		v.Message = best.index
		// Whatever went wrong here is not in the words of a complaint.
		isOnlyBoilerplate := len(lines) == 2 && best.index == 1 && len(companions[best.skeleton]) >= minCompanions
		v.weak = best.telling < distinctiveWords || best.severity == neutral || isOnlyBoilerplate
		v.own = best.telling == 0 || best.severity == neutral || isOnlyBoilerplate
	}
}

// candidatesOf returns a variant's lines, the strongest first.
func candidatesOf(v *variant, recurs map[string]bool) []candidate {
	lines := make([]candidate, len(v.lines))
	for i, line := range v.lines {
		lines[i] = candidate{i, skeleton(line, recurs), severityOf(line), min(distinctiveWords, tellingWords(line))}
	}
	slices.SortStableFunc(lines, func(a, b candidate) int { return cmp.Compare(b.strength(), a.strength()) })
	return lines
}
