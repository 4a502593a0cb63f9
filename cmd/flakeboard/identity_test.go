package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// writeBuild writes pairs of a name and its content, as a build of the builder "linux".
func (s *testSite) writeBuild(build int, pairs ...string) {
	s.t.Helper()
	folder := fmt.Sprintf("results/linux/%d/", build)
	s.write(folder+"run.json", fmt.Sprintf(`{"time": %q}`, plantedTime(build).Format(time.RFC3339)))
	for i := 0; i < len(pairs); i += 2 {
		s.write(folder+pairs[i], pairs[i+1])
	}
}

func TestARetryMayBeSpreadOverReports(t *testing.T) {
	t.Parallel()
	failed := junitOf("!a", "b")
	for name, c := range map[string]struct {
		files   []string
		retried bool
	}{
		"Bazel":             {[]string{"t/test_attempts/attempt_1.xml", failed, "t/test.xml", junitOf("a", "b")}, true},
		"Bazel, in vain":    {[]string{"t/test_attempts/attempt_1.xml", failed, "t/test.xml", failed}, false},
		"only what failed":  {[]string{"junit.xml", failed, "junit-rerun.xml", junitOf("a")}, true},
		"that fails again":  {[]string{"junit.xml", failed, "junit-rerun.xml", junitOf("!a")}, false},
		"the whole, afresh": {[]string{"junit.xml", failed, "other.xml", junitOf("a", "b")}, false},
	} {
		site := newTestSite(t, resultsSite)
		site.writeBuild(1, c.files...)
		site.want(0, "collect")
		if got := site.rows("failures", "test confirmed", " "); fmt.Sprint(got) != fmt.Sprintf("[a %t]", c.retried) {
			t.Errorf("%s: %s", name, got)
		}
		got := site.run("check", "results/linux/1/"+c.files[0], "results/linux/1/"+c.files[2])
		if (got.code == exitDone) != c.retried {
			t.Errorf("%s: %s", name, got.stdout)
		}
	}
}

func TestAReportThatACacheRestoredIsNoNewRun(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, resultsSite)
	report := func(build int, test string) string {
		stamp := fmt.Sprintf("<testsuite timestamp=%q>", plantedTime(build).Format(time.RFC3339))
		return strings.Replace(junitOf(test), "<testsuite>", stamp, 1)
	}
	for build := 1; build <= 6; build++ {
		site.writeBuild(build, "TEST-a.xml", report(1, "!cached"), "TEST-b.xml", report(build, "fresh"))
		site.want(0, "collect")
	}
	site.wantRows("failures", "build test", "1 cached")
}

func TestANameThatChangesInEachRunIsOneTest(t *testing.T) {
	t.Parallel()
	for pattern, want := range map[string]string{
		"sums(Cart@%x)":                  "sums(Cart@…)",
		"serves[127.0.0.1:%d]":           "serves[127.0.0.1:…]",
		"TestListen/on_%d":               "TestListen/on_…",
		"reads[/tmp/build/x%d/cart.db]":  "reads[/tmp/…/cart.db]",
		"reads[/work/_temp/x%x/cart.db]": "reads[/work/_temp/…/cart.db]",
	} {
		site := newTestSite(t, resultsSite)
		report := func(build int) string {
			name := fmt.Sprintf(pattern, 40001+37*build)
			if build%6 == 2 {
				name = "!" + name
			}
			// These two are real parameters, which run side by side.
			return junitOf(name, "binds[:40001]", "binds[:40002]")
		}
		for build := range 24 {
			site.writeBuild(build, "junit.xml", report(build))
		}
		site.want(0, "collect")
		site.wantRows("tests", "test runs flaky", want+" 24 4")
		site.write("fresh.xml", report(26))
		site.want(0, "check", "fresh.xml")
		site.write("fresh.xml", junitOf("!binds[:40001]"))
		wantAll(t, site.want(4, "check", "fresh.xml").stdout, "never failed in 24 runs")
	}
}
