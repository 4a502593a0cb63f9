package progress

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestALogGetsOccasionalPlainLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		reporter := New(&out)
		task := reporter.Start("\x1b[31mbuilds", 4000)
		for range 40 {
			time.Sleep(time.Second)
			task.Add(100)
		}
		task.Done()
		reporter.Say("left out %s", "a\x1b[2J\n::error::b")
		want := "builds: 1,500 of 4,000 (37%)\nbuilds: 3,000 of 4,000 (75%)\nleft out a ::error::b\n"
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	})
}

func TestATerminalGetsOneLiveLineThatFits(t *testing.T) {
	var out strings.Builder
	reporter := &Reporter{out: &out, columns: 12}
	task := reporter.Start("logs", 0)
	task.Add(7)
	reporter.Say("note")
	task.Add(1_000_000)
	task.Done()
	want := "\rlogs: 7" + "\r       \rnote\n" + "\rlogs: 1,00…" + "\r           \r"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestConcurrentMessagesStayWhole(t *testing.T) {
	var out strings.Builder
	reporter := New(&out)
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			task := reporter.Start("work", 1)
			defer task.Done()
			task.Add(1)
			reporter.Say("done")
		})
	}
	group.Wait()
	if want := strings.Repeat("done\n", 20); out.String() != want {
		t.Errorf("got %q", out.String())
	}
}
