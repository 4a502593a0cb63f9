package issuefacts

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/text/plain"
)

// field is a part of an issue form, or of a bot's report, that asks for one kind of fact.
type field uint8

const (
	noField field = iota
	testsField
	buildersField
	platformsField
)

var (
	// heading is a line such as "### Platform", "**Platform**: Linux" or "Platforms: linux". Its groups are the
	// question, in one of three spellings, and any answer on that line.
	heading = regexp.MustCompile(`^(?:#{1,6} +(.+)|(?:[-*] )?\*\*([^*]{1,60})\*\*:?(.*)|` +
		`((?i:platforms?|(?:fail(?:ing|ed) |flaky )?tests?(?: names?)?)):(.+))$`)
	question = regexp.MustCompile(`(?i)^(?:which |failing |failed |flaky |flaking |affected )*` +
		`(test|job|builder|platform)(?:s|\(s\))?(?: names?)?(?: (?:is|are|were) (?:flaking|flaky|failing))?$`)
)

// fieldOf reads a heading. A field whose answer is on the same line ends with it.
func fieldOf(line string) (f field, answer string, isHeading bool) {
	if start := line[:min(len(line), 24)]; !strings.HasPrefix(line, "#") && !strings.ContainsAny(start, ":*") {
		return noField, "", false
	}
	match := heading.FindStringSubmatch(line)
	if match == nil {
		return noField, "", false
	}
	answer = strings.TrimSpace(match[3] + match[5])
	asked := question.FindStringSubmatch(strings.Trim(match[1]+match[2]+match[4], " *?:"))
	if asked == nil {
		return noField, answer, true
	}
	switch strings.ToLower(asked[1]) {
	case "test":
		return testsField, answer, true
	case "platform":
		return platformsField, answer, true
	}
	return buildersField, answer, true
}

// addQuestion adds a field's heading, and its answer if that is on the same line. It returns the next lines' field.
func (t *text) addQuestion(line, answer string, asked field, from origin) field {
	t.addProse(strings.TrimSuffix(line, answer), from)
	if asked == testsField && strings.Contains(strings.ToLower(strings.TrimSuffix(line, answer)), "flak") {
		t.flakeForm = line
	}
	if answer == "" {
		return asked
	}
	from.field = asked
	t.sentences = append(t.sentences, t.newSentence(answer, from))
	return noField
}

func (t *text) hasField(f field) bool {
	return slices.ContainsFunc(t.sentences, func(s sentence) bool { return s.field == f }) ||
		slices.ContainsFunc(t.pastes, func(p paste) bool { return p.field == f })
}

var (
	listMarker   = regexp.MustCompile(`^\s*(?:(?:[-*+]|\d+\.) +(?:\[[ xX]\] +)?)?`)
	markdownLink = regexp.MustCompile(`\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)*\)`)
	// aboutPrefix and aboutSuffix are what a title puts around a test's name.
	aboutPrefix = regexp.MustCompile(`(?i)^(?:\s*(?:\[(?:flak|fail)[\w /]*\]|flaky(?: test)? |` +
		`(?:e2e |test )?(?:flak|fail)\w*(?: tests?)?:|(?:\w+ ){0,2}suite[.:]|openshift-tests\.|\[It\]):?)+\s*`)
	aboutSuffix = regexp.MustCompile(
		`(?i)(?: +(?:test|is|are))* +(?:flak\w+|fail(?:s|ing|ed))\b[^\[\]]*$|\s*\{[^{}]*\}$`)
	tagged = regexp.MustCompile(`^\[(?:(?:sig|bz)-[^\]]+|k8s\.io|Jira:[^\]]+)\](?: ?\[[^\]]+\])* \S+ \S+ \S`)
)

// bare returns a line without the Markdown around the name of a test.
func bare(line string) string {
	if strings.Contains(line, "](") {
		line = markdownLink.ReplaceAllString(line, "$1")
	}
	line = line[len(listMarker.FindString(line)):]
	for _, escaped := range []string{`\[`, `\]`, `\_`} {
		line = strings.ReplaceAll(line, escaped, escaped[1:])
	}
	return strings.Trim(line, " \t`*\"")
}

// taggedName returns the name of a test of Kubernetes or OpenShift that is all of a line, or of a title's subject.
// Such a name is a sentence that starts with a tag, as in "[sig-node] Pods should start [Serial]".
func taggedName(line string, isAnswer bool) string {
	if !plain.ContainsAny(line, "[sig-", "[bz-", "[k8s.io", "[Jira:") {
		return ""
	}
	name := strings.Trim(aboutPrefix.ReplaceAllString(bare(line), ""), "`\"")
	if !isAnswer {
		// The name itself may say what should fail.
		if end := aboutSuffix.FindStringIndex(name); end != nil && !strings.HasSuffix(name[:end[0]], " should") {
			name = strings.TrimRight(name[:end[0]], "`\"")
		}
	}
	isSentence := isAnswer || strings.Contains(name, " should ") || strings.HasSuffix(name, "]")
	if !isSentence || !tagged.MatchString(name) || len(name) > maxResultLine {
		return ""
	}
	return name
}

var (
	// oneName is a word that ordinary text has no use for.
	oneName = regexp.MustCompile(`^[\w@][\w.:/\\#=@+-]*(?:\w[_/\\]|\w::|\w\.|[a-z][A-Z]|-\w+-)[\w.:/\\#=@+-]*\w$`)
	// botTitle is "roachtest: kv/splits failed", or Mozilla's "Intermittent dom/test_a.html | message".
	botTitle = regexp.MustCompile(`^[\w/.-]+: (\S+) failed(?:$| on | \[)|` +
		`^(?:(?:High frequency|Frequent) )?(?:[Ii]ntermittent|Perma\w*) (?:\S+ ){0,3}?(?:TEST-UNEXPECTED-\w+ \| )?` +
		`([\w/-]+/[\w/.-]+|[\w-]+\.\w+) \| `)
)

// addAnswer adds the test that a line of a form's field is all of, and reports whether there is one.
func (l *testList) addAnswer(line string) bool {
	name := taggedName(line, true)
	if word := bare(line); name == "" && oneName.MatchString(word) && !strings.Contains(word, "://") {
		name = word
	}
	if name != "" {
		l.add(name, quote(line, 0))
	}
	return name != ""
}

func (x *testSearch) addPastedAnswers(p *paste) {
	if p.field == testsField && x.testsAreTopic {
		for _, line := range p.lines {
			x.addAnswer(line)
		}
	}
}

// addFromBotTitle adds the test in a title whose form leaves no doubt, whatever its name looks like.
func (l *testList) addFromBotTitle(title *sentence, hasTestLabel bool) {
	match := botTitle.FindStringSubmatch(title.text)
	switch {
	case match == nil:
	case match[2] != "":
		l.add(match[2], quote(title.text, 0))
	case hasTestLabel && oneName.MatchString(match[1]):
		l.add(match[1], quote(title.text, 0))
	}
}

var (
	// methodOfClass is unittest's and JUnit 4's "method (module.Class)".
	methodOfClass = regexp.MustCompile(`^(\w+)(\[[^\]\s]*\])? ?\(((?:[\w$]+\.)*[A-Z_][\w$]*(?:\.\w+)?)\)`)
	// classAndMethod is Elasticsearch's "Class method {parameters}".
	classAndMethod = regexp.MustCompile(`^((?:\w+\.)*[A-Z]\w*(?:Tests?|IT|TestCase))(?: >)? ` +
		`(test(?:[A-Z_\d]\w*(?: \{[^{}]*\})?| \{[^{}]*\}))`)
	parameters = regexp.MustCompile(`^\[[^\]\s]+\](?:$|[^(])`)
)

// compoundName returns the name that starts at token i and takes in the next ones, and where in the text it ends.
func (s *sentence) compoundName(i int) (name string, end int) {
	start := s.tokens[i].offset
	rest := s.text[start:]
	after := strings.TrimPrefix(rest, s.tokens[i].text)
	switch {
	case strings.HasPrefix(after, "(") || strings.HasPrefix(after, " (") || strings.HasPrefix(after, "["):
		match := methodOfClass.FindStringSubmatch(rest)
		if match == nil || !isMethodOfTestClass(match[1], match[3]) {
			return "", 0
		}
		class := strings.TrimPrefix(strings.TrimSuffix(match[3], "."+match[1]), "__main__.")
		return class + "." + match[1] + match[2], start + len(match[0])
	case strings.HasPrefix(after, " test") || strings.HasPrefix(after, " > test"):
		if match := classAndMethod.FindStringSubmatch(rest); match != nil {
			return match[1] + "." + match[2], start + len(match[0])
		}
	}
	return "", 0
}

// isMethodOfTestClass tells "test_a (Stream)" and "reads(io.StreamTest)" from "test_a (Linux)" and "open(File)".
func isMethodOfTestClass(method, class string) bool {
	isTestClass := strings.Contains(class, "Test") || strings.HasSuffix(class, "IT")
	if strings.HasPrefix(method, "test") && len(method) > len("tests") {
		return isTestClass || strings.Contains(class, ".") && !testname.IsFile(class)
	}
	return isTestClass && strings.Contains(class, ".") && strings.ToLower(method[:1]) == method[:1] &&
		wordClasses[method] == 0 && !strings.HasPrefix(class[strings.LastIndexByte(class, '.'):], ".test")
}

// withParameters returns a name with the "[…]" that follows it in the text, as pytest has it.
func (s *sentence) withParameters(i int, name string) string {
	after := strings.TrimPrefix(s.text[s.tokens[i].offset:], s.tokens[i].text)
	if strings.HasPrefix(after, "[") && parameters.MatchString(after) {
		return name + after[:strings.IndexByte(after, ']')+1]
	}
	return name
}
