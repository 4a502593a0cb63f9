package gate

import (
	"strings"
	"testing"
)

func TestNarrowKeepsTheUsersOtherArguments(t *testing.T) {
	for _, c := range []struct {
		command string
		tests   []string
		// want is empty for a command that cannot be narrowed.
		want string
	}{
		{"go test -race -tags db ./... -args -run x", []string{"shop/a.TestX"}, "go test -race -tags db shop/a -run=^TestX$ -count=1 -v -args -run x"},
		{"go test -json -count 2 -run X -coverprofile=c ./a ./b", []string{"shop/a.TestX"}, "go test -json -count 2 shop/a -run=^TestX$"},
		{"go test -run X/a", []string{"shop.TestX", "shop.TestX/a+b"}, `go test -run=^TestX$/^a\+b$ -count=1 -v`},
		{"go test a_test.go", []string{"command-line-arguments.TestX"}, "go test a_test.go -run=^TestX$ -count=1 -v"},
		{"python3 -m pytest -k a -- t.py", []string{"t.py::test_a"}, "python3 -m pytest -k a -p flakeboard_rerun --verbosity=1 -- t.py"},
		{"ctest -R a -I 1,,2 -j4", []string{"a.b"}, `ctest -j4 -R ^(a\.b)$`},
		{"cargo +nightly test -q -- --nocapture", []string{"shop.a::b"}, "cargo +nightly test -- --nocapture --exact a::b"},
		{"cargo test", []string{"shop.src/lib.rs - add"}, ""},
		{"lit unit", []string{"Unit :: a/./Tests/Cart/Add"}, ""},
		{"go vet ./...", []string{"shop.TestX"}, ""},
		{"make check", []string{"shop.TestX"}, ""},
	} {
		narrowed, ok := Command{Args: strings.Fields(c.command), Env: []string{"GOFLAGS=-mod=mod"}}.Narrow(c.tests)
		if got := strings.Join(narrowed.Args, " "); ok != (c.want != "") || ok && got != c.want || !ok && got != c.command {
			t.Errorf("%s became %s", c.command, got)
		}
	}
}
