package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// atRandom is so many days in which a test fails once in so many runs, on average.
func atRandom(length, runs int, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	return strings.Map(func(r rune) rune {
		if random.IntN(runs) == 0 {
			return 'F'
		}
		return r
	}, days(length, "."))
}

func (s *testSite) causesByTests() map[string]map[string]string {
	causes := map[string]map[string]string{}
	for _, row := range s.table("causes") {
		causes[row["tests"]] = row
	}
	return causes
}

func TestTestsThatFailTogetherAreOneCauseWithItsHarmOnce(t *testing.T) {
	t.Parallel()
	together := days(60, oneIn(12))
	farm := letters{linux: {"a": together, "b": together, "c": together, "alone": days(60, "F..........."), "sound": days(60, ".")}}
	site := farm.collect(t, "")
	causes := site.causesByTests()
	if joint := causes["a; b; c"]; len(causes) != 2 || joint["flaky"] != "60" || joint["red_builds"] != "20" {
		t.Fatalf("the causes are %v", causes)
	}
	site.want(0, "render")
	if rows := linkedRows(site.section("index.md", "Causes that cost most")); len(rows) != 2 {
		t.Errorf("the front page ranks %q", rows)
	}

	// Before they were known to be one, each had a key of its own.
	single := letters{linux: {"c": together, "sound": days(60, ".")}}.collect(t, "").causesByTests()["c"]
	site.says("causes/"+single["cause"]+".html", strings.TrimPrefix(causes["a; b; c"]["page"], "causes/"))
}

func TestIndependentFlakesAreNeverJoinedAndASummaryIsNotRanked(t *testing.T) {
	t.Parallel()
	tests, overall := map[string]string{}, []byte(days(100, "."))
	for i := range 30 {
		results := atRandom(100, 40, uint64(i))
		tests["test"+strings.Repeat("x", i)] = results
		for build := range results {
			if results[build] == 'F' {
				overall[build] = 'F'
			}
		}
	}
	withSummary := maps.Clone(tests)
	withSummary["overall"] = string(overall)
	site := letters{linux: withSummary}.collect(t, "")
	for names, row := range site.causesByTests() {
		if strings.Contains(names, ";") || (row["summary"] == "true") != (names == "overall") {
			t.Errorf("a cause is %v", row)
		}
	}
	site.want(0, "render")
	if ranking := site.section("index.md", "Causes that cost most"); strings.Contains(ranking, "overall") || len(linkedRows(ranking)) != 6 {
		t.Errorf("the front page ranks\n%s", ranking)
	}
}

func TestAWeakSignatureJoinsOnlyTheTestsThatOneIssueNames(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, filesSite+issuesSource)
	rows := "builder,build,time,test,status,output\n"
	for build := range 200 {
		for i, test := range []string{"test_north", "test_south", "test_east"} {
			result := "pass,"
			if build%13 == 4*i {
				result = "fail,Reached timeout of 60 seconds"
			}
			rows += fmt.Sprintf("%s,%d,%s,%s,%s\n", linux, build, plantedTime(build).Format(time.RFC3339), test, result)
		}
	}
	site.write("results/history.csv", rows)
	site.write("issues/export.json", `[{"number": 4, "title": "test_north and test_south are flaky", "state": "OPEN"}]`)
	site.want(0, "collect")
	if causes := site.causesByTests(); len(causes) != 2 || causes["test_south; test_north"]["issue"] != "4" {
		t.Errorf("the causes are %v", causes)
	}
}
