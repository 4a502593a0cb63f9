package backtest

import "time"

const day = 24 * time.Hour

// stretch is some red builds that share one history, which ends at start.
type stretch struct {
	// start is a midnight. The store keeps each day's last output, so any other time would depend on later builds.
	start  time.Time
	builds []redBuild
}

// schedule splits builds, given oldest first, into at most maxRefreshes stretches of as few days as possible.
func schedule(builds []redBuild, maxRefreshes int) []stretch {
	for length := day; ; length += day {
		var stretches []stretch
		first := 0
		for i, build := range builds {
			if i == 0 || build.start.Sub(stretches[len(stretches)-1].start) >= length {
				stretches, first = append(stretches, stretch{start: build.start.Truncate(day)}), i
			}
			stretches[len(stretches)-1].builds = builds[first : i+1]
		}
		if len(stretches) <= max(1, maxRefreshes) {
			return stretches
		}
	}
}
