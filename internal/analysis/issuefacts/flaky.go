package issuefacts

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

var (
	flakyLabel = regexp.MustCompile(`(?i)flak(?:y|ey|iness|es?\b)|intermittent|\bspurious(?:[- ]fail\w*)?$`)
	// someRuns is a rate, or a way to say "now and then". It matches a normalized sentence.
	someRuns = regexp.MustCompile(` (?:now and (?:then|again)|time to time|once in a while|every so often|` +
		`on and off|at random|(?:some|half|most) of the time|not every time|` +
		`\S*\b\d{1,2}(?:\.\d+)? ?% of (?:the |all )?(?:time|runs|builds)|failure rate|` +
		`\d{1,2}(?:\.\d+)?% fail rate|` +
		`(?:one|once|twice|[1-9]\d?) (?:(?:time|run|build|failure)s? )?(?:in|out of|every|per) (?:\w+ ){1,2}` +
		`(?:runs|builds|times|tries|attempts)|[1-9]\d?/\d+ (?:runs|builds|times)|under (?:\w+ ){0,2}load|` +
		`one (?:run|build|time) in \w+|once (?:a|per|every) (?:day|week|month)) `)
	someRunsHints = []string{" now and ", " time ", " while ", " often ", " and off ", " random ", "%", " rate ",
		" times ", " runs ", " builds ", " tries ", " attempts ", " one ", " once ", " load "}
	// passedOnRerun is a pass with nothing changed.
	passedOnRerun = regexp.MustCompile(` (?:(?:pass\w*|green|succeed\w*|fine|went away|goes away|disappear\w*) ` +
		`(?:\w+ ){0,2}(?:on|after|when|upon|in) (?:\w+ ){0,2}(?:re-?run\w*|re-?tr[yi]\w*|run again|second (?:run|` +
		`try|attempt)|next(?: build| run| one| with\w*))|(?:re-?run\w*|re-?try\w*|restarting|re-?trigger\w*|` +
		`(?:next|subsequent|following) (?:\w+ )?(?:build|run)s?) (?:\w+ ){0,4}(?:pass\w*|green|succeed\w*|fine)|` +
		`green again with(?:out| no)) `)
	passedOnRerunHints = []string{" rer", " re-", " retr", " restarting ", " again ", " second ", " next ",
		" subsequent ", " following "}
	everyRun = []string{" every time ", " every run ", " every build ", " 100% "}
)

// isFlaky decides whether an issue reports a flake. aboutTests is whether it is about tests at all:
// a compiler that crashes at random, or whose output varies, is a bug of another kind.
func (t *text) isFlaky(labels, flakyLabels []string, namesTests, aboutTests bool) (flaky bool, evidence string) {
	for _, label := range labels {
		listed := slices.ContainsFunc(flakyLabels, func(l string) bool { return strings.EqualFold(l, label) })
		if listed || flakyLabel.MatchString(label) {
			return true, quote("label: "+label, 0)
		}
	}
	title := &t.sentences[0]
	if !namesTests && title.has(proposes) && title.mentionsFlakesInGeneral() {
		return false, quote(title.text, 0)
	}
	if title.says(" consistent failure ") {
		return false, quote(title.text, 0)
	}
	evidence = t.flakeMark()
	flaky = evidence != ""
	mayBeChance := aboutTests && (namesTests || title.has(fails|chance)) && !title.saysAlwaysFails()
	for i := range t.sentences {
		s := &t.sentences[i]
		claim, at := s.flakeClaim(aboutTests)
		if claim == neutral && !flaky && mayBeChance && s.failsByChance(namesTests) {
			claim = failing
		}
		switch {
		case claim == failing && !flaky, claim == notFailing:
			flaky, evidence = claim == failing, s.quoteAt(at)
		case evidence == "" && aboutTests && s.saysAlwaysFails():
			evidence = s.quoteAt(0)
		}
	}
	return flaky, evidence
}

// flakeMark returns the line that only the form for a flaky test has, or a script for Go's watchflakes.
func (t *text) flakeMark() string {
	for _, p := range t.pastes {
		if p.section == inReport && len(p.lines) > 0 && strings.TrimSpace(p.lines[0]) == "#!watchflakes" {
			return "#!watchflakes"
		}
	}
	return quote(strings.Trim(t.flakeForm, "#* "), 0)
}

// mentionsFlakesInGeneral tells "detect flaky tests" from "feature detection tests are flaky".
func (s *sentence) mentionsFlakesInGeneral() bool {
	proposal := slices.IndexFunc(s.tokens, func(t token) bool { return t.wordClass&proposes != 0 })
	return !s.says(" is flak", " are flak") && (s.has(flake) || proposal <= 1)
}

// flakeClaim finds the word "flaky": failing if the sentence says so, and notFailing if it denies it.
func (s *sentence) flakeClaim(aboutTests bool) (claim polarity, at int) {
	if !s.has(flake) || s.section != inTitle && (s.isQuestion() || !aboutTests && !s.saysTestsAreFlaky()) {
		return neutral, 0
	}
	for i, t := range s.tokens {
		switch {
		case t.wordClass&flake == 0:
		case s.section == inTitle && i > 0 && (s.word(i-1) == "is" || s.word(i-1) == "are") && !s.says(" think "):
			return failing, i // An earlier "not" is part of the test's name.
		case s.precededBy(i, 5, negates):
			// "No longer flaky" and "I see no more flakes" report a fix.
			if s.deniesFlake(i) {
				return notFailing, i
			}
		case s.section == inTitle || !s.precededBy(i, 6, conditional):
			return failing, i
		}
	}
	return neutral, 0
}

func (s *sentence) saysTestsAreFlaky() bool { return s.section == inReport && s.has(testWord) }

// denialWords may stand between a "not" and the "flaky" that it denies.
var denialWords = strings.Fields(`a an really actually just even think believe it it's its this that that's test is was
	seem seems look looks like`)

// deniesFlake tells "I don't think it is flaky" from "that did not cure the flakiness".
func (s *sentence) deniesFlake(i int) bool {
	for j := i - 1; s.tokens[j].wordClass&negates == 0; j-- {
		if !slices.Contains(denialWords, s.word(j)) {
			return false
		}
	}
	return !s.isQuestion() && !s.says(" longer ", " more ", " anymore ", " since ", " before ", " on ", " be ",
		" why ", " locally ", " for me ", " after ")
}

// failsByChance knows "sometimes times out", "one run in fifty" and "passed when run again".
func (s *sentence) failsByChance(namesTests bool) bool {
	if s.isQuestion() && s.section != inTitle {
		return false
	}
	for i, t := range s.tokens {
		if t.wordClass&chance == 0 || s.precededBy(i, 2, negates) {
			continue
		}
		if s.isNear(i, 6, 8, fails) || s.isNear(i, 3, 2, recurs|passes) ||
			s.section == inTitle && (namesTests || s.has(fails) || s.isNear(i, 2, 2, testWord)) {
			return true
		}
	}
	words := s.normalized()
	mayGiveRate := plain.ContainsAny(words, someRunsHints...) && (s.has(fails|recurs) || len(s.tokens) < 8)
	return mayGiveRate && someRuns.MatchString(words) ||
		plain.ContainsAny(words, passedOnRerunHints...) && !s.has(conditional) && passedOnRerun.MatchString(words)
}

func (s *sentence) saysAlwaysFails() bool {
	return s.has(fails) && !s.has(negates|chance|flake) && (s.has(always) || s.says(everyRun...))
}
