package layout

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/text/dates"
)

func TestGuess(t *testing.T) {
	for path, want := range map[string]string{
		"linux/41/shard-2/test.log":            "linux|41",
		"ubuntu-22.04/41/junit.xml":            "ubuntu-22.04|41",
		"node-18/4f9c2e1/junit.xml":            "node-18|4f9c2e1",
		"linux/v1.2/shards/3/junit.xml":        "linux|v1.2",
		"image-20260101/41/junit.xml":          "image-20260101|41",
		"7/41/junit.xml":                       "7|41",
		"linux/monday/junit.xml":               "linux|monday",
		"linux/41.xml.gz":                      "linux|41",
		"linux/junit-41.xml":                   "linux|junit-41",
		"linux/41.tar.gz/1/junit.xml":          "linux|41",
		"web/linux/builds/41/junit.xml":        "web/linux|41",
		"linux/41-attempt-2/junit.xml":         "linux|41",
		"41/junit.xml":                         "|41",
		"41/junit-2.xml":                       "|41",
		"run-41/unit/junit.xml":                "|run-41",
		"monday/shard-1.xml":                   "|monday",
		"monday/shard-1/junit.xml":             "|monday",
		"monday/attempt-2/junit.xml":           "|monday",
		"monday/artifact.zip/junit.xml":        "|monday",
		"monday.zip/reports/junit.xml":         "|monday",
		"artifact-3.zip/node/1/junit.xml":      "|artifact-3",
		"all.tgz/linux/41/junit.xml":           "linux|41",
		"linux.zip/41/junit.xml":               "linux|41",
		"2026/09/14/junit.xml":                 "|2026/09/14",
		"2026-09-14/3/junit.xml":               "|2026-09-14/3",
		"build-41-shard-2.xml":                 "|build-41",
		"linux/41-shard2/junit.xml":            "linux|41",
		"linux/41.part-1-of-4.xml":             "linux|41",
		"monday/target/surefire-reports/a.xml": "|monday",
		"linux/logs/41.log":                    "linux/logs|41",
		"v1.2.log":                             "|v1.2",
		"v4.4.0-88-g8d2ad20b/board_2.xml":      "|v4.4.0-88-g8d2ad20b",
		"2.1.0/board/junit.xml":                "|2.1.0",
		"v2.1/junit-41.xml":                    "v2.1|junit-41",
		"v2.1/41/junit.xml":                    "v2.1|41",
		"3.12/monday/junit.xml":                "3.12|monday",
		"4f9c2e1/2/junit.xml":                  "|4f9c2e1/2",
		"shard-1.xml":                          "|",
		"TEST-shop.CartTest.xml":               "|",
	} {
		if got := Guess(strings.Split(path, "/"), -1); got.Builder+"|"+got.Build != want {
			t.Errorf("%s is placed at %s|%s, want %s", path, got.Builder, got.Build, want)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct{ layout, path, want string }{
		{"{branch}/{builder}/{build}", "main/linux/41/a/junit.xml", "main linux 41 0"},
		{"BUILDER/BUILD/…files", "linux/41/junit.xml", "linux 41 0"},
		{`build\builder`, "41/linux.xml", "linux 41 0"},
		{"builder/build/attempt", "linux/41/attempt-2/junit.xml", "linux 41 2"},
		{"*/{builder}/run-{build}-{attempt}", "x/linux/run-41-2.zip/junit.xml", "linux 41 2"},
		{"{builder}-{build}", "linux-arm64-41.xml", "linux-arm64 41 0"},
		{"{builder}/build-{build}.xml", "linux/build-41.xml.gz", "linux 41 0"},
		{"{build}-*", "41-shard-1.xml", "41 0"},
		{"{time}/{time}/{time}", "2026/09/14/junit.xml", "2026-09-14 0"},
		{"{builder}-{date}", "win-11-2026-09-14_08-30/junit.xml", "win-11 2026-09-14T08:30:00Z 0"},
		{"{builder}/{revision}", "linux/abc/junit.xml", "linux abc 0"},
		{"{builder}/{build}", "junit.xml", `its path does not fit the layout "{builder}/{build}"`},
		{"{builder}/{bild}", "", "{bild} is not one of {builder} {build} {attempt} {revision} {branch} {change} {time} {url} {platform} {worker}"},
		{"builder/number", "", `it must name the build, its time or its revision, as in "{builder}/{build}"`},
		{"**/{build}", "", "** may only end it; write * for each level to ignore"},
	} {
		var place BuildPath
		l, err := Parse(c.layout)
		if err == nil {
			place, err = l.Match(strings.Split(c.path, "/"), dates.Unsettled)
		}
		got := strings.TrimSpace(fmt.Sprintln(place.Branch, place.Builder, place.Build, place.Attempt))
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s on %s gives %q, want %q", c.layout, c.path, got, c.want)
		}
	}
}

func TestParseRun(t *testing.T) {
	got, err := ParseRun([]byte(`{"Builder": " linux ", "run_number": 18000000001, "attempt": "2", "commit": "abc", "change": false,
		"branch": "refs/heads/main", "time": 1789417800, "url": "https://user1:pw@ci.example.org/1", "platform": null, "job": {}, "note": [1]}`), dates.Unsettled)
	want := Facts{
		Builder: "linux", Build: "18000000001", Attempt: 2, Revision: "abc", Branch: "main",
		Time: time.Date(2026, 9, 14, 20, 30, 0, 0, time.UTC), URL: "https://ci.example.org/1",
	}
	if err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	for text, want := range map[string]string{
		"{\n\"build\": 1,\n}": "line 3", "[]": "not one JSON object", `{"build": [1]}`: "build must be",
		`{"attempt": "second"}`: `attempt: "second"`, `{"time": "03/04/2026"}`: "date_order", "": "line 1",
	} {
		if _, err := ParseRun([]byte(text), dates.Unsettled); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzParseRun(f *testing.F) {
	f.Add([]byte(`{"builder": "a", "build": 1.0, "attempt": "2", "time": "2026-09-14", "url": "javascript:x"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		facts, _ := ParseRun(data, dates.Unsettled)
		if facts.URL != "" && !strings.HasPrefix(facts.URL, "http") || facts.Attempt < 0 {
			t.Errorf("%q gives %+v", data, facts)
		}
	})
}

func FuzzPlace(f *testing.F) {
	f.Add("*/{builder}/run-{build}-{attempt}", "x/linux/run-41-2.zip/junit.xml", 1)
	f.Fuzz(func(t *testing.T, text, path string, described int) {
		levels := strings.Split(path, "/")
		places := []BuildPath{Guess(levels, min(max(described, -1), len(levels)-1))}
		if l, _ := Parse(text); l != nil {
			place, _ := l.Match(levels, dates.Unsettled)
			places = append(places, place)
		}
		for _, place := range places {
			if place.Depth < 0 || place.Depth > len(levels) {
				t.Errorf("%q is placed at depth %d", path, place.Depth)
			}
		}
	})
}
