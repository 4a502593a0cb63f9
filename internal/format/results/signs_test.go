package results_test

import "testing"

func TestFailedTestsExplainTheMakeTargetThatRanThem(t *testing.T) {
	const failed = "make: *** [Makefile:2: backend] Error 1\n"
	for between, isExplained := range map[string]bool{"": true, "./pack --strict\n": false} {
		log := "=== RUN   TestA\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tshop\t0.01s\nFAIL\n" + between + failed
		if got := problemsOf(log); (got == "") != isExplained {
			t.Errorf("%s\nhas the problems %q", log, got)
		}
	}
}
