package signature

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flakeboard/internal/text/plain"
)

// nativeCrash knows a crash by its innermost functions or, without symbols, by tool and ending.
func nativeCrash(t *transcript) (finding, bool) {
	ending := t.crashEnding()
	if ending == "" && !isCrashBanner(t.text) {
		return finding{}, false
	}
	s, _ := readStack(t.lines)
	if culprits := s.culprits(); culprits != nil {
		return crashIn(culprits), true
	}
	// A program that aborts has usually said why.
	if ending == abortSignal && len(s) == 0 {
		if said, ok := otherMessage(t); ok && !said.weak {
			return said, true
		}
	}
	return t.crashWithoutSymbols(ending, s), true
}

func crashIn(culprits []string) finding {
	return finding{title: "Crash in " + shortName(culprits[0], "::"), details: culprits}
}

func (t *transcript) crashWithoutSymbols(ending string, s stack) finding {
	found := finding{title: "Crash", weak: true}
	if tool := t.crashedTool(s); tool != "" {
		found.title += " of " + tool
	} else {
		found.details = []string{t.test}
	}
	if ending != "" {
		found.title += ": " + ending
	}
	return found
}

func isCrashBanner(text string) bool {
	return plain.ContainsAny(text, "Stack dump:", "Stack dump without symbol names", "PLEASE submit a bug report")
}

var uncaughtPattern = regexp.MustCompile(
	`(?:after throwing an instance of '|uncaught exception of type )([\w:]+\w)(?:'|: (.*))?`)

func uncaughtException(t *transcript) (finding, bool) {
	match, i := t.find("terminat", uncaughtPattern)
	if match == nil {
		return finding{}, false
	}
	what, ok := strings.CutPrefix(t.line(i+1), "what():")
	if !ok {
		what = match[2]
	}
	return t.located(withMessage("Uncaught "+strings.ReplaceAll(match[1], "__1::", ""), t.scrub(what))), true
}

const abortSignal = "SIGABRT"

// fatalSignal is a signal that ends a process, as exit codes and shells tell of it.
type fatalSignal struct {
	number      int
	name, words string
}

var fatalSignals = []fatalSignal{
	{11, "SIGSEGV", "Segmentation fault"},
	{6, abortSignal, "Aborted"},
	{6, abortSignal, "Abort trap"},
	{7, "SIGBUS", "Bus error"},
	{4, "SIGILL", "Illegal instruction"},
	{8, "SIGFPE", "Floating point exception"},
	{5, "SIGTRAP", "Trace/breakpoint trap"},
	{9, "SIGKILL", "Killed"},
}

var windowsExceptions = map[uint32]string{
	0x80000003: "breakpoint",
	0xC0000005: "access violation",
	0xC000001D: "illegal instruction",
	0xC0000094: "division by zero",
	0xC00000FD: "stack overflow",
	0xC0000135: "DLL not found",
	0xC0000142: "DLL failed to start",
	0xC0000374: "heap corruption",
	0xC0000409: "fail-fast exception",
}

var exitPrefixes = []string{
	"Exit Code: ", "# error: command failed with exit status: ", "error: command failed with exit status: ",
}

// exitStatus reads the runner's line about a command's exit. The ending is empty for an ordinary exit code.
func exitStatus(line string) (ending string, ok bool) {
	for _, prefix := range exitPrefixes {
		if code, ok := strings.CutPrefix(line, prefix); ok {
			return endingOf(code), true
		}
	}
	return "", false
}

// endingOf names the signal or Windows exception behind an exit code in any base or sign.
func endingOf(code string) string {
	n, err := strconv.ParseInt(code, 0, 64)
	if err != nil {
		return ""
	}
	const shellOffset = 128
	for _, signal := range fatalSignals {
		if n == int64(-signal.number) || n == int64(shellOffset+signal.number) {
			return signal.name
		}
	}
	status := uint32(n)
	if name, ok := windowsExceptions[status]; ok {
		return fmt.Sprintf("%s (0x%08X)", name, status)
	}
	if status>>24 == 0xC0 || status>>24 == 0xE0 {
		return fmt.Sprintf("exception 0x%08X", status)
	}
	return ""
}

var exceptionPattern = regexp.MustCompile(`(?:Exception Code:|exception with code) (0x[0-9A-Fa-f]{8})`)

// crashEnding prefers the program's own word, since a driver or a shell may exit in another way.
func (t *transcript) crashEnding() string {
	if match, _ := t.find("xception", exceptionPattern); match != nil {
		return cmp.Or(endingOf(match[1]), "exception 0x"+strings.ToUpper(match[1][2:]))
	}
	if t.ending != "" {
		return t.ending
	}
	for _, signal := range fatalSignals {
		if t.mentions(signal.words) && slices.ContainsFunc(t.lines, signal.reportedBy) {
			return signal.name
		}
	}
	return ""
}

// reportedBy tells a shell's or a driver's report from a sentence that has the same words.
func (s fatalSignal) reportedBy(line string) bool {
	before, after, ok := strings.Cut(line, s.words)
	if !ok {
		return false
	}
	alone := before == "" && (after == "" || strings.HasPrefix(strings.TrimLeft(after, " :0123456789"), "(core dumped)") ||
		strings.Trim(after, ": 0123456789") == "")
	return alone || plain.ContainsAny(before, ": line ", "unable to execute command: ", "Fatal Python error: ")
}

// crashedTool names the program that crashed, from the surest sign that there is.
func (t *transcript) crashedTool(s stack) string {
	for _, f := range s {
		if strings.HasSuffix(strings.ToLower(f.module), ".exe") {
			return toolName(f.module)
		}
	}
	for _, line := range t.lines {
		if _, command, ok := strings.Cut(line, "Program arguments: "); ok {
			return programOf(command)
		}
	}
	for _, f := range s.own() {
		if f.module != "" {
			return toolName(f.module)
		}
	}
	return t.tool
}

// programOf names the program that a command line runs, past wrappers such as "env A=1 not".
func programOf(command string) string {
	for command != "" {
		var word string
		if quote := command[:1]; quote == `"` || quote == "'" {
			word, command, _ = strings.Cut(command[1:], quote)
			command = strings.TrimLeft(command, " ")
		} else {
			word, command = cutField(command)
		}
		if tool := toolName(word); tool != "env" && tool != "not" && !strings.Contains(word, "=") &&
			!strings.HasPrefix(word, "-") {
			return tool
		}
	}
	return ""
}

// toolName drops a program's folder, extension and version: clang-21 and CLANG.EXE are one tool.
func toolName(path string) string {
	name, _, _ := strings.Cut(strings.ToLower(baseName(path)), ".")
	if stem := strings.TrimRight(name, "0123456789"); strings.HasSuffix(stem, "-") {
		name = strings.TrimSuffix(stem, "-")
	}
	return scrubValues(name)
}
