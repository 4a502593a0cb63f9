package files

import (
	"cmp"
	"maps"
	"slices"

	"flakeboard/internal/config/layout"
)

// comparison is what the tests say of the names that a split finds.
type comparison struct {
	// names are two of one build, which hold the same tests if any do, and path is that of one of them.
	names [2]string
	path  layout.SplitPath
	// alike counts the pairs of names in a build that hold the same tests.
	alike int
	// Of all the names in builds that have several, so many are in such a pair.
	all, paired int
	// sharded and repeated count the names whose shards hold different tests, and the same.
	sharded, repeated int
}

// showsBuilders reports whether the names are builders: at least half of the names share their tests with another name.
// It needs two such pairs, because a single pair may be an accident.
func (c comparison) showsBuilders() bool { return c.alike >= 2 && 2*c.paired >= c.all }

func (c comparison) showsShards() bool { return c.showsBuilders() && c.sharded > 0 && c.repeated == 0 }

// namedTests are the tests under one name in one build, and whether each failed.
type namedTests struct {
	path   layout.SplitPath
	format string
	failed map[string]bool
	shards map[string]bool
	// results counts a test once for each report.
	results int
}

func compareNames(reports []placedReport, split layout.Split) (c comparison) {
	const mostNames = 12
	builds := map[string]map[string]*namedTests{}
	for _, report := range reports {
		path, ok := split.Apply(report.levels, report.place)
		if !ok {
			continue
		}
		key := report.place.Builder + "\n" + path.Build
		if builds[key] == nil {
			builds[key] = map[string]*namedTests{}
		}
		if builds[key][path.Name] == nil && len(builds[key]) < mostNames {
			builds[key][path.Name] = &namedTests{path, report.Format, map[string]bool{}, map[string]bool{}, 0}
		}
		if tests := builds[key][path.Name]; tests != nil {
			tests.add(report.document, path.Shard)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(builds)) {
		if len(builds[key]) > 1 {
			c.addBuild(builds[key])
		}
	}
	return c
}

func (t *namedTests) add(doc *document, shard string) {
	t.shards[shard] = true
	for _, step := range doc.Report.Steps {
		t.results += step.Passed.Len() + step.Skipped.Len() + len(step.Failures)
		for _, test := range slices.AppendSeq(slices.Collect(step.Passed.All()), step.Skipped.All()) {
			if _, known := t.failed[test]; !known {
				t.failed[test] = false
			}
		}
		for _, failure := range step.Failures {
			t.failed[failure.Test] = true
		}
	}
}

func (c *comparison) addBuild(byName map[string]*namedTests) {
	names := slices.Sorted(maps.Keys(byName))
	paired := map[string]bool{}
	for i, name := range names {
		tests := byName[name]
		if len(tests.shards) > 1 && 4*len(tests.failed) > 3*tests.results {
			c.sharded++
		} else if len(tests.shards) > 1 {
			c.repeated++
		}
		for _, other := range names[i+1:] {
			alike := tests.isLike(byName[other])
			if c.names == [2]string{} || alike && c.alike == 0 {
				c.names, c.path = [2]string{name, other}, tests.path
			}
			if alike {
				c.alike++
				paired[name], paired[other] = true, true
			}
		}
	}
	c.all += len(names)
	c.paired += len(paired)
}

// isLike reports whether two names share half of the tests of the larger. It is false for one run in two formats,
// and for a second run of only what failed.
func (t *namedTests) isLike(other *namedTests) bool {
	both := []*namedTests{t, other}
	slices.SortFunc(both, func(a, b *namedTests) int { return cmp.Compare(len(a.failed), len(b.failed)) })
	small, large := both[0].failed, both[1].failed
	var shared, failedBefore int
	for test := range small {
		if failed, ok := large[test]; ok {
			shared++
			if failed {
				failedBefore++
			}
		}
	}
	isRerun := failedBefore == len(small) && len(small) < len(large)
	return t.format == other.format && shared > 0 && 2*shared >= len(large) && !isRerun
}
