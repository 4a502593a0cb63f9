package results_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"flakeboard/internal/format/results"
	"flakeboard/internal/text/textfile"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, text) // A buffer does not fail.
	_ = writer.Close()
	return packed.String()
}

func encoded(e encoding.Encoding) func(string) string {
	return func(text string) string {
		text, _ = encoding.ReplaceUnsupported(e.NewEncoder()).String(text)
		return text
	}
}

func eachLine(before, after string) func(string) string {
	return func(text string) string {
		return before + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", after+"\n"+before) + after + "\n"
	}
}

var waysToSave = map[string]func(string) string{
	"gzip":               gzipped,
	"BOM":                func(s string) string { return "\ufeff" + s },
	"UTF-16":             encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
	"UTF-16 BE":          encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
	"UTF-16, gzip":       func(s string) string { return gzipped(encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM))(s)) },
	"Latin-1":            encoded(charmap.ISO8859_1),
	"CRLF":               eachLine("", "\r"),
	"CRCRLF":             eachLine("", "\r\r"),
	"CR":                 func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"no last newline":    func(s string) string { return strings.TrimRight(s, "\n") },
	"blank lines around": func(s string) string { return "\n\n" + s + "\n\n" },
}

var waysToLog = map[string]func(string) string{
	"colours":         eachLine("\x1b[1;31m", "\x1b[0m\x1b[K"),
	"a web page":      func(s string) string { return strings.ReplaceAll(s, "  ", " \u00a0") },
	"trailing spaces": eachLine("", "  "),
	"GitHub":          func(s string) string { return "\ufeff" + eachLine("2026-03-04T10:00:00.1234567Z ", "")(s) },
	"gh run view":     eachLine("test (linux)\tRun tests\t2026-03-04T10:00:00.1234567Z ", ""),
	"GitLab":          eachLine("2026-03-04T10:00:00.123456Z 01O ", ""),
	"Buildkite":       eachLine("\x1b_bk;t=1772618400000\a", "\r"),
	"Buildkite, text": eachLine("[2026-03-04T10:00:00Z] ", ""),
	"docker build":    eachLine("#12 3.456 ", ""),
	"Jenkins":         eachLine("[2026-03-04T10:00:00.123Z] ", ""),
	"Jenkins, clock":  eachLine("10:00:00 ", ""),
	"CloudWatch":      eachLine("2026-03-04T10:00:00.123Z\t", ""),
	"Go's log":        eachLine("2026/03/04 10:00:00 ", ""),
	"Jenkins, notes":  eachLine("\x1b[8mha:////4LmQ=\x1b[0m", ""),
	"a progress bar":  func(s string) string { return "  1% [=   ]\r 99% [====]\r" + s },
}

func isLog(name string) bool {
	return !slices.Contains([]string{".xml", ".json", ".trx"}, path.Ext(name))
}

func TestEveryWayToSaveGivesTheSameResult(t *testing.T) {
	for name := range samples {
		text := sample(t, name)
		if strings.Contains(text, "\r") {
			continue // A terminal's own output.
		}
		want := everything(strings.NewReader(text))
		check := func(way string, source io.Reader) {
			if diff := cmp.Diff(want, everything(source)); diff != "" {
				t.Errorf("%s, %s:\n%s", name, way, diff)
			}
		}
		check("a byte at a time", iotest.OneByteReader(strings.NewReader(text)))
		for way, save := range waysToSave {
			if way == "Latin-1" && strings.ContainsAny(text, "●❯") {
				continue // Latin-1 lacks the marks that Jest and Vitest print.
			}
			check(way, strings.NewReader(save(text)))
		}
		for way, save := range waysToLog {
			if name == "webkit.json" || name == "ctrf.json" || strings.HasPrefix(name, "allure") {
				break // No job prints it.
			}
			if isLog(name) || way != "trailing spaces" && way != "a web page" {
				check(way, strings.NewReader(save(text)))
			}
		}
	}
}

func TestAReportIsReadInTheEncodingThatItDeclares(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for _, c := range []struct {
		declared string
		saved    encoding.Encoding
		word     string
	}{
		{"windows-1251", charmap.Windows1251, "Корзина"},
		{"Shift_JIS", japanese.ShiftJIS, "表ソゾ"}, // Their second bytes are those of \ and ].
		{"ISO-8859-1", charmap.ISO8859_1, "café"},
		// These were saved again by a program that left the declaration as it was.
		{"ISO-8859-1", unicode.UTF8, "café"},
		{"UTF-16", unicode.UTF8, "Корзина"},
		{"windows-1251", unicode.UTF8BOM, "Корзина"},
		{"windows-1251", utf16, "Корзина"},
	} {
		report := encoded(c.saved)(fmt.Sprintf(`<?xml version="1.0" encoding="%s"?><testsuite>`+
			`<testcase name="%s"><failure><![CDATA[%[2]s]>]]></failure></testcase></testsuite>`, c.declared, c.word))
		// An archive's members are opened before they get to the reader.
		for _, source := range []io.Reader{strings.NewReader(report), textfile.Open(strings.NewReader(gzipped(report)))} {
			file, err := results.NewReader().Read(source)
			if err != nil || failureOf(t, file, c.word).Output != c.word+"]>" {
				t.Errorf("%s, saved as %s: %s", c.declared, c.saved, summary(file, err))
			}
		}
	}
}

func TestOnlyBuildbotsOwnLogsHaveLongLinesJoined(t *testing.T) {
	long := "ok 1 - " + strings.Repeat("é", 4095-len("ok 1 - "))
	for log, want := range map[string]string{
		"1..2\n" + long + "\nnot ok 2 - drains\n":                          "tap named {2 1 0 0}; fail drains",
		buildbotHeader + "1..2\n" + long + "\nnot ok 2 - drains\n":         "tap named {2 1 0 0}; fail drains",
		buildbotHeader + "1..1\nnot " + long[:len(long)-8] + "\n # TODO\n": "tap named {1 0 0 0}",
		"1..1\nnot " + long[:len(long)-8] + "\n # TODO\n":                  "tap named {1 1 0 0}; fail " + strings.Repeat("é", 3999) + "…",
	} {
		if got := summary(read(log)); got != want {
			t.Errorf("%.20q: got %s, want %s", log, got, want)
		}
	}
}

func TestRunsThatMSBuildOrCTestIndents(t *testing.T) {
	for _, name := range []string{"lit-v.log", "pytest-v.log", "gtest.log"} {
		for _, margin := range []string{"  ", "12>  ", "7: "} {
			text := sample(t, name)
			if diff := cmp.Diff(everything(strings.NewReader(text)), everything(strings.NewReader(eachLine(margin, "")(text)))); diff != "" {
				t.Errorf("%s after %q:\n%s", name, margin, diff)
			}
		}
	}
}

func TestProgramsUnderOtherNumbersAreNeverPassedOver(t *testing.T) {
	program := func(margin, test string) []string {
		return strings.SplitAfter(eachLine(margin, "")("[==========] Running 1 test from 1 test suite.\n[ RUN      ] "+test+
			"\n[       OK ] "+test+" (0 ms)\n[==========] 1 test from 1 test suite ran.\n[  PASSED  ] 1 test.\n"), "\n")
	}
	first, second := program("1: ", "A.a"), program("2: ", "B.b")
	file, err := results.NewReader().Read(strings.NewReader(strings.Join(slices.Concat(first[:5], second), "")))
	if tests := results.Totals(file.Steps).Tests; err != nil || tests != 2 {
		t.Errorf("one after the other: %d tests, error %v", tests, err)
	}
	if _, err := results.NewReader().Read(strings.NewReader(strings.Join(slices.Concat(first[:2], second[:5], first[2:]), ""))); err == nil {
		t.Error("mixed lines read as a clean run")
	}
}

// The reader's window is 64 KiB, so this moves its edge through each sample.
func TestThePlaceInAFileChangesNothing(t *testing.T) {
	for _, name := range []string{"surefire.xml", "pytest.xml", "lit-v.log", "node.tap"} {
		text := eachLine("", "\r")(sample(t, name))
		want := everything(strings.NewReader(text))
		start := 0
		if !isLog(name) {
			start = strings.Index(text, "<testcase")
		}
		for edge := 0; edge < len(text); edge += 7 {
			padded := text[:start] + strings.Repeat(" ", 64<<10-edge) + "\n" + text[start:]
			if diff := cmp.Diff(want, everything(strings.NewReader(padded))); diff != "" {
				t.Fatalf("%s, edge %d:\n%s", name, edge, diff)
			}
		}
	}
}

// These hold several runs end to end, and nothing marks the last. A cut between two leaves the first ones whole.
var severalRuns = map[string]bool{
	"go.log": true, "go-v.log": true, "go.jsonl": true, "gtest-repeat.log": true, "prove.log": true, "cargo.log": true,
	"libc.log": true,
}

func TestACutFileIsNeverACleanRun(t *testing.T) {
	reader := results.NewReader()
	for name, whole := range samples {
		if severalRuns[name] {
			continue
		}
		text := sample(t, name)
		for size := 0; size < len(text); size += 1 + (len(text)-size)/150 {
			file, err := reader.Read(strings.NewReader(text[:size]))
			// Once the last result is in, what follows may be lost without harm.
			if got := summary(file, err); err == nil && results.Totals(file.Steps).Failed != mustRead(t, text).Steps[0].Counts.Failed {
				t.Fatalf("%s, cut to %d bytes:\n got %s\nwhole %s", name, size, got, whole)
			} else if err == nil && len(text)-size > 400 {
				t.Fatalf("%s, cut to %d of %d bytes, is clean: %s", name, size, len(text), got)
			}
			for _, step := range file.Steps {
				if err != nil && step.Coverage.Finished() {
					t.Fatalf("%s, cut to %d bytes, has a finished step: %s", name, size, summary(file, err))
				}
			}
		}
	}
}

func TestACutWithinAPackageIsDamage(t *testing.T) {
	for name, lastStart := range map[string]string{"go-v.log": "=== RUN   TestPush", "go.log": "--- FAIL: TestSizes (", "go.jsonl": `{"Time"`} {
		text := sample(t, name)
		for size := strings.LastIndex(text, lastStart) + 1; size < strings.LastIndexAny(text, "}.")-8; size++ {
			if file, err := read(text[:size]); !isA[*results.DamageError](err) {
				t.Fatalf("%s, cut after %q: %s", name, text[size-20:size], summary(file, err))
			}
		}
	}
}

func TestCutGzipIsDamage(t *testing.T) {
	packed := gzipped(sample(t, "lit-v.log"))
	for size := 3; size < len(packed); size++ {
		file, err := read(packed[:size])
		if !isA[*results.DamageError](err) || len(file.Steps) > 0 && file.Steps[0].Coverage.Finished() {
			t.Fatalf("cut to %d bytes: %s", size, summary(file, err))
		}
	}
}

func TestAFailureToReadIsNotDamage(t *testing.T) {
	for _, name := range []string{"lit-v.log", "lit.json", "pytest.xml"} {
		for _, text := range []string{sample(t, name), gzipped(sample(t, name))} {
			for _, size := range []int{0, 5, len(text) / 2, len(text)} {
				// An HTTP body that breaks off gives the same error as cut gzip data.
				source := io.MultiReader(strings.NewReader(text[:size]), iotest.ErrReader(io.ErrUnexpectedEOF))
				file, err := results.NewReader().Read(source)
				if !errors.Is(err, io.ErrUnexpectedEOF) || isA[*results.DamageError](err) || len(file.Steps) > 0 {
					t.Errorf("%s, failing after %d bytes: %s", name, size, summary(file, err))
				}
			}
		}
	}
}
