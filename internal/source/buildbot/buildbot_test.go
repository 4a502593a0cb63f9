package buildbot

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/history"
	fake "flakeboard/internal/source/buildbot/buildbottest"
	"flakeboard/internal/source/buildbot/fakemaster"
)

func TestChoosesBuilders(t *testing.T) {
	master := &fakemaster.Master{}
	for _, name := range []string{"flang arm", "clang-x86", "clang-old", "__Janitor"} {
		master.Add(name, passing(hoursAgo(1)))
	}
	master.Builder("flang arm").Tags, master.Builder("flang arm").Host = []string{"fortran"}, "Windows 11,\nSnapdragon"
	for keys, want := range map[string]string{
		"":                       "clang-old|clang-x86|flang arm",
		"builders = ['clang-*']": "clang-old|clang-x86",
		"tags = ['fort*']":       "flang arm",
		"builders = ['clang-*']\ntags = ['fortran']\nexclude = ['*-old']": "clang-x86|flang arm",
	} {
		site := newMasterSite(t, master)
		site.keys = keys
		site.collect()
		var names []string
		for _, builder := range site.load().Snapshot.Builders {
			names = append(names, builder.Name)
			if builder.Name == "flang arm" &&
				(builder.Host != "Windows 11,\nSnapdragon" || !slices.Equal(builder.Tags, []string{"fortran"})) {
				t.Errorf("the hints are %q and %q", builder.Host, builder.Tags)
			}
		}
		if got := strings.Join(names, "|"); got != want {
			t.Errorf("%q chose %s, want %s", keys, got, want)
		}
	}
	site := newMasterSite(t, master)
	site.keys = "builders = ['gcc']"
	wantMention(t, fmt.Sprint(site.try(t.Context()).err), "none of the 3 builders", "flang arm")
}

func TestKeepsWhatABuildSays(t *testing.T) {
	for version, link := range map[string]string{
		"3.7.0": "#builders", "3.11.7": "#/builders", "4.3.0": "#/builders", "": "#/builders",
	} {
		site := newMasterSite(t, &fakemaster.Master{Version: version})
		build := site.master.Add("linux", passing(hoursAgo(2)))
		build.Result, build.Properties = history.ResultWarnings, map[string]any{
			"got_revision": map[string]any{"llvm": "abc"},
			"branch":       "main",
			"workername":   "w1",
		}
		site.master.Add("pr", passing(hoursAgo(1))).Properties["branch"] = "topic"
		site.master.Builder("pr").Tags = []string{"PullRequest"}
		site.collect()
		site.wantBuilds(func(b history.BuildRecord) string {
			return fmt.Sprintf(
				"%s %ds %s@%s %s try=%s %s",
				b.Result,
				b.Seconds,
				b.Branch,
				b.Revision,
				b.Worker,
				b.Change,
				b.URL(),
			)
		}, "warnings 600s main@abc w1 try= "+site.URL+"/ci/"+link+"/1/builds/1", "success 600s topic@  try=topic "+
			site.URL+"/ci/"+link+"/2/builds/1")
	}
}

func TestWithNothingNewAsksOnceABuilderAndWritesNothing(t *testing.T) {
	master, _ := fake.Farm(hoursAgo(0), 30, 100)
	master.Add("retired", passing(hoursAgo(900)))
	master.Add("pruned", passing(hoursAgo(100))).Steps[0].Logs[0].Type = "d"
	site := newMasterSite(t, master)
	wantMention(t, site.collect().said, "fetching 91 builds of 5 builders")
	before, err := os.ReadFile(filepath.Join(site.dir, "history.db"))
	site.must(err)

	site.access.Now = hoursAgo(-30)
	again := site.collect()
	after, err := os.ReadFile(filepath.Join(site.dir, "history.db"))
	site.must(err)
	if again.Requests > len(master.Builders)+5 || again.LogBytes > 0 || !slices.Equal(before, after) {
		t.Errorf(
			"%d bytes of logs, store unchanged: %t, %d requests",
			again.LogBytes,
			slices.Equal(before, after),
			again.Requests,
		)
	}
	wantMention(t, again.said, "nothing new")
}

func TestPages(t *testing.T) {
	site := newMasterSite(t, &fakemaster.Master{})
	for range 1005 {
		site.master.Add("quick", buildOf(hoursAgo(1)))
	}
	replay := fake.Replay()
	site.Fail(func(r *http.Request) fake.Fault {
		if byNumberPath.MatchString(r.URL.Path) {
			return fake.Status(http.StatusNotFound)
		}
		return replay
	})
	wantMention(t, fmt.Sprint(site.try(t.Context()).err), "the same page again and again")
	site.Fail(nil)
	if got := site.collect().Builds; got != 1005 {
		t.Errorf("collected %d builds", got)
	}
}

func TestPicksUpABuildThatWasRunning(t *testing.T) {
	site := newMasterSite(t, &fakemaster.Master{})
	slow := site.master.Add("linux", passing(hoursAgo(60)))
	slow.Running = true
	site.master.Add("linux", passing(hoursAgo(1)))
	wantMention(t, site.collect().said, "1 build still running")
	site.wantBuilds(byNumber, "2")
	slow.Running = false
	if got := site.collect().Builds; got != 1 {
		t.Errorf("collected %d builds", got)
	}
	site.wantBuilds(byNumber, "1", "2")
}

func TestReachesFurtherWhenDaysRise(t *testing.T) {
	site := newMasterSite(t, &fakemaster.Master{})
	for _, days := range []int{40, 20, 5} {
		site.master.Add("linux", passing(hoursAgo(24*days)))
	}
	site.keys = "days = 2"
	wantMention(t, site.collect().said, "no builds", "raise days")
	site.keys = "days = 10"
	site.collect()
	site.wantBuilds(byNumber, "3")
	site.keys = "days = 30"
	site.collect()
	site.wantBuilds(byNumber, "2", "3")
}

func TestTakesTheNewestFirstAndFillsInLater(t *testing.T) {
	master, _ := fake.Farm(hoursAgo(0), 30, 100)
	site := newMasterSite(t, master)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	begun := 0
	site.Fail(func(r *http.Request) fake.Fault {
		if r.URL.Query().Has("property") {
			if begun++; begun == 20 {
				stop()
			}
		}
		return nil
	})
	if got := site.try(ctx); got.err == nil || len(got.LeftOut) > 0 || got.Builds < 16 || got.Builds > 20 {
		t.Fatalf("%d builds, error %v, left out %q", got.Builds, got.err, got.LeftOut)
	}
	for _, build := range site.load().Snapshot.Builds {
		if build.Time().Before(hoursAgo(16)) {
			t.Errorf("build %s of %s came before newer ones", build.Number, build.Time())
		}
	}
	site.collect()
	wantSameHistory(t, site, undisturbed(site))
}

func TestNoticesAReset(t *testing.T) {
	for _, buildsAfter := range []int{1, 3, 6} {
		site := newMasterSite(t, &fakemaster.Master{})
		var want []string
		addEra := func(era string, builds, from int) {
			for n := range builds {
				revision, start := fmt.Sprint(era, n), hoursAgo(from-n)
				site.master.Changes = append(site.master.Changes, history.Commit{Revision: revision, Time: start})
				site.master.Add("linux", passing(start)).Properties["got_revision"] = revision
				want = append(want, fmt.Sprint(n+1, " ", revision, " ", len(want)+1))
			}
		}
		addEra("old", 3, 50)
		site.collect()
		*site.master = fakemaster.Master{}
		site.master.Builder("takes the old id")
		addEra("new", buildsAfter, 10)
		wantMention(t, site.collect().said, "build 3 of linux, so it was reset")
		site.wantBuilds(byCommit, want...)
		if again := site.collect(); strings.Contains(again.said, "reset") || again.Builds > 0 {
			t.Errorf("the next collection said: %s", again.said)
		}
	}
}

func byCommit(b history.BuildRecord) string {
	return fmt.Sprint(b.Number, " ", b.Revision, " ", b.Position)
}

func TestOrdersRebuildsByCommit(t *testing.T) {
	site := newMasterSite(t, &fakemaster.Master{})
	commit := func(from, to int) {
		for n := from; n <= to; n++ {
			site.master.Changes = append(
				site.master.Changes,
				history.Commit{Revision: fmt.Sprint("r", n), Time: hoursAgo(100).Add(time.Duration(n) * time.Minute)},
			)
		}
	}
	commit(1, 450)
	site.master.Add("linux", passing(hoursAgo(3))).Properties["got_revision"] = "r450"
	site.master.Add("linux", passing(hoursAgo(2))).Properties["got_revision"] = "r1"
	site.collect()
	commit(451, 700)
	site.master.Changes = append(
		site.master.Changes,
		history.Commit{Revision: "r451", Time: hoursAgo(1)},
	) // It begins a new branch.
	site.master.Add("linux", passing(hoursAgo(1))).Properties["got_revision"] = "r451"
	site.collect()
	site.wantBuilds(byCommit, "1 r450 450", "2 r1 1", "3 r451 451")
}
