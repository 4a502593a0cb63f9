package github

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/source/github/githubtest"
	"flakeboard/internal/text/progress"
)

// memorySink keeps marks, and a line for each build and each omission.
type memorySink struct {
	marks           source.Marks
	builds, leftOut []string
}

func (s *memorySink) Marks() source.Marks          { return s.marks }
func (s *memorySink) Clean(text string) string     { return text }
func (s *memorySink) Progress() *progress.Reporter { return nil }

func (s *memorySink) StoredBuilds(string) (map[history.BuildKey]bool, error) { return nil, nil }

func (s *memorySink) Omit(omission history.Omission) {
	s.leftOut = append(s.leftOut, omission.String())
}

func (s *memorySink) Put(update source.Update) error {
	for key, value := range update.Marks {
		s.marks[key] = value
	}
	if build := update.Build; build != nil {
		s.builds = append(s.builds, fmt.Sprint(build.Number, build.Builder, len(build.Steps)))
	}
	return nil
}

// farm is three runs of two jobs, on a simulated clock.
type farm struct {
	*githubtest.Server
	*memorySink
	t *testing.T
}

func withFarm(t *testing.T, test func(farm)) {
	t.Setenv("GITHUB_TOKEN", githubtest.Token)
	synctest.Test(t, func(t *testing.T) {
		f := farm{githubtest.New(t), &memorySink{marks: source.Marks{}}, t}
		for hours := range 3 {
			run := f.Push("ci.yml", time.Now().Add(time.Duration(hours-3)*time.Hour))
			run.Job("a", "linux", "success", "TAP version 13\n1..1\nok 1 one\n")
			run.Job("b", "linux", "success").Upload("b", `<testsuite><testcase name="one"/></testsuite>`)
		}
		test(f)
	})
}

// collect returns how long the collection took.
func (f farm) collect() (time.Duration, error) {
	site, err := config.Parse("site.toml",
		fmt.Sprintf("[[source]]\ntype = 'github-actions'\nrepo = %q\napi_url = %q", githubtest.Repo, f.URL))
	if err != nil {
		f.t.Fatal(err)
	}
	f.leftOut = nil
	start := time.Now()
	err = Source{Config: site.Sources[0], Transport: f.Server}.Collect(f.t.Context(), f.memorySink)
	return time.Since(start), err
}

// wantAll collects, and wants each build to have been stored once.
func (f farm) wantAll() time.Duration {
	f.t.Helper()
	took, err := f.collect()
	slices.Sort(f.builds)
	if got := strings.Join(f.builds, " "); err != nil || f.leftOut != nil || got != "1a1 1b1 2a1 2b1 3a1 3b1" {
		f.t.Errorf("stored %q, left out %q: %v", got, f.leftOut, err)
	}
	return took
}

// failing answers so many requests, from the one with this number on.
func failing(from, count int, answer func(http.ResponseWriter)) githubtest.Fault {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		if from--; from >= 0 || count == 0 {
			return false
		}
		count--
		answer(w)
		return true
	}
}

func limited(status int, message string, headers ...string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		githubtest.Refuse(w, status, message)
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	// The server's clock is years off.
	spent := []string{
		"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "1600003000", "Date", "Sun, 13 Sep 2020 12:26:40 GMT",
	}
	for name, test := range map[string]struct {
		answer func(http.ResponseWriter)
		times  int
		want   time.Duration
	}{
		"until the reset":   {limited(403, "", spent...), 1, 3001 * time.Second},
		"as long as asked":  {limited(429, "", append(spent, "Retry-After", "90")...), 1, 90 * time.Second},
		"again and again":   {limited(403, "", "Retry-After", "5"), 9, 45 * time.Second},
		"a minute, if 403":  {limited(403, "You have exceeded a secondary rate limit."), 1, time.Minute},
		"a minute, if 429 ": {limited(429, ""), 1, time.Minute},
	} {
		for _, request := range []int{0, 3} {
			withFarm(t, func(f farm) {
				f.SetFault(failing(request, test.times, test.answer))
				if took := f.wantAll(); took != test.want {
					t.Errorf("%s: waited %v, want %v", name, took, test.want)
				}
			})
		}
	}
}

func TestARateLimitWithoutEndStopsTheCollection(t *testing.T) {
	for _, seconds := range []string{"1", "86400"} {
		withFarm(t, func(f farm) {
			f.SetFault(failing(3, -1, limited(429, "", "Retry-After", seconds)))
			took, err := f.collect()
			if err != nil || took > time.Minute || !strings.Contains(fmt.Sprint(f.leftOut), "rate limit") {
				t.Errorf("after %v, left out %q: %v", took, f.leftOut, err)
			}
			f.SetFault(nil)
			f.wantAll()
		})
	}
}

func TestNoFaultAtAnyRequestLosesOrRepeatsABuild(t *testing.T) {
	const requests = 1 + 3*6
	for _, status := range []int{http.StatusBadGateway, http.StatusForbidden, http.StatusUnauthorized} {
		for request := range requests {
			for _, times := range []int{1, -1} {
				withFarm(t, func(f farm) {
					f.SetFault(failing(request, times, limited(status, "No")))
					if _, err := f.collect(); len(f.builds) < 6 && err == nil && f.leftOut == nil {
						t.Errorf("HTTP %d at request %d went unsaid", status, request)
					}
					if times == 1 && status == http.StatusBadGateway && len(f.builds) < 6 {
						t.Errorf("request %d was not made again", request)
					}
					f.SetFault(nil)
					f.wantAll()
				})
			}
		}
	}
}

func TestAListThatIsNoneIsAskedForAgain(t *testing.T) {
	for _, body := range []string{"<html>[Sign in]</html>", `{"total_count": 2, "jobs": [{"id": 1`, "{}", "null", ""} {
		for request := range 3 {
			withFarm(t, func(f farm) {
				f.SetFault(failing(request, 2, func(w http.ResponseWriter) { fmt.Fprint(w, body) }))
				f.wantAll()
			})
		}
	}
}

func TestAnAddressThatHasLapsedIsAskedForAgain(t *testing.T) {
	withFarm(t, func(f farm) {
		f.SetFault(failing(4, 1, limited(http.StatusForbidden, "The signature has expired")))
		f.wantAll()
	})
}

func TestALogIsSplitAtTheHeadersOfItsSteps(t *testing.T) {
	log := strings.NewReplacer("@", "2026-09-14T08:30:00.1234567Z ", "~", "\x1b[36;1m").Replace("\ufeff@set up\n" +
		"@##[group]Run make\n@~make\n@shell: bash\n@env:\n@  KEY: value\n@##[endgroup]\n" +
		"@##[group]Run the script's own\n@one\n@##[endgroup]\n@##[group]two\r\n@##[debug]noise\n@##[endgroup]\n" +
		"@##[group]Run some/action\n@##[endgroup]\n@three\n@Post job cleanup.\n@four")
	got := strings.ReplaceAll(fmt.Sprintf("%q", logSteps([]byte(log))), "2026-09-14T08:30:00.1234567Z ", "")
	if want := `["\ufeffset up\n" "one\ntwo\r\n" "three\n" "four"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
