package main

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/source/sample"
)

func sampleSource(o sample.Options) string {
	return fmt.Sprintf("[[source]]\ntype = 'sample'\nbuilders = %d\ntests = %d\ndays = %d\nseed = %d\n", o.Builders, o.Tests, o.Days, o.Seed)
}

func TestCollectingTheSampleFindsWhatTheFarmDid(t *testing.T) {
	testenv.Slow(t)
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

func TestTheSampleTellsItsStory(t *testing.T) {
	testenv.Slow(t)
	site := newTestSite(t, "[[source]]\ntype = 'sample'\ntests = 17 # only those of the story\n")
	site.want(0, "collect")
	got := map[string]string{}
	for _, row := range site.table("tests") {
		got[path.Base(row["test"])+" on "+row["platform"]] = strings.TrimSpace(row["status"] + " " + row["issue"])
	}
	for _, row := range site.table("issues") {
		got["issue "+row["number"]] = strings.TrimSpace(row["flaky"] + " " + row["fix"])
	}
	for subject, want := range map[string]string{
		"reduction-kinds.f90 on windows-arm64":       "steady 412",
		"reduction-kinds.f90 on linux-x86_64":        "412",
		"parallel-relocations.s on linux-x86_64":     "fixed 431",
		"type-units.ir on linux-arm64":               "fixed 398",
		"alarm-during-read.cpp on macos-arm64":       "disabled 447",
		"shared-library-reload.test on linux-arm64":  "masked 460",
		"shared-library-reload.test on linux-x86_64": "masked",
		"long-section-names.s on windows-x86_64":     "broken 538",
		"pool-shutdown.cpp on linux-x86_64":          "steady",
		"cost-cache.ir on linux-x86_64":              "new",
		"attach-by-name.test on linux-x86_64":        "worse",
		"cache-pruning.s on windows-x86_64":          "better",
		"tie-breaking.ir on linux-arm64":             "returned",
		"masked-store.ir on linux-x86_64":            "",
		"issue 431":                                  "true held",
		"issue 469":                                  "true still failing",
		"issue 538":                                  "false",
	} {
		if got[subject] != want {
			t.Errorf("%s: got %q, want %q", subject, got[subject], want)
		}
	}
}
