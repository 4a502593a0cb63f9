package sample

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	commitsPerWeekday = 72
	weekendSlowdown   = 2.5
)

// status is what happens to a build, apart from its tests' own faults.
type status uint8

const (
	completed status = iota
	compileFailed
	cancelled
	logsPruned
	diskFull
	workerBroken
	running
)

type build struct {
	builder       *builder
	index, number int
	start, end    int64
	commit        int
	worker        int
	// pull is the pull request of a try build, and push counts the pull request's earlier revisions.
	pull, push int
	status     status
}

func (f *Farm) makeCommits() {
	r := f.random(forCommits, 0)
	for at := f.start - hour; at < Now().Unix(); {
		f.commits = append(f.commits, at)
		gap := r.ExpFloat64() * float64(day) / commitsPerWeekday
		if weekday := time.Unix(at, 0).UTC().Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			gap *= weekendSlowdown
		}
		at += 1 + int64(gap)
	}
}

// commitAt returns the newest commit at a moment, or the first of all.
func (f *Farm) commitAt(moment int64) int {
	later, _ := slices.BinarySearch(f.commits, moment+1)
	return max(later-1, 0)
}

func (f *Farm) revision(commit int) string {
	key := f.key(forRevision, uint64(commit))
	return fmt.Sprintf("%016x%016x%08x", key, mix(key), mix(key+1)>>32)
}

// revisionOf numbers pull requests below zero, apart from the commits.
func (f *Farm) revisionOf(b *build) string {
	if b.pull != 0 {
		return f.revision(-2*b.pull - b.push)
	}
	return f.revision(b.commit)
}

func (b *build) branch() string {
	if b.pull != 0 {
		return fmt.Sprintf("refs/pull/%d/merge", b.pull)
	}
	return "main"
}

func (b *build) duration() time.Duration { return time.Duration(b.end-b.start) * time.Second }

func (b *build) url() string {
	return fmt.Sprintf("%s#/builders/%d/builds/%d", URL, b.builder.index+1, b.number)
}

func (f *Farm) schedule() {
	uncompilable := f.compileFailures()
	for _, b := range f.builders {
		f.scheduleBuilder(b, uncompilable)
	}
	slices.SortFunc(f.builds, func(a, b build) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.builder.index, b.builder.index))
	})
	for i := range f.builds {
		b := &f.builds[i]
		b.index = i
		b.builder.builds = append(b.builder.builds, i)
		if b.builder.try {
			f.assignPull(b)
		}
	}
}

// compileFailures gives, for each commit, the system on which it does not compile, if any.
func (f *Farm) compileFailures() []string {
	const commitsPerFailure = 110
	r := f.random(forCompileFailures, 0)
	broken := make([]string, len(f.commits))
	for range len(f.commits) / commitsPerFailure {
		os := pick(r, []string{linux, windows, windows, macOS})
		first := r.IntN(len(broken))
		for commit := first; commit < min(first+int(spread(r, 2, 16)), len(broken)); commit++ {
			broken[commit] = os
		}
	}
	return broken
}

func (f *Farm) scheduleBuilder(b *builder, uncompilable []string) {
	r := f.random(forSchedule, b.index)
	interval := float64(7 * day)
	if b.index != weeklyLinux {
		interval = float64(day) / (f.options.BuildsPerDay * b.pace)
	}
	end := Now().Unix()
	if b.index == s390xLinux {
		end = daysAgo(silentDays)
	}
	number := 0
	for at := f.start + int64(interval*r.Float64()/2); at < end; at += 1 + int64(interval*(0.6+0.8*r.Float64())) {
		number++
		next := build{builder: b, number: number, start: at, commit: f.commitAt(at), worker: r.IntN(b.workers)}
		next.status = f.drawStatus(r)
		if uncompilable[next.commit] == b.os {
			next.status = compileFailed
		}
		seconds := float64(b.minutes) * 60 * (0.85 + 0.3*r.Float64()) * f.slowdown(&next)
		if next.status == compileFailed {
			seconds /= 3
		}
		if next.end = at + int64(seconds); next.end > Now().Unix() {
			next.status = running
		}
		f.builds = append(f.builds, next)
	}
}

func (f *Farm) drawStatus(r *rand.Rand) status {
	const cancelledShare = 0.005
	switch draw := r.Float64(); {
	case draw < cancelledShare:
		return cancelled
	case draw < cancelledShare+f.options.OutageShare:
		return pick(r, []status{diskFull, workerBroken})
	}
	return completed
}
