package issuefacts

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// platformList holds platforms, none of which is only a vaguer name for another.
type platformList []PlatformMention

func (l *platformList) add(p history.Platform, words string) {
	isNarrower := func(m PlatformMention) bool { return platform.Covers(p, m.Platform) }
	isWider := func(m PlatformMention) bool { return platform.Covers(m.Platform, p) }
	if platform.Known(p) && len(*l) < maxMentions && !slices.ContainsFunc(*l, isNarrower) {
		*l = append(slices.DeleteFunc(*l, isWider), PlatformMention{Platform: p, Quote: words})
	}
}

func (l platformList) hasOS() bool {
	return slices.ContainsFunc(l, func(s PlatformMention) bool { return s.OS != history.Unknown })
}

// platforms finds where a failure was seen. What the issue says outright comes
// first; hints are taken, the better before the worse, only while no os is known.
func (t *text) platforms(builders, tests []Mention, labels []string) []PlatformMention {
	var said, titled, incidental platformList
	for i := range t.sentences {
		s := &t.sentences[i]
		listEnd := -1 // of "on Linux, macOS and Windows"
		s.eachPlatform(func(p history.Platform, first, last int) {
			inList := first <= listEnd
			located := inList || s.precededBy(first, 3, locates) || s.followedBy(last, 4, ciWord) ||
				s.followedBy(last, 1, testWord) || strings.HasSuffix(s.word(last), "-specific")
			if located {
				listEnd = last + 3
			}
			hypothetical := s.section != inTitle && (s.isQuestion() || s.precededBy(first, 8, conditional))
			isBackend := p.OS == history.Unknown && s.word(first-1) != "on" && !inList && !s.followedBy(last, 1, ciWord)
			switch polarity := s.tokens[first].polarity; {
			case s.field == platformsField && len(tests) > 0 && polarity != notFailing:
				said.add(p, s.quoteAt(first))
			case s.field == testsField, s.section == inTitle && isWithinName(s.word(first), tests):
			case polarity == notFailing, hypothetical, isBackend:
			case s.section == inTitle && located,
				polarity == failing && (located || s.followedBy(last, 2, fails|flake)):
				said.add(p, s.quoteAt(first))
			case s.section == inTitle:
				titled.add(p, s.quoteAt(first))
			case s.section == inReport &&
				(located || polarity == failing || s.isListItem() || hostField.MatchString(s.text)):
				incidental.add(p, s.quoteAt(first))
			}
		})
	}
	for _, builder := range builders {
		said.add(t.platformOf(builder.Name), builder.Quote)
	}
	said.complete(titled)
	said.complete(labelled(labels))
	said.complete(suitePlatforms(tests))
	if !said.hasOS() {
		said.complete(t.pastedPlatforms())
	}
	if t.tellsOfFailure() {
		said.complete(incidental)
	}
	return said
}

// isWithinName reports whether a word is one of a test whose name is a sentence.
func isWithinName(word string, tests []Mention) bool {
	return slices.ContainsFunc(tests, func(test Mention) bool {
		return strings.HasPrefix(test.Name, "[") && strings.Contains(strings.ToLower(test.Name), word)
	})
}

// hostField is a line of a report's form, such as "OS: macOS 13".
var hostField = regexp.MustCompile(`(?i)(^|\s)(os|operating system|host|platform)( version)?\W{0,2}:\s`)

// tellsOfFailure is false of a proposal or a task, whose form may still name its author's os.
func (t *text) tellsOfFailure() bool {
	mentionsFailure := func(s sentence) bool { return s.has(fails | flake | chance | recurs) }
	return len(t.pastes) > 0 || slices.ContainsFunc(t.sentences, mentionsFailure)
}

// suitePlatforms knows that the runtimes' suites are named after where they run.
func suitePlatforms(tests []Mention) platformList {
	var found platformList
	for _, test := range tests {
		for _, name := range append([]string{test.Name}, test.Others...) {
			suite, _, isLit := strings.Cut(name, " :: ")
			p := platform.OfName(strings.Replace(suite, "apple-lib", "macos-lib", 1))
			if isLit && p.OS != history.Unknown {
				found.add(p, test.Quote)
			}
		}
	}
	return found
}

// complete adds hints if no os is known. One arch and one os that come from different words are one platform.
func (l *platformList) complete(hints platformList) {
	if l.hasOS() {
		return
	}
	if len(*l) == 1 && len(hints) == 1 && hints[0].Arch == history.Unknown {
		hints[0].Platform = platform.New(hints[0].OS, (*l)[0].Arch)
	}
	for _, hint := range hints {
		l.add(hint.Platform, hint.Quote)
	}
}

// eachPlatform visits the platforms in a sentence, with the first and last tokens of their names.
func (s *sentence) eachPlatform(visit func(p history.Platform, first, last int)) {
	for first := 0; first < len(s.tokens); first++ {
		name := s.platformWord(first)
		if name == "" {
			continue
		}
		last := first
		for next := first + 1; next < min(len(s.tokens), first+8) && s.joinsPlatform(next); next++ {
			if word := s.platformWord(next); word != "" {
				name = name + " " + word
				last = next
			} else if !platform.IsFiller(s.word(next)) {
				break
			}
		}
		for _, p := range platform.List(name) {
			visit(p, first, last)
		}
		first = last
	}
}

// joinsPlatform reports whether token i may go on with a platform's name: unpunctuated, or as in "Linux (arm64)".
func (s *sentence) joinsPlatform(i int) bool {
	return s.tokens[i].punctuation == noPunctuation ||
		strings.HasSuffix(s.text[:s.tokens[i].offset], "(") && platform.OfName(s.word(i)).OS == history.Unknown
}

// platformWord returns token i if it names a platform here.
func (s *sentence) platformWord(i int) string {
	word := strings.TrimSuffix(strings.TrimSuffix(s.word(i), "-only"), "-specific")
	switch {
	case len(word) < 2 || len(word) > 40 || s.tokens[i].wordClass != 0:
		return ""
	case word == "os" && s.word(i+1) == "x":
		return "osx"
	case word == "apple" && s.word(i+1) == "silicon":
		return "macos arm64"
	case word == "msvc" || word == "win": // These also name a compiler's dialect, and are an ordinary word.
		isPlace := s.field == platformsField || s.word(i-1) == "on" || s.followedBy(i, 1, ciWord)
		if !isPlace && !strings.Contains(s.text, "["+s.tokens[i].text+"]") {
			return ""
		}
	}
	if !platform.IsName(word) {
		return ""
	}
	return word
}

var platformLabel = regexp.MustCompile(`(?i)^(?:platform|os|o)[:/ -]+(.+)`)

func labelled(labels []string) platformList {
	var found platformList
	for _, label := range labels {
		if match := platformLabel.FindStringSubmatch(label); match != nil && platform.IsName(match[1]) {
			found.add(platform.OfName(match[1]), quote("label: "+label, 0))
		}
	}
	return found
}

// hostMarks are what only a program that runs on that host prints. A triple is none: it may be a target.
var hostMarks = []struct{ mark, host string }{
	{"Exception Code: 0x", "windows"}, {"ntdll.dll", "windows"}, {"clang.exe", "windows"}, {"python.exe", "windows"},
	{"/Users/", "macos"}, {"/Applications/Xcode", "macos"}, {"libsystem_", "macos"}, {"/opt/homebrew/", "macos"},
	{"/var/folders/", "macos"}, {"/lib/x86_64-linux-gnu/", "linux x86_64"},
	{"/lib/aarch64-linux-gnu/lib", "linux arm64"}, {"libc.so.6", "linux"}, {"libpthread.so.0", "linux"},
	{"redhat-linux", "linux"}, {"-linux-gnu-clang", "linux"}, {"/sysv/linux/", "linux"}, {"/sysdeps/nptl/", "linux"},
	{"/ld-linux", "linux"}, {"linux-vdso", "linux"}, {"__libc_start_", "linux"},
	{"/lib/x86_64-unknown-linux-gnu", "linux x86_64"}, {"/lib/aarch64-unknown-linux-gnu", "linux arm64"},
}

// drivePath wants a folder, since "%s:\n" in a program is none.
var drivePath = regexp.MustCompile(`(?:^|[\s"'=(\[]|-[IL])[A-Za-z]:(?:\\+|/)[\w.$ -]+[\\/]`)

func (t *text) pastedPlatforms() platformList {
	var found platformList
	for _, p := range t.pastes {
		if found.hasOS() {
			break
		}
		found.add(p.host())
	}
	return found
}

func (p paste) host() (history.Platform, string) {
	for _, line := range p.lines {
		if strings.Contains(line, `:\`) || strings.Contains(line, ":/") {
			if at := drivePath.FindStringIndex(line); at != nil {
				return platform.New("windows", ""), quote(line, at[0])
			}
		}
		for _, host := range hostMarks {
			at := strings.Index(line, host.mark)
			isMounted := host.mark == "/Users/" && at > 0 && plain.IsLower(line[at-1]) // As in /mnt/c/Users/.
			if at >= 0 && !isMounted {
				return platform.OfName(host.host), quote(line, at)
			}
		}
	}
	return platform.New("", ""), ""
}
