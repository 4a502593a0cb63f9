package layout

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Split is a way to find a builder's name where Guess sees only a part of a build, as in 41/linux.xml.
// No single path shows whether it is right.
type Split struct {
	// Skip is how many levels lie between the build's and the builder's.
	Skip int `json:"skip,omitempty"`
	// Numbered means that a closing number is that of a shard, as in linux-2.
	Numbered bool `json:"numbered,omitempty"`
}

// Splits lists the ways, in the order in which to try them.
func Splits() []Split { return []Split{{Numbered: true}, {}, {Skip: 1}} }

// SplitPath is a path under a Split.
type SplitPath struct {
	BuildPath
	// Name is the builder's own level, or its share of a file's name.
	Name string
	// AsBuilders and AsParts are the layouts that take such names for builders, and for parts of one build.
	AsBuilders, AsParts string
	// HasBuilder means that the path names a builder above the build already.
	HasBuilder bool
}

var (
	wordPattern = regexp.MustCompile(`\pL+`)
	// plainWords are those of names that say what a file is, or which piece or try, and not where it was made.
	plainWords = strings.Fields(`junit xunit xml json report reports result results test tests output out log logs
		stdout stderr stdio console build run job artifact artifacts nightly shard part chunk split group batch slice
		stage step worker of retry retries rerun attempt attempts try last failed first second copy all merged combined
		summary`)
	runLast  = regexp.MustCompile(`^(.*?\pL.*?)([-_ ])(` + datePattern + `|\d+|[0-9a-f]{7,64})$`)
	runFirst = regexp.MustCompile(`^(` + datePattern + `|\d+|[0-9a-f]{7,64})([-_ ])(.*\pL.*)$`)
)

const datePattern = `20\d\d[-_.]?\d\d[-_.]?\d\d(?:[-_T]\d\d[-_.:]?\d\d(?:[-_.:]?\d\d)?Z?)?`

// isPlain reports whether a name cannot be that of a builder.
func isPlain(name string) bool {
	tells := func(word string) bool { return !slices.Contains(plainWords, word) }
	return strings.HasPrefix(name, "TEST-") ||
		!slices.ContainsFunc(wordPattern.FindAllString(strings.ToLower(name), -1), tells)
}

// Apply refines what Guess made of a path. It reports false if the path holds no such name.
func (s Split) Apply(path []string, guessed BuildPath) (SplitPath, bool) {
	found := SplitPath{BuildPath: guessed, HasBuilder: !isPlain(guessed.Builder)}
	level := "*/"
	if found.HasBuilder {
		level = "{builder}/"
	}
	levels := strings.Count(guessed.Build, "/") + 1
	above := strings.Repeat(level, max(0, guessed.Depth-levels))
	switch {
	case guessed.Build == "":
		return found, false
	case guessed.Depth == len(path):
		return found, s == Split{} && found.splitName(above)
	}
	found.AsParts = above + strings.TrimSuffix(strings.Repeat("{build}/", levels), "/")
	skipped := []string{guessed.Shard}
	for depth := guessed.Depth; depth < len(path); depth++ {
		name, attempt := Bare(path[depth])
		if depth == len(path)-1 {
			name, attempt = Bare(Stem(path[depth]))
		}
		switch {
		case isPlain(name):
			skipped = append(skipped, name)
		case s.Skip > 0:
			s.Skip--
			skipped = append(skipped, name)
		default:
			found.Name = shardEnding.ReplaceAllString(name, "")
			if s.Numbered {
				found.Name = numberedPattern.ReplaceAllString(found.Name, "")
			}
			found.Builder, found.Depth = found.Name, depth+1
			found.Attempt = cmp.Or(attempt, guessed.Attempt)
			found.Shard = strings.Trim(strings.Join(append(skipped, name[len(found.Name):]), "/"), "/-_. ")
			found.AsBuilders = found.AsParts + strings.Repeat("/*", depth-guessed.Depth) + "/{builder}"
			return found, found.Name != ""
		}
	}
	return found, false
}

// splitName takes apart the name of a file that is a build by itself, such as linux-41.xml.
func (p *SplitPath) splitName(above string) bool {
	if m := runLast.FindStringSubmatch(p.Build); m != nil && NamesARun(m[3]) {
		p.Name, p.Build = m[1], m[3]
		p.AsBuilders, p.AsParts = above+"{builder}"+m[2]+"{build}", above+"*"+m[2]+"{build}"
	} else if m := runFirst.FindStringSubmatch(p.Build); m != nil && NamesARun(m[1]) {
		p.Name, p.Build = m[3], m[1]
		p.AsBuilders, p.AsParts = above+"{build}"+m[2]+"{builder}", above+"{build}"+m[2]+"*"
	}
	p.Builder = p.Name
	return !isPlain(p.Name)
}
