package issuefacts

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// sightings are platforms, none of which is only a vaguer name for another.
type sightings []Sighting

func (l *sightings) add(p history.Platform, words string) {
	if !platform.Known(p) || len(*l) == maxMentions || slices.ContainsFunc(*l, func(s Sighting) bool { return platform.Covers(p, s.Platform) }) {
		return
	}
	*l = append(slices.DeleteFunc(*l, func(s Sighting) bool { return platform.Covers(s.Platform, p) }), Sighting{Platform: p, Quote: words})
}

func (l sightings) tellOS() bool {
	return slices.ContainsFunc(l, func(s Sighting) bool { return s.OS != history.Unknown })
}

// platforms finds where a failure was seen. What the issue says outright comes
// first; hints are taken, the better before the worse, only while no os is known.
func (t *text) platforms(builders, tests []Mention, labels []string) []Sighting {
	var said, titled, inPassing sightings
	for i := range t.sentences {
		s := &t.sentences[i]
		listEnd := -1 // of "on Linux, macOS and Windows"
		s.eachPlatform(func(p history.Platform, first, last int) {
			inList := first <= listEnd
			located := inList || s.precededBy(first, 3, locates) || s.followedBy(last, 4, farm) || s.followedBy(last, 1, testWord) || strings.HasSuffix(s.word(last), "-specific")
			if located {
				listEnd = last + 3
			}
			switch mood := s.tokens[first].mood; {
			case mood == cleared, s.place != inTitle && (s.isQuestion() || s.precededBy(first, 8, hedges)):
			case p.OS == history.Unknown && s.word(first-1) != "on" && !inList && !s.followedBy(last, 1, farm): // a backend, not a host
			case s.place == inTitle && located, mood == failing && (located || s.followedBy(last, 2, fails|flake)):
				said.add(p, s.quoteAt(first))
			case s.place == inTitle:
				titled.add(p, s.quoteAt(first))
			case s.place == inReport && (located || mood == failing || s.isListItem() || hostField.MatchString(s.text)):
				inPassing.add(p, s.quoteAt(first))
			}
		})
	}
	for _, builder := range builders {
		said.add(t.placeOf(builder.Name), builder.Quote)
	}
	said.complete(titled)
	said.complete(labelled(labels))
	said.complete(suitePlatforms(tests))
	if !said.tellOS() {
		said.complete(t.pastedPlatforms())
	}
	if t.tellsOfFailure() {
		said.complete(inPassing)
	}
	return said
}

// hostField is a line of a report's form, such as "OS: macOS 13".
var hostField = regexp.MustCompile(`(?i)(^|\s)(os|operating system|host|platform)( version)?\W{0,2}:\s`)

// tellsOfFailure is false of a wish or a task, whose form may still name its author's os.
func (t *text) tellsOfFailure() bool {
	return len(t.pastes) > 0 || slices.ContainsFunc(t.sentences, func(s sentence) bool { return s.has(fails | flake | chance | recurs) })
}

// suitePlatforms knows that the runtimes' suites are named after where they run.
func suitePlatforms(tests []Mention) sightings {
	var found sightings
	for _, test := range tests {
		for _, name := range append([]string{test.Name}, test.Others...) {
			suite, _, isLit := strings.Cut(name, " :: ")
			if p := platform.OfName(strings.Replace(suite, "apple-lib", "macos-lib", 1)); isLit && p.OS != history.Unknown {
				found.add(p, test.Quote)
			}
		}
	}
	return found
}

// complete adds hints if no os is known. One arch and one os that come from different words are one platform.
func (l *sightings) complete(hints sightings) {
	if l.tellOS() {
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
		for next := first + 1; next < min(len(s.tokens), first+8) && (s.tokens[next].pause == noPause || s.isArchInBrackets(next)); next++ {
			if word := s.platformWord(next); word != "" {
				name, last = name+" "+word, next
			} else if !platform.Fills(s.word(next)) {
				break
			}
		}
		for _, p := range platform.List(name) {
			visit(p, first, last)
		}
		first = last
	}
}

// isArchInBrackets knows "Linux (arm64)".
func (s *sentence) isArchInBrackets(i int) bool {
	return strings.HasSuffix(s.text[:s.tokens[i].offset], "(") && platform.OfName(s.word(i)).OS == history.Unknown
}

// platformWord returns token i if it names a platform here.
func (s *sentence) platformWord(i int) string {
	word := strings.TrimSuffix(strings.TrimSuffix(s.word(i), "-only"), "-specific")
	switch {
	case len(word) < 2 || len(word) > 40 || s.tokens[i].sense != 0:
		return ""
	case word == "os" && s.word(i+1) == "x":
		return "osx"
	case word == "apple" && s.word(i+1) == "silicon":
		return "macos arm64"
	case word == "msvc" || word == "win": // a compiler's dialect, and a victory
		if s.word(i-1) != "on" && !s.followedBy(i, 1, farm) && !strings.Contains(s.text, "["+s.tokens[i].text+"]") {
			return ""
		}
	}
	if !platform.IsName(word) {
		return ""
	}
	return word
}

var platformLabel = regexp.MustCompile(`(?i)^(?:platform|os|o)[:/ -]+(.+)`)

func labelled(labels []string) sightings {
	var found sightings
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
	{"/Users/", "macos"}, {"/Applications/Xcode", "macos"}, {"libsystem_", "macos"}, {"/opt/homebrew/", "macos"}, {"/var/folders/", "macos"},
	{"/lib/x86_64-linux-gnu/", "linux x86_64"}, {"/lib/aarch64-linux-gnu/lib", "linux arm64"}, {"libc.so.6", "linux"}, {"libpthread.so.0", "linux"},
	{"redhat-linux", "linux"}, {"-linux-gnu-clang", "linux"},
	{"/sysv/linux/", "linux"}, {"/sysdeps/nptl/", "linux"}, {"/ld-linux", "linux"}, {"linux-vdso", "linux"}, {"__libc_start_", "linux"},
	{"/lib/x86_64-unknown-linux-gnu", "linux x86_64"}, {"/lib/aarch64-unknown-linux-gnu", "linux arm64"},
}

// drivePath wants a folder, since "%s:\n" in a program is none.
var drivePath = regexp.MustCompile(`(?:^|[\s"'=(\[]|-[IL])[A-Za-z]:(?:\\+|/)[\w.$ -]+[\\/]`)

func (t *text) pastedPlatforms() sightings {
	var found sightings
	for _, p := range t.pastes {
		if found.tellOS() {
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
			if at := strings.Index(line, host.mark); at >= 0 && (host.mark != "/Users/" || at == 0 || !plain.IsLower(line[at-1])) { // not "/mnt/c/Users/"
				return platform.OfName(host.host), quote(line, at)
			}
		}
	}
	return platform.New("", ""), ""
}
