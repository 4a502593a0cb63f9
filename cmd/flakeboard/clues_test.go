package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestCluesFromACSVHistory(t *testing.T) {
	const builds = 500
	random := rand.New(rand.NewPCG(1, 1))
	var rows strings.Builder
	rows.WriteString("test,builder,build,time,worker,status,duration\n")
	for build := range builds {
		start := time.Date(2026, 1, 5, 3*build, 0, 0, 0, time.UTC).Format(time.RFC3339)
		worker, isSlow := []string{"<b>w0</b>", "w1", "w2"}[random.IntN(3)], random.IntN(5) == 0
		add := func(test string, failed bool, seconds float64) {
			status := map[bool]string{true: "fail", false: "pass"}[failed]
			fmt.Fprintf(&rows, "%s,linux,%d,%s,%s,%s,%.2f\n", test, build, start, worker, status, seconds)
		}
		about := func(seconds float64) float64 { return seconds * math.Exp(0.12*random.NormFloat64()) }
		usual := map[bool]float64{true: 18, false: 10}[isSlow]
		add("on_worker", worker == "<b>w0</b>" && random.IntN(5) == 0, about(usual))
		add("under_load", isSlow && random.IntN(3) == 0, about(usual))
		add("passes", false, about(usual))
		add("passes_too", false, about(usual))
		hung := random.IntN(15) == 0
		add("hangs", hung, map[bool]float64{true: 60, false: about(usual)}[hung])
		needs := about(20 + 34*float64(build)/builds)
		add("creeps", needs > 60, min(needs, 60))
	}
	site := newTestSite(t, "[[source]]\ntype = 'files'\npaths = ['history.csv']\n")
	site.write("history.csv", rows.String())
	site.want(0, "build")

	var clues []struct{ Test, Kind, Finding string }
	if err := json.Unmarshal([]byte(site.want(0, "export", "clues", "--format", "json").stdout), &clues); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, clue := range clues {
		got[clue.Test] += clue.Kind
	}
	want := map[string]string{"on_worker": "worker", "under_load": "load", "creeps": "duration"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-planted +found):\n%s", diff)
	}
	if only := site.table("clues", "--test", "creeps"); len(only) != 1 || !strings.Contains(only[0]["finding"], "60 s") {
		t.Errorf("the clues of one test are %v", only)
	}
	page := site.read("public/" + site.table("tests", "--test", "on_worker")[0]["page"])
	if strings.Contains(page, "<b>w0") || !strings.Contains(page, "most on worker &lt;b&gt;w0") {
		t.Error("the page must name the worker, as text")
	}
}
