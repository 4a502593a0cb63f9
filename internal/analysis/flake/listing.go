package flake

import (
	"cmp"
	"maps"
	"slices"

	"flakeboard/internal/history"
)

// brokenTest is an episode that was ruled a break.
type brokenTest struct {
	span
	builders []history.BuilderID
}

// listRegressions makes one row of the episodes that are one break, and points their findings at it.
func (c *court) listRegressions() {
	j := c.judgement
	spans, rowOf := c.mergeBreaks()
	j.Regressions = make([]Regression, len(spans))
	for row, s := range spans {
		j.Regressions[row] = Regression{
			Branch: c.Builds[s.first].Branch, LastGood: s.before, FirstBad: s.first, LastBad: s.last, FirstGood: s.after,
		}
	}
	for i := range j.findings {
		found, f := &j.findings[i], &c.Failures[i]
		if found.ground != partOfBreak {
			continue
		}
		found.evidence = rowOf[found.evidence]
		r := &j.Regressions[found.evidence]
		r.Failures++
		r.Tests, r.Builders = insert(r.Tests, f.Test), insert(r.Builders, c.builderOf(f.Build))
		if f.Build == r.FirstBad {
			r.Signature = f.Signature
		}
	}
}

// mergeBreaks returns the span of each row, in order of time, and the row of each of c.breaks.
// Tests broke together if they share their first and last bad builds, and have all recovered or all not.
func (c *court) mergeBreaks() (spans []span, rowOf []int32) {
	order := make([]int, len(c.breaks))
	for i := range order {
		order[i] = i
	}
	slots := c.judgement.calendar.slots
	compare := func(a, b span) int {
		return cmp.Or(cmp.Compare(slots[a.first], slots[b.first]), cmp.Compare(slots[a.last], slots[b.last]),
			cmp.Compare(min(a.after, 0), min(b.after, 0)))
	}
	slices.SortFunc(order, func(a, b int) int { return compare(c.breaks[a].span, c.breaks[b].span) })
	rowOf = make([]int32, len(c.breaks))
	for _, i := range order {
		if s, last := c.breaks[i].span, len(spans)-1; last >= 0 && compare(spans[last], s) == 0 {
			spans[last] = c.union(spans[last], s)
		} else {
			spans = append(spans, s)
		}
		rowOf[i] = int32(len(spans) - 1)
	}
	return spans, rowOf
}

// listOutages makes one row of a builder's consecutive outage builds, and points their findings at it.
func (c *court) listOutages() {
	j := c.judgement
	// A build whose failures have all been reclaimed had no outage after all.
	rowOf := make(map[history.BuildID]int32, len(c.outages))
	for i, found := range j.findings {
		if found.ground == partOfOutage {
			rowOf[c.Failures[i].Build] = 0
		}
	}
	for _, build := range slices.Sorted(maps.Keys(rowOf)) {
		worker, last := c.Builds[build].Worker, len(j.Outages)-1
		if last < 0 || !c.continues(&j.Outages[last], build) {
			j.Outages = append(j.Outages, Outage{Builder: c.builderOf(build), Worker: worker})
		}
		o := &j.Outages[len(j.Outages)-1]
		o.Builds = append(o.Builds, build)
		if o.Worker != worker {
			o.Worker = ""
		}
	}
	slices.SortFunc(j.Outages, func(a, b Outage) int {
		return cmp.Compare(j.calendar.slots[a.Builds[0]], j.calendar.slots[b.Builds[0]])
	})
	for row, o := range j.Outages {
		for _, build := range o.Builds {
			rowOf[build] = int32(row)
		}
	}
	lastTest := slices.Repeat([]history.TestID{-1}, len(j.Outages))
	for i := range j.findings {
		if found, f := &j.findings[i], &c.Failures[i]; found.ground == partOfOutage {
			row := rowOf[f.Build]
			found.evidence = row
			j.Outages[row].Failures++
			if lastTest[row] != f.Test {
				lastTest[row] = f.Test
				j.Outages[row].Tests++
			}
		}
	}
}

// continues reports whether no finished build lies between an outage and a later build of its builder.
func (c *court) continues(o *Outage, build history.BuildID) bool {
	return o.Builder == c.builderOf(build) && countBetween(c.Tested, o.Builds[len(o.Builds)-1]+1, build) == 0
}

// insert adds a value to a sorted set.
func insert[T cmp.Ordered](set []T, value T) []T {
	at, found := slices.BinarySearch(set, value)
	if found {
		return set
	}
	return slices.Insert(set, at, value)
}
