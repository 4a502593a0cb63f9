package verdict

import (
	"maps"
	"slices"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
)

// varyingOutput stands for the signature of a group whose episodes have many different signatures.
const varyingOutput history.SignatureID = -2

// testEvidence is the evidence on one test, and the probabilities found so far.
type testEvidence struct {
	test   history.TestID
	groups []signatureGroup
	// retried marks a test that has passed on a retry.
	retried bool
	// withoutPass are the builders on which the test has failed and never passed.
	withoutPass []history.BuilderID
}

// signatureGroup is a test's episodes of one signature. Either it is a flake,
// perhaps with some regressions among its episodes, or they are all regressions.
type signatureGroup struct {
	signature history.SignatureID
	episodes  []scoredEpisode
	// places holds, for each scope, the place with most of the episodes. A flake would be in one of these places.
	places [builderScopes]flakePlace
	// retried marks a group that has also passed on a retry, and so is a flake for certain.
	retried bool
	// pFlake is the probability that the group is a flake, and regressions is the expected number of regressions in it.
	pFlake, regressions float64
}

// asOneCause counts a group once, as a flake or as regressions.
func (g *signatureGroup) asOneCause() causes { return causes{g.pFlake, min(g.regressions, 1-g.pFlake)} }

// flakePlace is a place, with the test's passes there.
type flakePlace struct {
	place  int32
	passes int
	// before and after are the passes before the group's first failure, and after its last.
	before, after int
}

// scoredEpisode is an episode with its evidence and probabilities.
type scoredEpisode struct {
	episode
	regressionFit
	// within says which of the group's places contain all the episode's builders.
	within [builderScopes]bool
	// For a lone failure, otherLone counts the test's other lone failures on the builder, and asOtherOutput is V(e).
	otherLone     int
	asOtherOutput float64
	// tooLong is the length of the episode's streak if that is too long for a flake (markLongStreaks), or else zero.
	tooLong int
	// pFlaky is the probability that a flake caused the episode.
	pFlaky float64
	// pShared is the probability that a regression in other tests has exactly the episode's extent.
	// sharedOdds is the odds that the episode would then be part of that regression.
	pShared, sharedOdds float64
}

func (t *testRuns) gatherEvidence(test history.TestID, episodes []episode) *testEvidence {
	retried, inTry := map[history.SignatureID]bool{}, map[history.SignatureID][]int32{}
	for i, end := t.FailuresOf(test); i < end; i++ {
		switch f := &t.Failures[i]; {
		case t.verdicts.decisions[i].kind != passedOnRetry:
		case t.Builds[f.Build].Try:
			inTry[f.Signature] = append(inTry[f.Signature], int32(i))
		default:
			retried[f.Signature] = true
		}
	}
	for signature, failures := range inTry {
		if t.verdicts.Sightings(failures) >= minConfirmedChanges {
			retried[signature] = true
		}
	}
	passes := t.passesByPlace(history.Beginning, history.End)
	buildersRunning := 0
	for _, n := range passes[history.ScopeBuilder] {
		buildersRunning += min(n, 1)
	}
	evidence := &testEvidence{test: test, groups: groupBySignature(episodes), retried: len(retried) > 0}
	for i := range evidence.groups {
		g := &evidence.groups[i]
		for k := range g.episodes {
			e := &g.episodes[k]
			e.regressionFit = t.fitRegression(&e.episode, buildersRunning)
			g.retried = g.retried || retried[e.signature]
			for _, failure := range e.failures {
				builder := t.builderOf(t.buildOf(failure))
				if passes[history.ScopeBuilder][builder] == 0 && !slices.Contains(evidence.withoutPass, builder) {
					evidence.withoutPass = append(evidence.withoutPass, builder)
				}
			}
		}
		t.findPlaces(g, &passes)
	}
	t.measureOtherOutput(evidence, passes[history.ScopeBuilder])
	t.markLongStreaks(evidence)
	return evidence
}

// groupBySignature makes a group of each signature's episodes. If the test's output varies, the episodes with rare
// signatures form a single group.
func groupBySignature(episodes []episode) []signatureGroup {
	counts := countSignatures(episodes)
	variety := signature.Variety{MinRepeats: minRepeats}
	rareSingles := 0
	for _, e := range episodes {
		if variety.Add(counts[e.signature]) && len(e.failures) == 1 {
			rareSingles++
		}
	}
	varies := variety.Varies() && float64(rareSingles)/float64(variety.Rare) >= minSingleShare
	var groups []signatureGroup
	numbers := map[history.SignatureID]int32{}
	for _, e := range episodes {
		id, size := e.signature, counts[e.signature]
		if size < minRepeats && varies {
			id, size = varyingOutput, variety.Rare
		}
		n := int(numberOf(numbers, id))
		if n == len(groups) {
			groups = append(groups, signatureGroup{signature: id, episodes: make([]scoredEpisode, 0, size)})
		}
		groups[n].episodes = append(groups[n].episodes, scoredEpisode{episode: e})
	}
	return groups
}

// summarise stands in for the evidence on a deferred test. A signature with enough episodes is taken for a flake.
func summarise(episodes []episode) *testEvidence {
	summary := &testEvidence{}
	counts := countSignatures(episodes)
	for _, id := range slices.Sorted(maps.Keys(counts)) {
		if counts[id] > enoughEpisodes {
			summary.groups = append(summary.groups, signatureGroup{signature: id, pFlake: 1})
		}
	}
	return summary
}

// passesByPlace counts the passes in builds that started in [from, to).
func (t *testRuns) passesByPlace(from, to int64) (passes [builderScopes][]int) {
	for scope := range passes {
		passes[scope] = make([]int, len(t.placeSizes[scope]))
	}
	for builder, places := range t.places {
		first, end := t.timeOrder.Between(history.BuilderID(builder), from, to)
		n := history.Count(t.passes, first, end)
		for scope, place := range places {
			passes[scope][place] += n
		}
	}
	return passes
}

func (t *testRuns) findPlaces(g *signatureGroup, passes *[builderScopes][]int) {
	from, to := int64(history.End), int64(history.Beginning)
	for i := range g.episodes {
		from = min(from, t.Builds[g.episodes[i].first].Start)
		to = max(to, t.Builds[g.episodes[i].last].Start)
	}
	var before, after [builderScopes][]int
	if len(g.episodes) > 1 {
		before, after = t.passesByPlace(history.Beginning, from), t.passesByPlace(to, history.End)
	}
	for scope := range builderScopes {
		place := t.commonestPlace(g.episodes, scope)
		p := flakePlace{place: place, passes: passes[scope][place]}
		if len(g.episodes) > 1 {
			p.before, p.after = before[scope][place], after[scope][place]
		}
		g.places[scope] = p
		for i := range g.episodes {
			e := &g.episodes[i]
			e.within[scope] = t.allIn(e.builders, scope, place)
		}
	}
}

func (x *index) commonestPlace(episodes []scoredEpisode, scope history.Scope) int32 {
	best := x.placeOf(episodes[0].first, scope)
	counts := map[int32]int{}
	for i := range episodes {
		place := x.placeOf(episodes[i].first, scope)
		counts[place]++
		if counts[place] > counts[best] {
			best = place
		}
	}
	return best
}

// causes are the expected numbers of the test's flakes and regressions.
func (t *testEvidence) causes() (total causes) {
	for i := range t.groups {
		total = total.plus(causes{t.groups[i].pFlake, t.groups[i].regressions})
	}
	if t.retried {
		total.flakes = max(total.flakes, 1)
	}
	return total
}
