package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// The failures are plain ones, so the verdicts must first find the flakes.
func TestOnlyRealChangesAreNews(t *testing.T) {
	const builds, changedAt = 200, 140
	groups := []struct {
		status        string
		tests         int
		before, after float64
	}{{"steady", 300, 0.04, 0.04}, {"worse", 10, 0.02, 0.25}, {"fixed", 10, 0.15, 0}}
	random := rand.New(rand.NewPCG(1, 0))
	var rows strings.Builder
	rows.WriteString("test,builder,build,time,status,output\n")
	for _, builder := range []string{"linux-x86_64", "windows-x86_64"} {
		for build := range builds {
			start := time.Date(2026, time.June, 1, 8*build, 0, 0, 0, time.UTC).Format(time.RFC3339)
			for _, group := range groups {
				rate := group.before
				if build >= changedAt {
					rate = group.after
				}
				for n := range group.tests {
					result := "pass,"
					if random.Float64() < rate {
						result = "fail,"
					}
					fmt.Fprintf(&rows, "%s.%d,%s,%d,%s,%s\n", group.status, n, builder, build, start, result)
				}
			}
		}
	}
	site := newTestSite(t, "[[source]]\ntype = 'files'\npaths = ['history.csv']\n")
	site.write("history.csv", rows.String())
	site.want(0, "collect")
	wrong := map[string]int{}
	table := site.table("tests")
	for _, row := range table {
		if want, _, _ := strings.Cut(row["test"], "."); row["status"] != want && row["flaky"] != "0" {
			wrong[want]++
		}
	}
	if len(table) != 640 || wrong["steady"] > 3 || wrong["worse"] > 2 || wrong["fixed"] > 2 {
		t.Errorf("of %d rows, so many have the wrong status: %v", len(table), wrong)
	}
}
