package buildbot

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"flakeboard/internal/history"
	fake "flakeboard/internal/source/buildbot/buildbottest"
	"flakeboard/internal/source/buildbot/fakemaster"
)

// addBuilds adds hourly builds of new commits, and returns what byCommit says of them.
func addBuilds(site *masterSite, count, from int) (want []string) {
	for n := range count {
		position := len(site.master.Changes) + 1
		revision, start := fmt.Sprint("r", position), hoursAgo(from-n)
		site.master.Changes = append(site.master.Changes, history.Commit{Revision: revision, Time: start})
		site.master.Add("linux", passing(start)).Properties["got_revision"] = revision
		want = append(want, fmt.Sprint(position, " ", revision, " ", position))
	}
	return want
}

var byNumberPath = regexp.MustCompile(`/builders/\d+/builds/\d+$`)

// capped sends at most ten items a page, and ignores some keys of the query. "path" stands for builds by number.
func capped(ignored string) func(*http.Request) fake.Fault {
	return func(r *http.Request) fake.Fault {
		if strings.Contains(ignored, "path") && byNumberPath.MatchString(r.URL.Path) {
			return fake.Status(http.StatusNotFound)
		} else if strings.Contains(r.URL.Path, "/logs/") {
			return nil
		}
		query := r.URL.Query()
		limit, _ := strconv.Atoi(query.Get("limit"))
		query.Set("limit", strconv.Itoa(min(limit, 10)))
		for key := range strings.FieldsSeq(ignored) {
			query.Del(key)
		}
		r.URL.RawQuery = query.Encode()
		return nil
	}
}

func TestLosesNothingToAServerThatCapsItsPages(t *testing.T) {
	for ignored, listsCommits := range map[string]bool{
		"":                        true,
		"number__lt changeid__lt": true,
		"number__lt number__gt changeid__lt path": true,
		"number__lt number__gt offset":            true,
		"number__lt number__gt offset order":      false,
	} {
		t.Run(ignored, func(t *testing.T) {
			site := newMasterSite(t, &fakemaster.Master{})
			site.Fail(capped(ignored))
			want := addBuilds(site, 40, 100)
			site.collect()
			want = append(want, addBuilds(site, 25, 30)...)
			if got := site.collect(); got.Builds != 25 || strings.Contains(got.said, "reset") {
				t.Errorf("%d builds: %s", got.Builds, got.said)
			}
			if listsCommits {
				site.wantBuilds(byCommit, want...)
			} else if got := len(site.describeBuilds(byNumber)); got != len(want) {
				t.Errorf("%d builds are stored", got)
			}
		})
	}
}

func TestNamesTheBuildsThatNoRequestReachesAndFetchesThemLater(t *testing.T) {
	site := newMasterSite(t, &fakemaster.Master{})
	want := addBuilds(site, 40, 100)
	site.Fail(capped("number__lt offset path"))
	got := site.try(t.Context())
	wantMention(t, fmt.Sprint(got.Builds, got.LeftOut), "10 [", "the builds of linux before 31", "cuts its lists short")
	site.Fail(nil)
	site.collect()
	site.wantBuilds(byCommit, want...)
}

func TestCollectsABuildWhateverTimeItClaims(t *testing.T) {
	for _, hours := range []int{24 * 3, 24 * 400, 24 * 365 * 50, -24 * 400} {
		site := newMasterSite(t, &fakemaster.Master{})
		addBuilds(site, 8, 20)
		site.collect()
		site.master.Add("linux", passing(hoursAgo(12+hours)))
		for _, builds := range []int{1, 0} {
			if got := site.collect(); got.Builds != builds || strings.Contains(got.said, "reset") {
				t.Errorf("%d hours early: %d builds: %s", hours, got.Builds, got.said)
			}
		}
		site.wantBuilds(byNumber, strings.Fields("1 2 3 4 5 6 7 8 9")...)
		addBuilds(site, 1, 5)
		site.collect()
		wantSameHistory(t, site, undisturbed(site))
		site.wantBuilds(byNumber, strings.Fields("1 2 3 4 5 6 7 8 9 10")...)
	}
}

func TestRenumberedBuildsCountOnce(t *testing.T) {
	for _, shift := range []int{1, 2, 1000} {
		site := newMasterSite(t, &fakemaster.Master{})
		addBuilds(site, 8, 60)
		if shift > 1 {
			// These two truly started together.
			builds := site.master.Builds("linux")
			builds[3].Start, builds[3].Properties["workername"] = builds[2].Start, "another"
		}
		addBuilds(site, 1, 5)
		site.collect()
		site.master.Builder("linux").Shift = shift
		addBuilds(site, 1, 2)
		site.collect()
		var want []string
		for n := 1; n <= 10; n++ {
			want = append(want, strconv.Itoa(n+shift))
		}
		site.wantBuilds(byNumber, want...)
	}
}
