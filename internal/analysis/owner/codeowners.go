// Package owner finds who owns a test, from a CODEOWNERS file.
package owner

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/hmarr/codeowners"

	"flakeboard/internal/text/plain"
)

// rule is one line of the file.
type rule struct {
	codeowners.Rule
	owners []string
	// pattern is the pattern as written, without backslashes.
	pattern string
	// literals are the texts between the pattern's wildcards. Any path that it matches holds each of them.
	literals    []string
	specificity int
}

// Skipped is a line that GitHub would not follow.
type Skipped struct {
	Line int
	// Reason gives the fault and the remedy.
	Reason string
}

var (
	comment = regexp.MustCompile(`(^|\s)#.*`)
	// patternAndOwners cuts a line at the first space that has no backslash before it.
	patternAndOwners = regexp.MustCompile(`^((?:\\.|\S)+)(.*)$`)
	bracket          = regexp.MustCompile(`(^|[^\\])\[`)
	escape           = regexp.MustCompile(`\\(.)`)
	// The library's own pattern refuses an address in a domain such as .engineering.
	ownerName = regexp.MustCompile(`^(@[\w-]+(/[\w.-]+)?|[\w.%+'-]+@[\w-]+(\.[\w-]+)+)$`)
)

func parse(text string) (rules []rule, skipped []Skipped) {
	for i, line := range strings.Split(strings.ReplaceAll(text, "\u00a0", " "), "\n") {
		parts := patternAndOwners.FindStringSubmatch(strings.TrimSpace(comment.ReplaceAllString(line, "")))
		// A lone slash matches nothing.
		if parts == nil || parts[1] == "/" {
			continue
		}
		if r, fault := newRule(parts[1], strings.Fields(parts[2])); fault != "" {
			skipped = append(skipped, Skipped{i + 1, fault})
		} else {
			rules = append(rules, r)
		}
	}
	return rules, skipped
}

func newRule(pattern string, owners []string) (r rule, fault string) {
	const longest = 4096
	switch {
	case strings.HasPrefix(pattern, "!"):
		return r, "a pattern cannot be negated with !; to leave a path without owners, give the path alone"
	case strings.HasPrefix(pattern, `\#`):
		return r, `a pattern cannot start with \#; start it with / or **/`
	case bracket.MatchString(pattern):
		return r, `[ ] is no range and no section here; give each path a line, and write \[ for a bracket in a name`
	case len(pattern) > longest:
		return r, fmt.Sprintf("the pattern is longer than %s characters; shorten it", plain.Number(longest))
	}
	for _, name := range owners {
		if !ownerName.MatchString(name) {
			return r, fmt.Sprintf(`%q is no owner; write @user, @org/team or a mail address, with spaces between them, `+
				`and \ before a space in a path`, plain.Clip(name, 80))
		}
	}
	r = rule{owners: owners, pattern: escape.ReplaceAllString(pattern, "$1")}
	parsed, err := codeowners.ParseFile(strings.NewReader(encode(r.pattern)))
	if err != nil || len(parsed) == 0 {
		return r, "the pattern is not valid; write * within a name, and ** for any folders"
	}
	r.Rule = parsed[0]
	r.literals = literalsOf(r.pattern)
	r.specificity = specificityOf(r.pattern)
	return r, ""
}

// encode escapes the characters that GitHub allows in a pattern but the library refuses, such as é, $ and ~. Encoding
// both the pattern and the path does not change whether they match.
func encode(text string) string {
	var encoded strings.Builder
	for _, r := range text {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("*?./@_+-", r)) {
			encoded.WriteRune(r)
		} else {
			fmt.Fprintf(&encoded, "(%x)", r)
		}
	}
	return encoded.String()
}

// matches looks for the literals first, which is far quicker than the library's regular expression.
func (r *rule) matches(file, encoded string) bool {
	for _, text := range r.literals {
		if !strings.Contains(file, text) {
			return false
		}
	}
	found, _ := r.Match(encoded) // It has no way to fail.
	return found
}

func literalsOf(pattern string) (texts []string) {
	for _, text := range strings.FieldsFunc(pattern, func(r rune) bool { return r == '*' || r == '?' }) {
		if text = strings.Trim(text, "/"); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// fixedPath is the part of the pattern before any wildcard, if that starts at the repository's root.
func (r *rule) fixedPath() string {
	if !strings.Contains(strings.TrimSuffix(r.pattern, "/"), "/") {
		return ""
	}
	fixed := r.pattern
	if wildcard := strings.IndexAny(fixed, "*?"); wildcard >= 0 {
		fixed = fixed[:strings.LastIndexByte(fixed[:wildcard], '/')+1]
	}
	return strings.Trim(fixed, "/")
}

// specificityOf grows with each folder or file that the pattern names. A mere extension counts for less.
func specificityOf(pattern string) (score int) {
	for part := range strings.SplitSeq(pattern, "/") {
		if strings.HasPrefix(part, "*.") {
			score++
		} else if strings.Trim(part, "*?") != "" {
			score += 2
		}
	}
	return score
}
