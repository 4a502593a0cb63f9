package issuefacts

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

// issueOf makes an issue of "title\nreport\n@@\ncomment", in which ”' stands for a fence.
func issueOf(text string) history.Issue {
	title, rest, _ := strings.Cut(strings.ReplaceAll(text, "'''", "```"), "\n")
	issue := history.Issue{Title: title}
	for post := range strings.SplitSeq(rest, "\n@@\n") {
		issue.Posts = append(issue.Posts, history.Post{Text: post})
	}
	return issue
}

// wantEach checks one fact of each issue.
func wantEach(t *testing.T, fact func(Facts) []string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := strings.Join(fact(Extract(issueOf(text), Options{})), ", "); got != want {
			t.Errorf("%s\n\tgot  %q\n\twant %q", text, got, want)
		}
	}
}

func TestFlakyOrNot(t *testing.T) {
	wantEach(t, func(f Facts) []string { return []string{fmt.Sprint(f.Flaky)} }, map[string]string{
		"TestDial is flakey":                                                 "true",
		"Random unit test failures on the quick bot":                         "true",
		"TestDial times out\nIt hangs in about 3% of runs.":                  "true",
		"TestDial failed\nIt passed on a rerun.":                             "true",
		"TestDial failed\nSee the log.\n@@\nI only see this now and then.":   "true",
		"TestDial is flaky\n\n@@\nIt is not flaky anymore.":                  "true",
		"leader changes are not excessive is flaky":                          "true",
		"Feature detection tests are flaky":                                  "true",
		"TestDial is flaky\n\n@@\nThis is not a flake, my patch broke it.":   "false",
		"TestDial failed\n\n@@\nIs this flaky?":                              "false",
		"TestDial failed\n<!-- Say so if the test is flaky. -->":             "false",
		"TestDial always fails\nThe linker also crashes sometimes.":          "false",
		"test_shuffle fails for a random seed of zero":                       "false",
		"The optimiser crashes randomly on my project\nA test case follows.": "false",
		"Non-deterministic order of debug info":                              "false",
		"RFC: a policy for flaky tests":                                      "false",
		"Race condition in the pool\nTestDial fails in the loop below.":      "true",
		"Spurious indexer failures\nOur job gets spurious test failures.":    "true",
		"Race condition in the pool\nMy program crashes.":                    "false",
		"TestDial is flaky\n\n@@\nThat did not cure the flakiness.":          "true",
		"TestDial is flaky\n\n@@\nI don't think it is a flake.":              "false",
		"TestDial is red\nIt doesn't always fail.":                           "true",
		"TestDial fails\nThe failure is timing dependent.":                   "true",
		"TestDial is failing/flaky":                                          "true",
		"TestDial fails\nIt hangs in 2/50 runs.":                             "true",
		"TestDial fails under heavy load":                                    "true",
		"TestDial failed\nRestarting the job made it pass.":                  "true",
		"TestDial is flaky\n\n@@\nIt isn't flaky for me.":                    "true",
		"Run flake8 on the tests":                                            "false",
	})
}

func TestLabelsMarkAFlake(t *testing.T) {
	for label, want := range map[string]bool{"Flaky-Test": true, "ci: wobbly": true, "bug": false} {
		facts := Extract(history.Issue{Title: "TestDial fails", Labels: []string{label}}, Options{FlakyLabels: []string{"CI: Wobbly"}})
		if facts.Flaky != want || want && facts.FlakyQuote != "label: "+label {
			t.Errorf("%s: flaky is %v, because %q", label, facts.Flaky, facts.FlakyQuote)
		}
	}
}

func TestALabelTellsAFailingTestFromAReproducer(t *testing.T) {
	for label, want := range map[string]int{"test-suite": 1, "area: tests": 1, "crash": 0} {
		if facts := Extract(history.Issue{Title: "pad.s fails on AIX", Labels: []string{label}}, Options{}); len(facts.Tests) != want {
			t.Errorf("%s: got %v", label, facts.Tests)
		}
	}
}

func TestTests(t *testing.T) {
	wantEach(t, func(f Facts) []string { return Names(f.Tests) }, map[string]string{
		"heap.fir is flaky\nFAIL: Flang :: Fir/heap.fir (3 of 9)\nfir-opt C:\\ws\\flang\\test\\Fir\\heap.fir":  "Flang :: Fir/heap.fir",
		"Red bot\nThese tests fail:\n- Sema/one.c\n- Sema/two.c\n\nThe cause may be in lib/Sema/SemaExpr.cpp.": "Sema/one.c, Sema/two.c",
		"Red bot\n'''\nSkipped Tests (1):\n  A :: a/skip.c\nFailed Tests (1):\n  A :: a/red.c\n'''":            "A :: a/red.c",
		"Red bot\n'''\nFAIL: A-Unit :: ./ATests/3/8 (1 of 9)\n./ATests --gtest_filter=Queue.Drains\n'''":       "Queue.Drains",
		"Red bot\n'''\n[ RUN      ] Q.One\n[       OK ] Q.One (1 ms)\n[ RUN      ] Q.Two\nAborted\n'''":        "Q.Two",
		"Red bot\n'''\nFAILED tests/test_io.py::test_read[big] - OSError\n'''":                                 "tests/test_io.py::test_read[big]",
		"Red bot\n'''\n1 test failed:\n    test_os\n2 tests skipped:\n    test_tk test_gdb\n'''":               "test_os",
		"test_os is flaky\n'''\nFAIL: test_stat (test.test_os.StatTests.test_stat)\n'''":                       "test_os",
		"Flaky test\n'''\nRUN: at line 1: FileCheck /src/llvm/test/MC/pad.s\n'''":                              "llvm/test/MC/pad.s",
		"Flaky tests\nTestRead fails, but TestWrite passes.":                                                   "TestRead",
		"TestRead is flaky\n\n@@\nCompare TestOpen.\n@@\nTestSeek also fails.\n@@\n> TestQuoted also fails.":   "TestRead, TestSeek",
		"Crash in the parser\nclang crashes on reduced.cpp, much like clang/test/Parser/nest.cpp.":             "",
		"MC/load_{near,far}.s tests fail":                                                                        "MC/load_near.s, MC/load_far.s",
		"index/unittests/QueueTests.cpp times out frequently":                                                    "index/unittests/QueueTests.cpp",
		"Bug in the test-suite\nAdd a flag to `test_flags` first.":                                               "",
		"Flaky test\n'''\na.exe: /src/libcxx/test/std/lock.pass.cpp:4: f(): Assertion `d < 9' failed.\n'''":      "libcxx/test/std/lock.pass.cpp",
		"exported_symbols.dump test failing":                                                                     "exported_symbols.dump",
		"Red bot\n'''\nJul 05 06:25:17 Failed Tests (1):\nJul 05 06:25:17   A :: a/red.c\n'''":                   "A :: a/red.c",
		"Pipe tests hang\nThe tests `ReadsOnePipe` and `reads_two` time out.":                                    "ReadsOnePipe, reads_two",
		"Pipe tests hang\nThe test LLVM_ENABLE_PIPES fails.":                                                     "",
		"MC/pad.s fails on AIX\nhttps://ci.example.org/#/builders/7/builds/1":                                    "MC/pad.s",
		"pad.s fails to assemble\nIt is attached.":                                                               "",
		"libc.test.src.time.nap_test.__unit__ is flaky":                                                          "libc.test.src.time.nap_test.__unit__",
		"Red bot\n'''\nFAIL: LLDB (/b/clang-arm) :: test_up (TestWalk.Walk.test_up)\n'''":                        "TestWalk.Walk.test_up",
		"TestWalk.py hangs\nFAIL: LLDB (/b/clang-arm) :: test_up (TestWalk.Walk)":                                "TestWalk.py",
		"Wrong bounds\n'''\ninteger :: i\nreal :: a(n/2)\n'''":                                                   "",
		"Flaky test\nFAIL: Asan-linux :: Cases/leak.c (1 of 9)\nFAIL: Lsan-linux :: Cases/leak.c (2 of 9)":       "Asan-linux :: Cases/leak.c",
		"Intermittent failure\nSee https://example.org/r/blob/main/lldb/test/API/walk/TestWalk.py#L4 for a hang": "lldb/test/API/walk/TestWalk.py",
	})
}

func TestPlatforms(t *testing.T) {
	wantEach(t, func(f Facts) []string { return f.PlatformNames() }, map[string]string{
		"TestA is flaky on Windows on Arm\nIt is stable on Linux.":                              "windows-arm64",
		"TestA is flaky\nIt fails on Linux, macOS and FreeBSD.":                                 "linux, macos, freebsd",
		"TestA is flaky\nIt fails on macOS but not on Linux.":                                   "macos",
		"TestA is flaky\nIt passes on macOS but not on Linux.":                                  "linux",
		"TestA is flaky\nIt crashes on AIX (Linux is fine).":                                    "aix",
		"TestA is flaky\nI have not been able to reproduce the crash on Linux.":                 "",
		"[X86] CodeGen/X86/add.ll is flaky\nIts triple is x86_64-unknown-linux-gnu.":            "",
		"Tests fail on armv7\nAsan-armhf-Linux :: Cases/leak.c fails.":                          "linux-arm",
		"TestA is flaky\n\n@@\nTell me if it fails on Linux.":                                   "",
		"TestA is flaky\n## Windows x64 Test Results":                                           "windows-x86_64",
		"TestA is flaky\n'''\nC:/Users/user1/bin/a\n'''":                                        "windows",
		"TestA is flaky\n'''\n--build-dir=/Users/user1/b\n'''":                                  "macos",
		"TestA is flaky\n'''\nprintf(\"%s:\\n\", a);\n/mnt/c/Users/user1\n'''":                  "",
		"TestA is flaky\n\n@@\nI tried to reproduce it on Linux.\n@@\nI got 0 failures on AIX.": "",
		"Use the new JIT\n| OS | Windows NT |":                                                  "",
		"TestA fails\nIt looks like a Windows-specific fault.":                                  "windows",
		"TestA is flaky on aarch64\n'''\nrun /Users/user1/bin/a\n'''":                           "macos-arm64",
		"TestA is flaky\n'''\nC:\\ws\\bin\\a.exe\n'''":                                          "windows",
		"TestA is flaky\nVersion: 17\nOS: macOS 13.5":                                           "macos",
		"TestA is flaky\n'''\nbin/x86_64-pc-linux-gnu-clang++ a.cpp\n'''":                       "linux",
		"TestA is flaky on Windows\n'''\n/lib/x86_64-linux-gnu/libc.so.6\n'''":                  "windows",
	})
}

func TestBuilders(t *testing.T) {
	wantEach(t, func(f Facts) []string { return Names(f.Builders) }, map[string]string{
		"TestA is flaky on tool-arm64-windows\nIt passed on tool-x86_64-debian.":    "tool-arm64-windows",
		"test_os hangs on s390x Fedora Stable LTO 3.13":                             "s390x Fedora Stable LTO 3.13",
		"TestA is flaky\n'''\n/home/worker/tool-aarch64-ubuntu/build/bin/a\n'''":    "tool-aarch64-ubuntu",
		"TestA is flaky\nhttp://ci.example.org/builders/tool-amd64-netbsd/builds/7": "tool-amd64-netbsd",
		"TestA is flaky\n'''\n/srv/workers/big-1/tool-s390x-linux/llvm/a\n'''":      "tool-s390x-linux",
		"TestA fails on aarch64-unknown-linux-gnu with clang-tools-extra":           "",
	})
}

func TestABuilderOfTheHistoryIsKnownByAnyName(t *testing.T) {
	known := []KnownBuilder{{"Nightly Big", platform.New("aix", "ppc64")}, {"quick", platform.New("linux", "")}}
	facts := Extract(issueOf("TestA is flaky on Nightly Big\nA quick look shows nothing."), Options{Builders: known})
	if got := fmt.Sprint(Names(facts.Builders), facts.PlatformNames()); got != "[Nightly Big] [aix-ppc64]" {
		t.Error(got)
	}
}

func TestFixes(t *testing.T) {
	wantEach(t, func(f Facts) []string { return Names(f.FixedBy) }, map[string]string{
		"T\n\n@@\nFixed by #12 and #13, caused by #9.":                               "12, 13",
		"T\n\n@@\nResolved in [this](https://example.org/a/b/pull/12).":              "12",
		"T\n\n@@\nabc1234 should fix this.":                                          "abc1234",
		"T\n\n@@\nWill be fixed by #12.\n@@\nFixed by #14.":                          "14",
		"T\n\n@@\nFixed by #12.\n@@\nIt is still failing.":                           "",
		"T\n\n@@\nFixed by #12.\n@@\nPlease tell me if it happens again.":            "12",
		"T\n\n@@\nThis was not fixed by #12.\n@@\nWas it fixed by #13?":              "",
		"T\nThis looks like the hang that was fixed by #12.\n@@\nFixed in 20260914.": "",
	})
}

func crashOf(test string, base int) string {
	return fmt.Sprintf("# | Stack dump:\n# | 0.\tProgram arguments: c:\\bin\\flang.exe c:\\flang\\test\\%s\n# | Exception Code: 0xC0000005\n"+
		"# |  #0 0x00007ff7%08x (c:\\bin\\flang.exe+0x%x)\n", test, base, base/16)
}

func TestPastedCrashesShareASignatureAndKnowTheirTests(t *testing.T) {
	facts := Extract(issueOf("Flaky tests\nThese fail:\nflang/test/Lower/one.f90\nflang/test/Lower/two.f90\n"+
		"'''\n"+crashOf(`Lower\one.f90`, 0x1000)+"'''\n'''\n"+crashOf(`Lower\two.f90`, 0x2340)+"'''\n'''\nprogram p\nend\n'''"), Options{})
	if len(facts.Failures) != 2 {
		t.Fatalf("got %+v", facts.Failures)
	}
	one, two := facts.Failures[0], facts.Failures[1]
	if one.Signature != two.Signature || one.Test != "flang/test/Lower/one.f90" || two.Test != "flang/test/Lower/two.f90" {
		t.Errorf("got %+v", facts.Failures)
	}
}

func TestEachFactKeepsItsWords(t *testing.T) {
	facts := Extract(issueOf("Red bot\nHello. TestA sometimes hangs on Linux. Thanks.\n@@\nFixed by #7."), Options{})
	const said = "TestA sometimes hangs on Linux."
	want := Facts{
		Flaky: true, FlakyQuote: said, Tests: []Mention{{Name: "TestA", Quote: said}},
		Platforms: []PlatformMention{{platform.New("linux", ""), said}}, FixedBy: []Mention{{Name: "7", Quote: "Fixed by #7."}},
	}
	if diff := cmp.Diff(want, facts, cmpopts.IgnoreUnexported(Facts{})); diff != "" {
		t.Error(diff)
	}
}

var typicalIssue = "[flang] Lower/one.f90 fails intermittently on Windows\n" +
	strings.Repeat("We have seen this on the flang-arm64-windows-msvc bot a few times in the last week, but the same commit passes on Linux.\n\n", 4) +
	"https://ci.example.org/#/builders/7/builds/120\n'''\nFAIL: Flang :: Lower/one.f90 (1 of 9)\n" +
	"******************** TEST 'Flang :: Lower/one.f90' FAILED ********************\n" + strings.Repeat(crashOf("one.f90", 64), 5) + "'''" +
	strings.Repeat("\n@@\nI had a look at this today. The pass walks a list while it erases from it, which would explain the crash.", 4) + "\n@@\nFixed by #12."

func FuzzExtract(f *testing.F) {
	f.Add(typicalIssue)
	f.Add("test_a :: b/c.d on AMD64 Arch 3.x\n| OS | Linux |\n1 test failed:\n  test_b\n@@\n#1 fixes it")
	f.Add("[Flake] a: test_a[b] (c.TestD) CartIT test {a}\nPlatforms: win\n" + fmt.Sprintf(flakeForm, podsStart))
	linker := NewLinker(historyOf([]string{podsStart, "a b", "[a] [b]", "c.TestD.test_a[b]"}))
	f.Fuzz(func(t *testing.T, text string) {
		facts := Extract(issueOf(text), Options{})
		linker.Link(facts, config.IssueRule{})
		quotes := []string{facts.FlakyQuote}
		for _, mention := range append(append(facts.Tests, facts.Builders...), facts.FixedBy...) {
			if quotes = append(quotes, mention.Quote); mention.Name == "" {
				t.Errorf("a fact from %q has no name", mention.Quote)
			}
		}
		for _, words := range quotes {
			if !utf8.ValidString(words) || strings.ContainsAny(words, "\n\x1b") || utf8.RuneCountInString(words) > maxQuote {
				t.Errorf("%q is not one short line", words)
			}
		}
	})
}

func BenchmarkExtract(b *testing.B) {
	for _, copies := range []int{1, 100, 1000} {
		issue := issueOf(strings.Repeat(typicalIssue+"\n@@\n", copies))
		b.Run(fmt.Sprint(copies), func(b *testing.B) {
			b.SetBytes(int64(copies * len(typicalIssue)))
			for b.Loop() {
				Extract(issue, Options{})
			}
		})
	}
}
