package history

import (
	"slices"
	"strings"
	"testing"
)

func TestRenamedTestsShareTheirRunsAndFailures(t *testing.T) {
	s := &Snapshot{
		Builds: slices.Repeat([]BuildRecord{{Labels: &Labels{}, Counts: Counts{Failed: 2}}}, 10),
		Tests:  []string{"job", "new", "old", "other"},
		Edges:  [][]BuildID{{0}, {4, 6, 8}, {0, 4, 5, 7}, {2, 3}},
		Failures: []FailureRecord{
			{Test: 0, Build: 1}, {Test: 1, Build: 5, Retried: true}, {Test: 2, Build: 1}, {Test: 2, Build: 5}, {Test: 3, Build: 2},
		},
	}
	s.Rename(strings.NewReplacer("old", "new").Replace)
	s.Rename(strings.NewReplacer("job", "").Replace)
	want := []FailureRecord{{Test: 0, Build: 1}, {Test: 0, Build: 5}, {Test: 1, Build: 2}}
	if !slices.Equal(s.Failures, want) || !slices.Equal(s.Edges[0], []BuildID{0, 7, 8}) ||
		!slices.Equal(s.Renamed, []TestID{NoTest, 0, 0, 1}) || s.Builds[1].Counts.Failed != 1 {
		t.Errorf("got %+v", s)
	}
}
