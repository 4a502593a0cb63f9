package issuefacts

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/text/plain"
)

// maxMentions bounds each list of facts. A pasted outage may name every test there is.
const maxMentions = 200

// testSearch finds the tests that an issue reports. The title and the report set
// its subject; a comment adds a test only by saying or showing that it fails.
type testSearch struct {
	testList
	// titled means that the title names tests, and testsAreTopic that it is about tests at all.
	titled, testsAreTopic bool
	// filesAreTests means that a file which is said to fail can be taken for a test.
	filesAreTests bool
	// listing is set below a line such as "These tests fail:".
	listing bool
}

// tests is told whether more than its title shows the issue to be about failing tests.
func (t *text) tests(testsFail, hasTestLabel bool) []Mention {
	title := &t.sentences[0]
	titleSays := title.has(testWord) && title.has(fails)
	search := testSearch{filesAreTests: testsFail || titleSays || slices.ContainsFunc(t.pastes, paste.showsResult)}
	search.addFromBotTitle(title, hasTestLabel)
	if name := taggedName(title.text, false); name == "" {
		search.addNamed(title, true)
	} else if !t.hasField(testsField) { // A title is often cut short.
		search.add(name, quote(title.text, 0))
	}
	search.titled = len(search.testList) > 0
	search.testsAreTopic = search.titled || testsFail || t.flakeForm != "" || title.has(flake|chance|testWord|ciWord)
	pastes := t.pastes
	for i := range t.sentences {
		s := &t.sentences[i]
		isAnswer := s.field == testsField && search.testsAreTopic
		if i > 0 && (!isAnswer || !search.addAnswer(s.text)) {
			search.readSentence(s)
		}
		for ; len(pastes) > 0 && pastes[0].lead == i; pastes = pastes[1:] {
			search.addPastedAnswers(&pastes[0])
			search.addPasted(&pastes[0], pastes[0].section == inReport || !search.titled || s.has(adds), search.listing)
		}
	}
	if len(search.testList) == 0 && (testsFail || title.has(flake|testWord|ciWord)) {
		search.addRun(t.pastes)
	}
	if len(search.testList) == 0 {
		search.addIdentifier(title)
	}
	for i := range t.sentences {
		if s := &t.sentences[i]; s.section == inReport && len(search.testList) == 0 && search.testsAreTopic {
			search.addCalledTests(s)
		}
	}
	return search.testList
}

func (x *testSearch) readSentence(s *sentence) {
	listed := x.listing && s.isListItem()
	presumed := listed || s.section == inReport && (!x.titled || s.field == testsField) && x.testsAreTopic
	if name := taggedName(s.text, false); name != "" && presumed {
		x.add(name, quote(s.text, 0))
		return
	}
	if presumed || s.has(fails|flake|recurs) && x.mayAddTests(s) {
		x.addNamed(s, presumed)
	}
	x.mergeSpellings(s)
	x.listing = listed || s.introducesTests() && x.mayAddTests(s)
}

// mayAddTests reports whether a sentence may add to the tests.
func (x *testSearch) mayAddTests(s *sentence) bool {
	if x.titled {
		return s.has(adds) || s.section == inReport && s.has(fails|flake) && s.introducesTests()
	}
	return s.has(flake) || x.testsAreTopic ||
		s.section == inReport && s.has(fails) && (s.has(testWord|ciWord) || s.saysThatATestFails())
}

// saysThatATestFails tells "x.ll crashes" from "the parser crashes on input like x.ll".
func (s *sentence) saysThatATestFails() (says bool) {
	s.eachName(func(i int, _ string, sure certainty) { says = says || sure == surelyTest && s.followedBy(i, 4, fails) })
	return says
}

func (s *sentence) introducesTests() bool {
	return s.has(testWord|flake) && (s.has(fails|flake) || strings.HasSuffix(s.text, ":")) &&
		s.tokens[len(s.tokens)-1].polarity != notFailing
}

func (s *sentence) isListItem() bool {
	return len(s.tokens) <= 3 || strings.ContainsAny(s.text[:1], "-*|") || strings.HasPrefix(s.text, "http")
}

// addNamed adds the tests in a sentence. Unless they are presumed to fail, it must say that they do.
func (x *testSearch) addNamed(s *sentence, presumed bool) {
	inTheTitle := s.section == inTitle
	aboutTests := s.has(flake) ||
		s.has(fails) && (x.filesAreTests || s.has(testWord|ciWord) || inTheTitle && s.has(chance)) ||
		presumed && !inTheTitle && (x.listing && s.isListItem() || s.has(testWord))
	s.eachName(func(i int, name string, sure certainty) {
		polarity := s.tokens[i].polarity
		called := s.word(i+1) == "test" || s.word(i-1) == "test"
		// A bare test_word that is merely mentioned may as well be a variable.
		mayBeVariable := strings.HasPrefix(name, "test_") && !strings.Contains(name, ".") &&
			polarity == neutral && !inTheTitle && !x.listing && !s.has(testWord)
		isTest := sure == surelyTest || aboutTests || called && (s.has(fails|chance) || x.testsAreTopic)
		isFailing := polarity == failing || presumed && (polarity == neutral || inTheTitle)
		if isTest && isFailing && !mayBeVariable {
			x.add(name, s.quoteAt(i))
		}
	})
}

func (s *sentence) eachName(visit func(i int, name string, sure certainty)) {
	for i := 0; i < len(s.tokens); i++ {
		if name, end := s.compoundName(i); name != "" {
			visit(i, name, surelyTest)
			i += count(s.tokens[i+1:], func(t token) bool { return t.offset < end })
		} else if s.tokens[i].text != "::" {
			if name, sure := spelling(s.tokens[i].text); sure != noTest {
				visit(i, s.withParameters(i, name), sure)
			}
		} else if name, ok := s.litName(i); ok {
			visit(i, name, surelyTest)
			i++
		}
	}
}

func (l *testList) mergeSpellings(s *sentence) {
	if len(*l) > 0 {
		s.eachName(func(_ int, name string, _ certainty) { l.mergeSpelling(name) })
	}
}

func (l *testList) addPasted(p *paste, mayAdd, listing bool) {
	p.reported(func(name, line string) {
		if mayAdd {
			l.add(name, quote(line, 0))
		} else {
			l.mergeSpelling(name)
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
	commandWords = []string{"RUN", "filecheck", "FileCheck", "Check file", "dotest", "error: CHECK", "-lit ",
		"Assertion"}
	linePosition = regexp.MustCompile(`(?::\d+)+:?$`)
	identifier   = regexp.MustCompile(`_|[a-z][A-Z].*[a-z][A-Z]`)
)

// addRun adds the tests that the report's pasted commands run, or whose assertions fail.
func (l *testList) addRun(pastes []paste) {
	for _, p := range pastes {
		for _, line := range p.lines {
			if p.section != inReport || !plain.ContainsAny(line, commandWords...) {
				continue
			}
			for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return isGap(r) || r == '\'' }) {
				name, sure := spelling(linePosition.ReplaceAllString(word, ""))
				if sure == surelyTest && testname.IsFile(name) {
					l.add(name, quote(line, strings.Index(line, word)))
				}
			}
		}
	}
}

// addIdentifier is the last resort: a bare name that the title treats as a test's.
func (l *testList) addIdentifier(title *sentence) {
	for i, word := range title.tokens {
		called := title.word(i+1) == "test" || title.word(i-1) == "test" ||
			title.word(i+1) == "is" && title.followedBy(i, 3, flake)
		goesWrong := title.has(flake|chance) || title.word(i+1) == "test" && title.followedBy(i, 3, fails)
		suffixed := strings.HasSuffix(word.text, "Test") || strings.HasSuffix(word.text, "TestCase")
		looksLikeTest := namedAsTest.MatchString(word.text) || suffixed && isIdentifier(word.text)
		if looksLikeTest && title.followedBy(i, 3, fails|flake) ||
			called && goesWrong && isIdentifier(word.text) && !isShard(word.text) {
			*l = append(*l, Mention{Name: word.text, Quote: title.quoteAt(i)})
			return
		}
	}
}

// addCalledTests adds the bare names in "the tests `ReadsOnePipe` and `reads_two` hang".
func (l *testList) addCalledTests(s *sentence) {
	called := false
	for i, word := range s.tokens {
		if called && word.polarity == failing && isIdentifier(word.text) &&
			word.text != strings.ToUpper(word.text) && !testname.IsFile(word.text) {
			l.add(word.text, s.quoteAt(i))
		} else {
			called = word.lower == "test" || word.lower == "tests" || called && word.lower == "and"
		}
	}
}

// isIdentifier knows snake_case and CamelCase of three words or more. Two are mostly a product's name.
func isIdentifier(word string) bool {
	return identifier.MatchString(word) && !plain.ContainsAny(word, "-", "/", "x86_64") &&
		!strings.HasSuffix(word, "Sanitizer")
}

// failingFiles returns the files that a title says fail. Only a history can tell a test from a reproducer.
func (s *sentence) failingFiles() []Mention {
	var found []Mention
	s.eachName(func(i int, name string, _ certainty) {
		if s.tokens[i].polarity == failing && strings.Contains(name, "/") {
			found = append(found, Mention{Name: name, Quote: s.quoteAt(i)})
		}
	})
	return found
}

// literals returns what the title calls flaky and what the report sets as code, since a test's name can be any words.
func (t *text) literals() []Mention {
	var found []Mention
	for _, s := range t.sentences[:count(t.sentences, func(s sentence) bool { return s.section != inComment })] {
		if subject, _, ok := strings.Cut(s.text, " is flak"); ok && s.section == inTitle {
			found = append(found, Mention{Name: subject, Quote: quote(s.text, 0)})
		}
		spans := strings.Split(s.text, "`")
		for i := 1; i < len(spans)-1 && len(found) < maxMentions; i += 2 {
			words := quote(s.text, strings.Index(s.text, spans[i]))
			found = append(found, Mention{Name: strings.TrimSpace(spans[i]), Quote: words})
		}
	}
	return found
}
