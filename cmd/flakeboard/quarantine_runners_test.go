package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/dev/testenv"
)

// realSuite is tests for a real runner. Each one that runs adds its label to the file that RAN names.
type realSuite struct {
	// flaky and sound map the names on record to those labels. A sound test with no name is not on record.
	flaky, sound map[string]string
	// run starts the runner with a filter, to skip its tests or to run only them.
	run func(site *testSite, filter string, only bool) *exec.Cmd
}

// check wants the runner to leave out just the flaky tests, or to run just them, and an empty list to change nothing.
func (s realSuite) check(t *testing.T, format string, write func(*testSite)) {
	t.Helper()
	tests := map[string]string{}
	var flaky, sound []string
	for name, label := range s.flaky {
		// Each fails at its own times, or they would look like an outage.
		tests[name] = days(40, strings.Repeat(".", len(flaky)+1)+"F"+strings.Repeat(".", 15-len(flaky)))
		flaky = append(flaky, label)
	}
	for name, label := range s.sound {
		if name != "" {
			tests[name] = days(40, ".")
		}
		sound = append(sound, label)
	}
	site := letters{linux: tests}.collect(t, "")
	write(site)
	for _, c := range []struct {
		args []string
		want []string
	}{
		{nil, sound},
		{[]string{"--only"}, flaky},
		{[]string{"--min-rate", "99%"}, slices.Concat(flaky, sound)},
		{[]string{"--min-rate", "99%", "--only"}, nil},
	} {
		filter := site.want(0, append([]string{"quarantine", "--format", format}, c.args...)...).stdout
		site.write("ran", "")
		command := s.run(site, strings.TrimSuffix(filter, "\n"), slices.Contains(c.args, "--only"))
		command.Dir = site.path("suite")
		command.Env = append(os.Environ(), "RAN="+site.path("ran"))
		output, err := command.CombinedOutput()
		if err != nil && c.want != nil {
			t.Fatalf("%q: %v\n%s\n%s", c.args, err, filter, output)
		}
		slices.Sort(c.want)
		if diff := cmp.Diff(c.want, slices.Sorted(slices.Values(strings.Fields(site.read("ran"))))); diff != "" {
			t.Errorf("%q ran other tests (- wanted, + ran):\n%s\n%s\n%s", c.args, diff, filter, output)
		}
	}
}

func choose(only bool, toRun, toSkip string) string {
	if only {
		return toRun
	}
	return toSkip
}

func TestLitLeavesOutExactlyTheList(t *testing.T) {
	lit := testenv.Lit(t)
	t.Parallel()
	files := map[string]string{
		"net/a.test": "a", "net/a.test.test": "longer", "net/A.test": "capital", "sub/net/a.test": "deeper",
		"net/aXtest.test":         "dot",
		"c++/b (1)|[x]$'é\".test": "odd", "v1.2/xml.test": "xml", "x_y/twin.test": "twin",
		"p/q/path.test": "path", "p/q/class.test": "class",
	}
	realSuite{
		flaky: map[string]string{
			"kiln.cfg :: net/a.test": "a", "kiln.cfg :: c++/b (1)|[x]$'é\".test": "odd", "kiln-cfg :: v1_2/xml.test": "xml",
			"kiln.cfg :: x_y/twin.test": "twin", "p/q/path.test": "path", "kiln-cfg.p/q.class.test": "class",
		},
		sound: map[string]string{
			"kiln.cfg :: net/a.test.test": "longer", "": "capital", "kiln.cfg :: sub/net/a.test": "deeper",
			"kiln.cfg :: net/aXtest.test": "dot",
		},
		run: func(_ *testSite, filter string, only bool) *exec.Cmd {
			args := slices.Concat(lit[1:], []string{".", "-j1", choose(only, "--filter", "--filter-out"), filter})
			return exec.CommandContext(t.Context(), lit[0], args...)
		},
	}.check(t, "lit", func(site *testSite) {
		site.write("suite/lit.cfg", "import lit.formats\nconfig.name = 'kiln.cfg'\nconfig.suffixes = ['.test']\n"+
			"config.test_format = lit.formats.ShTest()\n")
		for file, label := range files {
			site.write("suite/"+file, "RUN: echo "+label+" >> "+site.path("ran")+"\n")
		}
	})
}

func runCTest(t *testing.T) func(*testSite, string, bool) *exec.Cmd {
	ctest := testenv.Program(t, "ctest")
	return func(_ *testSite, filter string, only bool) *exec.Cmd {
		return exec.CommandContext(t.Context(), ctest, choose(only, "-R", "-E"), filter)
	}
}

func TestCTestLeavesOutExactlyTheList(t *testing.T) {
	suite := realSuite{
		flaky: map[string]string{"net.bind": "bind", `c++ (a|b) [x]{2} $^*?\ "q" 'é' ;`: "odd", "-R": "dash"},
		sound: map[string]string{"net.bind2": "longer", "my.net.bind": "prefixed", "netXbind": "dot", "NET.bind": "capital"},
		run:   runCTest(t),
	}
	t.Parallel()
	// More than the nine groups that ctest allows.
	for i := range 9 {
		suite.flaky[fmt.Sprintf("many(%d)", i)] = "many" + strconv.Itoa(i)
	}
	suite.check(t, "ctest", func(site *testSite) {
		var file strings.Builder
		for _, tests := range []map[string]string{suite.flaky, suite.sound} {
			for name, label := range tests {
				fmt.Fprintf(&file, "add_test([=[%s]=] sh -c [=[echo %s >> \"$RAN\"]=])\n", name, label)
			}
		}
		site.write("suite/CTestTestfile.cmake", file.String())
	})
}

func TestAFilterStopsAtTheLengthThatCTestCanTake(t *testing.T) {
	run := runCTest(t)
	t.Parallel()
	const all = 2000
	tests := map[string]string{}
	var file strings.Builder
	for i := range all {
		name := fmt.Sprintf("suite.fixture.case_%04d(x)", i)
		tests[name] = "."
		fmt.Fprintf(&file, "add_test([=[%s]=] true)\n", name)
	}
	site := letters{linux: tests}.collect(t, "[[test]]\nname = 'suite.*'\nquarantine = true\n")
	site.write("CTestTestfile.cmake", file.String())
	got := site.want(0, "quarantine", "--format", "ctest")
	command := run(site, strings.TrimSpace(got.stdout), false)
	command.Args = append(command.Args, "-N")
	command.Dir = site.dir
	output, err := command.CombinedOutput()
	left := all - strings.Count(got.stdout, "case_")
	if err != nil || left == all || !strings.HasSuffix(string(output), fmt.Sprintf("Total Tests: %d\n", left)) {
		t.Errorf("want %d tests left: %v\n%.300s", left, err, output)
	}
	if !regexp.MustCompile(`lacks [\d,]+ tests`).MatchString(got.stderr) {
		t.Errorf("no warning in %q", got.stderr)
	}
}

func TestGoLeavesOutExactlyTheList(t *testing.T) {
	goTool := testenv.Program(t, "go")
	t.Parallel()
	const pkg = "example.org/kiln.v2/net."
	realSuite{
		flaky: map[string]string{
			pkg + "TestBind": "bind", pkg + "TestDial/tcp": "tcp", pkg + "TestDial/a/b": "slash",
			pkg + `TestDial/(x|[y_$'é"\`: "odd", pkg + "TestDial/same#01": "second", pkg + "TestDial/p.TestBind": "inner",
		},
		sound: map[string]string{
			pkg + "TestBindAll": "longer", pkg + "TestDial/tcp6": "tcp6", pkg + "TestDial/a/c": "sibling",
			pkg + "TestDial/same": "first", pkg + "TestListen/tcp": "cousin",
		},
		run: func(_ *testSite, filter string, only bool) *exec.Cmd {
			flag := choose(only, "-run", "-skip")
			return exec.CommandContext(t.Context(), goTool, "test", "-count=1", "-vet=off", flag, filter)
		},
	}.check(t, "go", func(site *testSite) {
		site.write("suite/go.mod", "module example.org/kiln.v2/net\n")
		site.write("suite/net_test.go", `package net
import ("os"; "testing")
func ran(label string) func(*testing.T) {
	return func(*testing.T) {
		f, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_WRONLY, 0)
		defer f.Close()
		f.WriteString(label + "\n")
	}
}
func TestBind(t *testing.T) { ran("bind")(t) }
func TestBindAll(t *testing.T) { ran("longer")(t) }
func TestListen(t *testing.T) { t.Run("tcp", ran("cousin")) }
func TestDial(t *testing.T) {
	t.Run("tcp", ran("tcp")); t.Run("tcp6", ran("tcp6")); t.Run("a/b", ran("slash")); t.Run("a/c", ran("sibling"))
	t.Run("(x|[y $'é\"\\", ran("odd")); t.Run("same", ran("first")); t.Run("same", ran("second"))
	t.Run("p.TestBind", ran("inner"))
}
`)
	})
}

func TestGoogleTestLeavesOutExactlyTheList(t *testing.T) {
	compiler := testenv.Program(t, "g++", "clang++")
	if _, err := os.Stat("/usr/include/gtest/gtest.h"); err != nil {
		testenv.Missing(t, "GoogleTest")
	}
	t.Parallel()
	realSuite{
		flaky: map[string]string{
			"Net.Bind": "bind", "Typed/0.Works": "typed0", "Ports/Valued.Works/1": "value1", "Odd.a-b:c*d": "odd",
			"Kiln-Unit :: net/./NetTests/Net/Dial": "dial",
		},
		sound: map[string]string{
			"Net.BindAll": "longer", "MyNet.Bind": "prefixed", "Typed/1.Works": "typed1", "Ports/Valued.Works/0": "value0",
			"Odd.a-b:cXYd": "starred",
		},
		run: func(site *testSite, filter string, _ bool) *exec.Cmd {
			return exec.CommandContext(t.Context(), site.path("suite/tests"), "--gtest_filter="+filter)
		},
	}.check(t, "gtest", func(site *testSite) {
		site.write("suite/tests.cc", `#include <gtest/gtest.h>
#include <fstream>
void ran(std::string label) { std::ofstream(getenv("RAN"), std::ios::app) << label << "\n"; }
TEST(Net, Bind) { ran("bind"); }
TEST(Net, BindAll) { ran("longer"); }
TEST(Net, Dial) { ran("dial"); }
TEST(MyNet, Bind) { ran("prefixed"); }
template <class T> struct Typed : testing::Test {};
using Types = testing::Types<char, short>;
TYPED_TEST_SUITE(Typed, Types);
TYPED_TEST(Typed, Works) { ran("typed" + std::to_string(sizeof(TypeParam) - 1)); }
struct Valued : testing::TestWithParam<int> {};
TEST_P(Valued, Works) { ran("value" + std::to_string(GetParam())); }
INSTANTIATE_TEST_SUITE_P(Ports, Valued, testing::Values(0, 1));
struct Odd : testing::Test {
	const char* label;
	Odd(const char* l) : label(l) {}
	void TestBody() override { ran(label); }
};
void add(const char* name, const char* label) {
	testing::RegisterTest("Odd", name, 0, 0, "", 0, [=] { return new Odd(label); });
}
int main(int argc, char** argv) {
	testing::InitGoogleTest(&argc, argv);
	add("a-b:c*d", "odd"); add("a-b:cXYd", "starred");
	return RUN_ALL_TESTS();
}
`)
		build := exec.CommandContext(t.Context(), compiler, "tests.cc", "-o", "tests", "-lgtest", "-pthread")
		build.Dir = site.path("suite")
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	})
}

func TestPytestLeavesOutExactlyTheList(t *testing.T) {
	python := testenv.Python(t, "pytest")
	t.Parallel()
	const file, odd = "tests/test_net.py::", `"]); raise SystemExit #'''a::b/c.py SETTINGS`
	realSuite{
		flaky: map[string]string{
			file + "test_bind": "bind", file + "test_port[1]": "one", file + "test_port[" + odd + "]": "odd",
			file + `test_port[\xe9\n]`: "escaped", "tests.test_net.TestDial.test_tcp": "dotted", file + "test_é": "accent",
			// As a JUnit report gives v1.2/test_old.py back.
			"v1/2/test_old.py::test_old": "old",
		},
		sound: map[string]string{
			file + "test_bind_all": "longer", file + "test_port[10]": "ten", file + "TestDial::test_bind": "method",
			"": "other-file",
		},
		run: func(site *testSite, filter string, _ bool) *exec.Cmd {
			site.write("suite/quarantine.py", filter)
			return exec.CommandContext(t.Context(), python, "-B", "-m", "pytest", "-p", "quarantine", "-p", "no:cacheprovider")
		},
	}.check(t, "pytest", func(site *testSite) {
		const head = "import os, pytest\ndef ran(label): print(label, file=open(os.environ['RAN'], 'a'), flush=True)\n"
		site.write("suite/v1.2/test_old.py", head+"def test_old(): ran('old')\ndef test_bind(): ran('other-file')\n")
		site.write("suite/tests/test_net.py", head+`def test_bind(): ran("bind")
def test_bind_all(): ran("longer")
def test_é(): ran("accent")
@pytest.mark.parametrize("label", ["one", "ten", "odd", "escaped"], ids=["1", "10", `+strconv.Quote(odd)+`, "é\n"])
def test_port(label): ran(label)
class TestDial:
    def test_tcp(self): ran("dotted")
    def test_bind(self): ran("method")
`)
	})
}

func TestAFilterNeverTakesANeighbour(t *testing.T) {
	for _, c := range []struct {
		flaky, sound    string
		args            []string
		filter, warning string
	}{
		{"x/a.TestBind", "x/b.TestBind", []string{"go"}, "^$", `would also skip "x/b.TestBind"`},
		{"x/a.TestBind", "x/b.TestBind", []string{"go", "--package", "x/a"}, "^TestBind$", ""},
		{"x/a.TestBind", "x/b.TestBind", []string{"go", "--package", "x/b"}, "^$", ""},
		{"x/a.TestBind", "x/b.TestBind", []string{"go", "--only"}, "^TestBind$", ""},
		{"x/a", "x/a.TestBind", []string{"go"}, "^$", "no name of a Go test"},
		{"Odd.a:b", "Odd.a_b", []string{"gtest"}, "*", `would also skip "Odd.a_b"`},
		{"K :: x_y/a.ll", "K :: x.y/a.ll", []string{"lit"}, `^(?-i:K :: x_y/a\.ll)$`, ""},
		{"a.ll", "K :: a.ll", []string{"lit"}, "^$", "would also skip"},
		{"U :: ./Tests/Net/Bind", "K :: a.ll", []string{"lit"}, `^(?-i:U :: \./Tests/Net/Bind)$`, "cannot filter one"},
		{"a/b.py::test_c", "a.py::b::test_c", []string{"pytest"}, "[\n    \"a/b.py::test_c\",\n]", ""},
		{"K :: a-[masked].ll", "sound", []string{"ctest"}, `^(K :: a-\[masked\]\.ll)$`, "may be missed"},
		{"two\nlines", "sound", []string{"list"}, "two lines", ""},
	} {
		t.Run(c.flaky+" "+strings.Join(c.args, " "), func(t *testing.T) {
			t.Parallel()
			site := letters{linux: {c.flaky: days(20, oneIn(8)), c.sound: days(20, ".")}}.collect(t, "")
			got := site.want(0, append([]string{"quarantine", "--format"}, c.args...)...)
			if got.stdout != c.filter+"\n" && (c.args[0] != "pytest" || !strings.Contains(got.stdout, c.filter)) {
				t.Errorf("got %q, want %q", got.stdout, c.filter)
			}
			if !strings.Contains(got.stderr, c.warning) || c.warning == "" && got.stderr != "" {
				t.Errorf("warned %q, want %q", got.stderr, c.warning)
			}
		})
	}
}
