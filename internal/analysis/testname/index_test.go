package testname

import (
	"fmt"
	"slices"
	"testing"
)

var reported = []string{
	0:  "Flang :: Fir/heap.fir",
	1:  "Flang :: Driver/flags.c",
	2:  "Clang :: Driver/flags.c",
	3:  "LLVM :: CodeGen/X86/add.ll",
	4:  "LLVM :: CodeGen/ARM/add.ll",
	5:  "AddressSanitizer-x86_64-linux :: TestCases/leak.cpp",
	6:  "AddressSanitizer-arm64-darwin :: TestCases/leak.cpp",
	7:  "Indexer Unit Tests :: ./IndexerTests.exe/QueueTest/Drains",
	8:  "lldb-api :: commands/walk/TestWalk.py",
	9:  "tests/test_pool.py::TestPool::test_reuse[ipv4]",
	10: "tests/test_pool.py::TestPool::test_reuse[ipv6]",
	11: "org.example.CartTest.addsItem",
	12: "example.org/net/pool.TestIdle",
	13: "test_selectors",
	14: "llvm-libc++-shared.cfg.in :: std/thread/wait.pass.cpp",
	15: "Clang :: Sema/only.c",
}

func TestFind(t *testing.T) {
	index := NewIndex(reported)
	for spelling, want := range map[string][]int{
		"flang/test/Fir/heap.fir":                      {0},
		`C:\ws\flang\test\fir\heap.fir`:                {0},
		"heap.fir":                                     {0},
		"heap.mlir":                                    nil,
		"Lower/heap.fir":                               nil,
		"/src/clang/test/Driver/flags.c":               {2},
		"Driver/flags.c":                               nil,
		"flang/test/Sema/only.c":                       nil,
		"add.ll":                                       nil,
		"LLVM.CodeGen/ARM/add.ll":                      {4},
		"compiler-rt/test/asan/TestCases/leak.cpp":     {5, 6},
		reported[6]:                                    {6},
		"QueueTest.Drains":                             {7},
		"IndexerTests/QueueTest/Drains":                {7},
		"TestWalk":                                     {8},
		"test_reuse":                                   {9, 10},
		"tests.test_pool.TestPool.test_reuse[ipv6]":    {10},
		"CartTest#addsItem":                            {11},
		"addsItem(org.example.CartTest)":               {11},
		"TestIdle/closed":                              {12},
		"test_poll (test.test_selectors.PollTests)":    {13},
		"libcxx/test/std/thread/wait.pass.cpp":         {14},
		"libcxx/test/std/thread/wait.compile.pass.cpp": nil,
		"llvm-libc++-shared-cfg-in :: std/thread/wait.pass.cpp": {14},
		"": nil,
	} {
		if got := index.Find(spelling); !slices.Equal(got, want) {
			t.Errorf("%q finds %v, want %v", spelling, got, want)
		}
	}
}

func TestSame(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Flang :: Fir/x.fir", `C:\ws\flang\test\Fir\x.fir`}:                                             true,
		{"Flang :: Fir/x.fir", "Flang :: x.fir"}:                                                         false,
		{"Flang :: Driver/x.c", "Clang :: Driver/x.c"}:                                                   false,
		{"Flang :: Driver/x.c", "clang/test/Driver/x.c"}:                                                 false,
		{"Flang :: Driver/x.c", "Clang.Driver.x.c"}:                                                      false,
		{"Flang :: Driver/x.c", "Flang.Driver.x.c"}:                                                      true,
		{"Flang :: x.c", "flang/test/Driver/x.c"}:                                                        false,
		{"Flang :: x.c", "Flang.Flang.x.c"}:                                                              true,
		{"lldb-api :: walk/TestWalk.py", "lldb/test/API/walk/TestWalk.py"}:                               true,
		{"libomp :: x.c", "llvm/openmp/runtime/test/x.c"}:                                                true,
		{"libc++.cfg.in :: std/thread.mutex/x.pass.cpp", "libc++.cfg.in :: std/thread_mutex/x.pass.cpp"}: true,
		{"A :: a/b/x.c", "A :: a_b/x.c"}:                                                                 false,
		{"test_a[1]", "test_a[2]"}:                                                                       false,
		{"", ""}:                                                                                         false,
	} {
		if Same(pair[0], pair[1]) != want || Same(pair[1], pair[0]) != want {
			t.Errorf("Same(%q) is not %v", pair, want)
		}
	}
}

func FuzzEveryNameFindsItself(f *testing.F) {
	for _, name := range reported {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		Short(name)
		if len(parse(name).parts) > 0 && !slices.Equal(NewIndex([]string{name}).Find(name), []int{0}) {
			t.Errorf("%q does not find itself", name)
		}
	})
}

func BenchmarkNewIndex(b *testing.B) {
	names := make([]string, 100_000)
	for i := range names {
		names[i] = fmt.Sprintf("LLVM :: CodeGen/Target%d/case-%d.ll", i%40, i)
	}
	for b.Loop() {
		NewIndex(names)
	}
}

func TestACrowdOfTestsWithOneLastWordChangesNoAnswer(t *testing.T) {
	few := []string{"LLVM :: a.b/basic.ll", "LLVM :: X86/basic.ll", "Clang :: X86/basic.c", "pkg.Suite.basic", "basic"}
	many := slices.Clone(few)
	for i := range 100 {
		many = append(many, fmt.Sprintf("LLVM :: Part%d/basic.ll", i))
	}
	crowded := NewIndex(many)
	for _, spelling := range append(few, "llvm/test/X86/basic.ll", "LLVM :: a_b/basic.ll", "Suite.basic", "X86/basic") {
		if got, want := crowded.Find(spelling), NewIndex(few).Find(spelling); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", spelling, got, want)
		}
	}
}
