package issuefacts

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"flakeboard/internal/text/plain"
)

// sentence is a line of prose, cut into tokens.
type sentence struct {
	origin
	text   string
	tokens []token
	// wordClasses is the union of its tokens' classes.
	wordClasses wordClass
}

// token is a word, a name, a path or an address, without the punctuation around it.
type token struct {
	text, lower string
	offset      int
	wordClass   wordClass
	// punctuation is what parts it from the token before.
	punctuation punctuation
	// polarity is what the sentence says of it.
	polarity polarity
}

type punctuation uint8

const (
	noPunctuation punctuation = iota
	// comma also stands for a bracket. What follows may still be about the same thing.
	comma
	// contrast is a "but" or a semicolon, after which it is not.
	contrast
)

// polarity tells "fails on Linux" from "passes on Linux".
type polarity uint8

const (
	neutral polarity = iota
	failing
	// notFailing is said of what passes, and of what is only a compiler's target.
	notFailing
)

func (t *text) newSentence(words string, from origin) sentence {
	s := sentence{origin: from, text: words, tokens: make([]token, 0, len(words)/5+1)}
	start := 0
	for _, span := range spacedBuilders(words, t.builders) {
		s.addTokens(start, span[0])
		s.addToken(words[span[0]:span[1]], span[0])
		start = span[1]
	}
	s.addTokens(start, len(words))
	for i := range s.tokens {
		s.tokens[i].wordClass = s.classify(i)
		s.wordClasses |= s.tokens[i].wordClass
	}
	s.setPolarities()
	return s
}

func (s *sentence) addToken(word string, offset int) *token {
	lower := strings.ReplaceAll(strings.ToLower(word), "’", "'")
	s.tokens = append(s.tokens, token{text: word, lower: lower, offset: offset})
	return &s.tokens[len(s.tokens)-1]
}

func isGap(r rune) bool {
	return r != '’' && r >= 0x80 && (unicode.IsSpace(r) || unicode.IsPunct(r)) || r <= ' ' ||
		strings.ContainsRune("`\"()[]<>,;*|", r)
}

func (s *sentence) addTokens(start, end int) {
	for start < end {
		gap := strings.IndexFunc(s.text[start:end], func(r rune) bool { return !isGap(r) })
		if gap < 0 {
			return
		}
		before, rest := s.text[start:start+gap], s.text[start+gap:end]
		if names, length := expandBraces(rest); length > 0 {
			for _, name := range names {
				s.addToken(name, start+gap)
			}
			start += gap + length
			continue
		}
		if length := strings.IndexFunc(rest, isGap); length >= 0 {
			rest = rest[:length]
		}
		word := rest
		if word != "::" {
			word = strings.TrimLeft(strings.TrimRight(word, ".:!?'’"), "'")
		}
		if word != "" {
			added := s.addToken(word, start+gap)
			added.punctuation = punctuationAt(before, added.lower)
		}
		start += gap + len(rest)
	}
}

var braces = regexp.MustCompile(`^([\w./+-]*)\{([\w./+-]*(?:, ?[\w./+-]+){1,20})\}([\w./+-]*\w)?`)

// expandBraces reads files that are written as in a shell, "load_{a,b}.s", from the start of a text.
func expandBraces(text string) (names []string, length int) {
	if i := strings.IndexAny(text, "{ ,"); i < 0 || text[i] != '{' {
		return nil, 0
	}
	match := braces.FindStringSubmatch(text)
	if match == nil {
		return nil, 0
	}
	for part := range strings.SplitSeq(match[2], ",") {
		names = append(names, match[1]+strings.TrimSpace(part)+match[3])
	}
	return names, len(match[0])
}

func punctuationAt(gap, word string) punctuation {
	switch {
	case strings.Contains(gap, ";") || wordClasses[word]&contrasts != 0:
		return contrast
	case strings.ContainsAny(gap, ",()") && !strings.Contains(gap, "]("):
		return comma
	}
	return noPunctuation
}

// word returns a token in lower case, and nothing beyond either end.
func (s *sentence) word(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].lower
}

func (s *sentence) has(wanted wordClass) bool { return s.wordClasses&wanted != 0 }

func (s *sentence) quoteAt(i int) string { return quote(s.text, s.tokens[i].offset) }

func (s *sentence) isQuestion() bool { return strings.HasSuffix(s.text, "?") }

// precededBy reports whether one of the few tokens before i, with no punctuation between, is of a class.
func (s *sentence) precededBy(i, reach int, wanted wordClass) bool {
	for j := i - 1; j >= max(0, i-reach) && s.tokens[j+1].punctuation == noPunctuation; j-- {
		if s.tokens[j].wordClass&wanted != 0 {
			return true
		}
	}
	return false
}

// followedBy is the mirror of precededBy.
func (s *sentence) followedBy(i, reach int, wanted wordClass) bool {
	for j := i + 1; j < min(len(s.tokens), i+reach+1) && s.tokens[j].punctuation == noPunctuation; j++ {
		if s.tokens[j].wordClass&wanted != 0 {
			return true
		}
	}
	return false
}

// isNear reports whether a token of a class is among so many before token i, or so many after it.
func (s *sentence) isNear(i, before, after int, wanted wordClass) bool {
	return s.precededBy(i, before, wanted) || s.followedBy(i, after, wanted)
}

// says reports whether any of the phrases, in lower case and with single spaces, is in the sentence.
func (s *sentence) says(phrases ...string) bool {
	return plain.ContainsAny(s.normalized(), phrases...)
}

// normalized is the sentence's words in lower case, each with a space on either side.
func (s *sentence) normalized() string {
	var words strings.Builder
	words.Grow(len(s.text) + 2)
	for _, t := range s.tokens {
		words.WriteString(" ")
		words.WriteString(t.lower)
	}
	return words.String() + " "
}

// polarityAt returns the polarity that a token sets, given the one that was set last.
func (s *sentence) polarityAt(i int, last polarity) polarity {
	own := s.tokens[i].wordClass
	switch {
	case own&(fails|recurs|flake) != 0:
		if s.precededBy(i, 4, negates) || last == notFailing && s.precededBy(i, 3, recurs) {
			return notFailing
		}
		return failing
	case own&passes != 0 && (s.precededBy(i, 3, negates) || s.word(i-1) == "unexpectedly"):
		return failing
	case own&(passes|targets) != 0:
		return notFailing
	case own&negates != 0 && s.followedBy(i, 1, locates): // "but not on Linux"
		if last == notFailing {
			return failing
		}
		return notFailing
	}
	return neutral
}

// setPolarities gives each token the polarity of the nearest word that sets one, looking back
// and then ahead: first as far as the next comma, and then as far as the next contrast.
func (s *sentence) setPolarities() {
	last := neutral
	for i := range s.tokens {
		if s.tokens[i].polarity = s.polarityAt(i, last); s.tokens[i].polarity != neutral {
			last = s.tokens[i].polarity
		}
	}
	for _, bound := range []punctuation{comma, contrast} {
		for i := 1; i < len(s.tokens); i++ {
			if t := &s.tokens[i]; t.polarity == neutral && t.punctuation < bound {
				t.polarity = s.tokens[i-1].polarity
			}
		}
		for i, t := range slices.Backward(s.tokens) {
			if i > 0 && s.tokens[i-1].polarity == neutral && t.punctuation < bound {
				s.tokens[i-1].polarity = s.tokens[i].polarity
			}
		}
	}
}
