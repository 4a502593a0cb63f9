package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"time"

	"flakeboard/internal/source/sample"
)

// server is the sample farm on loopback. It counts requests and the bytes of its replies' bodies.
type server struct {
	*httptest.Server
	farm            *sample.Farm
	days            int
	requests, bytes atomic.Int64
}

func serve(options sample.Options) *server {
	s := &server{farm: sample.New(options), days: options.Days}
	handler := s.farm.Master()
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handler.ServeHTTP(countingWriter{w, &s.bytes}, r)
	}))
	return s
}

type countingWriter struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.bytes.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

// source gives the keys of a source that reaches back to the farm's first build.
func (s *server) source() string {
	sinceItsEnd := max(int(time.Since(sample.Now()).Hours()/24), 0)
	days := sinceItsEnd + s.days + 2
	return fmt.Sprintf("type = 'buildbot'\nname = 'kiln'\nurl = '%s/buildbot/'\ndays = %d", s.URL, days)
}

// collect runs a collection in a site, with further keys for its source, and returns what it asked of the server.
func (b *bench) collect(s *server, dir, keys string) (requests, bytes float64) {
	writeConfig(dir, s.source()+"\n"+keys)
	b.flakeboard(dir, "collect")
	return float64(s.requests.Swap(0)), float64(s.bytes.Swap(0))
}

func (b *bench) traffic(dir string) {
	const builders, fewMore = 10, 5
	s := serve(sample.Options{Builders: builders, Tests: 20_000, Days: 7, BuildsPerDay: 10, Seed: 1})
	defer s.Close()
	tails, whole := filepath.Join(dir, "tails"), filepath.Join(dir, "whole")

	_, everything := b.collect(s, whole, "whole_logs = true")
	requests, fetched := b.collect(s, tails, "")
	builds, failing, daily := logSizes(s.farm)
	note("%d builds in %.0f requests; with whole_logs, %.1f MB", builds, requests, everything/megabyte)
	note("logs with a failure or a retry: %.1f MB; one log a builder a day: %.1f MB", failing/megabyte, daily/megabyte)
	atMost("bytes (1.25 × the first, plus the second)", "%.1f MB", fetched/megabyte, (1.25*failing+daily)/megabyte)

	got, gotRows := b.export(tails, "failures")
	want, wantRows := b.export(whole, "failures")
	target := fmt.Sprintf("the same as the %d rows from whole logs", wantRows)
	judge("failures and verdicts", fmt.Sprint(gotRows, " rows"), target, bytes.Equal(got, want))

	requests, _ = b.collect(s, tails, "")
	atMost(fmt.Sprintf("requests with nothing new, %d builders", builders), "%.0f", requests, builders+fewMore)
	b.expectBuilds(tails, builds)
}

// logSizes adds up the test logs that hold a failure or a retry, and the first of each builder on each day.
func logSizes(farm *sample.Farm) (builds int, failing, daily float64) {
	seen := map[string]bool{}
	for build := range farm.Builds() {
		builds++
		if len(build.Steps) == 0 || !build.Steps[0].Coverage.Finished() {
			continue
		}
		size := float64(len(litLog(farm, build)))
		if counts := build.Steps[0].Counts; counts.Failed+counts.Retried > 0 {
			failing += size
		}
		if day := build.Builder + build.Start.Format(time.DateOnly); !seen[day] {
			seen[day] = true
			daily += size
		}
	}
	return builds, failing, daily
}
