package verdict

import (
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
)

// measureOtherOutput finds V(e) for each lone failure. That is the chance that the flake behind the test's other
// lone failures on the builder failed once more, with different output.
func (t *testRuns) measureOtherOutput(evidence *testEvidence, passesByBuilder []int) {
	lone := map[history.BuilderID]int{}
	variety := signature.Variety{MinRepeats: minRepeats}
	for g, e := range evidence.loneEpisodes {
		lone[e.builders[0]]++
		if g.signature == varyingOutput {
			variety.Add(1)
		} else {
			variety.Add(len(g.episodes))
		}
	}
	for g, e := range evidence.loneEpisodes {
		e.otherLone = lone[e.builders[0]] - 1
		if len(g.episodes) < minRepeats && e.otherLone >= habitualLoneFailures {
			rate := float64(e.otherLone-1) / float64(passesByBuilder[e.builders[0]]+1)
			e.asOtherOutput = rate * variety.ChanceOfRareOutput()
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
