package timeline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"flakeboard/internal/history"
)

// doubt is why a build's time is not trusted.
type doubt uint8

const (
	noDoubt doubt = iota
	fileTime
	inFuture
	farAhead
	beforeClock
	outOfOrder
	tooLong
	// trustedFileTime gets a note, but the time is kept.
	trustedFileTime
)

// timeCheck finds the start times that cannot be trusted, and replaces them.
type timeCheck struct {
	buildList
	// doubts is indexed like Builds.
	doubts []doubt
	// oldest and newest bound the starts that are trusted.
	oldest, newest int64
	notes          timeNotes
}

// repairTimes replaces the doubtful start times, so that none is the newest time of the history, and none puts a
// builder's builds out of order. It returns notes on what it changed.
func (b buildList) repairTimes() []history.Omission {
	c := &timeCheck{buildList: b, doubts: make([]doubt, len(b.Builds))}
	series := c.series()
	c.doubtImpossible()
	c.doubtFileTimes()
	for _, numbered := range series {
		c.doubtDisorder(numbered)
	}
	c.doubtLeap()
	if c.findBounds() {
		for _, numbered := range series {
			c.place(numbered)
		}
	}
	if len(c.notes.list) > 0 {
		b.Sort()
	}
	for _, i := range b.Order {
		if build := &b.Builds[i]; build.Guessed && c.doubts[i] == noDoubt {
			c.notes.add(b.Builders[build.Builder], build, trustedFileTime, build.Start)
		}
	}
	return c.notes.omissions()
}

// numberedBuild is an index into Builds, and the count in that build's number: 41 for "nightly-41".
type numberedBuild struct {
	build int32
	count int64
}

func (c *timeCheck) isTrusted(n numberedBuild) bool { return c.doubts[n.build] == noDoubt }

// series groups the builds that are numbered by the same counter, and sorts each group by number.
func (c *timeCheck) series() (all [][]numberedBuild) {
	type counter struct {
		builder              history.BuilderID
		prefix, suffix, line string
	}
	found := map[counter]int{}
	var last counter
	at := -1
	for _, i := range c.Order {
		build := &c.Builds[i]
		end := strings.LastIndexAny(build.Number, "0123456789") + 1
		prefix := strings.TrimRight(build.Number[:end], "0123456789")
		count, _ := strconv.ParseInt(build.Number[len(prefix):end], 10, 64)
		key := counter{build.Builder, prefix, build.Number[end:], ""}
		// A server other than Buildbot may have a counter for each branch or pull request.
		if !c.HasEpoch.Test(uint(i)) {
			key.line = cmp.Or(build.Change, build.Branch)
		}
		if at < 0 || key != last {
			var known bool
			if at, known = found[key]; !known {
				at = len(all)
				found[key] = at
				all = append(all, nil)
			}
			last = key
		}
		all[at] = append(all[at], numberedBuild{i, count})
	}
	for _, series := range all {
		slices.SortStableFunc(series, func(a, b numberedBuild) int { return cmp.Compare(a.count, b.count) })
	}
	return all
}

// doubtImpossible doubts the starts in the future or before 2001, and clears the durations that are too long.
func (c *timeCheck) doubtImpossible() {
	for _, i := range c.Order {
		build := &c.Builds[i]
		if build.Seconds > maxSeconds {
			c.notes.add(c.Builders[build.Builder], build, tooLong, build.Start)
			build.Seconds = 0
		}
		if build.Start >= c.FutureStart {
			c.doubts[i] = inFuture
		} else if build.Start < unsetClock {
			c.doubts[i] = beforeClock
		}
	}
}

// doubtFileTimes doubts a builder's file times if they fall on only a day or two, as they do after a clone or a copy.
// It doubts none if the history has few other times to go by.
func (c *timeCheck) doubtFileTimes() {
	var doubted []int32
	dated := 0
	joined := c.JoinedBuilders()
	for first, end := range c.groups(func(x, y *history.BuildRecord) bool {
		return joined[x.Builder] == joined[y.Builder]
	}) {
		var guessed []int32
		var days []int64
		for _, i := range c.Order[first:end] {
			if c.doubts[i] == noDoubt && c.Builds[i].Guessed {
				guessed = append(guessed, i)
				days = append(days, c.Builds[i].Start/daySeconds)
			} else if c.doubts[i] == noDoubt {
				dated++
			}
		}
		if len(slices.Compact(days)) < minFileDays {
			doubted = append(doubted, guessed...)
		}
	}
	if len(doubted) <= fileTimesPerReported*dated {
		for _, i := range doubted {
			c.doubts[i] = fileTime
		}
	}
}

// doubtDisorder doubts the starts that contradict the build numbers, such as build 11 in March between builds 10 and 12
// in May. If many starts do, it doubts none. It skips repeated numbers and the lowest numbers, since a server may
// restart its counter.
func (c *timeCheck) doubtDisorder(series []numberedBuild) {
	var trusted []numberedBuild
	var starts []int64
	for k, n := range series {
		sameAsPrevious := k > 0 && series[k-1].count == n.count
		sameAsNext := k+1 < len(series) && series[k+1].count == n.count
		if c.isTrusted(n) && !sameAsPrevious && !sameAsNext {
			trusted = append(trusted, n)
			starts = append(starts, c.Builds[n.build].Start)
		}
	}
	if slices.IsSorted(starts) {
		return
	}
	rising := longestRising(starts)
	if (len(starts)-len(rising))*buildsPerDisorder > len(starts) {
		return
	}
	for r, before := range rising {
		after, latest := len(starts), int64(history.End-maxDisorder)
		if r+1 < len(rising) {
			after, latest = rising[r+1], starts[rising[r+1]]
		}
		for k := before + 1; k < after; k++ {
			belongs := after < len(starts) || trusted[k].count-trusted[before].count <= maxNumberGap
			if belongs && (starts[k] < starts[before]-maxDisorder || starts[k] > latest+maxDisorder) {
				c.doubts[trusted[k].build] = outOfOrder
			}
		}
	}
}

// longestRising returns the indexes of a longest non-decreasing subsequence of the values.
func longestRising(values []int64) []int {
	var ends []int
	previous := make([]int, len(values))
	for i, value := range values {
		length, _ := slices.BinarySearchFunc(ends, value+1, func(end int, above int64) int {
			return cmp.Compare(values[end], above)
		})
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	for k := len(ends) - 1; k > 0; k-- {
		ends[k-1] = previous[ends[k]]
	}
	return ends
}

// doubtLeap doubts the last few builds if they follow a far longer pause than any other, as a build dated 2062 would.
// It needs no clock.
func (c *timeCheck) doubtLeap() {
	starts := make([]int64, 0, len(c.Order))
	for _, i := range c.Order {
		if c.doubts[i] == noDoubt {
			starts = append(starts, c.Builds[i].Start)
		}
	}
	slices.Sort(starts)
	var longest int64
	for k := 1; k < len(starts); k++ {
		pause := starts[k] - starts[k-1]
		isLastFew := k >= minBuildsBeforeLeap && len(starts)-k <= max(1, len(starts)/buildsPerLeap)
		if isLastFew && pause > max(minLeap, leapFactor*longest) && !hasResumed(starts[k:]) {
			for _, i := range c.Order {
				if c.doubts[i] == noDoubt && c.Builds[i].Start >= starts[k] {
					c.doubts[i] = farAhead
				}
			}
			return
		}
		longest = max(longest, pause)
	}
}

// hasResumed reports whether the sorted starts look like a farm that is working again: another build follows the first
// after days, but not after months.
func hasResumed(starts []int64) bool {
	next, _ := slices.BinarySearch(starts, starts[0]+maxDisorder)
	return next < len(starts) && starts[next] < starts[0]+minLeap
}
