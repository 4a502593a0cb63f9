package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/sample"
)

func sampleSource(o sample.Options) string {
	return fmt.Sprintf("[[source]]\ntype = 'sample'\nbuilders = %d\ntests = %d\ndays = %d\nseed = %d\n", o.Builders, o.Tests, o.Days, o.Seed)
}

func TestCollectingTheSampleFindsWhatTheFarmDid(t *testing.T) {
	for _, options := range []sample.Options{
		{Builders: 1, Tests: 1, Days: 1, Seed: 1},
		{Builders: 10, Tests: 200, Days: 10, Seed: 2},
		{Builders: 23, Tests: 30, Days: 2, Seed: 3},
	} {
		site := newTestSite(t, sampleSource(options))
		site.want(0, "collect")
		want, cancelled := map[string]string{}, map[string]bool{}
		for build := range sample.New(options).Builds() {
			id := build.Builder + " " + build.Number
			want[id] = strings.Join([]string{build.Result.String(), build.Revision, build.Worker, build.URL}, " ")
			cancelled[id] = build.Result.Interrupted()
			for _, step := range build.Steps {
				for _, failure := range step.Failures {
					want[id+" "+failure.Test] = "failed"
				}
			}
		}
		got := map[string]string{}
		for _, row := range site.table("builds") {
			got[row["builder"]+" "+row["build"]] = strings.Join([]string{row["result"], row["revision"], row["worker"], row["url"]}, " ")
		}
		for _, row := range site.table("failures") {
			if id := row["builder"] + " " + row["build"]; !cancelled[id] {
				got[id+" "+row["test"]] = "failed"
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%+v (-farm +collected):\n%s", options, diff)
		}
	}
}

func TestTwoSampleFarmsNeverShareAStore(t *testing.T) {
	options := sample.Options{Builders: 1, Tests: 20, Days: 1, Seed: 1}
	site := newTestSite(t, sampleSource(options))
	site.want(0, "collect")
	options.Seed++
	site.write("site.toml", sampleSource(options))
	if got := site.want(1, "collect"); !strings.Contains(got.stderr, "another simulated farm") {
		t.Errorf("got %q", got.stderr)
	}
}
