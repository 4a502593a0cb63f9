package report

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"flakeboard/internal/history"
)

// A draft ends with one of these and a key or a week, by which it is known again once it has been posted.
const (
	CauseMark  = "flakeboard cause"
	UpdateMark = "flakeboard update"
)

var (
	causeMark  = regexp.MustCompile(CauseMark + `\W{1,3}([0-9a-f]{8,})`)
	updateMark = regexp.MustCompile(UpdateMark + `\W{1,3}(\d{4}-W\d\d)`)
)

// Draft is a new issue for a cause.
type Draft struct {
	Cause *Cause
	// Platforms are those on which it goes on, the most harmed of late first.
	Platforms []*Platform
	// Failures index History.Failures. They are on the main lines of those platforms, newest first.
	Failures []int32
}

// readMarks takes out of an issue the updates that came from here, which are no testimony.
func (i *Issue) readMarks() {
	i.Posts = slices.DeleteFunc(slices.Clone(i.Posts), func(post history.Post) bool {
		mark := updateMark.FindStringSubmatch(post.Text)
		if mark != nil {
			i.lastUpdate = max(i.lastUpdate, mark[1])
		}
		return mark != nil
	})
	for _, post := range i.Posts {
		for _, mark := range causeMark.FindAllStringSubmatch(post.Text, -1) {
			i.causeKeys = append(i.causeKeys, mark[1])
		}
	}
}

// ToReport lists the causes that have a draft and have struck of late, by their recent harm.
func (r *Report) ToReport() (causes []*Cause) {
	if len(r.Weeks) == 0 {
		return nil
	}
	for _, row := range r.Weeks[len(r.Weeks)-1].Work.Untracked {
		if row.Draft != nil {
			causes = append(causes, row.Cause)
		}
	}
	return causes
}

// NeedUpdates lists the open reports of a flake of which the history has something to say, and has not this week.
func (r *Report) NeedUpdates() []*Issue {
	return slices.DeleteFunc(slices.Clone(r.Issues), func(issue *Issue) bool {
		isMeasured := slices.ContainsFunc(issue.Tests, func(link IssueTest) bool { return link.State != NoRuns })
		if issue.Kind != StillOpen || !isMeasured {
			return true
		}
		newest := r.Weeks[len(r.Weeks)-1]
		return issue.lastUpdate >= newest.Name || len(issue.causeKeys) > 0 && !issue.Opened.Before(newest.Start)
	})
}

// LatestOf counts a test's runs in the headline's weeks, where an issue speaks of its flake.
func (r *Report) LatestOf(link *IssueTest) Counts {
	if len(link.Builders) == 0 {
		return Counts{}
	}
	from, to := r.Covered(r.HeadlineWeeks)
	return r.RunsOf(link.ID).Between(from, to.Add(time.Second), link.Builders...)
}

func (r *Report) addDrafts() {
	recent := r.RecentTo(len(r.Weeks) - 1)
	for _, c := range r.Causes {
		if c.Flaky == 0 || c.IsSummary() || c.Status.Over() || c.Tracker() != nil {
			continue
		}
		live := c.liveBuilders(time.Time{})
		c.Draft = &Draft{Cause: c}
		for _, i := range c.Failures {
			build := r.History.Failures[i].Build
			if r.Verdicts.Counted.Test(uint(build)) && overlap(live, []*Builder{r.BuilderOf(build)}) {
				c.Draft.Failures = append(c.Draft.Failures, i)
			}
		}
		// A platform on which it has not struck of late stays out of the title.
		isOld := func(i int32) bool { return r.TimeOf(r.History.Failures[i].Build).Before(recent[0].Start) }
		if !isOld(c.Draft.Failures[0]) {
			c.Draft.Failures = slices.DeleteFunc(c.Draft.Failures, isOld)
		}
		for _, platform := range countUp(c.Draft.Failures, r.platformOfFailure) {
			c.Draft.Platforms = append(c.Draft.Platforms, platform.Item)
		}
	}
	for _, test := range r.Tests {
		for _, c := range test.Causes {
			if !test.Status.Over() {
				test.Draft = cmp.Or(test.Draft, c.Item.Draft)
			}
		}
	}
}
