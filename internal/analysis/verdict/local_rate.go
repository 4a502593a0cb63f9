package verdict

import (
	"math"
	"slices"

	"flakeboard/internal/history"
)

// measureLocalRates allows for flakes that are worse on one builder, or for a while. It takes their
// rate from how often a pass is followed by a failure, which a long regression cannot inflate.
func (t *testRuns) measureLocalRates(g *signatureGroup, passesByBuilder []int) {
	if len(g.episodes) <= luckyStreaks+1 {
		return
	}
	var starts []history.BuildID
	for i := range g.episodes {
		starts = append(starts, t.streakStarts(&g.episodes[i].episode)...)
	}
	slices.Sort(starts)
	rate := func(first, end history.BuildID, passes int) float64 {
		from, _ := slices.BinarySearch(starts, first)
		to, _ := slices.BinarySearch(starts, end)
		return min(highestRate, float64(max(0, to-from-1-luckyStreaks))/float64(passes+1))
	}
	for i := range g.episodes {
		e := &g.episodes[i]
		logRate := 0.0
		for _, build := range t.streakStarts(&e.episode) {
			builder := &t.Builders[t.builderOf(build)]
			first, end := max(builder.First, build-localBuilds), min(builder.End, build+localBuilds+1)
			onBuilder := rate(builder.First, builder.End, passesByBuilder[t.builderOf(build)])
			logRate += math.Log(max(onBuilder, rate(first, end, history.Count(t.passes, first, end))))
		}
		localRate := math.Exp(logRate / float64(len(e.builders)))
		for class, sticky := range stickiness() {
			e.atLocalRate[class] = e.streaksAt(localRate, sticky)
		}
	}
}

// streakStarts returns an episode's first build on each of its builders.
func (x *index) streakStarts(e *episode) []history.BuildID {
	starts := make([]history.BuildID, len(e.failures))
	for i, failure := range e.failures {
		starts[i] = x.buildOf(failure)
	}
	slices.Sort(starts)
	return slices.CompactFunc(starts, func(a, b history.BuildID) bool { return x.builderOf(a) == x.builderOf(b) })
}

// measureOtherOutput finds V(e) for each lone failure: how readily the flake behind the
// test's other lone failures on that builder would fail once more, and print this.
func (t *testRuns) measureOtherOutput(evidence *testEvidence, passesByBuilder []int) {
	lone := map[history.BuilderID]int{}
	all, rare := 0, 0
	for g, e := range evidence.loneEpisodes {
		lone[e.builders[0]]++
		all++
		if len(g.episodes) < minRepeats || g.signature == varyingOutput {
			rare++
		}
	}
	for g, e := range evidence.loneEpisodes {
		e.otherLone = lone[e.builders[0]] - 1
		if len(g.episodes) < minRepeats && e.otherLone >= luckyStreaks {
			rate := float64(e.otherLone-1) / float64(passesByBuilder[e.builders[0]]+1)
			// Good and Turing's estimate: a new output is as likely as rare ones have been.
			e.asOtherOutput = rate * (float64(rare-1) + unseenOutputs) / float64(all)
		}
	}
}

// loneEpisodes yields the episodes of a single failure with a pass before it.
func (t *testEvidence) loneEpisodes(yield func(*signatureGroup, *scoredEpisode) bool) {
	for i := range t.groups {
		for k := range t.groups[i].episodes {
			if e := &t.groups[i].episodes[k]; len(e.failures) == 1 && e.before != history.NoBuild && !yield(&t.groups[i], e) {
				return
			}
		}
	}
}
