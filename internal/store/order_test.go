package store_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

// randomBuilds makes a small history with every kind of result and coverage.
func randomBuilds(f *fixture, random *rand.Rand) []*history.Build {
	var builds []*history.Build
	for number := range 60 {
		var results []string
		coverage := []history.Coverage{history.Named, history.Named, history.Assumed, history.Incomplete}[random.IntN(4)]
		for _, test := range strings.Fields("a b c d e f")[:1+number/12] {
			mark := []string{"", "", "", "!", "~", "-"}[random.IntN(6)]
			if coverage != history.Assumed || mark == "!" {
				results = append(results, mark+test)
			}
		}
		builds = append(builds, build([]string{"linux", "mac"}[random.IntN(2)], number*20, f.step("test", coverage, strings.Join(results, " "))))
	}
	return builds
}

// contents is all that a reader shows.
type contents struct {
	Builds     []history.BuildRecord
	Signatures []history.Variant
	Strips     map[string]string
	Outputs    map[string][]string
}

func contentsOf(f *fixture, filter store.Filter) (c contents) {
	f.read(filter, func(r *store.Reader) {
		c = contents{r.Snapshot.Builds, r.Snapshot.Variants, strips(r.Snapshot), map[string][]string{}}
	})
	for test := range c.Strips {
		c.Outputs[test] = outputs(f, filter, test)
	}
	return c
}

func TestAReplayIsTheStoreThatEndedThenWhateverTheOrderOfCollection(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		whole, ended := newFixture(t), newFixture(t)
		builds := randomBuilds(whole, random)
		known := builds[:1+random.IntN(len(builds))]
		ended.put(known...)
		until := known[len(known)-1].Start.Add(time.Hour)

		shuffled := slices.Clone(builds)
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		whole.put(shuffled[:30]...)
		whole.put(shuffled...)
		if diff := cmp.Diff(contentsOf(ended, store.Filter{}), contentsOf(whole, store.Filter{Until: until})); diff != "" {
			t.Fatalf("seed %d: the replay differs (-ended +replayed):\n%s", seed, diff)
		}
	}
}
