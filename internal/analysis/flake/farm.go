package flake

import "flakeboard/internal/history"

// builderScopes counts the scopes that are sets of builders: ScopeAnywhere to ScopeBuilder.
const builderScopes = ScopeBuilder + 1

// farm is a snapshot with its builds in commit order, and its builders sorted into places.
type farm struct {
	*history.Snapshot
	*commitOrder
	calendar *calendar
	// builders repeats each build's builder, which is read far faster when they lie close together.
	builders []history.BuilderID
	// places numbers each builder's os, arch and so on.
	places [][builderScopes]int32
	// sizes counts the builders in each place of each scope.
	sizes [builderScopes][]int
}

func newFarm(s *history.Snapshot, c *calendar) *farm {
	f := &farm{Snapshot: s, calendar: c, commitOrder: newCommitOrder(s, c), places: make([][builderScopes]int32, len(s.Builders))}
	f.builders = make([]history.BuilderID, len(s.Builds))
	for id := range s.Builds {
		f.builders[id] = s.Builds[id].Builder
	}
	for scope := range builderScopes {
		numbers := map[string]int32{}
		for id := range s.Builders {
			place := int32(id)
			if scope != ScopeBuilder {
				place = numberOf(numbers, placeName(&s.Builders[id], scope))
			}
			if int(place) == len(f.sizes[scope]) {
				f.sizes[scope] = append(f.sizes[scope], 0)
			}
			f.places[id][scope] = place
			f.sizes[scope][place]++
		}
	}
	return f
}

func placeName(builder *history.BuilderRecord, scope Scope) string {
	return [builderScopes]string{"", builder.Place.OS, builder.Place.Arch, builder.Place.Name, builder.Name}[scope]
}

func (f *farm) builderOf(build history.BuildID) history.BuilderID { return f.builders[build] }

func (f *farm) buildOf(failure int32) history.BuildID { return f.Failures[failure].Build }

func (f *farm) placeOf(build history.BuildID, scope Scope) int32 {
	return f.places[f.builderOf(build)][scope]
}

// share is the part of the farm's builders that a place holds.
func (f *farm) share(scope Scope, place int32) float64 {
	return float64(f.sizes[scope][place]) / float64(len(f.Builders))
}

// byCommit compares two failures.
func (f *farm) byCommit(a, b int32) int { return f.compare(f.buildOf(a), f.buildOf(b)) }

// eachTest yields the bounds within Failures of each test that has any.
func (f *farm) eachTest(yield func(first, end int32) bool) {
	for first, end := 0, 0; first < len(f.Failures); first = end {
		for end < len(f.Failures) && f.Failures[end].Test == f.Failures[first].Test {
			end++
		}
		if !yield(int32(first), int32(end)) {
			return
		}
	}
}
