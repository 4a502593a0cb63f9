package github

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/source/github/githubtest"
)

func TestABadReplyAtAnyRequestLosesNothing(t *testing.T) {
	answers := []func(http.ResponseWriter){limited(http.StatusNotFound, "Not Found")}
	for _, body := range []string{"", "<html>\nSign in</html>", `{"errors": []}`, "Try later", `{"total_count": 0, "jobs": []}`} {
		answers = append(answers, func(w http.ResponseWriter) { fmt.Fprint(w, body) })
	}
	for kind, answer := range answers {
		for _, path := range []string{"/runs", "/jobs", "/logs", "/zip", "/stored/"} {
			t.Run(fmt.Sprint(kind, path), func(t *testing.T) {
				withFarm(t, func(f farm) {
					f.SetFault(func(w http.ResponseWriter, r *http.Request) bool {
						isHit := strings.HasSuffix(strings.TrimRight(r.URL.Path, "0123456789"), path)
						if isHit {
							answer(w)
						}
						return isHit
					})
					_, _ = f.collect()
					f.SetFault(nil)
					f.wantAll()
				})
			})
		}
	}
}

func TestALogThatStaysMissingIsGivenUp(t *testing.T) {
	withFarm(t, func(f farm) {
		f.SetFault(func(w http.ResponseWriter, r *http.Request) bool {
			if strings.HasSuffix(r.URL.Path, "/logs") {
				githubtest.Refuse(w, http.StatusNotFound, "Not Found")
			}
			return strings.HasSuffix(r.URL.Path, "/logs")
		})
		for _, want := range []int{0, 0, 6} {
			if _, err := f.collect(); err != nil || len(f.builds) != want {
				t.Errorf("stored %q, want %d builds: %v", f.builds, want, err)
			}
			time.Sleep(40 * time.Hour)
		}
	})
}

func TestA502IsRetriedWithSmallerPages(t *testing.T) {
	withFarm(t, func(f farm) {
		run := f.Push("big.yml", time.Now())
		for i := range 88 {
			run.Job(fmt.Sprint("shard", i), "linux", "success")
		}
		f.SetFault(func(w http.ResponseWriter, r *http.Request) bool {
			isTooBig := strings.HasSuffix(r.URL.Path, "/jobs") && r.FormValue("per_page") == "100"
			if isTooBig {
				githubtest.Refuse(w, http.StatusBadGateway, "Server Error")
			}
			return isTooBig
		})
		if _, err := f.collect(); err != nil || len(f.builds) != 88+6 {
			t.Errorf("stored %d builds, left out %q: %v", len(f.builds), f.leftOut, err)
		}
	})
}

func TestReleasedMarksAreUnderstood(t *testing.T) {
	withFarm(t, func(f farm) {
		f.wantAll()
		run := f.Push("nightly.yml", time.Now())
		stored := run.Job("c", "linux", "success")
		run.Job("a", "linux", "success")
		delete(f.marks, "covered")
		f.marks[fmt.Sprint("run/", run.GetID())] = fmt.Sprintf(`{"created":%q,"jobs":{"%d":""}}`,
			run.CreatedAt.Format(time.RFC3339), stored.GetID())
		f.builds = nil
		if _, err := f.collect(); err != nil || !slices.Equal(f.builds, []string{"1nightly / a0"}) {
			t.Errorf("stored %q: %v", f.builds, err)
		}
	})
}
