package testname

import "testing"

func TestAGlobFitsAnySpelling(t *testing.T) {
	for _, c := range []struct {
		glob, test string
		want       bool
	}{
		{"clang/test/Sema/*", "Clang :: Sema/deep/x.c", true},
		{"clang/test/Sema/*", "Clang :: SemaCXX/x.c", false},
		{"clang/test/Driver/*", "Flang :: Driver/x.f90", false},
		{"clang/test/*", "Clang :: x.c", true},
		{"compiler-rt/test/asan/*", "Clang :: Sema/x.c", false},
		{"LLVM-Unit :: *", "LLVM :: x.ll", false},
		{"tests/test_api.py::*", "tests.test_api.test_login", true},
		{"TestServe/*", "example.org/shop.TestServe/tls", true},
		{"test_login[*]", "tests/test_api.py::test_login[a]", true},
		{"api*", "api_tests/test_api.py::test_login", true},
		{"api*", "tests/api/test_x.py::test_login", false},
	} {
		if got := NewGlob(c.glob).Match(c.test); got != c.want {
			t.Errorf("%q on %q is %v", c.glob, c.test, got)
		}
	}
}

func TestARenamedTestResemblesItself(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"a/test_x.py::test_login", "b/test_y.py::test_login"}:          true,
		{"shop.TestCartTotal", "shop.TestCartTotalWithTax"}:             true,
		{"LLVM :: hash.ll", "LLVM :: Hash/table.ll"}:                    true,
		{"net.subsys.dhcp.lease", "net.dhcp.lease"}:                     true,
		{"net.dhcp.lease", "net.mdns.query"}:                            false,
		{"disk.fat.mount.basic", "radio.mesh.basic"}:                    false,
		{"disk.fat.read_only_mount", "disk.fat.read_large_file"}:        false,
		{"LLVM :: CodeGen/X86/add.ll", "LLVM :: CodeGen/X86/mul.ll"}:    false,
		{"tests/test_api.py::test_get", "tests/test_api.py::test_post"}: false,
	} {
		if got := Resembles(pair[0], pair[1]); got != want {
			t.Errorf("%q is %v", pair, got)
		}
	}
}
