package tracker

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"flakeboard/internal/history"
)

func march(day int) time.Time { return time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC) }

var (
	report = history.Post{Author: "user1", Time: march(1), Text: "It hangs."}
	guess  = history.Post{Author: "user2", Time: march(2), Text: "A race?"}
	fix    = history.Post{Author: "user2", Time: march(5), Text: "Fixed by #2."}
	closed = history.Issue{
		Title: "Hang", State: "closed", StateReason: "completed", Opened: march(1), Updated: march(5), Closed: march(5),
		Posts: []history.Post{report, guess, fix},
	}
)

func TestTheNewerStateWinsAndNoPostIsLost(t *testing.T) {
	reopened := history.Issue{
		Title:   "Hang at exit",
		State:   "open",
		Opened:  march(1),
		Updated: march(9),
		Posts:   []history.Post{report},
	}
	mail := history.Issue{
		Title:  "Hang",
		URL:    "https://example.org/1",
		Opened: march(1).Add(time.Minute),
		Posts:  []history.Post{{Text: "It\nhangs."}},
	}
	want := reopened
	want.URL, want.Posts = mail.URL, closed.Posts
	for _, got := range []history.Issue{merge(merge(closed, reopened), mail), merge(closed, merge(mail, reopened))} {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestMergeIgnoresOrderAndRepetition(t *testing.T) {
	days := rapid.SampledFrom([]time.Time{{}, march(1), march(2), march(3)})
	version := rapid.Custom(func(t *rapid.T) history.Issue {
		issue := history.Issue{
			Title: rapid.SampledFrom([]string{"", "A", "B"}).
				Draw(t, "title"),
			State:   rapid.SampledFrom([]string{"", "open", "closed"}).Draw(t, "state"),
			Updated: days.Draw(t, "updated"),
			Posts:   []history.Post{report},
		}
		for _, post := range []history.Post{guess, fix} {
			if rapid.Bool().Draw(t, "has post") {
				issue.Posts = append(issue.Posts, post)
			}
		}
		return issue
	})
	for seed := range 500 {
		a, b := version.Example(2*seed), version.Example(2*seed+1)
		merged := merge(a, b)
		if diff := cmp.Diff(
			merged,
			merge(b, a),
		) + cmp.Diff(
			merged.Posts,
			merge(merged, a).Posts,
		) + cmp.Diff(
			a,
			merge(a, a),
		); diff != "" {
			t.Fatalf("%+v and %+v:\n%s", a, b, diff)
		}
		for _, post := range slices.Concat(a.Posts, b.Posts) {
			if !slices.Contains(merged.Posts, post) {
				t.Fatalf("%+v and %+v lose %+v", a, b, post)
			}
		}
	}
}
