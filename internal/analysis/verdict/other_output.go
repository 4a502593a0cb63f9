package verdict

import "flakeboard/internal/history"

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
