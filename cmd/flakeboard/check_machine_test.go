package main

import (
	"strings"
	"testing"
)

func TestCheckKnowsAMachineFaultByWhatTheTestPrintedBefore(t *testing.T) {
	t.Parallel()
	fault := func(console string) string {
		return "Timeout during flashing\n" + strings.ReplaceAll(console, ", ", "\n")
	}
	const usual = "booting primary slot, image version read, jumping first image, threads created, mutex taken, semaphore given, " +
		"queue drained, timer armed, scheduler locked, stack checked, heap walked, console opened, swap requested, secondary ready"
	const foreign = "radio calibrated, antenna switched, packet dropped, beacon heard, channel hopped, peer paired, keys exchanged, " +
		"link lost, buffer flushed, socket bound, route added, lease renewed, ping answered, frame queued"
	// Each burst hits six other tests.
	site := printingSite(t, 60, func(test, build int) string {
		if build == 5+test/6*11 {
			return fault(usual)
		}
		return ""
	})
	for console, want := range map[string]int{usual: exitDone, foreign: exitNotAFlake} {
		site.write("fresh.xml", "<testsuite><testcase name='test_0'><failure>"+fault(console)+"</failure></testcase></testsuite>")
		site.want(want, "check", "fresh.xml", "--builder", "linux", "--partial")
	}
}
