package issues

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/testname"
)

// maxMentions bounds each list of facts. A pasted outage may name every test there is.
const maxMentions = 200

// testList holds each test once, in its fullest spelling.
type testList []Mention

// tests finds the tests that an issue reports. The title and the report set its
// subject; a comment adds a test only by saying or showing that it fails.
func (t *text) tests() []Mention {
	var found testList
	found.addNamed(&t.sentences[0], true)
	titled := len(found) > 0
	failureIsTopic := t.sentences[0].has(fails|flake|chance|testWord|farm) || titled
	pastes, listing := t.pastes, false
	for i := range t.sentences {
		s := &t.sentences[i]
		if i > 0 {
			// The lines under "These tests fail:" are what that says of them.
			listed := listing && s.isListItem()
			subject := s.place == inReport && !titled && failureIsTopic
			if listed || subject || s.has(fails|flake|recurs) && s.admits(titled, failureIsTopic) {
				found.addNamed(s, listed || subject)
			}
			found.respellFrom(s)
			listing = listed || s.introducesTests() && s.admits(titled, failureIsTopic)
		}
		for ; len(pastes) > 0 && pastes[0].lead == i; pastes = pastes[1:] {
			found.addPasted(&pastes[0], pastes[0].place == inReport || !titled || s.has(adds), listing)
		}
	}
	if len(found) == 0 && t.sentences[0].has(flake|testWord|farm) {
		found.addImplied(t)
	}
	return found
}

// admits reports whether a sentence may add to the issue's tests.
func (s *sentence) admits(titled, failureIsTopic bool) bool {
	if titled {
		return s.has(adds) || s.place == inReport && s.has(fails|flake) && s.introducesTests()
	}
	return s.has(flake) || failureIsTopic || s.place == inReport && s.has(testWord) && s.has(fails)
}

func (s *sentence) introducesTests() bool {
	return s.has(testWord|flake) && (s.has(fails|flake) || strings.HasSuffix(s.text, ":")) && s.tokens[len(s.tokens)-1].mood != cleared
}

func (s *sentence) isListItem() bool {
	return len(s.tokens) <= 3 || strings.ContainsAny(s.text[:1], "-*|") || strings.HasPrefix(s.text, "http")
}

// addNamed adds the tests in a sentence. Unless they are presumed to fail, it must say that they do.
func (l *testList) addNamed(s *sentence, presumed bool) {
	aboutTests := s.has(flake) || s.has(fails) && s.has(testWord|chance|farm) || presumed && s.place != inTitle && (s.isListItem() || s.has(testWord))
	s.eachName(func(i int, name string, sure certainty) {
		mood := s.tokens[i].mood
		if (sure == surelyTest || aboutTests) && (mood == failing || presumed && (mood == unsaid || s.place == inTitle)) {
			l.add(name, s.quoteAt(i))
		}
	})
}

func (s *sentence) eachName(visit func(i int, name string, sure certainty)) {
	for i := 0; i < len(s.tokens); i++ {
		if s.tokens[i].text != "::" {
			if name, sure := spelling(s.tokens[i].text); sure != noTest {
				visit(i, name, sure)
			}
		} else if name, ok := s.litName(i); ok {
			visit(i, name, surelyTest)
			i++
		}
	}
}

func (l *testList) respellFrom(s *sentence) {
	if len(*l) > 0 {
		s.eachName(func(_ int, name string, _ certainty) { l.respell(name) })
	}
}

func (l *testList) addPasted(p *paste, admitted, listing bool) {
	p.reported(func(name, line string) {
		if admitted {
			l.add(name, quote(line, 0))
		} else {
			l.respell(name)
		}
	})
	for _, line := range p.lines {
		if word := strings.TrimSpace(line); listing && !strings.Contains(word, " ") {
			if name, sure := spelling(word); sure != noTest {
				l.add(name, quote(line, 0))
			}
		}
	}
}

var (
	commandWords = []string{"RUN", "filecheck", "FileCheck", "Check file", "dotest", "error: CHECK", "-lit "}
	linePosition = regexp.MustCompile(`(?::\d+)+:?$`)
)

// addImplied is the last resort: a test that the report's pasted commands run, or an identifier that the title calls flaky.
func (l *testList) addImplied(t *text) {
	for _, p := range t.pastes {
		for _, line := range p.lines {
			if p.place != inReport || !containsAny(line, commandWords) {
				continue
			}
			for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return isGap(r) || r == '\'' }) {
				if name, sure := spelling(linePosition.ReplaceAllString(word, "")); sure == surelyTest && testname.IsFile(name) {
					l.add(name, quote(line, strings.Index(line, word)))
				}
			}
		}
	}
	title := &t.sentences[0]
	for i, word := range title.tokens {
		named := title.word(i+1) == "test" || title.word(i-1) == "test" || title.word(i+1) == "is" && title.followedBy(i, 3, flake)
		if len(*l) == 0 && named && title.has(flake|chance) && isIdentifier(word.text) && !isShard(word.text) {
			l.add(word.text, title.quoteAt(i))
		}
	}
}

// isIdentifier knows snake_case and CamelCase of three words or more. Two are mostly a product's name.
func isIdentifier(word string) bool {
	humps := 0
	for i := 1; i < len(word); i++ {
		if isLower(word[i-1]) && isUpper(word[i]) {
			humps++
		}
	}
	return !strings.ContainsAny(word, "-/") && !strings.Contains(word, "x86_64") && !strings.HasSuffix(word, "Sanitizer") && (humps >= 2 || strings.Contains(word, "_"))
}

func (l *testList) add(name, words string) {
	if !isShard(name) && !l.respell(name) && len(*l) < maxMentions {
		*l = append(*l, Mention{Name: name, Quote: words})
	}
}

// respell reports whether the list has a test already, and keeps the better name for it.
func (l *testList) respell(name string) bool {
	stem := testname.Stem(name)
	for i := range *l {
		known := &(*l)[i]
		switch {
		case testname.Stem(known.Name) == stem && testname.Same(withoutSuite(known.Name), withoutSuite(name)):
			if !testname.Same(known.Name, name) && !slices.Contains(known.Others, name) && len(known.Others) < maxMentions {
				known.Others = append(known.Others, name)
			} else if fullness(name) > fullness(known.Name) {
				known.Name = name
			}
		case testname.Holds(known.Name, name):
		case testname.Holds(name, known.Name):
			if testname.IsFile(name) && strings.Contains(name, " :: ") {
				known.Name = name
			}
		default:
			continue
		}
		return true
	}
	return false
}

func withoutSuite(name string) string {
	if i := strings.LastIndex(name, " :: "); i >= 0 {
		return name[i+len(" :: "):]
	}
	return name
}

// fullness ranks spellings: the runner's own name is best, and then the longest.
func fullness(name string) int {
	if strings.Contains(name, " :: ") {
		return 1000 + strings.Count(name, "/")
	}
	return len(name)
}
