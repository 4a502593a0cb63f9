package issuefacts

import (
	"regexp"
	"strings"
	"time"

	"flakeboard/internal/text/plain"
)

// change is a pull request, a commit or a review, as a number or a link.
var change = regexp.MustCompile(`^(?:(?:[\w.-]+/[\w.-]+|pr)?#(\d+)|gh-(\d+)|` +
	`https?://\S+/(?:pull/(\d+)|commit/([0-9a-f]{7,40})|(d\d{4,})|rg([0-9a-f]{7,40}))(?:[/#?]\S*)?|` +
	`(?:[\w/.-]+@)?([0-9a-f]{7,40})|(d\d{5,6}|r\d{5,6}))$`)

// The patterns match a normalized sentence, in which each change is an @.
var (
	fixClaim = regexp.MustCompile(` (?:(?:fixed|resolved|addressed|solved|closed)` +
		`(?: (?:this|it|now|upstream|on main|in main|in trunk))*(?: (?:by|in|with|via|as of))?|` +
		`fix (?:\w+ ){0,3}?(?:in|as|is|at|via)|fix)(?: (?:the|this|commit|pr|pull|request|change|patch))*` +
		`((?: @(?: and)?)+) |((?: @)+) (?:\w+ ){0,3}?(?:fix(?:es|ed)?|resolve[sd]?) ` +
		`(?:this|it|that|the (?:issue|problem|test|flak\w+|failures?)) `)
	// The hints lack their first letters, which may be capitals.
	fixWords        = []string{"ix", "esolve", "ddressed", "olved", "losed"}
	stillFailsHints = []string{"ix", "help", "open", "till", "again"}
	notYet          = []string{" will ", " should ", " might ", " may ", " hopefully ", " proposed ", " possible ",
		" potential ", " would ", " could "}
	correction = []string{" actually ", " for real ", " instead ", " real fix "}
	stillFails = regexp.MustCompile(` (?:(?:not|isn't|wasn't) (?:\w+ )?fixed|` +
		`(?:didn't|did not|doesn't|does not) (?:\w+ )?(?:fix|help)|re-?opening|re-?opened|` +
		`still (?:\w+ )?(?:fail|flak|happen|see|occur|crash|tim|hang)\w*|` +
		`(?:fail|flak|happen|seen|occur|crash|trigger)\w* (?:\w+ )?again|fix (?:was|got|has been) reverted|` +
		`reverted the fix) `)
)

// fixes finds what is said to have fixed an issue, and has not been taken back since, and when that was last said.
func (t *text) fixes() (found []Mention, said time.Time) {
	promised := false
	claimedIn := 0
	for i := 1; i < len(t.sentences); i++ {
		s := &t.sentences[i]
		if s.isQuestion() {
			continue
		}
		changes := s.claimedFixes()
		if len(changes) == 0 {
			if len(found) > 0 && s.post > claimedIn && s.takesFixBack() {
				found, said = nil, time.Time{}
			}
			continue
		}
		if promised || s.says(correction...) {
			found = nil
		}
		promised = len(found) == 0 && s.says(notYet...)
		claimedIn = s.post
		said = s.time
		for _, name := range changes {
			if len(found) < maxMentions && !hasName(found, name, sameChange) {
				found = append(found, Mention{Name: name, Quote: s.quoteAt(0)})
			}
		}
	}
	return found, said
}

func (s *sentence) takesFixBack() bool {
	if !plain.ContainsAny(s.text, stillFailsHints...) {
		return false
	}
	words := s.normalized()
	at := stillFails.FindStringIndex(words)
	return at != nil &&
		!plain.ContainsAny(words[:at[0]+1], " if ", " not ", "n't ", " no ", " never ", " whether ", " case ")
}

func (s *sentence) claimedFixes() []string {
	if !plain.ContainsAny(s.text, fixWords...) {
		return nil
	}
	var changes []string
	var normalized strings.Builder
	for i, t := range s.tokens {
		word := strings.ReplaceAll(t.lower, "@", "")
		if name := changeIn(t.lower, s.word(i-1)); name != "" {
			changes = append(changes, name)
			word = "@"
		}
		normalized.WriteString(" " + word)
	}
	if len(changes) == 0 {
		return nil
	}
	words := normalized.String() + " "
	at := fixClaim.FindStringSubmatchIndex(words)
	// A report that mentions a fix in passing means that of another issue.
	if at == nil || s.section == inReport && at[0] > 0 ||
		plain.ContainsAny(words[max(0, at[0]-16):at[1]], " not ", "n't ", " if ") {
		return nil
	}
	return changes[strings.Count(words[:at[0]], "@"):strings.Count(words[:at[1]], "@")]
}

var mixedHex = regexp.MustCompile(`\d[a-f]|[a-f]\d`)

func changeIn(word, before string) string {
	if before == "pr" && word != "" && strings.Trim(word, "0123456789") == "" {
		return word
	}
	match := submatch(word, "", change)
	// A hash has both digits and letters, unlike "defaced" or a date.
	if match == nil || match[7] != "" && !mixedHex.MatchString(match[7]) {
		return ""
	}
	name := strings.Join(match[1:], "")
	if name[0] == 'd' && len(name) <= 7 && strings.Trim(name[1:], "0123456789") == "" {
		return strings.ToUpper(name) // a Phabricator review
	}
	return name
}

// sameChange allows for a hash that was shortened.
func sameChange(a, b string) bool {
	return a == b || min(len(a), len(b)) >= 7 && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}
