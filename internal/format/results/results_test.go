package results_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
)

// The samples are recorded from the runners themselves, on toy tests, but for
// lit-old.log, regrtest-current.log, surefire.xml, libc.log, dotnet.trx and webkit.json, which follow their sources.
const sampleFolder = "testdata/samples"

const (
	litFailures    = "; fail Demo :: fail.test"
	litRetry       = litFailures + "; retried Demo :: sub/retry.test"
	litUnitFits    = "; fail Demo-Unit :: ./RingTests/Small/Sized/Fits/1"
	gtestFailures  = "; fail Ring.Shrinks; fail Small/Sized.Fits/1"
	pytestFailures = "; fail tests/test_queue.py::TestSizes::test_fits[a - b]; fail tests/test_queue.py::test_connect; fail tests/test_queue.py::test_drain"
	pytestRetry    = pytestFailures + "; retried tests/test_queue.py::test_wait"
	vitestFailures = "; fail cart.test.js.cart > totals > rounds down; fail hook.test.js.db; fail hook.test.js.same > a" +
		"; fail hook.test.js.same > b; fail load.test.js"
	jestFailures = "; fail cart totals rounds down; fail hook.test.js; fail load.test.js; fail same a; fail same b; retried cart syncs"
	goFailures   = "; crash example.org/m/panics.TestNil/deep; fail example.org/m/broken; fail example.org/m/exits; fail example.org/m/panics.TestNil" +
		"; fail example.org/m/queue.TestDrain; fail example.org/m/queue.TestSizes; fail example.org/m/queue.TestSizes/very_large; timeout example.org/m/hang.TestHangs"
)

// samples gives what each holds, as summary writes it.
var samples = map[string]string{
	"lit-v.log":            "lit named {6 1 1 1}" + litRetry,
	"lit-a.log":            "lit named {6 1 1 1}" + litRetry,
	"lit-times.log":        "lit named {6 1 1 1}" + litRetry,
	"lit-sv.log":           "lit assumed {6 1 1 1}" + litFailures,
	"lit-tty.log":          "lit assumed {6 1 1 1}" + litFailures,
	"lit-q.log":            "lit assumed {6 1 0 0}" + litFailures,
	"lit-old.log":          "lit assumed {5 1 1 1}" + litFailures,
	"lit-max.log":          "lit incomplete {6 1 5 0}" + litFailures,
	"lit-nested.log":       "lit named {5 4 0 0}; fail Demo :: nest/a.test; fail Demo :: nest/gtest.test; fail Demo :: nest/sv.test; fail Demo :: nest/v.test",
	"lit-gtest.log":        "lit assumed {8 2 1 0}; fail Demo-Unit :: ./RingTests/Ring/Shrinks" + litUnitFits,
	"lit-gtest-crash.log":  "lit assumed {5 2 1 0}; crash Demo-Unit :: ./RingTests/Ring/Crashes" + litUnitFits,
	"lit-r.log":            "lit named {2 1 0 0}" + litFailures,
	"lit-unsharded.log":    "lit assumed {2 1 0 0}; fail Demo-Unit :: Ring/Shrinks",
	"allure-result.json":   "allure named {1 1 0 0}; fail shop > Cart > pays",
	"allure-page.html":     "allure-report named {1 1 0 0}; fail pays",
	"allure-testsuite.xml": "allure named {3 1 1 0}; fail shop.Cart > pays [card=visa]",
	"ctrf.json":            "ctrf named {6 1 1 2}; fail shop > Cart > pays [browser=firefox]; retried shop > Cart > empties; retried shop > Search > finds",
	"lit.json":             "lit-json named {6 1 1 1}" + litRetry,
	"lit.xml":              "junit named {6 1 1 0}" + litFailures,
	"lit-gtest.xml":        "junit named {8 2 1 0}; fail Demo-Unit :: ./RingTests/Ring/Shrinks" + litUnitFits,

	"gtest.log":        "gtest named {9 2 2 0}" + gtestFailures,
	"gtest-brief.log":  "gtest assumed {9 2 2 0}" + gtestFailures,
	"gtest-repeat.log": "gtest named {2 0 0 1}; retried Ring.Wobbles",
	"gtest.xml":        "junit named {9 2 2 0}" + gtestFailures,
	"ctest.xml":        "junit named {5 3 1 0}; crash dies; fail drains; timeout hangs",

	"pytest-v.log":       "pytest named {8 3 1 1}" + pytestRetry,
	"pytest-vs.log":      "pytest named {8 3 1 1}" + pytestRetry,
	"pytest-xdist.log":   "pytest named {8 3 1 1}" + pytestRetry,
	"pytest-rR.log":      "pytest assumed {8 3 1 1}" + pytestRetry,
	"pytest-default.log": "pytest assumed {8 3 1 1}" + pytestFailures,
	"pytest-x.log":       "pytest incomplete {2 1 0 0}; fail tests/test_queue.py::test_drain",
	"pytest-collect.log": "pytest named {1 1 0 0}; fail tests/test_bad.py",
	"pytest.xml":         "junit named {8 3 2 1}" + pytestRetry,

	"go-v.log": "go-test named {13 8 1 0}" + goFailures,
	"go.log":   "go-test incomplete {8 8 0 0}" + goFailures,
	"go.jsonl": "go-test-json named {13 8 1 0}; crash example.org/m/panics.TestNil" + strings.Replace(goFailures, "; fail example.org/m/panics.TestNil", "", 1),

	"regrtest-parallel.log":   "regrtest named {6 3 1 0}; crash test_dies; fail test_broken; fail test_wobbly",
	"regrtest-sequential.log": "regrtest named {5 1 1 1}; fail test_broken; retried test_wobbly",
	"regrtest-q.log":          "regrtest assumed {3 2 0 0}; fail test_broken; fail test_wobbly",
	"regrtest-current.log":    "regrtest named {6 1 2 2}; fail test_regrtest; retried test.test_net.test_wobbly; retried test_hangs",

	"vitest.log":         "vitest assumed {15 5 2 1}" + vitestFailures,
	"vitest-verbose.log": "vitest named {15 5 2 1}" + vitestFailures + "; retried cart.test.js.cart > syncs",
	"vitest.xml":         "junit named {15 5 2 0}" + vitestFailures,
	"jest.log":           "jest assumed {14 5 2 1}" + jestFailures,
	"jest-verbose.log":   "jest assumed {14 5 2 1}" + jestFailures,
	"jest-one-file.log":  "jest named {1 1 0 0}; fail saves",

	"node.tap":  "tap named {5 1 1 0}; fail sizes > large",
	"node.xml":  "junit named {5 1 2 0}; fail sizes.large",
	"perl.tap":  "tap named {6 1 1 0}; fail drains",
	"bats.tap":  "tap named {3 1 1 0}; fail drains",
	"prove.log": "tap named {7 1 1 0}; fail t/queue.t > drains",

	"ctest.log":   "ctest named {6 3 1 1}; fail absent; fail drains; retried waits; timeout hangs",
	"cargo.log":   "cargo-test named {6 1 1 0}; fail shop.drains",
	"nextest.log": "nextest named {5 1 1 1}; fail shop.drains; retried shop.waits",
	"mtr.log":     "mtr named {5 1 1 1}; fail shop.drains; retried shop.waits",
	"libc.log":    "llvm-libc named {3 1 0 0}; fail LlvmLibcSleepTest.Wakes",
	"dotnet.trx":  "trx named {3 1 1 0}; fail Shop.TillTests.Adds",
	"webkit.json": "webkit-json assumed {16 2 2 1}; crash fast/cart/dies.html; fail fast/cart/adds.html; " +
		"retried fast/cart/waits.html",

	"testng.xml":       "testng named {4 1 1 1}; fail QueueTest.fits; retried QueueTest.waits",
	"testng-junit.xml": "junit named {4 2 1 0}; fail QueueTest.fits; fail QueueTest.waits",
	"surefire.xml":     "junit named {4 1 1 1}; fail shop.CartTest.prices <café>; retried shop.CartTest.expires",
}

func sample(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(sampleFolder, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func read(text string) (results.File, error) {
	return results.NewReader().Read(strings.NewReader(text))
}

func mustRead(t *testing.T, text string) results.File {
	t.Helper()
	file, err := read(text)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// summary gives each step's format, coverage, {tests failed skipped retried} and failures, and then the error.
func summary(file results.File, err error) string {
	var parts []string
	for _, step := range file.Steps {
		var failures []string
		for _, failure := range step.Failures {
			how := failure.Kind.String()
			if failure.Retried {
				how = "retried"
			}
			failures = append(failures, fmt.Sprintf("; %s %s", how, failure.Test))
		}
		slices.Sort(failures)
		parts = append(parts, fmt.Sprintf("%s %s %v%s", step.Format, step.Coverage, step.Counts, strings.Join(failures, "")))
	}
	switch {
	case isA[*results.DamageError](err):
		parts = append(parts, "damaged")
	case errors.Is(err, results.ErrUnknownFormat):
		parts = append(parts, "unknown")
	case err != nil:
		parts = append(parts, err.Error())
	}
	return strings.Join(parts, " | ")
}

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// everything is the summary with every name and output.
func everything(source io.Reader) string {
	file, err := results.NewReader().Read(source)
	lines := []string{summary(file, err)}
	for _, step := range file.Steps {
		lines = append(lines, fmt.Sprint("passed ", names(step.Passed), "\nskipped ", names(step.Skipped)))
		for _, failure := range step.Failures {
			lines = append(lines, failure.Test, failure.Output)
		}
	}
	return strings.Join(lines, "\n")
}

func names(set history.TestSet) []string { return slices.Sorted(set.All()) }

func failureOf(t *testing.T, file results.File, test string) history.Failure {
	t.Helper()
	for _, step := range file.Steps {
		for _, failure := range step.Failures {
			if failure.Test == test {
				return failure
			}
		}
	}
	t.Fatalf("no failure of %s in %s", test, summary(file, nil))
	return history.Failure{}
}

type example struct{ name, text, want string }

func checkExamples(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := summary(read(e.text)); got != e.want {
			t.Errorf("%s:\n got %s\nwant %s", e.name, got, e.want)
		}
	}
}

func TestSamples(t *testing.T) {
	files, err := os.ReadDir(sampleFolder)
	if err != nil || len(files) != len(samples) {
		t.Fatalf("%d files for %d expectations: %v", len(files), len(samples), err)
	}
	reader := results.NewReader()
	for name, want := range samples {
		if got := summary(reader.Read(strings.NewReader(sample(t, name)))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestFormatsOfOneRunnerAgreeOnPasses(t *testing.T) {
	for _, group := range [][]string{
		{"lit-v.log", "lit-a.log", "lit.json"},
		{"gtest.log", "gtest.xml"},
		{"pytest-v.log", "pytest-vs.log", "pytest-xdist.log", "pytest.xml"},
		{"go-v.log", "go.jsonl"},
	} {
		want := mustRead(t, sample(t, group[0])).Steps[0]
		for _, name := range group[1:] {
			got := mustRead(t, sample(t, name)).Steps[0]
			if diff := cmp.Diff(names(want.Passed), names(got.Passed)) + cmp.Diff(names(want.Skipped), names(got.Skipped)); diff != "" || got.Passed.Len() == 0 {
				t.Errorf("%s and %s differ:\n%s", group[0], name, diff)
			}
		}
	}
}

func TestFailuresKeepTheirOwnOutput(t *testing.T) {
	for _, c := range []struct{ file, test, has, lacks string }{
		{"lit-times.log", "Demo :: fail.test", "3 left", "****"},
		{"lit-old.log", "Demo :: fail.test", "3 left", "Testing"},
		{"lit-nested.log", "Demo :: nest/v.test", "Total Discovered Tests: 6", "Total Discovered Tests: 5"},
		{"lit-gtest.log", "Demo-Unit :: ./RingTests/Ring/Shrinks", "Which is: 2", "8 vs 8"},
		{"lit-gtest-crash.log", "Demo-Unit :: ./RingTests/Ring/Crashes", "about to crash", "Failed Tests"},
		{"gtest.log", "Ring.Shrinks", "Which is: 2", "no newline"},
		{"gtest-brief.log", "Small/Sized.Fits/1", "8 vs 8", "not here"},
		{"ctest.xml", "drains", "3 left", "Failed"},
		{"pytest-xdist.log", "tests/test_queue.py::test_connect", "port in use", "gw1"},
		{"pytest-v.log", "tests/test_queue.py::TestSizes::test_fits[a - b]", "'a - b' != 'a - b'", "generated xml"},
		{"go-v.log", "example.org/m/queue.TestSizes/very_large", "does not fit", "small"},
		{"go.log", "example.org/m/exits", "no database", "frame"},
		{"go.jsonl", "example.org/m/broken", "undefined: frame", "database"},
		{"regrtest-sequential.log", "test_wobbly", "False is not true", "1 != 2"},
		{"regrtest-current.log", "test_regrtest", "test_quoted failed", "Timeout"},
		{"lit-unsharded.log", "Demo-Unit :: Ring/Shrinks", "Expected equality", "GTEST_OUTPUT"},
		{"ctest.log", "waits", "not ready", "3 left"},
		{"cargo.log", "shop.drains", "left in the queue", "test result"},
		{"nextest.log", "shop.waits", "not ready", "left in the queue"},
		{"mtr.log", "shop.drains", "Result content mismatch", "saving"},
		{"dotnet.trx", "Shop.TillTests.Adds", "Expected:<3>", "Refunds"},
		{"node.tap", "sizes > large", "does not fit", "subtest failed"},
		{"perl.tap", "drains", "got: '3'", "Subtest"},
		{"testng.xml", "QueueTest.waits", "too early", "does not fit"},
		{"surefire.xml", "shop.CartTest.prices <café>", "3 left", "4 left"},
		{"surefire.xml", "shop.CartTest.expires", "IllegalStateException: late", "quoted"},
	} {
		output := failureOf(t, mustRead(t, sample(t, c.file)), c.test).Output
		if !strings.Contains(output, c.has) || strings.Contains(output, c.lacks) {
			t.Errorf("%s, %s: want %q without %q in\n%s", c.file, c.test, c.has, c.lacks, output)
		}
	}
}

func TestTimeAndRevision(t *testing.T) {
	file := mustRead(t, sample(t, "surefire.xml"))
	start := time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC)
	if !file.Start.Equal(start) || file.Duration != 2500*time.Millisecond || file.Revision != "0a1b2c3d4e5f60718293a4b5c6d7e8f901234567" {
		t.Errorf("got %v, %v, %q", file.Start, file.Duration, file.Revision)
	}
	for _, name := range []string{"go.jsonl", "pytest.xml", "gtest.xml", "testng.xml", "testng-junit.xml"} {
		if start := mustRead(t, sample(t, name)).Start; start.Year() != 2026 {
			t.Errorf("%s starts at %v", name, start)
		}
	}
}

func TestEveryRunOfALogIsFound(t *testing.T) {
	logs := []string{"lit-v.log", "gtest.log", "go-v.log", "pytest-v.log", "regrtest-sequential.log", "node.tap", "go.jsonl", "lit-sv.log", "surefire.xml", "lit.json"}
	noise := strings.Repeat("Run tests sequentially\n[12/9000] Building CXX object lib/a.o\nwarning: ok 1..2 FAIL: x\n", 1000)
	for _, first := range logs {
		for _, second := range logs {
			if first[:2] == second[:2] { // One runner twice has tests of its own.
				continue
			}
			text := noise + sample(t, first) + noise + sample(t, second) + "make: *** [check] Error 1\n"
			if got, want := summary(read(text)), samples[first]+" | "+samples[second]; got != want {
				t.Errorf("%s, then %s:\n got %s\nwant %s", first, second, got, want)
			}
		}
	}
}

func TestOtherFilesAreUnknown(t *testing.T) {
	checkExamples(t, []example{
		{"empty", "", "unknown"},
		{"prose", "ok, so far\nok 1 thing\nFAIL: no disk\nTesting Time: 3s\n", "unknown"},
		{"compiler", "[1/2] test_x.o\nFAILED: test_x.o\nerror: 2 errors in 1 file\n", "unknown"},
		{"other XML", `<?xml version="1.0"?><suites><testcase name="a"/></suites>`, "unknown"},
		{"web page", "<!DOCTYPE html><pre>\n" + sample(t, "lit-v.log"), "unknown"},
		{"other JSON", `{"tests": ["a"], "name": "x"}`, "unknown"},
		{"picture", "\x89PNG\r\n\x1a\n" + strings.Repeat("\x00\x01\x02\xfe\x03", 500), "unknown"},
	})
}

func TestTotalsCountATestOnce(t *testing.T) {
	stage1 := sample(t, "lit-v.log")
	stage2 := "-- Testing: 2 tests, 1 workers --\nPASS: Demo :: fail.test (1 of 2)\nPASS: Demo :: unsupported.test (2 of 2)\n" + litCounts(2, "Passed: 2")
	got := results.Totals(mustRead(t, stage1+stage2).Steps)
	if want := (history.Counts{Tests: 6, Failed: 1, Retried: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
