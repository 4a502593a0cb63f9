package issuefacts

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/testname"
)

// resultLine is a runner's way to say that one test failed. The pattern's groups make the name.
type resultLine struct {
	// hint must be in the line, which spares most lines the pattern.
	hint    string
	pattern *regexp.Regexp
	name    string
}

var resultLines = []resultLine{
	{": LLDB (", regexp.MustCompile(`\b(?:FAIL|ERROR|XPASS): LLDB \(.*\) :: (\w+) \((\w+\.\w+)`), "$2.$1"},
	{" :: ", regexp.MustCompile(`\b(?:FAIL|XPASS|UNRESOLVED|TIMEOUT|FLAKYPASS): (\S.*? :: .*?\S)` +
		`(?: \(\d+ of \d+.*)?$`), "$1"},
	{"TEST '", regexp.MustCompile(`TEST '(.+ :: .+)' FAILED`), "$1"},
	{"FAILED", regexp.MustCompile(`\[ +FAILED +\] ([\w/]+\.[\w/]+)`), "$1"},
	{"--gtest_filter=", regexp.MustCompile(`--gtest_filter=([\w/]+\.[\w/]+)(?:\s|$)`), "$1"},
	{"--- FAIL", regexp.MustCompile(`--- FAIL: (\S+)`), "$1"},
	{".py::", regexp.MustCompile(`(?:FAILED|ERROR|RERUN) (\S+\.py::\S+)|` +
		`(\S+\.py::\S+) (?:FAILED|ERROR|RERUN)`), "$1$2"},
	{": test", regexp.MustCompile(`^(?:FAIL|ERROR): test\w+ \(([\w.]+\.[A-Z_]\w*\.test\w+)\)`), "$1"},
	{": test", regexp.MustCompile(`^(?:FAIL|ERROR): (test\w+) \(([\w.]+)\)`), "$2.$1"},
	{"test_", regexp.MustCompile(`(?:^test |\] )(test_[\w.]+) (?:failed|crashed|timed out|worker non-zero)`), "$1"},
	{" - ", regexp.MustCompile(`^\d+ - (\S+) \((?:Failed|Timeout|SEGFAULT|ILLEGAL|\w+ aborted)\)`), "$1"},
	{" stdout ----", regexp.MustCompile(`---- (?:\[[\w-]+\] )?(\S+) stdout ----`), "$1"},
	{" ... FAILED", regexp.MustCompile(`\btest (?:\[[\w-]+\] )?(\S+) \.\.\. FAILED`), "$1"},
	{"not ok ", regexp.MustCompile(`\bnot ok \d+ (?:- )?(\S*[/_.]\S*\w)(?: #.*)?$`), "$1"},
	{"TEST-UNEXPECTED-", regexp.MustCompile(`TEST-UNEXPECTED-\w+ \| ([\w/.-]+\.\w+) \|`), "$1"},
	{" FAILED", regexp.MustCompile(`^([\w.]+) > (\w+)(?:\(\))? FAILED$`), "$1.$2"},
	{"<<< ", regexp.MustCompile(`(\w+\([\w.$]+\)|[\w$]+(?:\.[\w$]+)+) +(?:-- )?Time elapsed.*<<< ` +
		`(?:FAILURE|ERROR)`), "$1"},
}

var (
	// listHeading is above a closing list of tests, from lit or regrtest.
	listHeading = regexp.MustCompile(`(?:^|\s)((?:[A-Z]\w+ ){1,2})Tests(?: \(\d+\))?:$|^\d+ (.*\btests?\b.*):$`)
	listsFailed = regexp.MustCompile(`^(?:Fail|Unresolved|Timed Out|Unexpected|Flaky)|failed|altered|re-run`)
	listedLit   = regexp.MustCompile(`^(?:(?:[A-Z][a-z]{2} +\d+ )?\[?\d[\d:.TZ -]{7,}\]? +|[\w.-]+> )?[-*|\s]*` +
		`([A-Za-z][\w+. -]* :: \S.*)$`)
	listedNames = regexp.MustCompile(`^test[\w.]+(?: +test[\w.]+)*$`)
	caseStarted = regexp.MustCompile(`\[ RUN +\] (\S+)`)
)

// reported yields each test that a pasted log says has failed, with its line.
func (p paste) reported(found func(name, line string)) {
	// A list without a heading is one that its reporter cut out of the failed tests.
	listIsOfFailures := true
	running, runningLine := "", ""
	for _, line := range p.lines {
		if line = strings.TrimSpace(line); len(line) > maxResultLine || strings.HasPrefix(line, "# |") {
			continue
		}
		if start := submatch(line, "[ RUN", caseStarted); start != nil {
			running, runningLine = start[1], line
		} else if running != "" && strings.Contains(line, "] "+running) {
			running = ""
		}
		if heading := submatch(line, "est", listHeading); heading != nil {
			listIsOfFailures = listsFailed.MatchString(heading[1] + heading[2])
		} else if name := failedIn(line); name != "" {
			found(name, line)
		} else if listIsOfFailures {
			for _, name := range listedIn(line) {
				found(name, line)
			}
		}
	}
	if running != "" { // it never ended
		found(running, runningLine)
	}
}

const maxResultLine = 1000

func (p paste) showsResult() bool {
	return slices.ContainsFunc(p.lines, func(line string) bool {
		return len(line) <= maxResultLine && failedIn(strings.TrimSpace(line)) != ""
	})
}

func submatch(line, hint string, pattern *regexp.Regexp) []string {
	if !strings.Contains(line, hint) {
		return nil
	}
	return pattern.FindStringSubmatch(line)
}

func failedIn(line string) string {
	for _, form := range resultLines {
		if !strings.Contains(line, form.hint) {
			continue
		}
		if match := form.pattern.FindStringSubmatchIndex(line); match != nil {
			name := string(form.pattern.ExpandString(nil, form.name, line, match))
			if testname.IsFile(name) { // Rust writes the path as Windows does.
				name = strings.ReplaceAll(name, `\`, "/")
			}
			return name
		}
	}
	return ""
}

func listedIn(line string) []string {
	// Fortran declares its variables with "::" too, but their names hold no dot or slash.
	if lit := submatch(line, " :: ", listedLit); lit != nil {
		if path := withoutSuite(lit[1]); strings.ContainsAny(path, "./") && !strings.ContainsAny(path, " =(") {
			return lit[1:]
		}
	}
	if strings.HasPrefix(line, "test_") && listedNames.MatchString(line) {
		return strings.Fields(line)
	}
	return nil
}
