package signature

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

const (
	// smallNumber stands for a number of up to three digits, such as a status, whose value is kept apart.
	smallNumber = "<n>"
	anyTest     = "<test>"
)

// Sign fills in a failure's Signature, Extract, Numbers and Detail from its output.
func Sign(f *history.Failure) {
	t := newTranscript(f.Test, f.Output)
	found := t.recognise(f.Kind, f.Output)
	f.Signature = found.signature()
	f.Detail = t.detail(found, t.message)
	var lines, numbers []string
	for _, raw := range t.extractLines(found, f.Kind) {
		if line, values := t.mask(raw); !slices.Contains(lines, line) {
			lines = append(lines, line)
			numbers = append(numbers, values...)
		}
	}
	f.Extract = history.Extract{Basis: found.basis, Lines: strings.Join(lines, "\n")}
	f.Numbers = ""
	if found.basis != history.BasisCode {
		f.Numbers = strings.Join(numbers, " ")
	}
}

func (t *transcript) extractLines(found finding, kind history.Kind) []string {
	if kind == history.KindTimeout || len(t.lines) == 0 {
		return nil
	}
	var wrong []string
	seen := map[string]bool{}
	for _, line := range t.lines {
		if _, isFrame := parseFrame(line); isFrame || isAtFrame(line) || severityOf(line) == neutral {
			continue
		}
		// A line that is printed again and again must not crowd the others out.
		if letters := strings.Join(wordsOf(line), " "); !seen[letters] {
			seen[letters] = true
			wrong = append(wrong, line)
		}
	}
	if len(wrong) > firstErrorLines+lastErrorLines {
		wrong = slices.Delete(wrong, firstErrorLines, len(wrong)-lastErrorLines)
	}
	switch found.basis {
	case history.BasisMessage:
		raw := t.message
		return slices.Concat([]string{strings.Replace(found.title, t.scrub(raw), raw, 1)}, wrong)
	case history.BasisText:
		// The first line is often a runner's own message, in any words.
		said := slices.DeleteFunc(slices.Clone(t.lines), func(line string) bool {
			return progressPattern.MatchString(strings.ToLower(line))
		})
		if len(wrong) == 0 && len(said) > 0 {
			return []string{said[0], said[len(said)-1]}
		}
		return slices.Concat(said[:min(1, len(said))], wrong)
	default:
		return wrong
	}
}

// severity is how much a line sounds like the reason for a failure.
type severity uint8

const (
	neutral severity = iota
	// logged is a line that is only written where errors are, such as at a log's level for them.
	logged
	troubled
	marked
)

var (
	// markPattern matches the marks that are words, which a plain search would also find inside others.
	markPattern = regexp.MustCompile(`\b(assertion|assert|fault|panic|fatal|abort(ed)?)\b`)
	// progressPattern matches a runner's line about a case or a run, whatever the case is called.
	progressPattern = regexp.MustCompile(`^\W*(pass(ed)?|ok|start(ing|ed)?|run(ning)?|skip(ped)?)\b|` +
		`\bsuccess(ful(ly)?)?\W*$|^\W*fail(ed)?\W+\S+\W+(in|duration =) [\d.]+ ?(s|ms|seconds)\W*$|` +
		`\bfail(ed|ures)? ?[=:] ?0\b|\b0 (failed|failures|errors)\b|\bpass(ed)? ?[=:] ?\S+ fail(ed)? ?[=:]`)
)

func severityOf(line string) severity {
	line = strings.ToLower(line)
	isLogged := strings.HasPrefix(line, "e:") || strings.HasPrefix(line, "e ") || strings.Contains(line, "<err>") ||
		strings.HasPrefix(line, "which is:") || strings.HasPrefix(line, "actual") || strings.Contains(line, "_test.go:")
	isTroubled := plain.ContainsAny(line, troubleWords...)
	switch {
	case plain.ContainsAny(line, errorMarks...):
		return marked
	case !isLogged && !isTroubled && !plain.ContainsAny(line, "fault", "panic", "abort"),
		progressPattern.MatchString(line), isCommand(line):
		return neutral
	case markPattern.MatchString(line):
		return marked
	case isTroubled:
		return troubled
	case isLogged:
		return logged
	}
	return neutral
}

// isCommand knows a line that is mostly options, among which -Werror is no complaint.
func isCommand(line string) bool {
	const minOptions = 5
	options := strings.Count(line, " -") - strings.Count(line, " - ")
	return options >= minOptions && 2*options > strings.Count(line, " ")
}

var (
	// cutWord matches what is left of two words when a tool leaves out the middle of a text.
	cutWord    = regexp.MustCompile(`\S*\.\.\.[^.\s]\S*`)
	sourceFile = regexp.MustCompile(`[^\s"'\[(<]*[/\\]([\w.+-]+\.[a-z]{1,4}):\d+(:\d+)?`)
	// countedName matches a name such as HTTP2 or q15.c, which scrub would take for a counter.
	countedName   = regexp.MustCompile(`^[^\d/\\]*[A-Za-z_][A-Za-z]\d\d?([^\dA-Za-z/\\][^\d/\\]*)?$`)
	unitPattern   = regexp.MustCompile(`^(?i:[mnu]?s|secs?|seconds?|minutes?|hours?|bytes?|[kmg]i?b)\b`)
	numberPattern = regexp.MustCompile(`^([(\["']*(?:[\w.]+=)?)(-?\d{1,3})([)\]"',.;:!]*)$`)
)

// mask is scrub for a line of an extract. It keeps the name of a source file, and returns small numbers apart.
func (t *transcript) mask(line string) (masked string, numbers []string) {
	if len(t.test) > 4 {
		line = strings.ReplaceAll(line, t.test, anyTest)
	}
	if strings.Contains(line, "...") {
		line = cutWord.ReplaceAllString(line, "…")
	}
	words := strings.Fields(strings.TrimPrefix(line, "E "))
	if len(words) > maxLineWords {
		words = slices.Replace(words, maxLineWords/2, len(words)-maxLineWords/2, "…")
	}
	caseName := t.test[strings.LastIndexAny(t.test, "./: ")+1:]
	var out []string
	for i, word := range words {
		// The patterns below are slow, and each of them needs a digit.
		hasDigit := strings.ContainsAny(word, "0123456789")
		var match []string
		if hasDigit {
			match = numberPattern.FindStringSubmatch(word)
		}
		switch {
		case len(caseName) > 6 && strings.ContainsAny(caseName, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ") &&
			strings.Contains(word, caseName):
			word = anyTest
		case !hasDigit:
			word = scrubWord(word)
		case match != nil && len(numbers) < maxLineNumbers && isCode(words, i):
			word = match[1] + smallNumber + match[3]
			numbers = append(numbers, match[2])
		default:
			if word = sourceFile.ReplaceAllString(word, "$1"); !countedName.MatchString(word) {
				word = scrubWord(word)
			}
		}
		if n := len(out); n == 0 || !isPlaceholder(word) || !isPlaceholder(out[n-1]) {
			out = append(out, word)
		}
	}
	return strings.Join(out, " "), numbers
}

// isCode tells a number that may mean something from a measurement, a line number or part of a date.
func isCode(words []string, i int) bool {
	if i+1 < len(words) && unitPattern.MatchString(words[i+1]) {
		return false
	}
	return i == 0 || !strings.EqualFold(words[i-1], "line") && !slices.Contains(calendarWords, words[i-1])
}

var placeholders = strings.NewReplacer(anyTest, "", "<path>", "", "<url>", "", "<temp>", "", "<address>", "")

// wordsOf returns the words of three letters or more, in lower case.
func wordsOf(text string) []string {
	// A word and the gap after it usually take more than usualLength bytes.
	const usualLength = 6
	return slices.AppendSeq(make([]string, 0, len(text)/usualLength), eachWord(text))
}

// eachWord is wordsOf without the list.
func eachWord(text string) iter.Seq[string] {
	if strings.Contains(text, "<") {
		text = placeholders.Replace(text)
	}
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
			if len(word) >= 3 && !yield(word) {
				return
			}
		}
	}
}

// closestLine returns the index of the first line that has the most words of a title.
func closestLine(lines []string, title string) (best int) {
	words := wordsOf(title)
	most := 0
	for i, line := range lines {
		line = strings.ToLower(line)
		score := 0
		for _, word := range words {
			if strings.Contains(line, word) {
				score += 2
			}
		}
		// Source that is quoted above an error has the same words.
		if score > 0 && score >= most && severityOf(line) == marked {
			score++
		}
		if score > most {
			best, most = i, score
		}
	}
	return best
}

// OpenAt returns an output from a little before the line that its title quotes, and how many lines that leaves out.
func OpenAt(output, title string) (rest string, skipped int) {
	const context = 3
	lines := strings.Split(output, "\n")
	skipped = closestLine(lines, title) - context
	if skipped <= context {
		return output, 0
	}
	return strings.Join(lines[skipped:], "\n"), skipped
}
