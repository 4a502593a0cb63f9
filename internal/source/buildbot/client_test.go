package buildbot

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"flakeboard/internal/config"
	api "flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	fake "flakeboard/internal/source/buildbot/buildbottest"
	"flakeboard/internal/source/buildbot/fakemaster"
)

// direct answers requests without a network, so that they may name any host and run on a simulated clock.
type direct http.HandlerFunc

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	d(recorder, r)
	return recorder.Result(), r.Context().Err()
}

const masterURL = "http://ci.example.org/"

func sourceAt(handler direct) Source {
	settings := config.Source{Buildbot: config.Buildbot{URL: masterURL, LoginEnv: "CI_LOGIN"}}
	settings.TokenEnv = "CI_TOKEN"
	return Source{Config: settings, Transport: handler}
}

func TestCredentialsGoToTheMasterAlone(t *testing.T) {
	t.Setenv("CI_TOKEN", "token")
	t.Setenv("CI_LOGIN", "user1:password")
	for target, mayHaveThem := range map[string]bool{
		"http://ci.example.org/moved/":  true,
		"https://ci.example.org/moved/": true,
		"http://ci.example.org:81/":     false,
		"http://sub.ci.example.org/":    false,
		"http://example.com/":           false,
	} {
		master, arrivals := &fakemaster.Master{}, 0
		_, _, err := connect(t.Context(), sourceAt(func(w http.ResponseWriter, r *http.Request) {
			switch address := r.URL.String(); {
			case strings.HasPrefix(address, target):
				arrivals++
				if (r.Header.Get("Authorization") != "") != mayHaveThem ||
					(r.Header.Get("Cookie") != "") != mayHaveThem {
					t.Errorf("%s was sent %q", address, r.Header)
				}
				master.ServeHTTP(w, r)
			case isLogin(r.URL):
				w.Header().Set("Set-Cookie", "session=open; Path=/; Domain=example.org")
				http.Redirect(w, r, "http://localhost/", http.StatusFound)
			default:
				http.Redirect(w, r, target+strings.TrimPrefix(address, masterURL), http.StatusFound)
			}
		}))
		if err != nil || arrivals != 2 {
			t.Errorf("%s: %d requests arrived, error %v", target, arrivals, err)
		}
	}
}

func TestWaitsBetweenAttempts(t *testing.T) {
	pause := func(value string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", value)
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}
	for want, answer := range map[string]http.HandlerFunc{
		"[0s 250ms 750ms 1.75s]": pause("soon"),
		"[0s 7s 14s 21s]":        pause("7"),
		"[0s 1m0s 2m0s 3m0s]":    pause("99999999999999"),
		"[0s 30s 30.5s 31.5s]":   pause("Sat, 01 Jan 2000 00:00:30 GMT"),
		"[0s 10.25s]":            func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"[0s]":                   http.NotFound,
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			var times []time.Duration
			_, _, err := connect(t.Context(), sourceAt(func(w http.ResponseWriter, r *http.Request) {
				times = append(times, time.Since(start))
				answer(w, r)
			}))
			if fmt.Sprint(times) != want || err == nil {
				t.Errorf("asked at %v, want %s; error %v", times, want, err)
			}
		})
	}
}

func TestALogIsStreamedWithoutItsHeader(t *testing.T) {
	output := fake.Compiling(30_000) + strings.Repeat("long", 5000) + "\n" + fake.Compiling(3)
	master := &fakemaster.Master{}
	master.Add(
		"linux",
		&fakemaster.Build{Steps: []*fakemaster.Step{fake.Shell("compile", history.ResultSuccess, output)}},
	)
	requests := 0
	reader := newBuildReader(t, func(w http.ResponseWriter, r *http.Request) {
		requests++
		master.ServeHTTP(w, r)
	})
	reader.config.WholeLogs = true
	steps, err := reader.scanSteps(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	requests = 0
	tail := steps[0].logs[0]
	got, err := io.ReadAll(reader.openLog(t.Context(), tail.log))
	got = append(got, tail.output()...)
	if string(got) != output || err != nil || requests < 3 {
		t.Errorf("read %d of %d bytes in %d requests, error %v", len(got), len(output), requests, err)
	}
}

func TestALogThatIsPrunedWhileItIsReadIsNoCleanRun(t *testing.T) {
	master := &fakemaster.Master{}
	master.Add(
		"linux",
		&fakemaster.Build{
			Start: time.Now(),
			Steps: []*fakemaster.Step{fake.Lit{Tests: 500, Failed: []int{1}}.Step("check")},
		},
	)
	runs, err := readFirstBuild(t, direct(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("offset") == "0" {
			fmt.Fprint(w, `{"logchunks": [{"logid": 1, "firstline": 0, "content": ""}]}`)
		} else {
			master.ServeHTTP(w, r)
		}
	}))
	if err != nil || len(runs) != 1 || runs[0].Coverage != history.Pruned {
		t.Errorf("runs %+v, error %v", runs, err)
	}
}

// omitSink takes only omissions, and drops them.
type omitSink struct{ source.Sink }

func (omitSink) Omit(history.Omission) {}

func newBuildReader(t *testing.T, handler direct) *buildReader {
	t.Helper()
	s := sourceAt(handler)
	s.Backoff = time.Nanosecond
	client, _, err := connect(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return &buildReader{collector: &collector{client: client, sink: omitSink{}}, parser: results.NewReader()}
}

func readFirstBuild(t *testing.T, handler direct) ([]history.Step, error) {
	t.Helper()
	reader := newBuildReader(t, handler)
	builder := api.Builder{ID: 1, Name: "linux"}
	l := &listing{builder: builder}
	err := reader.listBuilds(t.Context(), l)
	if len(l.builds) == 0 {
		return nil, err
	}
	reader.build = &finishedBuild{Build: l.builds[0], builder: builder}
	build, err := reader.read(t.Context())
	if err != nil {
		return nil, err
	}
	return build.Steps, nil
}

func FuzzLogOutput(f *testing.F) {
	f.Add("hSECRET=1\noout\n\neerr", "HOME=/")
	f.Add("o"+strings.Repeat("é", 4095)+"\n", "")
	f.Fuzz(func(t *testing.T, chunk, header string) {
		lines := slices.Collect(strings.Lines(chunk + "\n"))
		withHeader := strings.Join(lines, "h"+strings.ReplaceAll(header, "\n", "\nh")+"\n")
		if got, want := api.StreamLog.AppendOutput(
			nil,
			withHeader,
		), api.StreamLog.AppendOutput(
			nil,
			chunk+"\n",
		); !bytes.Equal(
			got,
			want,
		) {
			t.Fatalf("header lines turned %q into %q", want, got)
		}
	})
}

// FuzzReplies puts any text in place of one reply among those that a build is read from.
func FuzzReplies(f *testing.F) {
	master := &fakemaster.Master{}
	unit := fake.Shell("unit", history.ResultSuccess, "")
	unit.Sets = []*fakemaster.ResultSet{{Category: "pass_fail", Rows: [][2]string{{"a", "0"}, {"a", "1"}}}}
	master.Add(
		"linux",
		&fakemaster.Build{
			Start: time.Unix(1e9, 0),
			Steps: []*fakemaster.Step{fake.Lit{Tests: 300}.Step("check"), unit},
		},
	)
	paths := []string{
		"builders/1/builds",
		"builds/1",
		"builds/1/steps",
		"steps/1/logs",
		"builds/1/test_result_sets",
		"test_result_sets/17/results",
		"logs/1/contents",
	}
	for i, path := range paths {
		reply := httptest.NewRecorder()
		master.ServeHTTP(
			reply,
			httptest.NewRequestWithContext(f.Context(), http.MethodGet, masterURL+"api/v2/"+path+"?limit=24", nil),
		)
		f.Add(uint(i), reply.Body.Bytes())
	}
	f.Fuzz(func(t *testing.T, which uint, body []byte) {
		runs, _ := readFirstBuild(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/api/v2/"+paths[which%uint(len(paths))] {
				_, _ = w.Write(body)
			} else {
				master.ServeHTTP(w, r)
			}
		})
		for _, run := range runs {
			if run.Origin == "" || int(run.Counts.Failed) > len(run.Failures) && run.Coverage == history.Named {
				t.Fatalf("%+v", run)
			}
		}
	})
}
