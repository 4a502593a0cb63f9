package gate

import (
	"bytes"
	"os"
	"os/exec"
)

func googleTest() runner {
	return runner{
		isCommand: func(args []string) bool { return isGoogleTestProgram(args[0]) },
		narrow: func(c Command, tests []string) (Command, bool) {
			filter, ok := filterFor("gtest", tests)
			c.Args = withFlags(c.Args, "--gtest_filter="+filter)
			// GoogleTest makes its shards after it has filtered, so the tests could land in another shard.
			if c.getenv("GTEST_TOTAL_SHARDS") != "" {
				c = c.withEnv("GTEST_TOTAL_SHARDS=1", "GTEST_SHARD_INDEX=0")
			}
			c.Args = withoutSwitches(c.Args, "gtest_brief")
			return c.withEnv("GTEST_BRIEF=0"), ok
		},
		onFailure: func(c Command) afterFailure {
			return stopsIf(hasFlag(c.Args, "gtest_fail_fast", "gtest_flagfile") ||
				c.getenv("GTEST_FAIL_FAST")+c.getenv("TESTBRIDGE_TEST_RUNNER_FAIL_FAST") != "")
		},
	}
}

// isGoogleTestProgram reports whether a program was linked with GoogleTest. The output cannot tell:
// a script that starts several test programs prints the same, and may have stopped at the first that failed.
func isGoogleTestProgram(program string) bool {
	path, err := exec.LookPath(program)
	if err != nil {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	// The class testing::Test, as GCC and Clang name it, and as MSVC does.
	gcc, msvc := []byte("N7testing4TestE"), []byte(".?AVTest@testing@@")
	buffer := make([]byte, 1<<20)
	for offset := int64(0); ; offset += int64(len(buffer) - len(msvc)) {
		n, err := file.ReadAt(buffer, offset)
		if bytes.Contains(buffer[:n], gcc) || bytes.Contains(buffer[:n], msvc) {
			return true
		}
		if err != nil {
			return false
		}
	}
}
