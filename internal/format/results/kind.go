package results

import (
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// timeoutMarks and crashMarks are the words of runners and runtimes, not of
// tests: a test that reports its own "timed out" has simply failed.
var (
	timeoutMarks = []string{
		"Reached timeout of ", "panic: test timed out after", "Failed: Timeout >", "Failed: Timeout (>",
		"TestTimedOutException", "ThreadTimeoutException", "Exceeded timeout of ", "Timeout (0:", "Timeout (1:",
		"test timed out after ", "Test timed out in ", "Test timeout of ",
	}
	crashMarks = []string{
		"Stack dump:", "PLEASE submit a bug report", "Exception Code: 0x", "Segmentation fault", "(core dumped)",
		"SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "Fatal Python error", "Windows fatal exception",
		"Sanitizer:DEADLYSIGNAL", " [running]:\n", "SEH exception with code", "crashed while running",
		"terminate called ", "ERROR: AddressSanitizer", "Check failed: ", "\n--\nexit: -",
		"killed by signal 6\n", "killed by signal 11", "with exit code 134", "with exit code 139",
		"Exit Code: -", "Exit Code: 134\n", "Exit Code: 139\n", "Exit Code: 32212",
	}
)

// kindOf tells how a test failed from its output, where the runner does not say.
func kindOf(output string) history.Kind {
	switch {
	case plain.ContainsAny(output, timeoutMarks...):
		return history.KindTimeout
	case plain.ContainsAny(output, crashMarks...):
		return history.KindCrash
	}
	return history.KindFail
}
