package issuefacts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

var (
	// pythonBuilder is CPython's pattern: an arch, a system, some options and a branch.
	pythonBuilder = regexp.MustCompile(`\b(?:AMD64|ARM64|ARM|aarch64|x86-64|x86|PPC64LE|PPC64|s390x|wasm32|iOS|` +
		`riscv64) (?:(?:[A-Z\d][\w.-]*|macOS|root|with|\+) ){1,7}?(?:3\.(?:x|\d+)|PR)\b`)
	hyphenated  = regexp.MustCompile(`^[a-z][a-z\d_]*(?:-[A-Za-z\d_+]+(?:\.\d+)?)+$`)
	builderPage = regexp.MustCompile(`^https?://\S+[/#]builders/([^/]+)/?$`)
	// triple is a compiler's target, and never a builder.
	triple = regexp.MustCompile(`-(?:unknown|pc|apple|none|w64|ibm|sun|redhat|suse)-|` +
		`^\w+-linux-(?:gnu|musl|android)`)
	// timeOfDay comes before the builder in a line of Go's watchflakes.
	timeOfDay = regexp.MustCompile(`\d\d:\d\d$`)
	adjective = regexp.MustCompile(`^non-|-(?:specific|only|based)$`)
	// workFolder is a builder's folder on its worker.
	workFolder = regexp.MustCompile(`(?i)[/\\](?:b|bbot|[\w-]*(?:worker|slave|buildbots?)[\w-]*)[/\\]+` +
		`(?:[\w.-]+[/\\]+)??([\w.+-]+)[/\\]+(?:llvm(?:-project|\.\w+)?|build\w*|stage\d|test)(?:[/\\\s]|$)`)
)

// spacedBuilders returns, in order, the spans of the builders whose names hold spaces.
func spacedBuilders(words string, known []KnownBuilder) [][]int {
	var spans [][]int
	if strings.Contains(words, " 3.") || strings.Contains(words, " PR") {
		spans = pythonBuilder.FindAllStringIndex(words, maxMentions)
	}
	for _, builder := range known {
		if !strings.Contains(builder.Name, " ") {
			continue
		}
		if start := strings.Index(words, builder.Name); start >= 0 {
			spans = append(spans, []int{start, start + len(builder.Name)})
		}
	}
	slices.SortFunc(spans, func(a, b []int) int { return cmp.Or(a[0]-b[0], b[1]-a[1]) })
	end := 0
	return slices.DeleteFunc(spans, func(span []int) bool {
		overlaps := span[0] < end
		end = max(end, span[1])
		return overlaps
	})
}

// failingBuilders finds the builders on which a failure was seen.
func (t *text) failingBuilders(builds []BuildLink, aboutTests bool) []Mention {
	var found []Mention
	add := func(name, words string) {
		if len(found) < maxMentions && !hasName(found, name, strings.EqualFold) {
			found = append(found, Mention{Name: name, Quote: words})
		}
	}
	for i := range t.sentences {
		s := &t.sentences[i]
		for j, word := range s.tokens {
			switch page := submatch(word.text, "builders/", builderPage); {
			case word.polarity == notFailing:
			case page != nil && (t.known(page[1]) != nil || looksLikeBuilder(page[1])):
				add(page[1], s.quoteAt(j))
			case t.isBuilder(s, j, aboutTests):
				add(word.text, s.quoteAt(j))
			}
		}
	}
	for _, link := range builds {
		if !link.passed && (t.known(link.Builder) != nil || looksLikeBuilder(link.Builder)) {
			add(link.Builder, link.Quote)
		}
	}
	for _, p := range t.pastes {
		if name, words := t.builderInPaths(&p); name != "" && aboutTests {
			add(name, words)
		}
	}
	return found
}

func (t *text) isBuilder(s *sentence, i int, aboutTests bool) bool {
	name := s.tokens[i].text
	besideCIWord := s.isNear(i, 1, 1, ciWord)
	switch {
	case strings.Contains(name, " "):
		return true
	case !strings.ContainsAny(name, "-_"): // a builder may be called "linux" or "test"
		return besideCIWord && s.tokens[i].wordClass == 0 && t.known(name) != nil
	case t.known(name) != nil:
		return true
	case s.word(i+1) == "::" || s.tokens[i].wordClass != 0:
		return false
	case (besideCIWord || s.field == buildersField && aboutTests) && strings.Count(name, "-") >= 2:
		return hyphenated.MatchString(name) && !triple.MatchString(name)
	}
	introduced := s.precededBy(i, 1, locates) || s.word(i-1) == "and" || s.tokens[i].punctuation == comma ||
		s.isListItem() || timeOfDay.MatchString(s.word(i-1))
	return (besideCIWord || aboutTests && introduced && strings.Count(name, "-") >= 2) && looksLikeBuilder(name)
}

// looksLikeBuilder knows a name that tells a platform, and more than that.
func looksLikeBuilder(name string) bool {
	return hyphenated.MatchString(name) && !triple.MatchString(name) && !adjective.MatchString(name) &&
		platform.Known(platform.OfName(name)) && !platform.IsName(name)
}

// builderInPaths finds a builder in the paths of a pasted log.
func (t *text) builderInPaths(p *paste) (name, words string) {
	for _, line := range p.lines[:min(len(p.lines), 40)] {
		line = line[:min(len(line), 400)]
		if !plain.ContainsAny(line, "orker", "slave", "bot", "/b/", `\b\`) {
			continue
		}
		if at := workFolder.FindStringSubmatchIndex(line); at != nil {
			if name = line[at[2]:at[3]]; t.known(name) != nil || looksLikeBuilder(name) {
				return name, quote(line, at[2])
			}
		}
	}
	return "", ""
}

func (t *text) known(name string) *KnownBuilder {
	if i := slices.IndexFunc(t.builders, func(b KnownBuilder) bool { return b.Name == name }); i >= 0 {
		return &t.builders[i]
	}
	return nil
}

func (t *text) platformOf(builder string) history.Platform {
	if known := t.known(builder); known != nil && known.Platform.Name != "" {
		return known.Platform
	}
	return platform.OfName(builder)
}
