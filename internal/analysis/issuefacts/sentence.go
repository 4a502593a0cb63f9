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
	// senses is the union of its tokens' senses.
	senses sense
}

// token is a word, a name, a path or an address, without the punctuation around it.
type token struct {
	text, lower string
	offset      int
	sense       sense
	// pause is what parts it from the token before.
	pause pause
	// mood is what the sentence says of it.
	mood mood
}

type pause uint8

const (
	noPause pause = iota
	// comma also stands for a bracket. What follows may carry on the thought.
	comma
	// turn is a "but" or a semicolon, after which it does not.
	turn
)

// mood tells "fails on Linux" from "passes on Linux".
type mood uint8

const (
	unsaid mood = iota
	failing
	// cleared is said of what passes, and of what is only a compiler's target.
	cleared
)

func (t *text) newSentence(words string, from origin) sentence {
	s := sentence{origin: from, text: words, tokens: make([]token, 0, len(words)/5+1)}
	start := 0
	for _, span := range spacedBuilders(words, t.builders) {
		s.addTokens(start, span[0])
		s.tokens = append(s.tokens, token{text: words[span[0]:span[1]], lower: strings.ToLower(words[span[0]:span[1]]), offset: span[0]})
		start = span[1]
	}
	s.addTokens(start, len(words))
	for i := range s.tokens {
		s.tokens[i].sense = s.senseOf(i)
		s.senses |= s.tokens[i].sense
	}
	s.setMoods()
	return s
}

func isGap(r rune) bool {
	return r != '’' && r >= 0x80 && (unicode.IsSpace(r) || unicode.IsPunct(r)) || r <= ' ' || strings.ContainsRune("`\"()[]<>,;*|", r)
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
				s.tokens = append(s.tokens, token{text: name, lower: strings.ToLower(name), offset: start + gap})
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
			lower := strings.ReplaceAll(strings.ToLower(word), "’", "'")
			s.tokens = append(s.tokens, token{text: word, lower: lower, offset: start + gap, pause: pauseAt(before, lower)})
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

func pauseAt(gap, word string) pause {
	switch {
	case strings.Contains(gap, ";") || senses[word]&turns != 0:
		return turn
	case strings.ContainsAny(gap, ",()") && !strings.Contains(gap, "]("):
		return comma
	}
	return noPause
}

// word returns a token in lower case, and nothing beyond either end.
func (s *sentence) word(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].lower
}

func (s *sentence) has(wanted sense) bool { return s.senses&wanted != 0 }

func (s *sentence) quoteAt(i int) string { return quote(s.text, s.tokens[i].offset) }

func (s *sentence) isQuestion() bool { return strings.HasSuffix(s.text, "?") }

// precededBy reports whether one of the few tokens before i, with no pause between, has a sense.
func (s *sentence) precededBy(i, reach int, wanted sense) bool {
	for j := i - 1; j >= max(0, i-reach) && s.tokens[j+1].pause == noPause; j-- {
		if s.tokens[j].sense&wanted != 0 {
			return true
		}
	}
	return false
}

// followedBy is the mirror of precededBy.
func (s *sentence) followedBy(i, reach int, wanted sense) bool {
	for j := i + 1; j < min(len(s.tokens), i+reach+1) && s.tokens[j].pause == noPause; j++ {
		if s.tokens[j].sense&wanted != 0 {
			return true
		}
	}
	return false
}

// says reports whether any of the phrases, in lower case and with single spaces, is in the sentence.
func (s *sentence) says(phrases ...string) bool {
	return plain.ContainsAny(s.phrasing(), phrases...)
}

// phrasing is the sentence's words in lower case, each with a space on either side.
func (s *sentence) phrasing() string {
	var words strings.Builder
	words.Grow(len(s.text) + 2)
	for _, t := range s.tokens {
		words.WriteString(" ")
		words.WriteString(t.lower)
	}
	return words.String() + " "
}

// cue returns the mood that a token sets, given the one that was set last.
func (s *sentence) cue(i int, last mood) mood {
	own := s.tokens[i].sense
	switch {
	case own&(fails|recurs|flake) != 0 && (s.precededBy(i, 4, negates) || last == cleared && s.precededBy(i, 3, recurs)):
		return cleared
	case own&(fails|recurs|flake) != 0:
		return failing
	case own&passes != 0 && (s.precededBy(i, 3, negates) || s.word(i-1) == "unexpectedly"):
		return failing
	case own&(passes|targets) != 0:
		return cleared
	case own&negates != 0 && s.followedBy(i, 1, locates): // "but not on Linux"
		if last == cleared {
			return failing
		}
		return cleared
	}
	return unsaid
}

// setMoods gives each token the nearest cue: the one before it or else after
// it within its pauses, and failing that the same within its turns.
func (s *sentence) setMoods() {
	last := unsaid
	for i := range s.tokens {
		if s.tokens[i].mood = s.cue(i, last); s.tokens[i].mood != unsaid {
			last = s.tokens[i].mood
		}
	}
	for _, bound := range []pause{comma, turn} {
		for i := 1; i < len(s.tokens); i++ {
			if t := &s.tokens[i]; t.mood == unsaid && t.pause < bound {
				t.mood = s.tokens[i-1].mood
			}
		}
		for i, t := range slices.Backward(s.tokens) {
			if i > 0 && s.tokens[i-1].mood == unsaid && t.pause < bound {
				s.tokens[i-1].mood = s.tokens[i].mood
			}
		}
	}
}
