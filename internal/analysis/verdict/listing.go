package verdict

import (
	"cmp"
	"maps"
	"slices"

	"flakeboard/internal/history"
)

// regressedEpisode is an episode that was found to be a regression.
type regressedEpisode struct {
	span
	builders  []history.BuilderID
	signature history.SignatureID
}

// listRegressions merges the episodes of each regression into one record, and points their decisions at the record.
func (c *classifier) listRegressions() {
	v := c.verdicts
	spans, rowOf := c.mergeRegressed()
	v.Regressions = make([]RegressionRecord, len(spans))
	for row, s := range spans {
		v.Regressions[row] = RegressionRecord{
			Branch: c.Builds[s.first].Branch, LastGood: s.before, FirstBad: s.first, LastBad: s.last, FirstGood: s.after,
			SameCode: c.sameRevision(s.before, s.first),
		}
	}
	for i := range v.decisions {
		decided, f := &v.decisions[i], &c.Failures[i]
		if decided.kind != partOfRegression {
			continue
		}
		decided.index = rowOf[decided.index]
		r := &v.Regressions[decided.index]
		r.Failures++
		r.Tests = insert(r.Tests, f.Test)
		r.Builders = insert(r.Builders, c.builderOf(f.Build))
		if f.Build == r.FirstBad {
			r.Signature = f.Signature
		}
	}
}

// mergeRegressed returns the span of each row, in order of time, and the row of each of c.regressed.
// Tests regressed together if they share their first and last bad builds, and have all recovered or all not.
func (c *classifier) mergeRegressed() (spans []span, rowOf []int32) {
	order := make([]int, len(c.regressed))
	for i := range order {
		order[i] = i
	}
	position := c.timeOrder.Position
	compare := func(a, b span) int {
		return cmp.Or(cmp.Compare(position[a.first], position[b.first]), cmp.Compare(position[a.last], position[b.last]),
			cmp.Compare(min(a.after, 0), min(b.after, 0)))
	}
	slices.SortFunc(order, func(a, b int) int { return compare(c.regressed[a].span, c.regressed[b].span) })
	rowOf = make([]int32, len(c.regressed))
	for _, i := range order {
		if s, last := c.regressed[i].span, len(spans)-1; last >= 0 && compare(spans[last], s) == 0 {
			spans[last] = c.union(spans[last], s)
		} else {
			spans = append(spans, s)
		}
		rowOf[i] = int32(len(spans) - 1)
	}
	return spans, rowOf
}

// listOutages merges a builder's consecutive outage builds into one record, and points their decisions at the record.
func (c *classifier) listOutages() {
	v := c.verdicts
	// A build whose failures have all been exempted had no outage after all.
	rowOf := make(map[history.BuildID]int32, len(c.outages))
	for i, decided := range v.decisions {
		if decided.kind == partOfOutage {
			rowOf[c.Failures[i].Build] = 0
		}
	}
	for _, build := range slices.Sorted(maps.Keys(rowOf)) {
		worker := c.Builds[build].Worker
		if last := len(v.Outages) - 1; last < 0 || !c.continues(&v.Outages[last], build) {
			v.Outages = append(v.Outages, OutageRecord{Builder: c.builderOf(build), Worker: worker})
		}
		o := &v.Outages[len(v.Outages)-1]
		o.Builds = append(o.Builds, build)
		if o.Worker != worker {
			o.Worker = ""
		}
	}
	slices.SortFunc(v.Outages, func(a, b OutageRecord) int {
		return cmp.Compare(v.Order.Position[a.Builds[0]], v.Order.Position[b.Builds[0]])
	})
	for row, o := range v.Outages {
		for _, build := range o.Builds {
			rowOf[build] = int32(row)
		}
	}
	lastTest := slices.Repeat([]history.TestID{-1}, len(v.Outages))
	for i := range v.decisions {
		if decided, f := &v.decisions[i], &c.Failures[i]; decided.kind == partOfOutage {
			row := rowOf[f.Build]
			decided.index = row
			v.Outages[row].Failures++
			if lastTest[row] != f.Test {
				lastTest[row] = f.Test
				v.Outages[row].Tests++
			}
		}
	}
}

// continues reports whether no finished build lies between an outage and a later build of its builder.
func (c *classifier) continues(o *OutageRecord, build history.BuildID) bool {
	return o.Builder == c.builderOf(build) && history.Count(c.Tested, o.Builds[len(o.Builds)-1]+1, build) == 0
}

// insert adds a value to a sorted set.
func insert[T cmp.Ordered](set []T, value T) []T {
	at, found := slices.BinarySearch(set, value)
	if found {
		return set
	}
	return slices.Insert(set, at, value)
}
