package buildbot

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/history"
	fake "flakeboard/internal/source/buildbot/buildbottest"
	"flakeboard/internal/source/buildbot/fakemaster"
)

// undisturbed collects the same master into a new store.
func undisturbed(site *masterSite) *masterSite {
	site.t.Helper()
	site.Fail(nil)
	other := &masterSite{
		t:      site.t,
		master: site.master,
		Server: site.Server,
		dir:    site.t.TempDir(),
		access: Source{Now: site.access.Now},
	}
	other.collect()
	return other
}

// wantSameHistory compares all that the exports and the site are made from.
func wantSameHistory(t *testing.T, got, want *masterSite) {
	t.Helper()
	type contents struct {
		Snapshot  *history.Snapshot
		Omissions []history.Omission
		Rosters   []string
		Excerpts  []string
	}
	load := func(site *masterSite) contents {
		reader := site.open()
		defer reader.Close()
		all := contents{Snapshot: reader.Snapshot, Omissions: reader.Omissions}
		site.must(reader.EachStep(func(history.BuildID) bool { return true },
			func(id history.BuildID, step *history.NamedStep) bool {
				if step != nil {
					all.Rosters = append(all.Rosters, fmt.Sprint(id, step.Ran, step.Skipped))
				}
				return true
			}))
		for test := range reader.Snapshot.Tests {
			site.must(reader.EachOutput(history.TestID(test), func(history.BuildID, history.VariantID) bool { return true },
				func(id history.BuildID, output string) { all.Excerpts = append(all.Excerpts, fmt.Sprint(id, output)) }))
		}
		return all
	}
	if diff := cmp.Diff(load(want), load(got)); diff != "" {
		t.Errorf("the history differs from an undisturbed one (-want +got):\n%s", diff)
	}
}

func TestEndsTheSameWhenThreeInTenRequestsFail(t *testing.T) {
	testenv.Slow(t)
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			master, _ := fake.Farm(hoursAgo(0), 14, 300)
			site := newMasterSite(t, master)
			site.access.Timeout = 120 * time.Millisecond
			site.Fail(fake.AtRandom(seed, 0.3))
			for runs := 1; ; runs++ {
				got := site.try(t.Context())
				if got.err == nil && len(got.LeftOut) == 0 {
					break
				} else if runs == 40 {
					t.Fatalf("after %d collections: %v, left out %q", runs, got.err, got.LeftOut)
				}
			}
			wantSameHistory(t, site, undisturbed(site))
		})
	}
}

func TestNamesABuildThatItCannotFetchAndTriesAgain(t *testing.T) {
	testenv.Slow(t)
	for reason, fault := range map[string]fake.Fault{
		"HTTP 502": fake.Status(http.StatusBadGateway), "HTTP 410": fake.Status(http.StatusGone),
		"HTTP 429": fake.TooManyRequests,
		"web page": fake.WebPage, "not what was asked for": fake.CutOff, "EOF": fake.Reset, "timed out": fake.Stall,
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			site := newMasterSite(t, &fakemaster.Master{})
			for _, hours := range []int{80, 40, 1} {
				site.master.Add("linux", passing(hoursAgo(hours)))
			}
			site.access.Timeout = 3 * time.Second
			site.FailAt("/logs/1/contents", fault)
			got := site.try(t.Context())
			if got.err != nil || len(got.LeftOut) != 1 {
				t.Fatalf("error %v, left out %q", got.err, got.LeftOut)
			}
			wantMention(t, got.LeftOut[0], "build 1 of linux", reason)
			site.wantBuilds(byNumber, "2", "3")
			site.Fail(nil)
			site.collect()
			site.wantBuilds(byCoverage, "named", "named", "named")
		})
	}
}

func TestNeverTakesAFailedPageForTheEndOfALog(t *testing.T) {
	site := newMasterSite(t, &fakemaster.Master{})
	site.master.Add("linux", buildOf(hoursAgo(1), fake.Lit{Tests: 9000, Failed: []int{8000}}.Step("check")))
	replay := fake.Replay()
	site.Fail(func(r *http.Request) fake.Fault {
		if len(r.URL.Query().Get("limit")) > 3 && r.URL.Query().Has("offset") {
			return replay
		}
		return nil
	})
	if got := site.try(t.Context()); len(got.LeftOut) != 1 || got.Builds != 0 {
		t.Errorf("%d builds, left out %q", got.Builds, got.LeftOut)
	}
	site.Fail(nil)
	site.collect()
	site.wantBuilds(byCounts, "9000 tests, 1 failed, 0 retried")
}

func TestGoesOnPastABuildThatOthersAreComparedWith(t *testing.T) {
	site := newMasterSite(t, &fakemaster.Master{})
	for hours := 3; hours > 0; hours-- {
		site.master.Add("linux", buildOf(hoursAgo(hours), fake.Lit{Tests: 500}.Step("check")))
	}
	site.FailAt("/builds/2/steps", fake.Status(http.StatusInternalServerError))
	if got := site.try(t.Context()); len(got.LeftOut) != 1 {
		t.Errorf("left out %q", got.LeftOut)
	}
	site.wantBuilds(byNumber, "1", "3")
	site.Fail(nil)
	site.collect()
	wantSameHistory(t, site, undisturbed(site))
}

func TestGoesOnPastABuilderOrListThatFails(t *testing.T) {
	for ending, subject := range map[string]string{
		"/builders/1/builds": "the builds of linux", "/changes": "order of commits", "/workers": "workers",
	} {
		site := newMasterSite(t, &fakemaster.Master{})
		site.master.Add("linux", passing(hoursAgo(1)))
		site.master.Add("windows", passing(hoursAgo(1)))
		site.FailAt(ending, fake.Status(http.StatusInternalServerError))
		got := site.try(t.Context())
		if got.err != nil || len(got.LeftOut) != 1 || got.Builds == 0 {
			t.Fatalf("%s: %d builds, error %v, left out %q", ending, got.Builds, got.err, got.LeftOut)
		}
		wantMention(t, got.LeftOut[0], subject)
	}
}

func TestGivesUpOnAServerThatWentDown(t *testing.T) {
	master, _ := fake.Farm(hoursAgo(0), 100, 20)
	site := newMasterSite(t, master)
	served := 0
	site.Fail(func(*http.Request) fake.Fault {
		if served++; served > 100 {
			return fake.Status(http.StatusServiceUnavailable)
		}
		return nil
	})
	got := site.try(t.Context())
	if got.Requests > 200 || len(got.LeftOut) > 15 || got.Builds == 0 {
		t.Errorf("%d requests, %d builds, left out %q", got.Requests, got.Builds, got.LeftOut)
	}
	wantMention(t, strings.Join(got.LeftOut, "\n"), "further builds", "stopped answering")
}

func TestMakesAtMostFourRequestsAtOnce(t *testing.T) {
	master, _ := fake.Farm(hoursAgo(0), 6, 20)
	site := newMasterSite(t, master)
	var mu sync.Mutex
	open, peak := 0, 0
	count := func(change int) {
		mu.Lock()
		defer mu.Unlock()
		open += change
		peak = max(peak, open)
	}
	site.FailAt("", func(w http.ResponseWriter, _ *http.Request, due []byte) {
		count(1)
		time.Sleep(5 * time.Millisecond)
		count(-1)
		_, _ = w.Write(due)
	})
	site.collect()
	if peak < 2 || peak > 4 {
		t.Errorf("%d requests were open at once", peak)
	}
}

func TestReadsAServerThatOffersLess(t *testing.T) {
	withQuery := func(change func(url.Values)) func(*http.Request) fake.Fault {
		return func(r *http.Request) fake.Fault {
			query := r.URL.Query()
			change(query)
			r.URL.RawQuery = query.Encode()
			return nil
		}
	}
	without := func(text, instead string) func(*http.Request) fake.Fault {
		return func(*http.Request) fake.Fault {
			return func(w http.ResponseWriter, _ *http.Request, due []byte) {
				_, _ = w.Write(bytes.ReplaceAll(due, []byte(text), []byte(instead)))
			}
		}
	}
	for name, choose := range map[string]func(*http.Request) fake.Fault{
		"short pages": withQuery(func(q url.Values) { q.Set("limit", "2") }),
		"no filters": withQuery(func(q url.Values) {
			maps.DeleteFunc(q, func(key string, _ []string) bool { return key != "property" })
			q.Set("limit", "9999")
		}),
		"no length of logs": without(`"num_lines"`, `"other"`),
		"only raw logs": func(r *http.Request) fake.Fault {
			if strings.HasSuffix(r.URL.Path, "/contents") {
				return fake.Status(http.StatusNotFound)
			}
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			site := newMasterSite(t, &fakemaster.Master{})
			var want []string
			for n := range 5 {
				site.master.Add(
					"linux",
					buildOf(hoursAgo(9-n), fake.Lit{Tests: 70, Failed: []int{1 + n}}.Step("check")),
				)
				site.master.Changes = append(
					site.master.Changes,
					history.Commit{Revision: fmt.Sprint("r", n), Time: hoursAgo(9 - n)},
				)
				want = append(want, "70 tests, 1 failed, 0 retried")
			}
			site.Fail(choose)
			site.collect()
			if again := site.collect(); again.Builds > 0 {
				t.Errorf("%d builds were stored again", again.Builds)
			}
			site.wantBuilds(byCounts, want...)
		})
	}
}
