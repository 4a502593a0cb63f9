package analysis_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/history"
	"flakeboard/internal/source/sample"
	"flakeboard/internal/store"
)

func sampleFarm(seed int64) *sample.Farm {
	return sample.New(sample.Options{Builders: 10, Tests: 600, Days: 86, Seed: seed})
}

// load takes a farm's builds through a store, in the given order.
func load(t *testing.T, farm *sample.Farm, builds []*history.Build) *history.Snapshot {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "sample.db")
	w, err := store.OpenWriter(t.Context(), path, true, func() {})
	check(err)
	check(w.PutBuilders("sample", farm.Builders()))
	check(w.PutCommits("sample", farm.Commits()))
	for _, build := range builds {
		for _, step := range build.Steps {
			for i := range step.Failures {
				signature.Sign(&step.Failures[i])
			}
		}
		_, err := w.Put(store.Entry{Source: "sample", Build: build})
		check(err)
	}
	check(w.Close())
	r, err := store.Open(path, store.Filter{})
	check(err)
	check(r.Close())
	s := r.Snapshot
	prepare.Snapshot(s, &config.Config{})
	return s
}

// confusion counts main-line failures by their true cause, then by verdict.
type confusion map[sample.Cause]*[4]int

func (c confusion) add(farm *sample.Farm, s *history.Snapshot) {
	j := verdict.Classify(s)
	for i, f := range s.Failures {
		if build := &s.Builds[f.Build]; !build.Try {
			c[farm.Cause(s.Builders[build.Builder].Name, build.Number, s.Tests[f.Test])][j.Of(i)]++
		}
	}
}

func (c confusion) share(cause sample.Cause, got verdict.Verdict) float64 {
	counts := c[cause]
	return float64(counts[got]) / float64(counts[0]+counts[1]+counts[2]+counts[3])
}

// forget leaves a history without revisions and output, as a CSV file might give it.
func forget(s *history.Snapshot) {
	for i := range s.Builds {
		s.Builds[i].Revision, s.Builds[i].Position = "", 0
	}
	s.Signatures = slices.Repeat([]history.LearnedSignature{{Signature: history.Signature{Weak: true, Blank: true}}}, len(s.Tests))
	for i := range s.Failures {
		s.Failures[i].Signature, s.Failures[i].Kind = history.SignatureID(s.Failures[i].Test), history.KindFail
	}
}

// The figures in docs/method.md are those that this test logs.
func TestAccuracyOnTheSampleFarm(t *testing.T) {
	testenv.Slow(t)
	causes := []sample.Cause{sample.Flake, sample.Regression, sample.Outage}
	whole, bare := confusion{}, confusion{}
	for _, cause := range causes {
		whole[cause], bare[cause] = &[4]int{}, &[4]int{}
	}
	for seed := range int64(3) {
		farm := sampleFarm(seed + 1)
		s := load(t, farm, slices.Collect(farm.Builds()))
		whole.add(farm, s)
		forget(s)
		bare.add(farm, s)
	}
	for i, c := range []confusion{whole, bare} {
		t.Log([]string{"with all that the farm tells", "without revisions and output"}[i])
		for _, cause := range causes {
			n := c[cause]
			t.Logf("  %-10s called flaky %5d, regression %5d, infra %5d, undecided %3d",
				cause, n[verdict.Flaky], n[verdict.Regression], n[verdict.Infra], n[verdict.Undecided])
		}
		recall, excused := c.share(sample.Flake, verdict.Flaky), c.share(sample.Regression, verdict.Flaky)
		if infra := c.share(sample.Outage, verdict.Infra); recall < 0.96 || excused > 0.005 || infra < 0.98 {
			t.Errorf("found %.3f of flakes and %.3f of outages, and called %.4f of regressions flaky", recall, infra, excused)
		}
	}
}

// Neither the order in which builds were stored matters, nor that in which tests are judged.
func TestInputOrderNeverChangesAVerdict(t *testing.T) {
	farm := sample.New(sample.Options{Builders: 6, Tests: 300, Days: 40, Seed: 7})
	verdicts := func(builds []*history.Build, rearrange func(*history.Snapshot) *history.Snapshot) map[string]string {
		s := rearrange(load(t, farm, builds))
		j, all := verdict.Classify(s), map[string]string{}
		for i, f := range s.Failures {
			build := &s.Builds[f.Build]
			all[fmt.Sprint(s.Builders[build.Builder].Name, build.Number, s.Tests[f.Test])] = j.Of(i).String() + ": " + j.Reason(i)
		}
		return all
	}
	builds := slices.Collect(farm.Builds())
	want := verdicts(builds, func(s *history.Snapshot) *history.Snapshot { return s })
	seeded(6).Shuffle(len(builds), func(a, b int) { builds[a], builds[b] = builds[b], builds[a] })
	if diff := cmp.Diff(want, verdicts(builds, reverseTests)); diff != "" || len(want) < 100 {
		t.Errorf("of %d verdicts, these changed:\n%s", len(want), diff)
	}
}

func reverseTests(s *history.Snapshot) *history.Snapshot {
	slices.Reverse(s.Tests)
	slices.Reverse(s.Edges)
	for i := range s.Failures {
		s.Failures[i].Test = history.TestID(len(s.Tests)) - 1 - s.Failures[i].Test
	}
	slices.SortStableFunc(s.Failures, func(a, b history.FailureRecord) int { return int(a.Test - b.Test) })
	return s
}
