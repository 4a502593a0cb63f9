package files

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
)

// buildMetadata is what one run says of its build. A build's mark holds that of each run, by run key: shards and
// attempts may lie in several groups, and the build must not depend on which was read last.
type buildMetadata struct {
	Start      int64          `json:"start"`
	TimeSource timeSource     `json:"dating,omitempty"`
	Duration   time.Duration  `json:"duration,omitempty"`
	Result     history.Result `json:"result,omitempty"`
	Branch     string         `json:"branch,omitempty"`
	Revision   string         `json:"revision,omitempty"`
	Requested  string         `json:"requested,omitempty"`
	Change     string         `json:"change,omitempty"`
	Worker     string         `json:"worker,omitempty"`
	URL        string         `json:"url,omitempty"`
	// Steps is a hash that spares storing a run again when only its files' times have changed.
	Steps string `json:"steps"`
}

// edits gathers what reading one group does to each build.
type edits map[buildID]*edit

type edit struct {
	// runs and removedRuns go by run key.
	runs        map[string]*run
	removedRuns []string
	// drop holds the origins of steps that no longer belong to the build.
	drop []string
}

func (e edits) of(id buildID) *edit {
	if e[id] == nil {
		e[id] = &edit{runs: map[string]*run{}}
	}
	return e[id]
}

// updates returns one for each build that the edits change, newest first.
func (c *collector) updates(edits edits) (updates []source.Update) {
	for id, edit := range edits {
		if update, needed := c.update(id, edit); needed {
			updates = append(updates, update)
		}
	}
	slices.SortFunc(updates, func(x, y source.Update) int {
		a, b := x.Build, y.Build
		return cmp.Or(b.Start.Compare(a.Start), byNumber(b.Number, a.Number), cmp.Compare(a.Builder, b.Builder))
	})
	return updates
}

func (c *collector) update(id buildID, edit *edit) (update source.Update, needed bool) {
	key := id.markKey()
	before := map[string]buildMetadata{}
	c.marks.Decode(key, &before)
	after := map[string]buildMetadata{}
	maps.Copy(after, before)
	for _, runKey := range edit.removedRuns {
		delete(after, runKey)
	}
	build := &history.Build{Platform: id.Platform}
	build.BuildKey = history.BuildKey{Builder: id.Builder, Number: id.Number, Epoch: id.Epoch}
	for _, runKey := range slices.Sorted(maps.Keys(edit.runs)) {
		after[runKey] = c.metadataOf(edit.runs[runKey], before)
		build.Steps = append(build.Steps, edit.runs[runKey].build.Steps...)
	}
	switch {
	case len(after) == 0:
		c.marks[key] = ""
	case maps.Equal(after, before):
		return update, false
	default:
		c.marks.Encode(key, after)
	}
	fillBuild(build, after)
	marks := source.Marks{key: c.marks[key]}
	return source.Update{Build: build, Drop: edit.drop, Retract: len(after) == 0, Marks: marks}, true
}

func (c *collector) metadataOf(run *run, before map[string]buildMetadata) buildMetadata {
	b := &run.build
	steps := []any{c.rules}
	for _, step := range b.Steps {
		steps = append(steps, step.Origin, step.Name)
		// The origin of a CSV's rows leaves out their durations.
		if len(step.Durations) > 0 {
			steps = append(steps, step.Durations[0])
		}
	}
	metadata := buildMetadata{
		Start: b.Start.Unix(), TimeSource: run.timeSource, Duration: b.Duration, Result: b.Result, Branch: b.Branch,
		Revision: b.Revision, Requested: b.Requested, Change: b.Change, Worker: b.Worker, URL: b.URL,
		Steps: shortSum(steps...),
	}
	// A checkout or a copy gives every file a new time, so the first one seen is the best.
	for _, old := range before {
		if metadata.TimeSource == fromFileTime && old.TimeSource == fromFileTime {
			metadata.Start = min(metadata.Start, old.Start)
		}
	}
	return metadata
}

// fillBuild takes each field from the first run that gives it: first by how far its time is trusted, then by that time.
func fillBuild(build *history.Build, runs map[string]buildMetadata) {
	runKeys := slices.SortedFunc(maps.Keys(runs), func(x, y string) int {
		a, b := runs[x], runs[y]
		return cmp.Or(cmp.Compare(b.TimeSource, a.TimeSource), cmp.Compare(a.Start, b.Start), cmp.Compare(x, y))
	})
	build.Guessed = true
	for _, runKey := range runKeys {
		m := runs[runKey]
		build.Guessed = build.Guessed && m.TimeSource == fromFileTime
		build.Requested = cmp.Or(build.Requested, m.Requested)
		facts := layout.Facts{Branch: m.Branch, Revision: m.Revision, Change: m.Change, Worker: m.Worker, URL: m.URL}
		facts.Time = time.Unix(m.Start, 0).UTC()
		facts.Fill(build)
		build.Result = cmp.Or(build.Result, m.Result)
		build.Duration = max(build.Duration, m.Duration)
	}
}
