package signature

import (
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// Fresh is a failure that is being checked, and is not in the store.
type Fresh struct {
	*history.Failure
	reading
	// quiet is the failure signed without its logging, since an added log line can take the place of the message.
	quiet *history.Failure
}

// NewFresh signs a failure, and prepares it for comparing.
func NewFresh(f *history.Failure) Fresh {
	Sign(f)
	fresh := Fresh{Failure: f, reading: readOutput(f.Test, f.Output), quiet: f}
	var kept strings.Builder
	for raw := range strings.Lines(f.Output) {
		if line := splitLines(raw); len(line) == 0 || fresh.roles[line[0]] != roleLogging {
			kept.WriteString(raw)
		}
	}
	if kept.Len() < len(f.Output) {
		quiet := &history.Failure{Test: f.Test, Kind: f.Kind, Output: kept.String()}
		if Sign(quiet); !quiet.Signature.Blank {
			fresh.quiet = quiet
		}
	}
	return fresh
}

// isHarmless reports whether a masked line, as an extract has it, is only the test's source or logging.
func (f Fresh) isHarmless(masked string) bool {
	i := slices.IndexFunc(f.lines, func(l outputLine) bool { return l.masked == masked })
	return i >= 0 && f.lines[i].role.isHarmless()
}

// isMostlyNew reports whether too many of the words of some lines are unknown.
func isMostlyNew(lines []outputLine, text string, known func(string) bool) bool {
	// New words that occur only in paths do not count, since another machine has other paths.
	if !slices.ContainsFunc(lines, func(l outputLine) bool { return hasNewWord(l.masked, known) }) {
		return false
	}
	words := distinctWords(text)
	unknown := len(slices.DeleteFunc(slices.Clone(words), known))
	return float64(unknown) >= maxNewWords*float64(len(words))
}

func hasNewWord(line string, known func(string) bool) bool {
	return slices.ContainsFunc(wordsOf(line), func(word string) bool { return !known(word) })
}

// isMostlyNewButForEdits is isMostlyNew without the comments, and without the few lines that a small edit of the test adds.
func (f Fresh) isMostlyNewButForEdits(flake *Profile, known func(string) bool) bool {
	added := map[string]bool{}
	for _, l := range f.lines {
		if l.role.isHarmless() && l.role != roleComment && hasNewWord(l.masked, known) {
			added[l.masked] = true
		}
	}
	isEdit := func(r role) bool { return r == roleComment || r.isHarmless() && len(added) <= maxAddedLines }
	rest := strings.Join(slices.DeleteFunc(splitLines(f.Output), func(line string) bool {
		return isEdit(f.roles[line]) && hasNewWord(line, known)
	}), "\n")
	// If an error names no place, and says as little as "Unknown Error", only the new lines can tell which failure it is.
	if flake.Basis == history.BasisText && (!distinctive(rest) || !distinctive(strings.Join(flake.Words, " "))) {
		return isMostlyNew(f.lines, f.Output, known)
	}
	return isMostlyNew(slices.DeleteFunc(slices.Clone(f.lines), func(l outputLine) bool { return isEdit(l.role) }), rest, known)
}

// IsMadeOf reports whether a fresh failure mostly consists of words that the profiles have printed.
// It is false for a crash, or another failure that names a place in the code, which must match by key.
func (f Fresh) IsMadeOf(profiles []*Profile) bool {
	endsAlike := slices.ContainsFunc(profiles, func(p *Profile) bool { return p.OtherEnding(f) == "" })
	return endsAlike && f.Extract.Basis != history.BasisCode && !isMostlyNew(f.lines, f.Output, func(word string) bool {
		return slices.ContainsFunc(profiles, func(p *Profile) bool { return p.has(word) })
	})
}
