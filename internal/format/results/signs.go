package results

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// signs watches the lines of a log that belong to no run, for failures that no test accounts for.
type signs struct {
	problems []string
	// exits may each be the doing of a run that failed. Those began at failedRuns.
	exits      []exitSign
	failedRuns []int
	// runStart is the line at which the last run began, and stepStart that of the CI's present step.
	runStart, stepStart int
	// runEnd is the last line that a run took.
	runEnd int
	// buildDepth is that of the last build tool to fail since then, plus one. Those that called it fail too.
	buildDepth int
	// stepsLeft is what ninja's last progress line had yet to finish.
	stepsLeft int
	// afterNotice means that the last line announced a traceback that fails nothing.
	afterNotice bool
	// endsInDots means that the last line is like the progress of `pytest -q`.
	endsInDots bool
	// inProve means that prove has run a file, and has yet to give its result.
	inProve bool
}

// exitSign is a tool's report that a command failed. That ran between the lines first and last.
type exitSign struct {
	tool, problem string
	first, last   int
}

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(patterns, "|") + `)`)
}

var (
	failureSign = anyOf(
		// Compilers and linkers.
		`.*\S(?::\d+|\(\d+(?:,\d+)?\)) ?: (?:fatal error|error|fatal)\b`, `[\w./\\+-]+ ?: (?:fatal )?error(?: \w+)?: `,
		`(?:vet: )?\S+\.go:\d+:\d+: `, `.*: undefined reference to `, `error\[E\d+\]`, `error: could not compile`,
		`CMake Error`, `\[ERROR\] COMPILATION ERROR`,
		// Sanitizers, crashes and signals.
		`(?:==\d+== ?)?(?:ERROR|WARNING|SUMMARY): \w+Sanitizer`, `==\d+== ERROR SUMMARY: [1-9]`, `Fatal Python error`,
		`panic: `, `fatal error: `, `terminate called `, `Node\.js v\d`,
		`(?:.*: line \d+: +\d+ )?`+
			`(?:Segmentation fault|Aborted|Killed|Terminated|Bus error|Illegal instruction)(?:$|:|  | \()`,
		`process killed by signal`, `The operation was canceled`, `ninja: build stopped: interrupted`,
		// Runners that never got to their tests, or found fault with them afterwards.
		`ERROR: (?:usage|file or directory not found|not found):`, `ImportError while loading conftest`, `Exit: `,
		`.*, skipping remaining tests$`, `Could not find '.*'$`,
		`INTERNALERROR>`, `No tests were found`, `\d+ error(?:\(s\) in tests|s, exiting)`, `Coverage failure`,
		`FAILED--Further testing stopped`, `Bail out!`, `  (?:Non-zero wait status|Parse errors): `,
		// The failures of runners that we do not read.
		`FAILED \((?:failures|errors)=`, ` *(?:Tests|Test Suites):? +[1-9]\d* failed`, `  [1-9]\d* failing$`,
		`ℹ fail [1-9]`, `\d+ examples?, [1-9]\d* failures?`, `Failed tests:$`,
	)
	// Setting up a job prints such lines all the time, and survives them.
	laterFailureSign = anyOf(
		`(?:  \+ Exception Group )?Traceback \(most recent call last\)`, `error: `, `(?:ERROR|FAIL|FAILED|FATAL)(?:: |$)`,
		`\S+: (?:line )?\d+: .*: (?:No such file or directory|(?:command )?not found|Permission denied)$`,
	)
	// The first group is the code, where the tool gives one.
	exitCodeSign = anyOf(
		`(?:(?:Error: )?Process completed|program finished|error Command failed|Exited) `+
			`with (?:code )?exit (?:code|status) (-?\d+)`,
		`ERROR: (?:Job failed|script returned|failed to solve).* exit (?:code|status):? (\d+)`,
		`.{0,12}(?:The command .*|Bash |Cmd\.exe |PowerShell )exited with (?:status |code )?'?(-?\d+)`,
		`exit status (\d+)$`, `npm (?:ERR!|error) code (\d+)`, `[\w.-]+: exit (-?\d+) \(`,
		`Result: FAIL$`, `BUILD FAILED`, `\[INFO\] BUILD FAILURE`, `Errors while running CTest`,
	)
	makeSign = regexp.MustCompile(`^[\w-]*make(?:\.exe)?(?:\[(\d+)\])?: \*\*\* (?:\[(?:.*: )?(.*)\] Error (\d+)$)?`)
	// testTarget is a target of make or ninja that may run tests, and builtFile one that does not.
	testTarget = regexp.MustCompile(`(?i)test|check|spec|unit|e2e|integ|cover|verify|regress|\b(?:lit|ci|all|run)\b`)
	builtFile  = regexp.MustCompile(`\.(?:o|obj|a|so|lib|dll|exe)(?: |$)`)
)

// signStarts and signWords spare nearly every line of a build the patterns above.
var (
	signStarts = []string{
		"==", "ERROR", "WARNING: ", "SUMMARY: ", "Fatal ", "panic: ", "fatal ", "terminate ", "Node.js", "Segm", "Abort",
		"Killed", "Termin", "Bus ", "Illegal ", "proc", "prog", "Process ", "The ", "ImportError", "Exit", "INTERNAL",
		"No ", "Coverage ", "FAIL", "FATAL", "Bail ", "  Non-zero", "  Parse ", "Test", "ℹ ", "Traceback", "  + Exc", "error",
		"exit ", "npm ", "Result: ", "BUILD ", "[INFO] BUILD", "[ERROR] COMP", "Errors ", "CMake Error", "ninja: ", "Too ",
		"command ", "Cancelling ", "Could not ", "Failed ",
	}
	signWords = []string{
		" error", " fail", " exit", ": ***", ": fatal", ".go:", ": undefined ", ": line ", ": not found", ", skipping ",
	}
)

func (s *signs) startRun(line int) {
	s.runStart = line
	s.buildDepth = 0
	s.endsInDots = false
}

func (s *signs) noteFailedRun() { s.failedRuns = append(s.failedRuns, s.runStart) }

func (s *signs) read(line []byte, number int) {
	if progress, ok := cutPrefix(line, "["); ok && hasShape(progress, "0") {
		done, rest, _ := cutNumber(progress)
		total, _, _ := cutNumber(rest[min(1, len(rest)):])
		s.stepsLeft = total - done
		return
	}
	line, _ = cutPrefix(line[:min(len(line), 1000)], "##[error]")
	s.inProve = s.inProve && !hasAnyPrefix(line, "Result: ")
	afterNotice := s.afterNotice
	s.endsInDots = s.runStart > 0 && hasAnyPrefix(line, ".") && isPytestLetters(line)
	s.afterNotice = hasAnyPrefix(line, "Exception ignored", "Exception in ", "--- Logging error", "Error in atexit")
	switch {
	case hasAnyPrefix(line, "##[group]Run "):
		s.stepStart = number
	case !hasAnyPrefix(line, signStarts...) && !containsAny(line, signWords...):
	case s.readBuildTool(line, number), s.readExit(line, number):
	case bytes.Contains(line, []byte(": warning: ")) || bytes.Contains(line, []byte(": note: ")):
	case failureSign.Match(line), containsAny(line, timeLimitMarks...),
		s.runStart > 0 && !afterNotice && laterFailureSign.Match(line):
		s.problem(line)
	}
}

func (s *signs) problem(line []byte) {
	s.problems = addProblems(s.problems, "outside any test, the log has "+quote(line))
}

// unfinished notes a few lines of a run that are too little to make a step of.
func (s *signs) unfinished(runner string) {
	s.problems = addProblems(s.problems, "a run of "+runner+" began and did not end")
}

func (s *signs) readExit(line []byte, number int) bool {
	match := exitCodeSign.FindSubmatch(line)
	if match == nil {
		return false
	}
	switch code := string(bytes.Join(match[1:], nil)); {
	case code == "0":
	case code == "" || isCodeOfFailedTests(code):
		s.addExit(string(line[:min(len(line), 6)]), line, number)
	default:
		s.problem(line)
	}
	return true
}

// readBuildTool reads the failures of make and ninja.
func (s *signs) readBuildTool(line []byte, number int) bool {
	if string(line) == "ninja: build stopped: subcommand failed." {
		if s.buildDepth = 2; s.stepsLeft > 1 {
			s.problems = addProblems(s.problems, "ninja stopped with "+plain.Count(s.stepsLeft-1, "step")+" still to run")
		}
		s.stepsLeft = 0
		return true
	}
	if target, ok := cutPrefix(line, "FAILED: "); ok {
		// Unless a command has the console, ninja prints its output after this line.
		s.failTarget(target, 0, line, number+3)
		s.buildDepth = 0
		return true
	}
	match := makeSign.FindSubmatch(line)
	switch {
	case match == nil:
		return false
	case bytes.Contains(line, []byte("Waiting for unfinished jobs")):
	case !isCodeOfFailedTests(string(match[3])):
		s.problem(line)
	default:
		depth, _, _ := cutNumber(match[1])
		s.failTarget(match[2], depth, line, number)
		s.buildDepth = depth + 1
	}
	return true
}

func (s *signs) failTarget(target []byte, depth int, line []byte, last int) {
	switch {
	case depth+1 < s.buildDepth:
	// A target with any name has run tests if make reports it straight after their last line.
	case (testTarget.Match(target) || s.runEnd > 0 && s.runEnd == last-1) && !builtFile.Match(target):
		s.addExit("build", line, last)
	default:
		s.problem(line)
	}
}

func (s *signs) addExit(tool string, line []byte, last int) {
	if len(s.exits) < maxRuns {
		s.exits = append(s.exits, exitSign{tool, "no failed test explains " + quote(line), s.stepStart, last})
	}
}

// settle returns the problems. For each tool, a run that failed explains one exit.
func (s *signs) settle() []string {
	if s.endsInDots {
		s.unfinished("pytest")
	}
	if s.inProve {
		s.unfinished("prove")
	}
	slices.Sort(s.failedRuns)
	used := map[string]int{}
	for _, exit := range s.exits {
		first, _ := slices.BinarySearch(s.failedRuns, exit.first)
		if next := max(first, used[exit.tool]); next < len(s.failedRuns) && s.failedRuns[next] <= exit.last {
			used[exit.tool] = next + 1
		} else {
			s.problems = addProblems(s.problems, exit.problem)
		}
	}
	return s.problems
}

// isCodeOfFailedTests knows those of most runners, of make and regrtest, Bazel, ctest, nextest and cargo.
func isCodeOfFailedTests(code string) bool {
	return slices.Contains([]string{"1", "2", "3", "8", "100", "101"}, code)
}

// ExitProblem words why failed tests do not explain the exit code of the command that ran them. It is empty if they do.
func ExitProblem(code int, steps []history.Step) string {
	failed := 0
	for _, step := range steps {
		for _, failure := range step.Failures {
			if failure.FailsTheRun() {
				failed++
			}
		}
	}
	// Some runners exit with the number of their failures.
	if code == 0 || failed > 0 && (code == failed || isCodeOfFailedTests(fmt.Sprint(code))) {
		return ""
	}
	return fmt.Sprintf("no failed test explains the exit code %d", code)
}
