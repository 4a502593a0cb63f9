package results_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/textfile"
)

func FuzzLit(f *testing.F)      { fuzzFormat(f, "lit") }
func FuzzLitJSON(f *testing.F)  { fuzzFormat(f, "lit-json") }
func FuzzJUnit(f *testing.F)    { fuzzFormat(f, "junit") }
func FuzzTestNG(f *testing.F)   { fuzzFormat(f, "testng") }
func FuzzAllure(f *testing.F)   { fuzzFormat(f, "allure") }
func FuzzCTRF(f *testing.F)     { fuzzFormat(f, "ctrf") }
func FuzzGoText(f *testing.F)   { fuzzFormat(f, "go-test") }
func FuzzGoJSON(f *testing.F)   { fuzzFormat(f, "go-test-json") }
func FuzzGTest(f *testing.F)    { fuzzFormat(f, "gtest") }
func FuzzRegrtest(f *testing.F) { fuzzFormat(f, "regrtest") }
func FuzzPytest(f *testing.F)   { fuzzFormat(f, "pytest") }
func FuzzTAP(f *testing.F)      { fuzzFormat(f, "tap") }
func FuzzCTest(f *testing.F)    { fuzzFormat(f, "ctest") }
func FuzzCargo(f *testing.F)    { fuzzFormat(f, "cargo-test") }
func FuzzNextest(f *testing.F)  { fuzzFormat(f, "nextest") }
func FuzzMTR(f *testing.F)      { fuzzFormat(f, "mtr") }
func FuzzJest(f *testing.F)     { fuzzFormat(f, "jest") }
func FuzzVitest(f *testing.F)   { fuzzFormat(f, "vitest") }
func FuzzTRX(f *testing.F)      { fuzzFormat(f, "trx") }
func FuzzWebKit(f *testing.F)   { fuzzFormat(f, "webkit-json") }

func FuzzAllurePage(f *testing.F) { fuzzFormat(f, "allure-report") }

// fuzzFormat starts from the samples of one format.
func fuzzFormat(f *testing.F, format string) {
	for name, want := range samples {
		if strings.HasPrefix(want, format+" ") {
			f.Add(sample(f, name))
		}
	}
	f.Fuzz(checkAnyInput)
}

// A fuzzer changes bytes. This gives the parsers whole lines in orders that no runner writes.
func TestSplicedSamples(t *testing.T) {
	var texts [][]string
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		texts = append(texts, strings.SplitAfter(sample(t, name), "\n"))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var text strings.Builder
		lines := texts[random.IntN(len(texts))]
		for range 12 {
			if random.IntN(8) == 0 {
				lines = texts[random.IntN(len(texts))]
			}
			first := random.IntN(len(lines))
			text.WriteString(strings.Join(lines[first:min(len(lines), first+1+random.IntN(8))], ""))
		}
		if checkAnyInput(t, text.String()); t.Failed() {
			t.Fatal(text.String())
		}
	}
}

func checkAnyInput(t *testing.T, text string) {
	reader := results.NewReader()
	file, err := reader.Read(strings.NewReader(text))
	if err == nil && len(file.Steps) == 0 {
		t.Error("neither a step nor an error")
	}
	if err != nil && !errors.Is(err, results.ErrUnknownFormat) && !isA[*results.DamageError](err) && !isA[*textfile.LimitError](err) {
		t.Errorf("an error of no known type: %v", err)
	}
	for _, step := range file.Steps {
		checkStep(t, step)
	}
	if end := reader.ReadEnd([]byte(text)); end.Clean && results.Totals(file.Steps).Failed > 0 {
		t.Error("a clean end with a failure")
	}
}

func checkStep(t *testing.T, step history.Step) {
	tests := append(names(step.Passed), names(step.Skipped)...)
	var failed int32
	for _, failure := range step.Failures {
		tests = append(tests, failure.Test)
		if !failure.Retried {
			failed++
		}
		if len(failure.Output) > history.MaxOutput || plain.Text(failure.Output) != failure.Output {
			t.Errorf("unclean output %q", failure.Output)
		}
	}
	for _, test := range tests {
		if test == "" || plain.Line(test) != test {
			t.Errorf("unclean name %q", test)
		}
	}
	if slices.Sort(tests); len(slices.Compact(slices.Clone(tests))) != len(tests) {
		t.Errorf("a test has two results among %q", tests)
	}
	if c := step.Counts; c.Failed != failed || c.Tests < c.Failed || c.Skipped < 0 || c.Retried < 0 {
		t.Errorf("counts %+v with %d failures", c, failed)
	}
}
