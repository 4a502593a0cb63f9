package testname

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestTreeFindsATestsFileOrNone(t *testing.T) {
	files := []string{
		"root_test.go\tTestRoot\tTestOpen", "pool/a_test.go\tTestDrain\tTestOpen", "net/pool/b_test.go\tTestDrain",
		"os/unix_test.go\tTestKill", "os/windows_test.go\tTestKill",
		"api/tests/test_login.py", "api/tests/test_same.py", "cli/tests/test_same.py", "web/src/cart.test.ts",
		"tax/src/test/java/org/shop/RateTest.java", "tax/src/test/java/org/shop/BothTest.java",
		"web/src/test/kotlin/org/shop/BothTest.kt", "llvm/test/CodeGen/add.ll", "clang/test/CodeGen/add.ll",
		"llvm/test/CodeGen/sub.ll", "llvm/unittests/ADT/MapTest.cpp", "src/queue.rs",
	}
	wanted := map[string]string{
		"example.org/m/net/pool.TestDrain/empty":    "net/pool/b_test.go",
		"example.org/m/pool.TestOpen":               "pool/a_test.go",
		"example.org/m.TestOpen":                    "root_test.go",
		"example.org/m/pool.TestRoot":               "",
		"example.org/m/gone.TestDrain":              "",
		"example.org/m/os.TestKill":                 "",
		"TestRoot":                                  "root_test.go",
		"tests/test_login.py::TestForm::test_ok[1]": "api/tests/test_login.py",
		"tests.test_login.TestForm.test_ok":         "api/tests/test_login.py",
		"/ci/work/api/tests/test_same.py::test_a":   "api/tests/test_same.py",
		"tests/test_same.py::test_a":                "",
		"src/cart.test.ts > adds":                   "web/src/cart.test.ts",
		"org.shop.RateTest$Inner.adds":              "tax/src/test/java/org/shop/RateTest.java",
		"RateTest.adds":                             "tax/src/test/java/org/shop/RateTest.java",
		"org.other.RateTest.adds":                   "",
		"org.shop.BothTest.adds":                    "",
		"Clang :: CodeGen/add.ll":                   "clang/test/CodeGen/add.ll",
		"Clang :: CodeGen/sub.ll":                   "",
		"LLVM-Unit :: ADT/./ADTTests/MapTest/Grows": "llvm/unittests/ADT/MapTest.cpp",
		"queue::tests::pops":                        "src/queue.rs",
		"adds two numbers":                          "",
		"":                                          "",
	}
	tree := NewTree(slices.Sorted(maps.Keys(wanted)), strings.Join(files, "\n"))
	for test, want := range wanted {
		if got := tree.File(test); got != want {
			t.Errorf("%s: got %q, want %q", test, got, want)
		}
	}
}
