package owner

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hmarr/codeowners"
)

// wantOwners takes lines of a test's name, " => " and its owners.
func wantOwners(t *testing.T, file, cases string) {
	t.Helper()
	var tests, want []string
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		test, owners, _ := strings.Cut(strings.TrimSpace(line), " =>")
		tests = append(tests, test)
		want = append(want, strings.TrimSpace(owners))
	}
	finder, skipped := NewFinder(file, tests)
	if len(skipped) > 0 {
		t.Errorf("skipped %v", skipped)
	}
	for i, test := range tests {
		if got := strings.Join(finder.Owners(test), " "); got != want[i] {
			t.Errorf("%s is owned by %q, want %q; its paths are %q", test, got, want[i], finder.locator.Paths(test))
		}
	}
}

func TestGitHubsRules(t *testing.T) {
	wantOwners(t, `
		* @all
		/tests/net/ @net dev@kiln.engineering # who else?
		*_slow.py @slow
		/tests/net/vendored/
		logs/ @logs
		/api/* @api
		/tests/C#/ @sharp
		/tests/café\ au\ lait/ @cafe
		/app/\[id\]/ @route
		/ @nobody`, `
		tests/net/test_a.py::test_x => @net dev@kiln.engineering
		tests/net/test_slow.py::TestA::test_x[api/b.py] => @slow
		tests/net/vendored/test_a.py::test_x =>
		tests/Net/test_a.py::test_x => @all
		other/tests/net/test_a.py::test_x => @all
		deep/logs/test_a.py::test_x => @logs
		api/test_a.py::test_x => @api
		api/v2/test_a.py::test_x => @all
		tests\net\test_a.py::test_x => @net dev@kiln.engineering
		tests/C#/test_a.py::test_x => @sharp
		tests/C/test_a.py::test_x => @all
		tests/café au lait/test_a.py::test_x => @cafe
		app/[id]/page.test.tsx > renders => @route
		the service keeps its logs => @all`)
}

func TestLitSuites(t *testing.T) {
	wantOwners(t, `
		* @all
		/tests/ @python
		/utils/ @utils
		/docs/lld/ @docs
		/clang/ @clang
		/clang/test/Sema/ @sema
		/clang-tools-extra/ @tools
		/clang-tools-extra/clangd/ @clangd
		/flang/test/Driver/ @flang
		/llvm/ @llvm
		/llvm/unittests/ADT/ @adt
		/llvm/unittests/Support/PathTest.cpp @path
		/lldb/ @lldb
		/lldb/test/API/ @api
		/lldb/test/Shell/Expr/ @expr
		/libcxx/ @libcxx
		/libcxxabi/ @abi
		/compiler-rt/ @rt
		/compiler-rt/test/asan/ @asan
		/compiler-rt/test/profile/ @profile
		/mlir/**/*Sparse*/ @sparse`, `
		Clang :: Sema/x.c => @sema
		Clang :: Driver/x.c => @clang
		Clang :: utils/x.c => @clang
		Clang-Unit :: Sema/./SemaTests/Lookup/Finds => @clang
		Clang Tools :: clang-tidy/x.cpp => @tools
		Clangd :: hover.test => @clangd
		Flang :: Driver/x.f90 => @flang
		Flang :: Lower/x.f90 => @all
		lld :: utils/x.s => @all
		Polly :: Driver/x.ll => @all
		libomp :: Driver/x.c => @all
		LLVM-Unit :: ADT/./ADTTests/MapTest/Grows => @adt
		LLVM-Unit :: ADT/ADTTests.exe/3/12 => @adt
		LLVM-Unit :: Support/./SupportTests/PathTest/Joins => @path
		lldb-api :: tools/lldb-dap/TestLaunch.py => @api
		lldb-shell :: Expr/x.test => @expr
		lldb-shell :: Target/x.test => @lldb
		llvm-libc++-shared.cfg.in :: std/thread/x.pass.cpp => @libcxx
		apple-libc++abi-system.cfg.in :: x.pass.cpp => @abi
		libc++ :: std/x.pass.cpp => @libcxx
		AddressSanitizer-x86_64-linux :: TestCases/x.cpp => @asan
		ThreadSanitizer-x86_64 :: x.cpp => @rt
		Profile-x86_64 :: x.c => @profile
		MLIR :: Dialect/SparseTensor/x.mlir => @sparse
		clang/test/Sema/y.c => @sema`)
	wantOwners(t, "/test/ @qa\n/test/Parse/ @parse", `
		Kiln :: Parse/x.k => @parse
		Kiln :: Lower/x.k => @qa`)
}

func TestGoPackages(t *testing.T) {
	wantOwners(t, `
		* @all
		/store/ @store
		/store/pool_test.go @pool
		/internal/api/ @api
		/shop/ @folder
		/backend/internal/mail/ @mail`, `
		github.com/acme/shop/store.TestSaves/empty.txt => @store
		github.com/acme/shop/store.TestPoolDrains => @pool
		github.com/acme/shop/v2/store.TestSaves => @store
		github.com/acme/shop/billing/store.TestSaves => @all
		github.com/acme/shop.TestRoot => @all
		github.com/acme/shop/store => @store
		example.com/app/store.TestSaves => @store
		example.com/app/billing/store.TestSaves => @all
		example.com/other/internal/store.TestSaves => @all
		git.example.org/team/group/repo/store.TestSaves => @store
		app/internal/api.TestServes => @api
		example.com/internal/api.ExampleServe => @api`)
	wantOwners(t, "/backend/internal/mail/ @mail\n*_test.go @tests\n/backend/internal/mail/ @mail", `
		example.com/app/internal/mail.TestSends => @mail
		example.com/app/web.TestSends => @tests`)
}

func TestDottedNames(t *testing.T) {
	wantOwners(t, `
		* @all
		/billing/ @billing
		/core/ @core
		/core/src/main/java/com/acme/text/ @code
		/server/src/test/java/com/acme/http/ @http
		/src/test/java/ @root
		**/acme/ui/ @ui
		/src/Acme.Orders.Tests/ @orders
		/native/pool_test.cc @pool
		/spec/models/ @models`, `
		com.acme.billing.InvoiceTest.adds => @billing
		com.acme.text.WrapTest.test => @core
		com.acme.http.client.RetryTest$Nested.waits(int)[2] => @http
		waits(com.acme.http.RetryTest) => @http
		com.acme.other.AnyTest.runs => @root
		Acme.Orders.Tests.CartTests.Adds(count: 2) => @orders
		PoolTest.Drains => @pool
		Sizes/PoolTest.Drains/3 => @pool
		QueueTest.Drains => @all
		billing.tests.test_tax.TaxTest.test_rounds => @billing
		spec.models.user_spec.User has a name => @models`)
	wantOwners(t, "Lib/test/test_os.py @os\nLib/test/test_asyncio/ @async\nLib/test/test_type*.py @types", `
		test_os => @os
		test.test_os.FileTests.test_access => @os
		test_asyncio => @async
		test_asyncio.test_events => @async
		test_typing =>
		test_types => @types`)
	wantOwners(t, "/kernel/ @code\n/tests/kernel/timer/ @timer", "kernel.timer.api.test_expiry => @timer")
}

func TestFilesLabelsAndCrates(t *testing.T) {
	wantOwners(t, `
		* @all
		/src/cart/ @cart
		/e2e/auth/ @auth
		/docs/guide/ @docs
		/t/ @perl
		/net/http/ @http
		/crates/kiln-core/ @core
		/crates/kiln-core/src/parse.rs @parse
		/crates/kiln-core/tests/ @integration`, `
		src/cart/total.test.js.adds a line => @cart
		src/cart/total.test.ts > total > adds => @cart
		/home/ci/work/shop/shop/src/cart/total.test.js adds => @cart
		[chromium] › auth/login.spec.ts:12:5 › signs in => @auth
		auth/login.spec.ts.signs in => @auth
		guide/test_links.py::test_all => @all
		t/basic.t > opens => @perl
		reads src/cart/total.js => @all
		//net/http:client_test => @http
		@repo//net/http/h2:frame_test.Frame.Parses => @http
		//other/net/http:client_test => @all
		net/http/client_test => @http
		kiln_core.parse::tests::reads => @parse
		kiln-core.lex::tests::reads => @core
		kiln-core::smoke.starts => @integration
		cart::tests::adds => @cart`)
}

func TestLinesThatGitHubSkips(t *testing.T) {
	finder, skipped := NewFinder("*.py @all\n!a.py @x\n*.p[yi] @x\n\\#a.py @x\n*.py x\n*** @x\n*.py @x, @y\n[Docs] @x", nil)
	var lines []int
	for _, line := range skipped {
		lines = append(lines, line.Line)
	}
	if got := finder.Owners("a.py::test"); !slices.Equal(got, []string{"@all"}) || fmt.Sprint(lines) != "[2 3 4 5 6 7 8]" {
		t.Errorf("the owners are %v, and it skipped %v", got, skipped)
	}
}

func TestTheIndexFindsTheRuleThatTheLibraryDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	join := func(words ...string) string {
		parts := make([]string, 1+r.IntN(4))
		for i := range parts {
			parts[i] = words[r.IntN(len(words))]
		}
		return strings.Join(parts, "/")
	}
	for range 200 {
		var file strings.Builder
		for range 20 {
			pattern := join("a", "net", "http", "*", "**", "*.c", "h?tp", "ne*", "net.c")
			fmt.Fprintf(&file, "%s%s%s @x\n", "/"[r.IntN(2):], pattern, "/"[r.IntN(2):])
		}
		finder, _ := NewFinder(file.String(), nil)
		rules, err := codeowners.ParseFile(strings.NewReader(file.String()))
		if err != nil {
			t.Fatal(err)
		}
		for range 50 {
			path, want := join("a", "net", "http", "net.c", "b.c"), -1
			if rule, _ := rules.Match(path); rule != nil {
				want = rule.LineNumber - 1
			}
			if got, _ := finder.match(path); got != want {
				t.Fatalf("%s matches rule %d, want %d, of\n%s", path, got, want, &file)
			}
		}
	}
}

func TestSplit(t *testing.T) {
	for written, want := range map[string]string{
		"@a  @org/b": "@a|@org/b", "@a, b@example.org,": "@a|b@example.org", "Storage team, Jo": "Storage team|Jo", "": "",
	} {
		if got := strings.Join(Split(written), "|"); got != want {
			t.Errorf("%q is %q, want %q", written, got, want)
		}
	}
}

func FuzzOwners(f *testing.F) {
	f.Add("/a/ @a\n*.c @b", "A-Unit :: b/./c/d")
	f.Add("/a/tests/b @a", "example.com/a/b.TestC")
	f.Add("a\\ b/** @a", "a.b::c.D.e")
	f.Fuzz(func(t *testing.T, file, test string) {
		finder, _ := NewFinder(file+"\n* @last", []string{test})
		if got := finder.Owners(test); !slices.Equal(got, []string{"@last"}) {
			t.Errorf("the last line did not win: %v", got)
		}
	})
}

// BenchmarkOwners has 5,000 rules and 5,000 tests.
func BenchmarkOwners(b *testing.B) {
	var file strings.Builder
	var tests []string
	patterns := []string{"/clang/test/Part%d/", "/clang/**/*Case%d*", "**/module%d/*.py", "*.kind%d", "/go/pkg%d/tests/"}
	names := []string{"Clang :: Part%d/Case%[1]d.c", "a/module%d/test_a.py::test", "com.acme.pkg%d.ATest.runs",
		"example.com/m/go/pkg%d.TestPoolDrains"}
	for i := range 5000 {
		fmt.Fprintf(&file, patterns[i%len(patterns)]+" @team%d\n", i, i%300)
		tests = append(tests, fmt.Sprintf(names[i%len(names)], i))
	}
	for b.Loop() {
		finder, _ := NewFinder(file.String(), tests)
		for _, test := range tests {
			finder.Owners(test)
		}
	}
}
