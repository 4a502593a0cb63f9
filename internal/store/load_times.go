package store

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"flakeboard/internal/history"
)

const (
	daySeconds = 24 * 60 * 60
	// maxSeconds is longer than any build.
	maxSeconds = 14 * daySeconds
	// unsetClock is the start of 2001. A machine that has lost its time starts in 1970, 1980 or 2000.
	unsetClock = 978307200
	// maxDisorder is how far a start may be from those of the builds that are numbered next to it.
	maxDisorder = 2 * daySeconds
	// minLeap is the shortest pause after which the last few builds are doubted.
	minLeap = 90 * daySeconds
)

// doubt is why a build's time is not taken as it stands.
type doubt uint8

const (
	noDoubt doubt = iota
	fileTime
	inFuture
	farAhead
	beforeClock
	outOfOrder
	tooLong
	// trustedFileTime is only named.
	trustedFileTime
)

// timeCheck finds the times that cannot be trusted, and puts others in their place.
type timeCheck struct {
	*buildList
	// doubts is indexed like builds.
	doubts []doubt
	// oldest and newest bound the starts that are trusted.
	oldest, newest int64
	notes          timeNotes
}

// settleTimes sees to it that no doubtful time is the newest, or puts a builder's builds out of order. It returns what
// it changed. Builds from the future start on are known to be misdated.
func (b *buildList) settleTimes(future int64) []history.Omission {
	c := &timeCheck{buildList: b, doubts: make([]doubt, len(b.builds))}
	series := c.series()
	c.doubtImpossible(future)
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
		b.sort()
	}
	for _, i := range b.order {
		if build := &b.builds[i]; build.Guessed && c.doubts[i] == noDoubt {
			c.notes.add(b.builders[build.Builder], build, trustedFileTime, build.Start)
		}
	}
	return c.notes.omissions()
}

// numberedBuild is a build's place in builds, and the count in its number.
type numberedBuild struct {
	build int32
	count int64
}

// series sorts the builds into those that one counter numbers, each in the order of its numbers.
func (c *timeCheck) series() (all [][]numberedBuild) {
	type counter struct {
		builder              history.BuilderID
		prefix, suffix, line string
	}
	found := map[counter]int{}
	var last counter
	at := -1
	for _, i := range c.order {
		build := &c.builds[i]
		end := strings.LastIndexAny(build.Number, "0123456789") + 1
		prefix := strings.TrimRight(build.Number[:end], "0123456789")
		count, _ := strconv.ParseInt(build.Number[len(prefix):end], 10, 64)
		key := counter{build.Builder, prefix, build.Number[end:], ""}
		// Other servers than Buildbot may number the builds of each branch apart.
		if !c.hasEpoch.Test(uint(i)) {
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

func (c *timeCheck) doubtImpossible(future int64) {
	for _, i := range c.order {
		build := &c.builds[i]
		if build.Seconds > maxSeconds {
			c.notes.add(c.builders[build.Builder], build, tooLong, build.Start)
			build.Seconds = 0
		}
		if build.Start >= future {
			c.doubts[i] = inFuture
		} else if build.Start < unsetClock {
			c.doubts[i] = beforeClock
		}
	}
}

// doubtFileTimes trusts the times of files where there is little else, or where those of a builder lie on many days,
// as they do if each was written by its build. A clone or a copy gives them all one day.
func (c *timeCheck) doubtFileTimes() {
	const manyDays, guessedPerDated = 3, 3
	var doubted []int32
	dated := 0
	joined := c.joinedBuilders()
	for first, end := range c.stretches(func(x, y *history.BuildRecord) bool {
		return joined[x.Builder] == joined[y.Builder]
	}) {
		var guessed []int32
		var days []int64
		for _, i := range c.order[first:end] {
			if c.doubts[i] == noDoubt && c.builds[i].Guessed {
				guessed = append(guessed, i)
				days = append(days, c.builds[i].Start/daySeconds)
			} else if c.doubts[i] == noDoubt {
				dated++
			}
		}
		if len(slices.Compact(days)) < manyDays {
			doubted = append(doubted, guessed...)
		}
	}
	if len(doubted) <= guessedPerDated*dated {
		for _, i := range doubted {
			c.doubts[i] = fileTime
		}
	}
}

// doubtDisorder doubts the few starts that stand against the order of the numbers. If there are many, the numbers
// tell no order. Nor do those that were given twice, or the lowest, since a server may start to count again.
func (c *timeCheck) doubtDisorder(series []numberedBuild) {
	const buildsPerOutlier, maxStep = 5, 3
	var trusted []numberedBuild
	var starts []int64
	for k, n := range series {
		twice := k > 0 && series[k-1].count == n.count || k+1 < len(series) && series[k+1].count == n.count
		if c.doubts[n.build] == noDoubt && !twice {
			trusted = append(trusted, n)
			starts = append(starts, c.builds[n.build].Start)
		}
	}
	if slices.IsSorted(starts) {
		return
	}
	rising := longestRising(starts)
	if (len(starts)-len(rising))*buildsPerOutlier > len(starts) {
		return
	}
	for r, before := range rising {
		after, latest := len(starts), int64(history.End-maxDisorder)
		if r+1 < len(rising) {
			after, latest = rising[r+1], starts[rising[r+1]]
		}
		for k := before + 1; k < after; k++ {
			belongs := after < len(starts) || trusted[k].count-trusted[before].count <= maxStep
			if belongs && (starts[k] < starts[before]-maxDisorder || starts[k] > latest+maxDisorder) {
				c.doubts[trusted[k].build] = outOfOrder
			}
		}
	}
}

// longestRising returns the places of as many of the values as can be that never fall.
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

// doubtLeap doubts the last few builds if a pause like no other lies before them. It needs no clock.
func (c *timeCheck) doubtLeap() {
	const fewest, buildsPerOutlier, timesLongest = 5, 50, 4
	starts := make([]int64, 0, len(c.order))
	for _, i := range c.order {
		if c.doubts[i] == noDoubt {
			starts = append(starts, c.builds[i].Start)
		}
	}
	slices.Sort(starts)
	var longest int64
	for k := 1; k < len(starts); k++ {
		pause := starts[k] - starts[k-1]
		isLastFew := k >= fewest && len(starts)-k <= max(1, len(starts)/buildsPerOutlier)
		// A farm that took up its work again soon has builds on several days.
		if isLastFew && pause > max(minLeap, timesLongest*longest) && !goesOn(starts[k:]) {
			for _, i := range c.order {
				if c.doubts[i] == noDoubt && c.builds[i].Start >= starts[k] {
					c.doubts[i] = farAhead
				}
			}
			return
		}
		longest = max(longest, pause)
	}
}

// goesOn reports whether some of the starts, which are in order, lie days but not months after the first.
func goesOn(starts []int64) bool {
	next, _ := slices.BinarySearch(starts, starts[0]+maxDisorder)
	return next < len(starts) && starts[next] < starts[0]+minLeap
}
