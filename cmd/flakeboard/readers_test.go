package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/report/check"
)

// checkReadersAgree compares what each reader says about "broken", "fixed" and "known" with `export tests`.
func (s lawSite) checkReadersAgree() {
	s.checkPagesAndSearch()
	s.checkQuarantine()
	s.checkGate()
}

func (s lawSite) checkPagesAndSearch() {
	var groups []struct{ Entries [][]string }
	_, index, _ := strings.Cut(s.read("public/data/search.js"), " = ")
	if err := json.NewDecoder(strings.NewReader(index)).Decode(&groups); err != nil {
		s.t.Fatal(err)
	}
	searched := map[[2]string]string{}
	for _, group := range groups {
		for _, entry := range group.Entries {
			searched[[2]string{entry[0], entry[2]}] = entry[4]
		}
	}
	for _, row := range s.tests {
		test := row["test"]
		onPage := s.figure(row["page"], "Status")
		// The page of a test that never flaked has no table of figures.
		page := s.pages[row["page"]]
		if onPage == "" && (strings.Contains(page, "Broken, not flaky.") || strings.Contains(page, "Broken when it last ran")) {
			onPage = "broken"
		}
		inSearch, isFound := searched[[2]string{test, row["page"]}]
		for status, want := range map[string]bool{"broken": slices.Contains(s.statusesOf(test), "broken"), "fixed": s.isFixed(test)} {
			if !isFound || strings.HasPrefix(onPage, status) != want || (inSearch == status) != want {
				s.t.Errorf("%s is %v in the export, %q on its page and %q in search", test, s.statusesOf(test), onPage, inSearch)
			}
		}
	}
}

func (s lawSite) checkQuarantine() {
	var entries []struct {
		Test, Page string
		Fixed      bool
	}
	if err := json.Unmarshal([]byte(s.want(0, "quarantine", "--format", "json").stdout), &entries); err != nil || len(entries) == 0 {
		s.t.Fatal("no test is in quarantine: ", err)
	}
	var printed, listed []string
	for _, entry := range entries {
		if printed = append(printed, entry.Page); entry.Fixed || s.isFixed(entry.Test) || slices.Contains(s.statusesOf(entry.Test), "broken") {
			s.t.Errorf("%+v is in quarantine, and is %v", entry, s.statusesOf(entry.Test))
		}
	}
	for _, row := range s.wholeList("quarantine.html", "On the list") {
		listed = append(listed, firstTarget(row))
	}
	if !slices.Equal(printed, listed) {
		s.t.Errorf("quarantine prints\n%v\nand its page lists\n%v", printed, listed)
	}
	for _, row := range s.wholeList("quarantine.html", "Safe to release") {
		if test := s.some(where(s.tests, "page", firstTarget(row)))[0]["test"]; !s.isFixed(test) {
			s.t.Errorf("%s is safe to release, and is %v", test, s.statusesOf(test))
		}
	}
}

// findingsOn asks check about each output that each test has printed on a builder. A test that never failed there
// gets no finding.
func (s lawSite) findingsOn(builder string) []check.Finding {
	var logs []string
	for _, r := range s.results {
		log := fmt.Sprintf("<testsuite><testcase name=%q><failure>%s</failure></testcase></testsuite>", r.test, r.output)
		if r.builder == builder && r.output != "" && !slices.Contains(logs, log) {
			logs = append(logs, log)
		}
	}
	// A test fails only once in each round, because check would doubt a repeated failure.
	var findings []check.Finding
	for len(logs) > 0 {
		var round []string
		logs = slices.DeleteFunc(logs, func(log string) bool {
			test, _, _ := strings.Cut(log, "<failure>")
			isFirst := !slices.ContainsFunc(round, func(other string) bool { return strings.HasPrefix(other, test) })
			if isFirst {
				round = append(round, log)
			}
			return isFirst
		})
		result, _ := s.check(round, "--builder", builder)
		findings = append(findings, result.Failures...)
	}
	return findings
}

// mayBeBroken reports whether the history supports a finding where the gate is stricter than a page. On the builder
// that the finding names, the test failed its last three runs, or its newest run is a failure with no verdict yet.
func (s lawSite) mayBeBroken(finding check.Finding) bool {
	return slices.ContainsFunc(variedBuilders(), func(builder string) bool {
		streak, newest := 0, 0
		for _, r := range s.results {
			switch {
			case r.test != finding.Test || r.builder != builder:
			case r.status == "pass" || r.status == "flaky":
				streak = 0
			case r.output != "":
				streak, newest = streak+1, r.build
			}
		}
		if strings.Contains(finding.Reason, "runs on "+builder+", so it may be broken") {
			return streak >= 3
		}
		return streak > 0 && strings.Contains(finding.Reason, "in the newest build of "+builder+",") &&
			len(where(s.failures, "test", finding.Test, "builder", builder, "build", fmt.Sprint(newest), "verdict", "undecided")) > 0
	})
}

func (s lawSite) checkGate() {
	open := s.openBreaks()
	// excused and waiting are by test and platform.
	excused, waiting := map[[2]string]string{}, map[[2]string]bool{}
	for _, builder := range variedBuilders() {
		for _, finding := range s.findingsOn(builder) {
			key := [2]string{finding.Test, platformOfBuilder(builder)}
			isBroken, isAnsweredBroken := slices.Contains(open[finding.Test], builder), finding.Answer == check.AlreadyBroken
			if isBroken && !isAnsweredBroken || isAnsweredBroken && !s.mayBeBroken(finding) && len(open[finding.Test]) == 0 {
				s.t.Errorf("%s is broken on %v, and check on %s says %q", finding.Test, open[finding.Test], builder, finding.Reason)
			}
			if waiting[key] = waiting[key] || isAnsweredBroken && !isBroken; finding.Answer == check.KnownFlake {
				excused[key] = finding.Reason
			}
		}
	}
	s.some(where(s.tests, "known", "true"))
	for _, row := range s.tests {
		key := [2]string{row["test"], row["platform"]}
		reason, isExcused := excused[key]
		// "known" is about the test's own flakes. A flake that moves between other tests may excuse any test that is not fixed.
		isShared := strings.Contains(reason, "come and gone in other tests")
		isComparable := row["platform"] != quietBuilder && !isShared && (isExcused || !waiting[key])
		if isKnown := row["known"] == "true"; isComparable && isKnown != isExcused {
			s.t.Errorf("%v is %q with known %v, but check excuses it: %v (%s)", key, row["status"], isKnown, isExcused, reason)
		}
		if row["status"] == "fixed" && isExcused {
			s.t.Errorf("%v is fixed, and check says %q", key, reason)
		}
	}
}
