package signature_test

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
)

type example struct{ name, cause, output, want string }

func examples(t testing.TB) []example {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/outputs.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var all []example
	var want string
	for _, file := range archive.Files {
		if path.Base(file.Name) == "want" {
			want = strings.TrimSpace(string(file.Data))
		} else {
			all = append(all, example{file.Name, path.Dir(file.Name), string(file.Data), want})
		}
	}
	return all
}

func TestOneCauseHasOneSignatureOfItsOwn(t *testing.T) {
	keyOf, causeOf := map[string]string{}, map[string]string{}
	for i, e := range examples(t) {
		got := signature.Of(fmt.Sprint("Suite :: test", i), history.KindFail, e.output)
		if described := map[bool]string{true: "weak ", false: "strong "}[got.Weak] + got.Title; described != e.want {
			t.Errorf("%s:\n got %s\nwant %s", e.name, described, e.want)
		}
		if key, ok := keyOf[e.cause]; ok && key != got.Key {
			t.Errorf("%s has another key than the variant before it", e.name)
		}
		if cause, ok := causeOf[got.Key]; ok && cause != e.cause {
			t.Errorf("%s shares its key with %s", e.name, cause)
		}
		keyOf[e.cause], causeOf[got.Key] = got.Key, e.cause
	}
}

func TestPastedOutputHasTheSignatureOfTheLog(t *testing.T) {
	for _, e := range examples(t) {
		pasted := "FAIL: Suite :: a.ll (3 of 9)\r\n" + strings.NewReplacer("\n", "  \r\n\r\n", " ", "\u00a0").Replace(e.output)
		if got, want := signature.Of("", history.KindFail, pasted), signature.Of("Suite :: a.ll", history.KindCrash, e.output); got != want {
			t.Errorf("%s: got %v, want %v", e.name, got, want)
		}
	}
}

func TestOutputThatSaysLittleIsNeverShared(t *testing.T) {
	for output, blank := range map[string]bool{
		"": true,
		"Exit Code: 1\n\nCommand Output (stdout):\n--\n# RUN: at line 1\ntool -Werror a.c\n# executed command: tool\n--\n": true,
		"FileCheck error: '<stdin>' is empty.\nFileCheck command line: FileCheck a.ll":                                     true,
		"=== RUN   TestA\n--- FAIL: TestA (0.00s)\nFAIL":                                                                   true,
		"Test failed with exit code 3":                        true,
		"AssertionError: expected true":                       true,
		"Welcome to the acceptance suite, version 3":          false,
		"a_test.go:9: got 3, want 4":                          false,
		"java.lang.NullPointerException":                      false,
		"E   assert 1 == 2":                                   false,
		"Segmentation fault (core dumped)":                    false,
		"thread 'a' panicked at a.rs:1:1:\nassertion failed:": false,
	} {
		one, other := signature.Of("first", history.KindFail, output), signature.Of("second", history.KindFail, output)
		if one.Key == other.Key || !one.Weak || one.Blank != blank {
			t.Errorf("%q: got %+v and %+v", output, one, other)
		}
	}
}

func TestMissingOutputIsNotSilence(t *testing.T) {
	if missing := signature.Of("a", history.KindFail, " \n"); missing == signature.Of("a", history.KindFail, "Exit Code: 1") {
		t.Errorf("both are %+v", missing)
	}
}

func TestTheTestsOwnNameDoesNotSplitACause(t *testing.T) {
	of := func(test string) history.Signature {
		return signature.Of(test, history.KindFail, "error: "+test+" lost its database connection")
	}
	if one, other := of("checkout"), of("refunds"); one != other || one.Weak {
		t.Errorf("got %+v and %+v", one, other)
	}
}

func TestATimeoutIgnoresWhatWasPrintedBeforeIt(t *testing.T) {
	if got, want := signature.Of("a", history.KindTimeout, "error: retrying the slow upload"), signature.Of("b", history.KindTimeout, ""); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func FuzzOf(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.output)
	}
	key := regexp.MustCompile(`^[0-9a-f]{12}$`)
	f.Fuzz(func(t *testing.T, output string) {
		got := signature.Of("Suite :: a.ll", history.KindFail, output)
		if !key.MatchString(got.Key) || got.Blank && !got.Weak || got.Title == "" || !utf8.ValidString(got.Title) ||
			utf8.RuneCountInString(got.Title) > 120 || strings.ContainsFunc(got.Title, unicode.IsControl) {
			t.Errorf("got %+v", got)
		}
	})
}

func BenchmarkOf(b *testing.B) {
	chatter := strings.Repeat("# | remark: visiting block 12 of function main in module /b/1/a.ll\n", 50)
	for _, e := range examples(b) {
		if strings.HasSuffix(e.name, "/linux") || strings.HasSuffix(e.name, "/one tool") || strings.HasSuffix(e.name, "/glibc") {
			b.Run(e.cause, func(b *testing.B) {
				for b.Loop() {
					signature.Of("Suite :: a.ll", history.KindFail, chatter+e.output)
				}
			})
		}
	}
}
