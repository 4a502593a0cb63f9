package flake

import (
	"slices"

	"flakeboard/internal/history"
)

// The habits are learned from dossiers that stay in memory. These limits keep out the busiest
// tests, whose own runs speak plainly, and bound the whole.
const (
	episodesPerDossier = 100
	episodesInAll      = 150_000
)

// court is the state of one call of Judge.
type court struct {
	*farm
	judgement *Judgement
	model     *model
	// outages holds the builds that one hit, each with its typical output.
	outages map[history.BuildID]history.SignatureID
	breaks  []brokenTest
	// few, unless it is nil, holds the only tests whose failures are all in the snapshot.
	few []history.TestID
}

func newCourt(j *Judgement, few []history.TestID) *court {
	f := newFarm(j.snapshot, &j.calendar)
	return &court{farm: f, judgement: j, model: newModel(f), outages: f.findOutages(), few: few}
}

func (c *court) sit() {
	var studied, sketches []*dossier
	var adjourned []history.TestID
	room := episodesInAll
	for first, end := range c.eachTest {
		test := c.Failures[first].Test
		t, episodes := c.examine(first, end)
		switch {
		case len(episodes) == 0:
		case len(episodes) > min(room, episodesPerDossier):
			adjourned, sketches = append(adjourned, test), append(sketches, sketch(episodes))
		default:
			studied, room = append(studied, t.newDossier(test, episodes)), room-len(episodes)
		}
	}
	c.model.learn(studied, sketches)
	for _, d := range studied {
		c.rule(d)
	}
	for _, test := range adjourned {
		first, end := c.FailuresOf(test)
		t, episodes := c.examine(int32(first), int32(end))
		d := t.newDossier(test, episodes)
		c.model.weighStranger(d)
		c.rule(d)
	}
	c.listRegressions()
	c.listOutages()
}

// examine settles those of a test's failures that need no weighing, and returns the episodes of the rest.
func (c *court) examine(first, end int32) (*trail, []episode) {
	var onMain, onTries []int32
	findings := c.judgement.findings
	for i := first; i < end; i++ {
		f := &c.Failures[i]
		_, inOutage := c.outages[f.Build]
		switch {
		case f.Retried && (!f.Rerun || !inOutage):
			findings[i].ground = passedOnRetry
		case inOutage:
			findings[i].ground = partOfOutage
		case c.Builds[f.Build].Try:
			findings[i].ground, onTries = unlandedChange, append(onTries, i)
		default:
			onMain = append(onMain, i)
		}
	}
	_, known := slices.BinarySearch(c.few, c.Failures[first].Test)
	if len(onMain)+len(onTries) == 0 || c.few != nil && !known {
		return nil, nil
	}
	t := &trail{farm: c.farm, findings: findings, passes: c.Runs(c.Failures[first].Test)}
	for _, f := range c.Failures[first:end] {
		t.passes.SetTo(uint(f.Build), f.Retried)
	}
	for _, streak := range t.streaks(onTries) {
		if streak.confirmed {
			c.confirm(&streak)
		}
	}
	t.passes.InPlaceDifference(c.judgement.tries)
	return t, t.episodes(onMain)
}
