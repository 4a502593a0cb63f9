package rename

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
)

// edit replaces one part of a name.
type edit struct{ from, to string }

// addGroups adds the renames in which at least minGroup tests made the same edit.
func (d *detector) addGroups(gone, appeared []history.TestID, position int32) {
	if min(len(gone), len(appeared)) < minGroup {
		return
	}
	groups := map[edit][]pair{}
	for _, p := range d.closestPairs(gone, appeared) {
		if old, now := d.Tests[p.old], d.Tests[p.now]; !testname.AreNeighbours(old, now) {
			_, from, to := testname.Difference(old, now)
			groups[edit{from, to}] = append(groups[edit{from, to}], p)
		}
	}
	maps.DeleteFunc(groups, func(_ edit, pairs []pair) bool { return d.countFamilies(pairs) < minGroup })
	largestFirst := slices.SortedFunc(maps.Keys(groups), func(a, b edit) int {
		return cmp.Or(len(groups[b])-len(groups[a]), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	for _, e := range largestFirst {
		for _, p := range groups[e] {
			before := len(d.found)
			d.add(p, position)
			head, _, _ := testname.Difference(d.Tests[p.old], d.Tests[p.now])
			if _, known := d.prefixes[head+e.from]; !known && len(d.found) > before {
				d.prefixes[head+e.from] = prefixChange{head + e.to, position}
			}
		}
	}
}

// countFamilies counts the tests of some pairs. A test with many parameters counts once.
func (d *detector) countFamilies(pairs []pair) int {
	families := map[string]bool{}
	for _, p := range pairs {
		families[testname.WithoutParameters(d.Tests[p.old])] = true
	}
	return len(families)
}

// closestPairs pairs an old name with a new name if the two share a longer start, or a longer end, than either shares
// with any other name. Sorting puts such names next to each other, so there is no need to compare every pair.
func (d *detector) closestPairs(gone, appeared []history.TestID) (pairs []pair) {
	type entry struct {
		text  string
		test  history.TestID
		isOld bool
	}
	var entries []entry
	for i, test := range slices.Concat(gone, appeared) {
		entries = append(entries, entry{d.Tests[test], test, i < len(gone)})
	}
	// shared is the length of the start that an entry has in common with the entry before it.
	shared := func(i int) (n int) {
		if i == 0 || i == len(entries) {
			return 0
		}
		for a, b := entries[i-1].text, entries[i].text; n < min(len(a), len(b)) && a[n] == b[n]; {
			n++
		}
		return n
	}
	for range 2 {
		slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.text, b.text) })
		for i := 1; i < len(entries); i++ {
			if a, b := entries[i-1], entries[i]; a.isOld != b.isOld && shared(i) > max(shared(i-1), shared(i+1)) {
				if b.isOld {
					a, b = b, a
				}
				pairs = append(pairs, pair{a.test, b.test})
			}
		}
		for i := range entries {
			backwards := []byte(entries[i].text)
			slices.Reverse(backwards)
			entries[i].text = string(backwards)
		}
	}
	return pairs
}

// addStragglers applies each group's new prefix to the tests that did not run in the builds around the change.
func (d *detector) addStragglers() {
	lengths := map[int]bool{}
	for prefix := range d.prefixes {
		lengths[len(prefix)] = true
	}
	longestFirst := slices.SortedFunc(maps.Keys(lengths), func(a, b int) int { return b - a })
	for old, name := range d.Tests {
		for _, n := range longestFirst {
			if n > len(name) {
				continue
			}
			if change, ok := d.prefixes[name[:n]]; ok {
				if now, exists := d.FindTest(change.newPrefix + name[n:]); exists {
					d.add(pair{history.TestID(old), now}, change.position)
				}
			}
		}
	}
}
