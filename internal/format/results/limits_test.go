package results_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/text/textfile"
)

// endless repeats a text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(into []byte) (int, error) {
	n := copy(into, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func startingWith(start, repeated string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &endless{text: strings.Repeat(repeated, 1000)})
}

func TestLimitsRefuseEndlessInput(t *testing.T) {
	for want, source := range map[string]io.Reader{
		"line 2 is larger than 32 MiB":  startingWith("first\n", "word "),
		"line 1 is larger than 32 MiB":  startingWith(`<testsuite name="`, "word "),
		"line 3 is larger than 32 MiB":  startingWith("{\"__version__\": [],\n\"tests\": [\n{\"name\": \"", "word "),
		"nested more than 200 deep":     startingWith("", "<testsuite>"),
		"has more than 10,000 test run": startingWith("", litFailing("x\n")),
	} {
		_, err := results.NewReader().Read(source)
		if !isA[*textfile.LimitError](err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	middle := strings.Repeat("é and more\n", 100_000)
	for test, text := range map[string]string{
		"S :: b": litFailing("first\n" + middle + "last\n"),
		"a":      `<testsuite><testcase name="a"><failure>first` + strings.ReplaceAll(middle, "\n", "&amp;") + `last</failure></testcase></testsuite>`,
	} {
		output := failureOf(t, mustRead(t, text), test).Output
		if len(output) > history.MaxOutput || len(output) < history.MaxOutput/2 ||
			!strings.HasPrefix(output, "first") || !strings.HasSuffix(output, "last") || strings.ContainsAny(output, "Ã©;") {
			t.Errorf("%s: %d bytes, %.20q … %q", test, len(output), output, output[max(0, len(output)-20):])
		}
	}
}

func TestOutputIsBoundedWhenEverythingFails(t *testing.T) {
	const tests = 3000
	parts := []io.Reader{strings.NewReader("<testsuite>")}
	output := strings.Repeat(strings.Repeat("0123456789", 10)+"\n", 200) + "the cause</failure></testcase>"
	for i := range tests {
		parts = append(parts, strings.NewReader(fmt.Sprintf(`<testcase name="t%d"><failure>`, i)), strings.NewReader(output))
	}
	file, err := results.NewReader().Read(io.MultiReader(append(parts, strings.NewReader("</testsuite>"))...))
	if err != nil {
		t.Fatal(err)
	}
	size := 0
	for _, failure := range file.Steps[0].Failures {
		if size += len(failure.Output); !strings.HasSuffix(failure.Output, "the cause") {
			t.Fatalf("%s lost the end of its output", failure.Test)
		}
	}
	if len(file.Steps[0].Failures) != tests || size > 9<<20 {
		t.Errorf("%d failures keep %d bytes", len(file.Steps[0].Failures), size)
	}
}

func TestMemoryDoesNotGrowWithALog(t *testing.T) {
	before, after, _ := strings.Cut(litFailing("OUTPUT"), "OUTPUT")
	filler := func() io.Reader { return io.LimitReader(startingWith("", strings.Repeat("x", 99)+"\n"), 50_000_000) }
	source := io.MultiReader(filler(), strings.NewReader(before), filler(), strings.NewReader(after))
	var start, end runtime.MemStats
	runtime.ReadMemStats(&start)
	got := summary(results.NewReader().Read(source))
	runtime.ReadMemStats(&end)
	if allocated := end.TotalAlloc - start.TotalAlloc; got != "lit named {2 1 0 0}; fail S :: b" || allocated > 4<<20 {
		t.Errorf("%s, with %d bytes allocated", got, allocated)
	}
}

func TestEnvironmentsAreNeverKept(t *testing.T) {
	untidy := strings.ReplaceAll(sample(t, "regrtest-parallel.log"), ": FAILURE", ": ENV CHANGED")
	dump := "environ({" + strings.Repeat("'KEY': 'not-for-the-store', ", 10_000) + "})"
	for test, text := range map[string]string{
		"test_untidy":           untidy,
		"S :: b":                litFailing(brokenByBuildbot("self = " + dump)),
		"a":                     `<testsuite><testcase name="a"><failure>` + dump + "\n</failure></testcase></testsuite>",
		"shop.CartTest.expires": sample(t, "surefire.xml"),
	} {
		if !strings.Contains(text, "not-for-the-store") || failureOf(t, mustRead(t, text), test).Output == "" {
			t.Fatalf("%s: the input has no environment, or the failure no output", test)
		}
		if got := everything(strings.NewReader(text)); strings.Contains(got, "not-for") {
			t.Errorf("%s keeps an environment:\n%.300s", test, got)
		}
	}
}
