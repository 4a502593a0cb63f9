package issuefacts

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// passage is a line in which only the history's own names can tell a test.
type passage struct {
	text string
	// isSubject marks the title, or the answer to a form's question for the test.
	isSubject bool
	// words may each be a name.
	words []string
}

// failedMark starts a line in which Ginkgo, Jest, Mocha or Playwright names a failed test.
var failedMark = regexp.MustCompile(`^\s*(?:\[(?:FAIL|Fail|FAILED|PANICKED!?|TIMEDOUT)\]|●|✖|✗|✘|×|\d+\)|failed:) `)

// maxPassages bounds the lines of a report that are searched for names.
const maxPassages = 60

// passages returns the title, a form's tests and, if the issue names none so far, the lines that may.
func (t *text) passages(namesTests bool) (found []passage) {
	for i := range t.sentences {
		s := &t.sentences[i]
		isSubject := s.section == inTitle || s.field == testsField
		if s.section == inComment || len(found) == maxPassages {
			break
		}
		if isSubject || !namesTests {
			found = append(found, passage{text: s.text, isSubject: isSubject})
		}
		if s.field == testsField || s.section == inTitle && !namesTests {
			found[len(found)-1].words = s.oddWords()
		}
	}
	for _, p := range t.pastes {
		for _, line := range p.lines {
			isResult := !namesTests && p.section == inReport && failedMark.MatchString(line[:min(len(line), 40)])
			if (p.field == testsField || isResult) && len(found) < maxPassages && len(line) < maxResultLine {
				found = append(found, passage{text: failedMark.ReplaceAllString(line, ""), isSubject: true})
			}
		}
	}
	return found
}

// oddWords returns the tokens that no ordinary sentence has, but for a "[component]" or a "component:".
func (s *sentence) oddWords() (words []string) {
	for _, t := range s.tokens {
		after := s.text[min(len(s.text), t.offset+len(t.text)):]
		isComponent := strings.HasPrefix(after, "]") && !strings.HasPrefix(after, "](") ||
			strings.HasPrefix(after, ": ") && t.offset == 0
		if t.polarity != notFailing && t.wordClass == 0 && !isComponent && len(words) < maxMentions &&
			oneName.MatchString(t.text) && !strings.Contains(t.text, "://") {
			words = append(words, t.text)
		}
	}
	return words
}

// qualifiers returns the packages and files by which an issue may tell apart tests of one name: the "net/http" of
// "net/http: TestDial failures", and the Python files in its report.
func (t *text) qualifiers() (found []string) {
	if prefix, _, ok := strings.Cut(t.sentences[0].text, ": "); ok && !strings.Contains(prefix, " ") {
		prefix, _, _ = strings.Cut(prefix, ":") // Go's "runtime:cpu4"
		found = append(found, prefix+"/")
	}
	const most = 5
	for _, s := range t.sentences {
		for _, word := range s.tokens {
			isPath := strings.HasSuffix(word.text, ".py") && !strings.Contains(word.text, "://")
			if s.section != inComment && isPath && len(found) < most {
				found = append(found, word.text+"::")
			}
		}
	}
	return found
}

// isAbout knows the words that stand next to a test's name in a sentence about it.
func isAbout(word string) bool {
	const others = " is are was has keeps became started seems very the spec case disabled and "
	return wordClasses[word]&(fails|flake|chance|always|testWord|locates) != 0 || strings.Contains(others, " "+word+" ")
}

// linkPassages links the names of the history that stand in an issue's words.
func (l *Linker) linkPassages(links *Links, passages []passage) {
	before := len(links.Tests)
	titled := false
	for i, p := range passages {
		// Where the title names a test, the report may mention others in passing.
		if titled && !p.isSubject {
			continue
		}
		tests := l.phrasesIn(p)
		for _, word := range p.words {
			if len(tests) == 0 || !slices.ContainsFunc(tests, l.holds(word)) {
				tests = append(tests, slices.DeleteFunc(l.names().Find(word), l.neverFailed)...)
			}
		}
		titled = titled || i == 0 && len(tests) > 0
		for _, test := range tests {
			links.Tests = append(links.Tests, Link{Test: history.TestID(test), How: ByName, Quote: quote(p.text, 0)})
		}
	}
	// A word of such a name may have been taken for a test of its own.
	links.Missing = slices.DeleteFunc(links.Missing, func(test Mention) bool {
		holds := l.holds(test.Name)
		return slices.ContainsFunc(links.Tests[before:], func(link Link) bool { return holds(int(link.Test)) })
	})
}

// holds returns whether a test's name has some text in it.
func (l *Linker) holds(text string) func(test int) bool {
	return func(test int) bool { return strings.Contains(l.snapshot.Tests[test], text) }
}

func (l *Linker) neverFailed(test int) bool {
	first, end := l.snapshot.FailuresOf(history.TestID(test))
	return first == end
}

// phrasesIn wants more of a match the likelier it is to be chance: a test that has failed, if its name is short, and a
// sentence that says so, outside an issue's subject.
func (l *Linker) phrasesIn(p passage) (tests []int) {
	const shortestPart, longName = 4, 5
	if l.phrases().IsEmpty() {
		return nil
	}
	line := bare(p.text)
	for _, match := range l.phrases().Find(line, isAbout) {
		around := (&text{}).newSentence(line[:match.Start]+" "+line[match.End:], origin{})
		isSaidToFail := !around.has(passes|negates) && (around.has(fails|flake) || around.isListItem())
		if !p.isSubject && !isSaidToFail || match.Words < shortestPart && (!p.isSubject || !match.Whole) {
			continue
		}
		if !match.Whole || match.Words < longName {
			match.Tests = slices.DeleteFunc(match.Tests, l.neverFailed)
		}
		tests = append(tests, match.Tests...)
	}
	return tests
}
