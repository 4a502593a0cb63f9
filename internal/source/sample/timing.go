package sample

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/history"
)

const (
	// One builder shares its machines, which are then slow for loadHours at a time.
	loadHours    = 9
	loadShare    = 0.25
	loadSlowdown = 1.7
	// creepDays ago the creeping test began to grow.
	creepDays = 80
)

// slowdown multiplies the time of a build, and of each of its tests.
func (f *Farm) slowdown(b *build) float64 {
	if b.builder.index == armLinux && chance(f.key(forLoad, uint64(b.start/(loadHours*hour)))) < loadShare {
		return loadSlowdown
	}
	return 1
}

// seconds is how long one of the scenario's tests needs in a build, if nothing stops it.
func (f *Farm) seconds(b *build, id uint) float64 {
	usual := 20 + 60*chance(f.key(forSeconds, uint64(id)))
	if id == creepingTest && b.builder.index == fastLinux {
		usual = 550 - 370*min(1, float64(Now().Unix()-b.start)/float64(creepDays*day))
	}
	key := f.key(forSeconds, uint64(b.index)<<8+uint64(id))
	return usual * f.slowdown(b) * (0.75 + 0.25*(chance(key)+chance(key+1)))
}

// slowestTests is the list of "lit --time-tests", which two builders print.
func (f *Farm) slowestTests(b *build, run testRun) (slowest []history.TestDuration) {
	if b.builder.index != fastLinux && b.builder.index != armLinux {
		return nil
	}
	for _, id := range []uint{creepingTest, loadTest, nightTest, sundayTest, workerTest, worseTest} {
		seconds := min(f.seconds(b, id), timeoutSeconds)
		if slices.ContainsFunc(run.failures, func(x failure) bool { return x.test == id && x.mode.form == hang }) {
			seconds = timeoutSeconds
		}
		if run.ran.Test(id) {
			took := time.Duration(seconds*100) * 10 * time.Millisecond
			slowest = append(slowest, history.TestDuration{Test: f.tests.all[id].name, Duration: took})
		}
	}
	slices.SortStableFunc(slowest, func(x, y history.TestDuration) int { return cmp.Compare(y.Duration, x.Duration) })
	return slowest
}
