package check

import (
	"fmt"
	"maps"
	"slices"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// A missing report looks like a run in which every test passed. Only the history shows that tests are missing.

const (
	// The usual number of tests is known once a builder has leastBuilds builds.
	leastBuilds = 3
	// A run has far fewer tests if it lacks missingShare of the usual number, and at least leastMissing tests.
	// That finds one missing shard of twelve, and lets a change delete a few tests.
	missingShare = 0.08
	leastMissing = 5
)

// usualTests is the fewest tests that one runner has had in a builder's recent builds.
type usualTests struct {
	Format string
	Tests  int
}

// usualCounter gathers, for each build, the number of tests of each format.
type usualCounter map[history.BuildID]map[string]int

func (c usualCounter) add(build history.BuildID, step history.NamedStep) {
	if c[build] == nil {
		c[build] = map[string]int{}
	}
	c[build][step.Format] += int(step.Tests)
}

// fill gives each builder its usual numbers of tests. A runner that is not in every build has none.
func (c usualCounter) fill(s *history.Snapshot, builders []builder) {
	byBuilder := make([][]map[string]int, len(builders))
	for build, counts := range c {
		byBuilder[s.Builds[build].Builder] = append(byBuilder[s.Builds[build].Builder], counts)
	}
	for id, builds := range byBuilder {
		if len(builds) < leastBuilds {
			continue
		}
		for _, format := range slices.Sorted(maps.Keys(builds[0])) {
			fewest := builds[0][format]
			for _, counts := range builds {
				fewest = min(fewest, counts[format])
			}
			if fewest > 0 {
				builders[id].Usual = append(builders[id].Usual, usualTests{format, fewest})
			}
		}
	}
}

// missingTests stops a job in which a runner has far fewer tests than usual. If the builder is not known, the job
// must be short for every builder that it could be.
func (t *target) missingTests(runs []Run) (stops []Stop) {
	counts := map[string]int{}
	for i := range runs {
		counts[runs[i].Format] += int(runs[i].Counts.Tests)
	}
	candidates := t.peers
	if t.builder != anyBuilder {
		candidates = []history.BuilderID{t.builder}
	} else if t.builderName != "" {
		return nil // A new builder has no usual number.
	}
	for _, format := range slices.Sorted(maps.Keys(counts)) {
		var usual []int
		for _, id := range candidates {
			if i := slices.IndexFunc(t.Builders[id].Usual, func(u usualTests) bool { return u.Format == format }); i >= 0 {
				usual = append(usual, t.Builders[id].Usual[i].Tests)
			}
		}
		if len(usual) == 0 || counts[format] == 0 {
			continue
		}
		if fewest := slices.Min(usual); fewest-counts[format] >= max(leastMissing, int(missingShare*float64(fewest))) {
			stops = append(stops, Stop{
				fmt.Sprintf("the run has %s, but recent builds had at least %s", plain.Count(counts[format], "test"), plain.Number(fewest)),
				"Check that no report is missing. If the job runs only some tests on purpose, add --partial",
			})
		}
	}
	return stops
}
