package issuefacts

import (
	"regexp"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

const (
	// maxQuote is the length of a quote, in runes.
	maxQuote = 200
	// maxSentence is where, in bytes, a line without a full stop is cut.
	maxSentence = 2000
)

// section says where in an issue some words stand.
type section uint8

const (
	inTitle section = iota
	inReport
	inComment
)

// text is an issue cut into what people wrote and what they pasted.
type text struct {
	// sentences start with the title, which is one.
	sentences []sentence
	pastes    []paste
	builders  []KnownBuilder
	// flakeForm is the heading by which a form asks for a flaky test, if it does.
	flakeForm string
}

// paste is a block of code or of a program's output.
type paste struct {
	section section
	lines   []string
	// lead is the index of the sentence before it.
	lead  int
	field field
}

// origin is the post that a sentence is from.
type origin struct {
	section section
	post    int
	time    time.Time
	// field is the part of the report's form that it is in.
	field field
}

var (
	// outputStart knows the lines of a log that was pasted without a fence.
	outputStart = regexp.MustCompile(`^(?:\*{4,}|={4,}|--$|#? ?\||# (?:RUN|executed|error|note|\.-|\x60-)|` +
		`\+ |\$ |#\d+ +0x|==\d+==|\[ +(?:RUN|OK|FAILED|PASSED) +\]|\[\d+/\d+\]|` +
		`(?:--- )?(?:X?PASS|X?FAIL|FAILED|ERROR|UNRESOLVED|UNSUPPORTED|TIMEOUT|SKIP|RUN)[: ]|` +
		`(?:\w+ ){1,2}Tests \(\d+\):|\d+ (?:[\w-]+ )?tests?\b[\w ]*:$|Traceback \(|panic: |Stack dump:|` +
		`PLEASE submit|Exit Code:|Script:|Command Output|\S+:\d+:(?:\d+:)? |\S+: \S+:\d+: )`)
	tableRow    = regexp.MustCompile(`^\|.*\|$`)
	hiddenBlock = regexp.MustCompile(`(?s)<!--.*?-->|~~[^~\n]+~~`)
)

// templateWords are in the notices that bots ask people to copy into an issue.
var templateWords = []string{"are broken or flaky at HEAD", "PLEASE submit a bug report"}

func parseIssue(issue history.Issue, builders []KnownBuilder) *text {
	t := &text{builders: builders}
	t.sentences = append(t.sentences, t.newSentence(issue.Title, origin{section: inTitle}))
	for i, post := range issue.Posts {
		from := origin{section: inComment, post: i, time: post.Time}
		if i == 0 {
			from.section = inReport
		}
		// LLVM's bot repeats the whole report to each team that it notifies.
		if i == 0 || !strings.HasPrefix(post.Text, "@llvm/issue-subscribers-") {
			t.addPost(visible(post.Text), from)
		}
	}
	return t
}

// visible drops an issue template's hidden advice, and what its author struck out.
func visible(markdown string) string {
	if !strings.Contains(markdown, "<!--") && (!strings.Contains(markdown, "~~") || strings.Contains(markdown, "~~~")) {
		return markdown
	}
	return hiddenBlock.ReplaceAllString(markdown, "")
}

func (t *text) addPost(post string, from origin) {
	lines := strings.Split(post, "\n")
	for i := range lines {
		lines[i] = unquoted(lines[i], from.section)
	}
	for len(lines) > 0 {
		line := strings.TrimSpace(lines[0])
		used := 1
		asked, answer, isHeading := fieldOf(line)
		if isHeading {
			from.field = noField
		}
		switch fence := fenceOf(line); {
		case line == "":
		case asked != noField && from.section == inReport:
			from.field = t.addQuestion(line, answer, asked, from)
		case fence != "":
			used = 1 + count(lines[1:], func(line string) bool { return !strings.Contains(line, fence) })
			t.addPaste(lines[1:used], from)
			used = min(used+1, len(lines))
		case isOutput(line):
			used = outputLength(lines)
			t.addPaste(lines[:used], from)
		case from.field == testsField: // Each line is a name, whatever its full stops.
			t.sentences = append(t.sentences, t.newSentence(line, from))
		default:
			used = wrappedLength(lines)
			t.addProse(strings.Join(lines[:used], " "), from)
		}
		lines = lines[used:]
	}
}

// unquoted keeps what a report quotes from elsewhere. A comment only quotes what is already said.
func unquoted(line string, at section) string {
	if !strings.HasPrefix(line, ">") {
		return line
	}
	if at == inComment {
		return ""
	}
	return strings.TrimPrefix(line[1:], " ")
}

func fenceOf(line string) string {
	switch {
	case strings.Count(line, "```") == 1 && (strings.HasPrefix(line, "```") || strings.HasSuffix(line, "```")):
		return "```"
	case strings.HasPrefix(line, "~~~") && len(line) < 16:
		return "~~~"
	}
	return ""
}

func isOutput(line string) bool {
	return outputStart.MatchString(line[:min(len(line), 200)]) && !tableRow.MatchString(line)
}

// outputLength is the number of lines of an unfenced log. It goes on past a blank line if more of a log follows.
func outputLength(lines []string) int {
	for n := 1; n < len(lines); n++ {
		line := strings.TrimSpace(lines[n])
		afterBlank := strings.TrimSpace(lines[n-1]) == ""
		isProse := line != "" && (afterBlank || readsAsProse(line)) && lines[n][0] > ' ' && !isOutput(line)
		if isProse || fenceOf(line) != "" {
			return n
		}
	}
	return len(lines)
}

// readsAsProse knows a sentence that follows a log without a blank line.
func readsAsProse(line string) bool {
	return plain.IsUpper(line[0]) && strings.HasSuffix(line, ".") && strings.Count(line, " ") >= 4 &&
		!strings.ContainsAny(line, `:/\=`)
}

// wrappedLength is the number of lines that a mailer or an editor made of one.
func wrappedLength(lines []string) int {
	for n, next := range lines[1:] {
		line := lines[n]
		isFull := len(line) > 55 && strings.Count(line, " ") > 5 && !strings.HasSuffix(strings.TrimSpace(line), ":")
		startsWord := next != "" && (plain.IsLower(next[0]) || plain.IsUpper(next[0]))
		if !isFull || !startsWord || isOutput(next) || fenceOf(next) != "" {
			return n + 1
		}
	}
	return len(lines)
}

func (t *text) addPaste(lines []string, from origin) {
	lead := len(t.sentences) - 1
	t.pastes = append(t.pastes, paste{section: from.section, field: from.field, lines: lines, lead: lead})
}

func (t *text) addProse(paragraph string, from origin) {
	for paragraph != "" {
		end := sentenceEnd(paragraph)
		if words := strings.TrimSpace(paragraph[:end]); words != "" && !plain.ContainsAny(words, templateWords...) {
			t.sentences = append(t.sentences, t.newSentence(words, from))
		}
		paragraph = paragraph[end:]
	}
}

func sentenceEnd(paragraph string) int {
	for i := 1; i < len(paragraph); i++ {
		if paragraph[i] == ' ' && (i > maxSentence || strings.IndexByte(".!?", paragraph[i-1]) >= 0) &&
			!strings.HasSuffix(paragraph[:i], "e.g.") && !strings.HasSuffix(paragraph[:i], "i.e.") {
			return i
		}
	}
	return len(paragraph)
}

// quote returns a short stretch of a line around an offset.
func quote(line string, offset int) string {
	lead := ""
	if start := offset - maxQuote/3; start > 0 && len(line) > maxQuote {
		line = line[start:]
		lead = "…"
		if space := strings.IndexByte(line[:maxQuote/3], ' '); space >= 0 {
			line = line[space+1:]
		}
	}
	line = strings.ToValidUTF8(line[:min(len(line), 4*maxQuote)], "")
	return plain.Clip(lead+strings.Join(strings.Fields(plain.Line(line)), " "), maxQuote)
}

// count is the number of leading items that fit.
func count[T any](items []T, fits func(T) bool) int {
	for i, item := range items {
		if !fits(item) {
			return i
		}
	}
	return len(items)
}
