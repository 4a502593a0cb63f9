package sample

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	trackerURL     = "https://example.org/kiln"
	timeoutSeconds = 600
)

// shell writes what lit's internal shell shows of one failed test.
type shell struct {
	strings.Builder
	on     *builder
	test   test
	random *rand.Rand
	// drift moves line numbers as the source changes.
	drift int
}

// output is what lit prints between a failure's rules of stars. Its addresses,
// temporary names and line numbers vary as they do on a real farm.
func (f *Farm) output(b *build, x failure) string {
	if x.retried {
		return ""
	}
	s := &shell{on: b.builder, test: f.tests.all[x.test], drift: b.commit / 200}
	s.random = f.random(forOutput, b.index*len(f.tests.all)+int(x.test))
	s.Grow(f.options.OutputBytes + 2048)
	status := s.exitStatus(x.mode.form)
	fmt.Fprintf(s, "Exit Code: %s\n", status)
	if x.mode.form == hang {
		fmt.Fprintf(s, "Timeout: Reached timeout of %d seconds\n", timeoutSeconds)
	}
	s.WriteString("\nCommand Output (stdout):\n--\n")
	line := 1
	for ; s.Len() < f.options.OutputBytes; line++ {
		seed := s.random.Uint32()
		s.command(line, fmt.Sprintf("--seed=%d -o %s", seed, s.path(fmt.Sprintf("tmp/%016x.o", s.random.Uint64()))))
	}
	s.command(line, "-o -")
	s.writeError(x.mode)
	fmt.Fprintf(s, "# error: command failed with exit status: %s\n", status)
	if x.mode.form == hang {
		s.WriteString("# error: command reached timeout: True\n")
	}
	s.WriteString("\n--\n")
	return s.String()
}

func (s *shell) exitStatus(shown form) string {
	switch onWindows := s.on.os == windows; {
	case shown == crash && onWindows:
		return "3221225477"
	case shown == crash:
		return "-11"
	case shown == assertion && onWindows:
		return "2147483651"
	case shown == assertion:
		return "-6"
	case shown == hang && !onWindows:
		return "-9"
	}
	return "1"
}

// path places a file in the builder's folder on its worker.
func (s *shell) path(relative string) string {
	if s.on.os == windows {
		return `C:\worker\` + s.on.name + `\` + strings.ReplaceAll(relative, "/", `\`)
	}
	return "/srv/worker/" + s.on.name + "/" + relative
}

func (s *shell) source() string { return s.path("kiln/" + s.test.source()) }

func (s *shell) tool() string {
	if s.on.os == windows {
		return s.path("build/bin/" + s.test.suite.tool + ".exe")
	}
	return s.path("build/bin/" + s.test.suite.tool)
}

func (s *shell) command(line int, flags string) {
	command := s.tool() + " " + flags + " " + s.source()
	fmt.Fprintf(s, "# RUN: at line %d\n%s | FileCheck %s\n# executed command: %s\n", line, command, s.source(), command)
}

// stderr writes one line of a command's standard error.
func (s *shell) stderr(format string, args ...any) {
	s.WriteString("# | ")
	fmt.Fprintf(s, format, args...)
	s.WriteByte('\n')
}

func (s *shell) writeError(shown failureMode) {
	if shown.form == noOutput || shown.form == hang {
		return
	}
	if shown.form == varying {
		shown = drawFailureMode(s.random, []form{message})
	}
	if shown.form == mismatch {
		fmt.Fprintf(s, "# executed command: FileCheck %s\n", s.source())
	}
	s.WriteString("# .---command stderr------------\n")
	switch shown.form {
	case mismatch:
		s.mismatch(shown.text)
	case assertion:
		s.assertion(shown)
		s.stackDump(shown.function, "0x80000003")
	case crash:
		s.stackDump(shown.function, "0xC0000005")
	case useAfterFree:
		s.useAfterFree(shown.function)
	default:
		file := s.path(fmt.Sprintf("tmp/lit-%06x", s.random.IntN(1<<24)))
		s.stderr("%s: error: %s: %s", s.test.suite.tool, file, shown.text)
	}
	s.WriteString("# `-----------------------------\n")
}

func (s *shell) mismatch(expected string) {
	s.stderr("%s:%d:10: error: CHECK: expected string not found in input", s.source(), 12+len(expected))
	s.stderr("; CHECK: %s", expected)
	s.stderr("         ^")
	s.stderr("<stdin>:%d:1: note: scanning from here", 1+s.random.IntN(90))
	s.stderr("%s.%s:", pick(s.random, topics), pick(s.random, aspects))
	s.stderr("^")
	s.stderr("")
	s.stderr("Input file: <stdin>")
	s.stderr("Check file: %s", s.source())
}

// place is the file and line of one of Kiln's functions.
func (s *shell) place(function string) (file string, line int) {
	class, _, _ := strings.Cut(function, "::")
	return s.path("kiln/lib/" + class + ".cpp"), 17*len(function) + s.drift
}

func (s *shell) assertion(shown failureMode) {
	file, line := s.place(shown.function)
	switch s.on.os {
	case windows:
		s.stderr("Assertion failed: %s, file %s, line %d", shown.text, file, line)
	case macOS:
		class, method, _ := strings.Cut(shown.function, "::")
		s.stderr("Assertion failed: (%s), function %s, file %s.cpp, line %d.", shown.text, method, class, line)
	default:
		s.stderr("%s: %s:%d: void kiln::%s(kiln::Node&): Assertion `%s' failed.",
			s.test.suite.tool, file, line, shown.function, shown.text)
	}
}

func callers(function string) []string {
	return []string{function, "NodeVisitor::dispatch", "Pipeline::runStage", "Pipeline::run", "Session::execute"}
}

func (s *shell) stackDump(function, exceptionCode string) {
	s.stderr("PLEASE submit a bug report to %s/issues/ and include the crash backtrace.", trackerURL)
	s.stderr("Stack dump:")
	s.stderr("0.\tProgram arguments: %s -o - %s", s.tool(), s.source())
	base := 0x7ff600000000 + s.random.Uint64N(1<<16)<<16
	first := 0
	if s.on.os == windows {
		s.stderr("Exception Code: %s", exceptionCode)
	} else {
		s.stderr(" #0 0x%016x kiln::sys::PrintStackTrace(kiln::Stream&, int) (%s+0x41c20)", base+0x41c20, s.tool())
		s.stderr(" #1 0x%016x SignalHandler(int) Signals.cpp:0:0", base+0x42a84)
		first = 2
	}
	for depth, caller := range callers(function) {
		offset := 0x10000 + s.random.Uint64N(1<<22)*4
		switch file, line := s.place(caller); {
		case s.on.stripped:
			s.stderr(" #%d 0x%016x (%s+0x%x)", first+depth, base+offset, s.tool(), offset)
		case s.on.os == windows:
			s.stderr(" #%d 0x%016x kiln::%s(class kiln::Node &) %s:%d:0", first+depth, base+offset, caller, file, line)
		default:
			s.stderr(" #%d 0x%016x kiln::%s(kiln::Node&) %s:%d:5", first+depth, base+offset, caller, file, line)
		}
	}
}

func (s *shell) useAfterFree(function string) {
	address := 0x503000000000 + s.random.Uint64N(1<<20)*8
	s.stderr("==%d==ERROR: AddressSanitizer: heap-use-after-free on address 0x%x", 1000+s.random.IntN(60000), address)
	s.stderr("READ of size 8 at 0x%x thread T%d", address, 1+s.random.IntN(8))
	for depth, caller := range []string{function, "ThreadPool::work", "Thread::entry"} {
		file, line := s.place(caller)
		code := 0x55d000000000 + s.random.Uint64N(1<<32)
		s.stderr("    #%d 0x%x in kiln::%s() %s:%d:9", depth, code, caller, file, line)
	}
	file, line := s.place(function)
	s.stderr("SUMMARY: AddressSanitizer: heap-use-after-free %s:%d:9 in kiln::%s()", file, line, function)
}
