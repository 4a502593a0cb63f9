package issuefacts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

const (
	podsStart = "[sig-node] Pods [NodeConformance] should start on Windows. Twice"
	flakeForm = "### Which jobs are flaking?\n\nci-shop-e2e-serial\n\n### Which tests are flaking?\n\n%s\n\n" +
		"### Since when?\n\nSince [sig-apps] Jobs should end in time was added."
	watchflakes = "'''\n#!watchflakes\ndefault <- pkg == \"net/http\" && test == \"TestDial\"\n'''\n"
)

// labelledIssue is issueOf with labels in braces before the title.
func labelledIssue(text string) history.Issue {
	labels, rest, hasLabels := strings.Cut(strings.TrimPrefix(text, "{"), "} ")
	if !hasLabels || text[0] != '{' {
		return issueOf(text)
	}
	issue := issueOf(rest)
	issue.Labels = strings.Split(labels, ",")
	return issue
}

func TestWhatBotsAndFormsSay(t *testing.T) {
	// Each answer is whether it is flaky, and its tests, platforms and builders.
	for _, c := range [][2]string{
		{"{module: flaky-tests} DISABLED test_flush (__main__.StreamCPUTest)\nPlatforms: win, mac, rocm\n\n" +
			"Search the log for `test_flush`.\n\nTest file path: `io/test_stream.py`\n'''\n/lib/libc.so.6\n'''",
			"true | StreamCPUTest.test_flush | windows, macos | "},
		{"DISABLED test_flush (__main__.TestStream)\nPlatforms: linux\n\nIt fails on main.",
			"false | TestStream.test_flush | linux | "},
		{"test_a (shop.cart.Totals.test_a) is flaky", "true | shop.cart.Totals.test_a |  | "},
		{"Flaky: addsUp(org.shop.CartTest)", "true | org.shop.CartTest.addsUp |  | "},
		{"test_a (Linux) is flaky", "true | test_a | linux | "},
		{"test_a[utf-8] is flaky", "true | test_a[utf-8] |  | "},

		{"[Flaking Test] Pods do not start\n" +
			fmt.Sprintf(flakeForm, "- [Shop e2e suite.[It] "+podsStart+"](https://a.example)"),
			"true | " + podsStart + " |  | ci-shop-e2e-serial"},
		{"Pods\n" + fmt.Sprintf(flakeForm, "'''\n"+podsStart+"\n'''"),
			"true | " + podsStart + " |  | ci-shop-e2e-serial"},
		{"Flaky test\n" + fmt.Sprintf(flakeForm, "no idea"), "true |  |  | ci-shop-e2e-serial"},
		{"[Flaky test] [sig-apps] Jobs should fail on Linux when told to [Slow] is flaking",
			"true | [sig-apps] Jobs should fail on Linux when told to [Slow] |  | "},
		{"[sig-node] many node tests are flaky", "true |  |  | "},

		{"net/http: TestDial failures\n" + watchflakes +
			"@@\n<details><summary>2026-03-01 08:00 gotip-linux-arm64-race go@1234abcd net/http.TestDial</summary>",
			"true | net/http.TestDial | linux-arm64 | gotip-linux-arm64-race"},
		{"net/http: TestDial failures [consistent failure]\n" + watchflakes + "@@\nFound new test flakes.",
			"false | TestDial |  | "},

		{"{A-spurious} Failure in the queue\n'''\n---- queue::drains stdout ----\ntest queue::fills ... FAILED\n'''",
			"true | queue::drains, queue::fills |  | "},
		{"Spurious test failure\n'''\n---- [ui] tests\\ui\\drop.rs stdout ----\n'''", "true | tests/ui/drop.rs |  | "},
		{"Flaky: queue::tests::drains", "true | queue::tests::drains |  | "},
		{"parallel.test-net-close is flaky\n### Test\n\n`test-net-close`\n\n### Platform\n\nWindows x64\n\n" +
			"### Output\n\n'''\nnot ok 12 parallel/test-net-close\n'''",
			"true | parallel.test-net-close | windows-x86_64 | "},
		{"{>test-failure} [CI] CartTests testTotal failing\n- [main] 3 failures (0.6% fail rate in 500 executions)",
			"true | CartTests.testTotal |  | "},
		{"{>test-failure} [CI] RestIT test {yaml=cart/10_add/One item} failing\n- 9 failures (100.0% fail rate)",
			"false | RestIT.test {yaml=cart/10_add/One item} |  | "},
		{"{C-test-failure} roachtest: kv/splits/nodes=3 failed", "false | kv/splits/nodes=3 |  | "},
		{"parser: read_header failed", "false |  |  | "},
		{"Intermittent dom/tests/test_focus.html | Test timed out", "true | dom/tests/test_focus.html |  | "},
		{"Wrong code at -O2\n### Test\n\nmy_file.c\n\n### Platform\n\nLinux", "false |  |  | "},
	} {
		f := Extract(labelledIssue(c[0]), Options{})
		got := fmt.Sprintf("%v | %s | %s | %s", f.Flaky, strings.Join(Names(f.Tests), ", "),
			strings.Join(f.PlatformNames(), ", "), strings.Join(Names(f.Builders), ", "))
		if got != c[1] {
			t.Errorf("%s\n\tgot  %q\n\twant %q", c[0], got, c[1])
		}
	}
}

// historyOf has tests that have each failed once, but for those whose names end in "green".
func historyOf(tests []string) *history.Snapshot {
	s := smallHistory()
	s.Tests = slices.Sorted(slices.Values(tests))
	s.Failures = nil
	for id, test := range s.Tests {
		if !strings.HasSuffix(test, "green") {
			s.Failures = append(s.Failures, history.FailureRecord{Test: history.TestID(id)})
		}
	}
	signature.Learn(s)
	return s
}

func TestTheHistorysNamesAreFoundInAnIssue(t *testing.T) {
	const (
		nfs    = "Shop e2e suite.[It] [sig-storage] [Driver: nfs] volumes should store data [Slow]"
		local  = "Shop e2e suite.[It] [sig-storage] [Driver: local] volumes should store data [Slow]"
		alert  = "openshift-tests.[bz-etcd][invariant] alert/MembersDown should not be at or above info [Suite:a]"
		adds   = "cart.spec.ts › the cart adds an item"
		twice  = "cart.spec.ts › the cart adds an item twice"
		rest   = "org.shop.RestIT.test {yaml=cart/10_add/One item}"
		flushA = "io/test_stream.py::TestStream::test_flush"
	)
	s := historyOf([]string{
		nfs, local, alert, adds, twice, rest, flushA, "net/test_pipe.py::TestStream::test_flush",
		"log in", "turns green", "a.py::test_a[x]", "a.py::test_a[y]", "kv/splits/nodes=3", "queue::drains",
		"example.org/shop/net.TestDial", "example.org/shop/net/http.TestDial", "fold_add",
	})
	linker := NewLinker(s)
	for _, c := range [][2]string{
		{"Flake\n" + fmt.Sprintf(flakeForm, "[sig-storage] [Driver: nfs] volumes should store data"), nfs},
		{"[Flaky] [sig-storage] volumes should store data", local + ", " + nfs},
		{"[Flaky] [sig-storage] [Driver: ceph] volumes should store data",
			"[sig-storage] [Driver: ceph] volumes should store data missing"},
		{"Flaky test: alert/MembersDown should not be at or above info", alert},
		{"etcd is flaky\n'''\n  [FAIL] [bz-etcd] alert/MembersDown [It] should not be at or above info\n'''", alert},
		{"Flaky test: alert/Other should not be at or above info", ""},
		{"Flaky: disk [Serial] should not be at or above info", ""},

		{"Flaky: \"The cart adds an item\" on Firefox", adds},
		{"the cart adds an item twice fails sometimes in CI", twice},
		{"Flaky test: the cart adds an item slowly", ""},
		{"Flaky tests\n- the cart adds an item\n\nHowever the cart adds an item twice is fine.", adds},
		{"Document that the cart adds an item", ""},
		{"Flaky test: log in", "log in"},
		{"Flaky tests\nThey fail when we log in.", ""},
		{"Flaky test: turns green", ""},

		{"[CI] RestIT test {yaml=cart/10_add/One item} failing", rest},
		{"DISABLED test_flush (__main__.TestStream)\nTest file path: `test_stream.py`", flushA},
		{"DISABLED test_flush (__main__.TestStream)", "one of 2"},
		{"net/http: TestDial failures", "example.org/shop/net/http.TestDial"},
		{"net: TestDial failures", "example.org/shop/net.TestDial"},
		{"test_a[x] is flaky", "a.py::test_a[x]"},
		{"test_a[z] is flaky", "a.py::test_a[x], a.py::test_a[y]"},
		{"kv/splits/nodes=3 and queue::drains are flaky", "kv/splits/nodes=3, queue::drains"},
		{"The compiler crashes in fold_add", ""},
		{"[fold_add] some tests are flaky", ""},
	} {
		got := describe(s, linker.Link(Extract(issueOf(c[0]), Options{}), config.IssueRule{}))
		if got = strings.ReplaceAll(got, " by name", ""); got != c[1] {
			t.Errorf("%s\n\tgot  %q\n\twant %q", c[0], got, c[1])
		}
	}
}

// BenchmarkReadAndLink takes 10,000 issues to 100,000 tests and 200 builders. Many of the names end alike.
func BenchmarkReadAndLink(b *testing.B) {
	forms := [][2]string{
		{"Suite.[It] [sig-a] Part%d when loaded should work [Serial]", "Flake\n" + fmt.Sprintf(flakeForm,
			"[sig-a] Part%d when loaded should work")},
		{"test_%d.py::TestIt::test_init", "DISABLED test_init (__main__.TestIt)\nTest file path: test_%d.py"},
		{"LLVM :: Part%d/basic.ll", "llvm/test/Part%d/basic.ll is flaky"},
		{"cart.spec.ts › part %d adds an item", "Flaky: part %d adds an item"},
	}
	var tests []string
	var issues []history.Issue
	for i := range 100_000 {
		tests = append(tests, fmt.Sprintf(forms[i%4][0], i))
	}
	for i := range 10_000 {
		issues = append(issues, issueOf(fmt.Sprintf(forms[i%4][1], i)+"\n@@\n"+typicalIssue))
	}
	var options Options
	for i := range 200 {
		options.Builders = append(options.Builders, KnownBuilder{Name: fmt.Sprintf("test (linux, %d)", i)})
	}
	s := historyOf(tests)
	for b.Loop() {
		linker := NewLinker(s)
		for _, issue := range issues {
			if links := linker.Link(Extract(issue, options), config.IssueRule{}); len(links.Tests) == 0 {
				b.Fatalf("%s is not linked", issue.Title)
			}
		}
	}
}
