package verdict

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// builderScopes counts the scopes that are sets of builders: ScopeAnywhere to ScopeBuilder.
const builderScopes = history.ScopeBuilder + 1

// index is a snapshot with its builds in commit order, and its builders sorted into places.
type index struct {
	*history.Snapshot
	*commitOrder
	timeOrder *history.TimeOrder
	// troubleSignatures holds the signatures whose titles match machineTrouble.
	troubleSignatures bitset.BitSet
	// brief holds the failures that soon ended, and that no other builder had at the time. findOutages fills it in.
	brief bitset.BitSet
	// builders repeats each build's builder, since a compact copy is read far faster.
	builders []history.BuilderID
	// places numbers each builder's os, arch and so on.
	places [][builderScopes]int32
	// placeSizes counts the builders in each place of each scope.
	placeSizes [builderScopes][]int
}

func newIndex(s *history.Snapshot, order *history.TimeOrder) *index {
	x := &index{Snapshot: s, timeOrder: order, commitOrder: newCommitOrder(s, order)}
	x.places = make([][builderScopes]int32, len(s.Builders))
	x.builders = make([]history.BuilderID, len(s.Builds))
	for id := range s.Builds {
		x.builders[id] = s.Builds[id].Builder
	}
	// Each test has its own blank signature, but they share a title, so the match is cached by title.
	isTrouble := map[string]bool{}
	for id := range s.Signatures {
		title := s.Signatures[id].Title
		if _, known := isTrouble[title]; !known {
			isTrouble[title] = machineTrouble.MatchString(title)
		}
		x.troubleSignatures.SetTo(uint(id), isTrouble[title])
	}
	for scope := range builderScopes {
		numbers := map[string]int32{}
		for id := range s.Builders {
			place := int32(id)
			if scope != history.ScopeBuilder {
				place = numberOf(numbers, s.Builders[id].PlaceIn(scope))
			}
			if int(place) == len(x.placeSizes[scope]) {
				x.placeSizes[scope] = append(x.placeSizes[scope], 0)
			}
			x.places[id][scope] = place
			x.placeSizes[scope][place]++
		}
	}
	return x
}

func (x *index) builderOf(build history.BuildID) history.BuilderID { return x.builders[build] }

func (x *index) buildOf(failure int32) history.BuildID { return x.Failures[failure].Build }

func (x *index) placeOf(build history.BuildID, scope history.Scope) int32 {
	return x.places[x.builderOf(build)][scope]
}

// share is the fraction of all builders that are in a place.
func (x *index) share(scope history.Scope, place int32) float64 {
	return float64(x.placeSizes[scope][place]) / float64(len(x.Builders))
}

// sortByCommit orders one test's failures. It looks up each rank once, and sorts plain numbers.
func (x *index) sortByCommit(failures []int32) {
	keys := make([]int64, len(failures))
	for i, failure := range failures {
		keys[i] = int64(x.rank[x.buildOf(failure)])<<32 | int64(failure)
	}
	slices.Sort(keys)
	for i, key := range keys {
		failures[i] = int32(key)
	}
}

// eachTest yields the bounds within Failures of each test that has any.
func (x *index) eachTest(yield func(first, end int32) bool) {
	for first, end := 0, 0; first < len(x.Failures); first = end {
		for end < len(x.Failures) && x.Failures[end].Test == x.Failures[first].Test {
			end++
		}
		if !yield(int32(first), int32(end)) {
			return
		}
	}
}

// sameRevision reports whether two builds tested the same code. It is false if either is history.NoBuild.
func (x *index) sameRevision(a, b history.BuildID) bool {
	return a != history.NoBuild && b != history.NoBuild && x.Builds[a].Revision != "" &&
		x.Builds[a].Revision == x.Builds[b].Revision
}
