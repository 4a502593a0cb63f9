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

	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	fake "flakeboard/internal/source/buildbot/buildbottest"
)

// direct answers requests without a network, so that they may name any host and run on a simulated clock.
type direct http.HandlerFunc

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	d(recorder, r)
	return recorder.Result(), r.Context().Err()
}

const masterURL = "http://ci.example.org/"

func TestCredentialsGoToTheMasterAlone(t *testing.T) {
	for target, mayHaveThem := range map[string]bool{
		"http://ci.example.org/moved/":  true,
		"https://ci.example.org/moved/": true,
		"http://ci.example.org:81/":     false,
		"http://sub.ci.example.org/":    false,
		"http://example.com/":           false,
	} {
		master, arrivals := &fake.Master{}, 0
		_, err := Connect(t.Context(), Options{URL: masterURL, Token: "token", Login: "user1:password", Transport: direct(func(w http.ResponseWriter, r *http.Request) {
			switch address := r.URL.String(); {
			case strings.HasPrefix(address, target):
				arrivals++
				if (r.Header.Get("Authorization") != "") != mayHaveThem || (r.Header.Get("Cookie") != "") != mayHaveThem {
					t.Errorf("%s was sent %q", address, r.Header)
				}
				master.ServeHTTP(w, r)
			case isLogin(r.URL):
				w.Header().Set("Set-Cookie", "session=open; Path=/; Domain=example.org")
				http.Redirect(w, r, "http://localhost/", http.StatusFound)
			default:
				http.Redirect(w, r, target+strings.TrimPrefix(address, masterURL), http.StatusFound)
			}
		})})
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
			_, err := Connect(t.Context(), Options{URL: masterURL, Transport: direct(func(w http.ResponseWriter, r *http.Request) {
				times = append(times, time.Since(start))
				answer(w, r)
			})})
			if fmt.Sprint(times) != want || err == nil {
				t.Errorf("asked at %v, want %s; error %v", times, want, err)
			}
		})
	}
}

func TestALogIsStreamedWithoutItsHeader(t *testing.T) {
	output := fake.Compiling(30_000) + strings.Repeat("long", 5000) + "\n" + fake.Compiling(3)
	master := &fake.Master{}
	master.Add("linux", &fake.Build{Steps: []*fake.Step{fake.Shell("compile", fake.Success, output)}})
	client := connect(t, master.ServeHTTP)
	steps, err := surveyor{client, results.NewReader(), true}.survey(t.Context(), Build{ID: 1})
	if err != nil {
		t.Fatal(err)
	}
	master.TakeTraffic()
	seen := steps[0].logs[0]
	got, err := io.ReadAll(client.openLog(t.Context(), seen.log))
	got = append(got, seen.endOutput()...)
	if pages := master.TakeTraffic().Requests; string(got) != output || err != nil || len(pages) < 3 {
		t.Errorf("read %d of %d bytes, error %v, from %q", len(got), len(output), err, pages)
	}
}

func TestALogThatIsPrunedWhileItIsReadIsNoCleanRun(t *testing.T) {
	master := &fake.Master{}
	master.Add("linux", &fake.Build{Start: time.Now(), Steps: []*fake.Step{fake.Lit{Tests: 500, Failed: []int{1}}.Step("check")}})
	runs, err := readFirstBuild(t, connect(t, func(w http.ResponseWriter, r *http.Request) {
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

func connect(t *testing.T, handler direct) *Client {
	t.Helper()
	client, err := Connect(t.Context(), Options{URL: masterURL, Transport: handler, Backoff: time.Nanosecond})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func readFirstBuild(t *testing.T, client *Client) ([]history.Step, error) {
	t.Helper()
	builder := Builder{ID: 1, Name: "linux"}
	builds, err := client.Builds(t.Context(), builder, time.Time{}, 0)
	days := client.Days(builder, builds, false)
	if len(days) == 0 {
		return nil, err
	}
	reading, err := days[0].Read(t.Context(), results.NewReader(), 0)
	return reading.Build.Steps, err
}

func FuzzLogOutput(f *testing.F) {
	f.Add("hSECRET=1\noout\n\neerr", "HOME=/")
	f.Add("o"+strings.Repeat("é", 4095)+"\n", "")
	f.Fuzz(func(t *testing.T, chunk, header string) {
		lines := slices.Collect(strings.Lines(chunk + "\n"))
		withHeader := strings.Join(lines, "h"+strings.ReplaceAll(header, "\n", "\nh")+"\n")
		if got, want := appendOutput(nil, streamLog, withHeader), appendOutput(nil, streamLog, chunk+"\n"); !bytes.Equal(got, want) {
			t.Fatalf("header lines turned %q into %q", want, got)
		}
	})
}

// FuzzReplies puts any text in place of one reply among those that a build is read from.
func FuzzReplies(f *testing.F) {
	master := &fake.Master{}
	unit := fake.Shell("unit", fake.Success, "")
	unit.Sets = []*fake.ResultSet{{Category: passFail, Rows: [][2]string{{"a", "0"}, {"a", "1"}}}}
	master.Add("linux", &fake.Build{Start: time.Unix(1e9, 0), Steps: []*fake.Step{fake.Lit{Tests: 300}.Step("check"), unit}})
	paths := []string{"builders/1/builds", "builds/1", "builds/1/steps", "steps/1/logs", "builds/1/test_result_sets", "test_result_sets/1/results", "logs/1/contents"}
	for i, path := range paths {
		reply := httptest.NewRecorder()
		master.ServeHTTP(reply, httptest.NewRequestWithContext(f.Context(), http.MethodGet, masterURL+"api/v2/"+path+"?limit=24", nil))
		f.Add(uint(i), reply.Body.Bytes())
	}
	f.Fuzz(func(t *testing.T, which uint, body []byte) {
		runs, err := readFirstBuild(t, connect(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/api/v2/"+paths[which%uint(len(paths))] {
				_, _ = w.Write(body)
			} else {
				master.ServeHTTP(w, r)
			}
		}))
		master.TakeTraffic()
		if err != nil && len(runs) > 0 {
			t.Fatalf("%d runs with error %v", len(runs), err)
		}
	})
}
