package csvhistory

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/history"
	"flakeboard/internal/text/dates"
)

// describe gives a sorted line for each step, and then each fault. In a line, -test is skipped, !test failed and ~test retried.
func describe(text string) []string {
	builds, faults := Read(strings.NewReader(text), history.NewNames(), dates.Unsettled)
	var lines []string
	for _, b := range builds {
		for _, step := range b.Steps {
			words := []string{b.Builder, b.Number, b.Revision}
			if !b.Start.IsZero() {
				words = append(words, strings.TrimSuffix(b.Start.Format(time.DateTime), " 00:00:00"))
			}
			if b.Epoch != 0 {
				words = append(words, "again")
			}
			if step.Attempt > 0 {
				words = append(words, fmt.Sprint("#", step.Attempt))
			}
			if !step.Coverage.Finished() {
				words = append(words, "cut")
			}
			words = append(words, slices.Sorted(step.Passed.All())...)
			for _, test := range slices.Sorted(step.Skipped.All()) {
				words = append(words, "-"+test)
			}
			for _, f := range step.Failures {
				words = append(words, map[bool]string{false: "!", true: "~"}[f.Retried]+f.Test, f.Output)
			}
			lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		}
	}
	slices.Sort(lines)
	for _, fault := range faults {
		lines = append(lines, fault.Error())
	}
	return lines
}

func TestRead(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"usual names": {
			"Test Case;Job;Run ID;Outcome;Error Message\na;x;1.0;PASSED;\nb;x;1;Timed out;slow\nc;x;1;Ignored;\nd;x;1;flaky;\nTotal;;1;;\n",
			[]string{"x 1 a -c !b slow ~d"},
		},
		"no builder or build":       {"test,platform,time,status\na,aws,2026-09-14T08:00:00Z,pass\n", []string{"aws 2026-09-14T08:00:00Z 2026-09-14 08:00:00 a"}},
		"date and time apart":       {"test,build,date,time,status\na,1,14.09.2026,8:30,pass\nb,1,14.09.2026,8:10,pass\n", []string{"1 2026-09-14 08:10:00 a b"}},
		"time is a length":          {"classname,name,build,time,status\nCart,adds,1,0.25,pass\n", []string{"1 Cart.adds"}},
		"attempts":                  {"test,build,attempt,status\na,1,2,pass\na,1,1,fail\n", []string{"1 #1 !a", "1 #2 a"}},
		"repeated rows":             {"test,build,status\na,1,pass\na,1,fail\nb,1,fail\nb,1,fail\nc,1,skip\nc,1,pass\n", []string{"1 c ~a !b"}},
		"one name, two suites":      {"test,suite,build,status\na,x,1,pass\na,y,1,fail\n", []string{"1 !a"}},
		"one number, two revisions": {"test,build,commit,status\na,1,r2,pass\na,1,r1,fail\n", []string{"1 r1 !a", "1 r2 again a"}},
		"two runs in a day": {
			"test,date,status\na,2026-09-14,fail\na,2026-09-14,pass\n", []string{"2026-09-14 2026-09-14 !a", "2026-09-14 2026-09-14 again a"},
		},
		"a number used again": {
			"test,build,time,status\na,1,2026-09-14,pass\na,1,2026-03-01,fail\n", []string{"1 2026-03-01 !a", "1 2026-09-14 again a"},
		},
		"spellings of one build": {"test,platform,build,status\na,AWS,４1,pass\nb,aws,4.1E+01,pass\n", []string{"aws 41 a b"}},
		"a rounded id": {
			"test,build,status\na,1.8E+10,pass\n", []string{`line 2: a spreadsheet has rounded the build to "1.8E+10"; export that column as text`},
		},
		"no revision":                  {"test,build,revision,status\n'=a,1,N/A,pass\n", []string{"1 =a"}},
		"a later row settles the date": {"test,build,time,status\na,1,03/04/2026,pass\na,2,03/25/2026,pass\n", []string{"1 2026-03-04 a", "2 2026-03-25 a"}},
		"rows disagree on the order": {
			"test,build,time,status\na,1,25/03/2026,pass\na,2,03/04/2026,pass\na,3,03/26/2026,pass\n",
			[]string{"1 2026-03-25 a", "3 2026-03-26 a", `line 3: "03/04/2026" may have the day or the month first; ` + dates.ErrAmbiguous.Error()},
		},
		"bad rows": {
			"test,build,status\na,1,maybe\n,1,pass\nb,,pass\nc,1,pass\n",
			[]string{"1 c", `line 2: "maybe" is not a status; use pass, fail, skip or flaky`, "line 3: the row names no test", "line 4: the row has neither a build nor a time"},
		},
		"cut off": {
			"test,status,build,note\na,pass,11,\na,pass,12,\nb,fail,1",
			[]string{"11 a", "12 cut a", "line 4: the file is cut off within this row; export it again"},
		},
	} {
		if diff := cmp.Diff(c.want, describe(c.text)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestTheOrderOfRowsDoesNotMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows []string
	for range 400 {
		status := []string{"pass", "pass", "fail", "skip", "flaky", "crash"}[random.IntN(6)]
		rows = append(rows, fmt.Sprintf("t%d,s%d,%d,%d,2026-09-14 08:%02d,%s,o%d",
			random.IntN(8), random.IntN(2), random.IntN(9), random.IntN(2), random.IntN(60), status, random.IntN(3)))
	}
	read := func() []string {
		return describe("test,suite,build,attempt,time,status,output\n" + strings.Join(rows, "\n"))
	}
	want := read()
	for range 10 {
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		if diff := cmp.Diff(want, read()); diff != "" || len(want) != 18 {
			t.Fatalf("%d steps:\n%s", len(want), diff)
		}
	}
}

func TestOnlyTheFirstBadRowsAreNamed(t *testing.T) {
	got := describe("test,build,status\n" + strings.Repeat("a,1,?\n", 25))
	if len(got) != maxNamedRows+1 || got[maxNamedRows] != "15 more rows could not be read" {
		t.Errorf("got %q", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("test,suite,build,attempt,time,status,output\na,s,1,1,03/04/2026,fail,\"x\ny\"\na,t,,2,25/04/2026,pass,\n")
	f.Fuzz(func(t *testing.T, text string) {
		builds, _ := Read(strings.NewReader(text), history.NewNames(), dates.Unsettled)
		for _, b := range builds {
			for _, step := range b.Steps {
				if b.Number == "" || int(step.Counts.Tests) != step.Passed.Len()+step.Skipped.Len()+len(step.Failures) {
					t.Errorf("build %q has the step %+v", b.Number, step)
				}
			}
		}
	})
}

func TestALongOutputKeepsBothEnds(t *testing.T) {
	output := "the start\n" + strings.Repeat("a line of é\n", 5000) + "the assertion"
	builds, _ := Read(strings.NewReader("test,build,status,output\na,1,fail,\""+output+"\"\n"), history.NewNames(), "")
	kept := builds[0].Steps[0].Failures[0].Output
	if len(kept) > history.MaxOutput || !strings.HasPrefix(kept, output[:8000]) || !strings.HasSuffix(kept, output[len(output)-8000:]) {
		t.Errorf("%d bytes are kept: %.40q…", len(kept), kept)
	}
}

func TestDurations(t *testing.T) {
	durationsOf := func(text string) []history.TestDuration {
		builds, faults := Read(strings.NewReader(text), history.NewNames(), dates.Unsettled)
		if len(faults) > 0 {
			t.Fatal(faults)
		}
		return builds[0].Steps[0].Durations
	}
	for cell, want := range map[string]string{
		"duration 1.5": "1.5s", "Duration(s) 1,5": "1.5s", "duration 1,250.5": "20m50.5s", "duration 1.250,5": "20m50.5s",
		"elapsed 0:01:30": "1m30s", "duration 1m 30s": "1m30s", "duration 250 ms": "250ms", "duration_ms 250": "250ms",
		"time 2.5": "2.5s", "time 2026-09-14": "", "duration n/a": "", "duration NaN": "", "duration -1": "", "duration 1e30": "",
	} {
		column, value, _ := strings.Cut(cell, " ")
		got := ""
		for _, d := range durationsOf(fmt.Sprintf("test,build,status,%s\na,1,pass,%q\n", column, value)) {
			got += d.Duration.String()
		}
		if got != want {
			t.Errorf("%s is %q, want %q", cell, got, want)
		}
	}

	text := "test,build,status,duration\nfailed,1,fail,0.1\nskipped,1,skip,999\n"
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(500) {
		text += fmt.Sprintf("t%d,1,pass,%[1]d\n", n+1)
	}
	var want []history.TestDuration
	for n := 500; len(want) < history.MaxDurations; n-- {
		want = append(want, history.TestDuration{Test: fmt.Sprint("t", n), Duration: time.Duration(n) * time.Second})
	}
	want = append(want, history.TestDuration{Test: "failed", Duration: 100 * time.Millisecond})
	if diff := cmp.Diff(want, durationsOf(text)); diff != "" {
		t.Error(diff)
	}
}

func TestASetIsNoLargerThanItsBuild(t *testing.T) {
	text := "test,build,status\n"
	for n := range 1000 {
		text += fmt.Sprintf("steady,%d,pass\nnew%[1]d,%[1]d,pass\n", n)
	}
	builds, _ := Read(strings.NewReader(text), history.NewNames(), dates.Unsettled)
	passed := builds[999].Steps[0].Passed
	if passed.Bits != nil || passed.Len() != 2 || !passed.Has("steady") || !passed.Has("new999") || passed.Has("new998") {
		t.Errorf("the last build passed %q, in %v", slices.Collect(passed.All()), passed.Bits)
	}
}
