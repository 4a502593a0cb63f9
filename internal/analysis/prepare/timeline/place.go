package timeline

import (
	"slices"

	"flakeboard/internal/history"
)

// findBounds finds the oldest and newest trusted start, and reports whether there is any.
func (c *timeCheck) findBounds() bool {
	c.oldest, c.newest = history.End, history.Beginning
	for _, i := range c.Order {
		if c.doubts[i] == noDoubt {
			c.oldest = min(c.oldest, c.Builds[i].Start)
			c.newest = max(c.newest, c.Builds[i].Start)
		}
	}
	return c.oldest <= c.newest
}

// place gives each run of doubted builds new starts, between the trusted builds that are numbered before and after it.
func (c *timeCheck) place(series []numberedBuild) {
	for first := 0; first < len(series); first++ {
		if c.isTrusted(series[first]) {
			continue
		}
		end := len(series)
		if length := slices.IndexFunc(series[first:], c.isTrusted); length >= 0 {
			end = first + length
		}
		from, to := c.oldest, c.newest
		if first > 0 {
			from = c.Builds[series[first-1].build].Start
		}
		if end < len(series) {
			to = c.Builds[series[end].build].Start
		}
		length := int64(end - first)
		step := max(0, to-from) / (length + 1)
		start := from + step
		switch {
		case first == 0 && end == len(series):
			// No build of the series is trusted. Spread the builds over the whole history, from its oldest time on,
			// so that a lone build does not count as recent.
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
	first := slices.IndexFunc(series, c.isTrusted)
	last := len(series) - 1
	for !c.isTrusted(series[last]) {
		last--
	}
	return max(0, c.Builds[series[last].build].Start-c.Builds[series[first].build].Start) / int64(max(1, last-first))
}

// spread gives the builds starts that are a step apart. If all have file times within [from, to], they keep those.
func (c *timeCheck) spread(builds []numberedBuild, from, to, start, step int64) {
	fits := !slices.ContainsFunc(builds, func(n numberedBuild) bool {
		return c.doubts[n.build] != fileTime || c.Builds[n.build].Start < from || c.Builds[n.build].Start > to
	})
	for k, n := range builds {
		build := &c.Builds[n.build]
		placed := build.Start
		if !fits {
			placed = start + int64(k)*step
		}
		c.notes.add(c.Builders[build.Builder], build, c.doubts[n.build], placed)
		build.Start, build.Guessed = placed, true
	}
}
