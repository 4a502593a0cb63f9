package verdict

import (
	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// classifier is the state of one call of Classify.
type classifier struct {
	*index
	verdicts *Verdicts
	model    *model
	// outages maps each build in an outage to the build's commonest signature.
	outages map[history.BuildID]history.SignatureID
	// regressed holds the episodes that were found to be regressions.
	regressed []regressedEpisode
	// passes is a buffer that is reused for each test.
	passes       *bitset.BitSet
	testedOnMain *bitset.BitSet
	// tryBuilds holds the try builds of each revision.
	tryBuilds map[string][]history.BuildID
}

func newClassifier(v *Verdicts) *classifier {
	x := newIndex(v.Snapshot, v.Order)
	c := &classifier{
		index: x, verdicts: v, model: newModel(x), outages: x.findOutages(), passes: bitset.New(uint(len(x.Builds))),
		testedOnMain: x.Tested.Difference(v.Try), tryBuilds: tryBuildsByRevision(v.Snapshot),
	}
	v.machineSignatures = x.findMachineSignatures()
	return c
}

func (c *classifier) run() {
	var learned, summaries []*testEvidence
	// Deferred tests have too many episodes to keep in memory, and are scored one by one after the learning.
	var deferred []history.TestID
	room := maxLearnedEpisodes
	for first, end := range c.eachTest {
		test := c.Failures[first].Test
		runs, episodes := c.triage(first, end)
		switch {
		case len(episodes) == 0:
		case len(episodes) > min(room, maxLearnedPerTest):
			deferred = append(deferred, test)
			summaries = append(summaries, summarise(episodes))
		default:
			learned = append(learned, runs.gatherEvidence(test, episodes))
			room -= len(episodes)
		}
	}
	c.model.learn(learned, summaries)
	for _, evidence := range learned {
		c.decide(evidence)
	}
	for _, test := range deferred {
		first, end := c.FailuresOf(test)
		runs, episodes := c.triage(int32(first), int32(end))
		evidence := runs.gatherEvidence(test, episodes)
		c.model.scoreDeferred(evidence)
		c.decide(evidence)
	}
	for first, end := range c.eachTest {
		c.doubtCertainFailures(first, end)
	}
	c.reconcile()
	for first, end := range c.eachTest {
		c.judgeUnlanded(first, end)
	}
	c.listRegressions()
	c.listOutages()
}

// triage decides the failures of one test that need no model, such as a failure that passed on retry. It returns
// the episodes of the other failures. The returned runs are valid until the next call.
func (c *classifier) triage(first, end int32) (*testRuns, []episode) {
	var onMain, onTry, saidRegressions []int32
	decisions := c.verdicts.decisions
	for i := first; i < end; i++ {
		f := &c.Failures[i]
		_, inOutage := c.outages[f.Build]
		inTry := c.verdicts.Try.Test(uint(f.Build))
		switch {
		case decisions[i].kind == saidRegression && !inTry:
			saidRegressions = append(saidRegressions, i)
		case decisions[i].overruled:
		case f.Retried && (!f.Rerun || !inOutage):
			decisions[i].kind = passedOnRetry
		case inOutage:
			decisions[i].kind = partOfOutage
		case c.isMachineFault(i):
			decisions[i].kind = machineFault
		case inTry:
			decisions[i].kind = unlandedChange
			onTry = append(onTry, i)
		default:
			onMain = append(onMain, i)
		}
	}
	test := c.Failures[first].Test
	if len(onMain)+len(onTry)+len(saidRegressions) == 0 {
		return nil, nil
	}
	runs := &testRuns{index: c.index, verdicts: c.verdicts, passes: c.passes}
	keepPasses := func(inTry bool) {
		for _, f := range c.Failures[first:end] {
			runs.passes.SetTo(uint(f.Build), f.Retried && (inTry || !c.verdicts.Try.Test(uint(f.Build))))
		}
		runs.boundPasses()
	}
	if len(onTry) > 0 {
		// A failure in a try build is confirmed only by a pass on the same builder, so other builders are not read.
		lowest, highest := c.builderOf(c.buildOf(onTry[0])), c.builderOf(c.buildOf(onTry[len(onTry)-1]))
		c.AddRunsBetween(runs.passes.ClearAll(), test, c.Tested, c.Builders[lowest].First, c.Builders[highest].End)
		keepPasses(true)
	}
	for _, streak := range runs.streaks(onTry) {
		for _, failure := range streak.failures {
			build := c.buildOf(failure)
			if len(streak.failures) < minUnconfirmable && (c.sameRevision(build, streak.after) || c.sameRevision(build, streak.before)) {
				c.confirm(failure, streak.span)
			}
		}
	}
	if len(onMain)+len(saidRegressions) == 0 {
		return nil, nil
	}
	c.AddRuns(runs.passes.ClearAll(), test, c.testedOnMain)
	keepPasses(false)
	c.listAsRegressions(runs, saidRegressions)
	return runs, runs.episodes(onMain)
}
