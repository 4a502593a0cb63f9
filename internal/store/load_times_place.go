package store

import (
	"slices"

	"flakeboard/internal/history"
)

// findBounds reports whether any start is trusted.
func (c *timeCheck) findBounds() bool {
	c.oldest, c.newest = history.End, history.Beginning
	for _, i := range c.order {
		if c.doubts[i] == noDoubt {
			c.oldest = min(c.oldest, c.builds[i].Start)
			c.newest = max(c.newest, c.builds[i].Start)
		}
	}
	return c.oldest <= c.newest
}

// place dates each stretch of doubted builds by the trusted ones around it.
func (c *timeCheck) place(series []numberedBuild) {
	isTrusted := func(n numberedBuild) bool { return c.doubts[n.build] == noDoubt }
	for first := 0; first < len(series); first++ {
		if isTrusted(series[first]) {
			continue
		}
		end := len(series)
		if length := slices.IndexFunc(series[first:], isTrusted); length >= 0 {
			end = first + length
		}
		from, to := c.oldest, c.newest
		if first > 0 {
			from = c.builds[series[first-1].build].Start
		}
		if end < len(series) {
			to = c.builds[series[end].build].Start
		}
		length := int64(end - first)
		step := max(0, to-from) / (length + 1)
		start := from + step
		switch {
		case first == 0 && end == len(series):
			// Nothing tells their place, so they begin where they say least of the present.
			start, step = from, (to-from)/length
		case first == 0:
			step = min(step, c.usualStep(series))
			start = to - length*step
		case end == len(series):
			step = min(step, c.usualStep(series))
			start = from + step
		}
		c.spread(series[first:end], from, to, start, step)
		first = end
	}
}

// usualStep is the mean time from one trusted build of a series to the next.
func (c *timeCheck) usualStep(series []numberedBuild) int64 {
	first := slices.IndexFunc(series, func(n numberedBuild) bool { return c.doubts[n.build] == noDoubt })
	last := len(series) - 1
	for c.doubts[series[last].build] != noDoubt {
		last--
	}
	return max(0, c.builds[series[last].build].Start-c.builds[series[first].build].Start) / int64(max(1, last-first))
}

// spread dates builds a step apart, unless they have the times of files that lie between the bounds.
func (c *timeCheck) spread(builds []numberedBuild, from, to, start, step int64) {
	fits := !slices.ContainsFunc(builds, func(n numberedBuild) bool {
		return c.doubts[n.build] != fileTime || c.builds[n.build].Start < from || c.builds[n.build].Start > to
	})
	for k, n := range builds {
		build := &c.builds[n.build]
		placed := build.Start
		if !fits {
			placed = start + int64(k)*step
		}
		c.notes.add(c.builders[build.Builder], build, c.doubts[n.build], placed)
		build.Start, build.Guessed = placed, true
	}
}
