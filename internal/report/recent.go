package report

import (
	"slices"
	"time"
)

const (
	// The recent weeks hold buildsPerBuilder tested builds for each builder that had any.
	buildsPerBuilder = 12
	// headlineBuilds are the fewest tested builds that a farm's headline should rest on.
	headlineBuilds = 20
)

// chooseRecentWeeks widens the period that lists call recent, where builds are few.
func (r *Report) chooseRecentWeeks() {
	for _, r.RecentWeeks = range []int{4, 8, 13, 26} {
		weeks := r.RecentTo(len(r.Weeks) - 1)
		builds, builders := 0, 0
		for _, builder := range r.Builders {
			runs := builder.In(weeks).Runs
			builds += runs
			builders += count(runs > 0)
		}
		if builds >= max(1, buildsPerBuilder*builders) || len(weeks) == len(r.Weeks) {
			return
		}
	}
}

// WeeksTo returns so many weeks of the calendar, up to the one of that index. Those in a long gap are left out.
func (r *Report) WeeksTo(index, weeks int) []*Week {
	if index < 0 {
		return nil
	}
	first := max(0, index+1-weeks)
	for r.Weeks[index].Start.Sub(r.Weeks[first].Start) > time.Duration(index-first)*week {
		first++
	}
	return r.Weeks[first : index+1]
}

// RecentTo returns the weeks that were recent in the one of that index.
func (r *Report) RecentTo(index int) []*Week { return r.WeeksTo(index, r.RecentWeeks) }

func (r *Report) chooseHeadlineWeeks() []*Week {
	recent := r.RecentTo(len(r.Weeks) - 1)
	builds := 0
	for i, w := range slices.Backward(recent) {
		if builds += w.Runs; builds >= headlineBuilds {
			return recent[i:]
		}
	}
	return recent
}

// Covered is the part of some consecutive weeks that the history covers.
func (r *Report) Covered(weeks []*Week) (from, to time.Time) {
	if from = weeks[0].Start; from.Before(r.Start) {
		from = r.Start
	}
	return from, r.lastMoment(weeks[len(weeks)-1])
}

// MomentOf is the time as of which a week's page speaks. It is zero, for the present, in the newest week.
func (r *Report) MomentOf(w *Week) time.Time {
	if w == nil || w.Index == len(r.Weeks)-1 {
		return time.Time{}
	}
	return r.lastMoment(w)
}

// In sums the place's builds in some weeks.
func (p *Place) In(weeks []*Week) (sum Totals) {
	for _, w := range weeks {
		sum.add(p.Weeks[w.Index])
	}
	return sum
}

// In sums the farm's builds in some weeks.
func (r *Report) In(weeks []*Week) (sum Totals) {
	for _, w := range weeks {
		sum.add(w.Totals)
	}
	return sum
}
