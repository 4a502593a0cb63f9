package issuefacts

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"flakeboard/internal/history"
)

var (
	report = history.Post{Author: "user1", Time: march(1), Text: "It hangs."}
	guess  = history.Post{Author: "user2", Time: march(2), Text: "A race?"}
	fix    = history.Post{Author: "user2", Time: march(5), Text: "Fixed by #2."}
	closed = history.Issue{
		Title: "Hang", State: "closed", StateReason: "completed", Opened: march(1), Updated: march(5), Closed: march(5),
		Posts: []history.Post{report, guess, fix},
	}
)

func TestAsOf(t *testing.T) {
	if _, existed := AsOf(closed, march(1).Add(-time.Second)); existed {
		t.Error("the issue exists before it was opened")
	}
	for day, want := range map[int]history.Issue{
		3: {Title: "Hang", State: "open", Opened: march(1), Updated: march(2), Posts: []history.Post{report, guess}},
		5: closed,
	} {
		got, _ := AsOf(closed, march(day))
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("on %d March:\n%s", day, diff)
		}
	}
}
