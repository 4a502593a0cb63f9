// Package rename finds the tests that were renamed. Detect returns the renames that are certain enough to join two
// histories. Suggest returns likely renames, which a person must confirm in site.toml.
package rename

import (
	"cmp"
	"maps"
	"slices"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
)

type pair struct{ old, now history.TestID }

// Found is one test's change of name.
type Found struct {
	Old, New history.TestID
	history.Renaming
}

// detector gathers the renames of a history.
type detector struct {
	*runs
	found []Found
	// isOld and isNew hold the tests of found, because a test has one next name and one previous name at most.
	isOld, isNew map[history.TestID]bool
	// prefixes holds the changes that groups of tests made, by the start of their old names.
	prefixes map[string]prefixChange
}

// prefixChange says that names got a new start, at a position.
type prefixChange struct {
	newPrefix string
	position  int32
}

// Detect takes the main branch of each builder, by BuilderID. It finds two kinds of rename:
//
//   - Many tests change the same part of their names in one build, as from "shop.cart." to "store.cart.".
//   - One test vanishes as its only twin appears. See testname.TwinKeys.
func Detect(s *history.Snapshot, mainBranches []string) []Found {
	d := &detector{
		runs: newRuns(s, mainBranches), prefixes: map[string]prefixChange{},
		isOld: map[history.TestID]bool{}, isNew: map[history.TestID]bool{},
	}
	appeared, vanished := d.turnover()
	positions := slices.SortedFunc(maps.Keys(appeared), func(a, b int32) int {
		return cmp.Or(cmp.Compare(d.at(a).Start, d.at(b).Start), cmp.Compare(a, b))
	})
	var twins []candidate
	for _, position := range positions {
		var gone []history.TestID
		for p := position; p >= position-maxGap && d.followsBuild(p); p-- {
			gone = append(gone, vanished[p]...)
		}
		slices.Sort(gone)
		if gone = slices.Compact(gone); len(gone) > 0 {
			d.addGroups(gone, appeared[position], position)
			twins = append(twins, d.findTwins(gone, appeared[position], position)...)
		}
	}
	d.addStragglers()
	d.addTwins(twins)
	return d.found
}

func (d *detector) add(p pair, position int32) {
	if !d.isOld[p.old] && !d.isNew[p.now] && d.replaces(p, position) {
		d.isOld[p.old], d.isNew[p.now] = true, true
		renaming := history.Renaming{To: d.Tests[p.now], After: d.builds[position-1], By: d.builds[position]}
		d.found = append(d.found, Found{p.old, p.now, renaming})
	}
}

// candidate is a vanished test and its twin. key is what their names share.
type candidate struct {
	pair
	key      string
	position int32
}

func (d *detector) findTwins(gone, appeared []history.TestID, position int32) (twins []candidate) {
	byKey := map[string][]history.TestID{}
	for _, now := range appeared {
		for _, key := range testname.TwinKeys(d.Tests[now]) {
			byKey[key] = append(byKey[key], now)
		}
	}
	for _, old := range gone {
		for _, key := range testname.TwinKeys(d.Tests[old]) {
			if now := byKey[key]; len(now) == 1 && !testname.AreNeighbours(d.Tests[old], d.Tests[now[0]]) {
				twins = append(twins, candidate{pair{old, now[0]}, key, position})
			}
		}
	}
	return twins
}

// addTwins adds the twins whose key no other test has. If three folders have an "empty-input.ll", then one that is
// deleted and one that is added are probably different tests.
func (d *detector) addTwins(twins []candidate) {
	twins = slices.DeleteFunc(twins, func(c candidate) bool { return d.isOld[c.old] || d.isNew[c.now] })
	if len(twins) == 0 {
		return
	}
	// A test that is renamed n times has n+1 names, and is the new name of n candidates.
	names, renames := map[string]int{}, map[string]map[history.TestID]bool{}
	for _, c := range twins {
		if renames[c.key] == nil {
			renames[c.key] = map[history.TestID]bool{}
		}
		renames[c.key][c.now] = true
	}
	for test, name := range d.Tests {
		for _, key := range testname.TwinKeys(name) {
			if renames[key] != nil && !d.isOld[history.TestID(test)] {
				names[key]++
			}
		}
	}
	for _, c := range twins {
		if names[c.key] == len(renames[c.key])+1 {
			d.add(c.pair, c.position)
		}
	}
}
