package sample_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/source/sample"
)

func smallFarm(seed int64) *sample.Farm {
	return sample.New(sample.Options{Builders: 10, Tests: 150, Days: 28, Seed: seed})
}

func TestTheSeedAloneDecidesTheFarm(t *testing.T) {
	logs := func(seed int64) (all []string) {
		farm := smallFarm(seed)
		for build := range farm.Builds() {
			all = append(all, farm.TestLog(build.Builder, build.Number))
		}
		return all
	}
	if first := logs(1); !slices.Equal(first, logs(1)) || slices.Equal(first, logs(2)) {
		t.Error("one seed must give the same logs, and another seed other ones")
	}
}

func TestLogsTellWhatBuildsDo(t *testing.T) {
	farm, reader := smallFarm(1), results.NewReader()
	causes := map[sample.Cause]bool{}
	for build := range farm.Builds() {
		if len(build.Steps) == 0 || !build.Steps[0].Coverage.Finished() {
			continue
		}
		file, err := reader.Read(strings.NewReader(farm.TestLog(build.Builder, build.Number)))
		if err != nil || len(file.Steps) != 1 {
			t.Fatalf("%s %s: %d steps, %v", build.Builder, build.Number, len(file.Steps), err)
		}
		got, want := file.Steps[0], build.Steps[0]
		if got.Counts != want.Counts || got.Coverage != want.Coverage || !slices.Equal(named(got), named(want)) {
			t.Fatalf(
				"%s %s: the log has %+v, %v; the build %+v, %v",
				build.Builder,
				build.Number,
				got.Counts,
				got.Coverage,
				want.Counts,
				want.Coverage,
			)
		}
		for _, failure := range got.Failures {
			causes[farm.Cause(build.Builder, build.Number, failure.Test)] = true
		}
	}
	if len(causes) != 3 || causes[""] {
		t.Errorf("the failures have the causes %v, want the three", causes)
	}
}

func named(step history.Step) []string {
	lines := slices.Collect(step.Passed.All())
	for test := range step.Skipped.All() {
		lines = append(lines, "skipped "+test)
	}
	for _, failure := range step.Failures {
		lines = append(lines, "failed "+failure.Test)
	}
	return slices.Sorted(slices.Values(lines))
}

func TestNoAddressIsReal(t *testing.T) {
	farm := sample.New(sample.Options{Builders: 10, Tests: 20, Days: 86, Seed: 1})
	addresses := regexp.MustCompile(`https?://[\w.-]+`).FindAllString(fmt.Sprint(farm.Issues()), -1)
	if len(addresses) == 0 {
		t.Fatal("the issues link to nothing")
	}
	for _, address := range addresses {
		if u, _ := url.Parse(address); !strings.HasSuffix("."+u.Host, ".example.org") {
			t.Errorf("%s is not under example.org", address)
		}
	}
}

func TestTheAPIPagesAsBuildbotDoes(t *testing.T) {
	handler := smallFarm(1).Master()
	for request, want := range map[string][]int{
		"builders/1/builds?order=-number&number__lt=9&limit=3": {8, 7, 6},
		"builders/1/builds?order=number&number__gt=4&limit=2":  {5, 6},
		"changes?order=-changeid&changeid__lt=9&limit=3":       {6, 7, 8},
		"builders/99/builds": nil,
	} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(
			response,
			httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/api/v2/"+request, nil),
		)
		var reply struct {
			Builds, Changes []struct{ Number, ChangeID int }
		}
		if err := json.Unmarshal(response.Body.Bytes(), &reply); err != nil {
			t.Fatal(err)
		}
		var got []int
		for _, item := range append(reply.Builds, reply.Changes...) {
			got = append(got, item.Number+item.ChangeID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", request, got, want)
		}
	}
}

func TestADependencyBreaksTestsAtOneRevisionAndPullRequestsFlake(t *testing.T) {
	farm := sample.New(sample.Options{Builders: 10, Tests: 150, Days: 60, Seed: 1})
	builders, revisions, causes := map[string]bool{}, map[string]bool{}, map[sample.Cause]int{}
	for build := range farm.Builds() {
		for _, step := range build.Steps {
			for _, failure := range step.Failures {
				if build.Change != "" {
					causes[farm.Cause(build.Builder, build.Number, failure.Test)]++
				} else if strings.Contains(failure.Output, "libsqueeze") {
					builders[build.Builder], revisions[build.Revision] = true, true
				}
			}
		}
	}
	if len(builders) < 3 || len(revisions) != 1 || causes[sample.Flake] < 10 || causes[sample.Regression] < 10 {
		t.Errorf("the dependency broke %v at %v, and pull requests failed by %v", builders, revisions, causes)
	}
}
