package trend

import (
	"math"
	"slices"
	"sort"

	"flakeboard/internal/analysis/stats"
)

// course is a timeline up to a moment, divided into periods. It has none before the first flake.
type course struct {
	*Timeline
	moment int64
	// end is the first position after the moment.
	end         int
	flakes      []flakyRun
	periods     []period
	runsToFixed int
	// follows is the course on all builders, if this one has taken its periods.
	follows *course
}

// courseAt tells one story of a test. Some of its builders need no evidence of their own for a change that
// all of them together show, as long as their runs fit it better than they fit no change.
func (t *Timeline) courseAt(moment int64) *course {
	c := t.ownCourse(moment)
	if t.whole == t || len(c.flakes) == 0 {
		return c
	}
	whole := t.whole.ownCourse(moment)
	latest, own := whole.periods[len(whole.periods)-1], c.periods[len(c.periods)-1]
	switch {
	case latest.began == StatusFixed && own.began != StatusFixed:
		c.stop()
	case own.began != StatusFixed && c.fitsLatestChange(whole):
		// A later change of their own is told once that of the whole is no news.
		if own.from > latest.from && own.began != latest.began && !whole.isNews(latest) {
			break
		}
		c.periods = slices.DeleteFunc(c.periods, func(p period) bool {
			return p.from > 0 && (p.from >= latest.from || p.began == latest.began)
		})
		c.periods, c.follows = append(c.periods, latest), whole
	}
	return c
}

// ownCourse rests on the timeline's own runs alone.
func (t *Timeline) ownCourse(moment int64) *course {
	c := &course{Timeline: t, moment: moment, end: t.order.After(moment)}
	if c.flakes = t.flakesBefore(c.end); len(c.flakes) == 0 {
		return c
	}
	s := t.search
	n := sort.Search(len(s.gaps), func(i int) bool { return s.gaps[i].to >= c.end })
	last := c.flakes[len(c.flakes)-1].position
	weight := t.runs.weightBefore(c.end)
	quietRuns := t.rate(last+1, c.end).Runs

	best, toFix := s.finish(n, weight-t.runs.weightBefore(last+1))
	if toFix <= 0 && quietRuns >= fewestQuietRuns {
		c.periods = s.periods(s.gaps[n-1].best, n, s.gaps[n-1].weight)
		c.stop()
		return c
	}
	c.periods = s.periods(best, n, weight)
	// A flake is new for as long as its onset is news, whatever it has done since.
	if len(c.periods) > 2 && c.periods[1].began == StatusNew && c.isRecent(c.periods[1]) {
		c.periods = c.periods[:2]
	}
	runs := float64(t.runs.before(c.end))
	if wait := math.Ceil(toFix * runs / weight); wait <= longestWait*runs {
		c.runsToFixed = max(int(wait), fewestQuietRuns-quietRuns)
	}
	return c
}

// stop ends the flake at its last failure.
func (c *course) stop() {
	c.periods = append(c.periods, period{c.flakes[len(c.flakes)-1].position + 1, StatusFixed})
	c.runsToFixed = 0
}

// fitsLatestChange reports whether the flakes here are likelier to be divided as they are between the last two
// periods of another course if their rate changed as it did there, than if it did not.
func (c *course) fitsLatestChange(other *course) bool {
	i := len(other.periods) - 1
	if i == 0 {
		return false
	}
	before, since := c.rate(other.periods[i-1].from, other.periods[i].from), c.rate(other.periods[i].from, c.end)
	was, is := other.rateIn(i-1).Value(), other.rateIn(i).Value()
	if was == 0 || before.Runs == 0 {
		return since.Flaky > 0 && before.Runs > 0
	}
	mean := (was*float64(before.Runs) + is*float64(since.Runs)) / float64(before.Runs+since.Runs)
	return float64(before.Flaky)*math.Log(was/mean)+float64(since.Flaky)*math.Log(is/mean) > 0
}

// endOf is the position after period i.
func (c *course) endOf(i int) int {
	if i+1 < len(c.periods) {
		return c.periods[i+1].from
	}
	return c.end
}

func (c *course) rateIn(i int) stats.Rate { return c.rate(c.periods[i].from, c.endOf(i)) }
