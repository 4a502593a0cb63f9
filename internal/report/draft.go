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
	// Platforms are those on which the cause is active, the platform with most recent failures first.
	Platforms []*Platform
	// Failures index History.Failures. They are on the main lines of those platforms, newest first.
	Failures []int32
}

// readMarks finds the marks in an issue. It removes the updates that flakeboard wrote, so that they are not read as facts.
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

// ToReport lists the recent causes that have a draft, the most harmful first.
func (c *Catalog) ToReport() (causes []*Cause) {
	for _, row := range c.CausesIn(c.calendar.Recent()) {
		if row.Draft != nil {
			causes = append(causes, row.Cause)
		}
	}
	return causes
}

// NeedUpdates lists the open reports of a flake whose tests have runs, and that have had no update in the newest week.
func (c *Catalog) NeedUpdates() []*Issue {
	return slices.DeleteFunc(slices.Clone(c.past.Issues), func(issue *Issue) bool {
		isMeasured := slices.ContainsFunc(issue.Tests, func(link IssueTest) bool { return link.There.Runs > 0 })
		if issue.Kind != StillOpen || !isMeasured {
			return true
		}
		newest := c.calendar.Weeks[len(c.calendar.Weeks)-1]
		return issue.lastUpdate >= newest.Name || len(issue.causeKeys) > 0 && !issue.Opened.Before(newest.Start)
	})
}

// LatestOf counts a test's runs in the headline's weeks, on the builders that an issue mentions.
func (c *Catalog) LatestOf(link *IssueTest) Counts {
	if len(link.Builders) == 0 {
		return Counts{}
	}
	from, to := c.calendar.Covered(c.calendar.HeadlineWeeks)
	return c.past.RunsOf(link.ID).Between(from, to.Add(time.Second), link.Builders...)
}

func (c *Catalog) addDrafts() {
	recent := c.calendar.Recent()
	for _, cause := range c.Causes {
		if cause.Flaky == 0 || cause.IsSummary() || !cause.isActiveAt(time.Time{}) || cause.Tracker() != nil {
			continue
		}
		live := cause.activeBuilders(time.Time{})
		cause.Draft = &Draft{Cause: cause}
		for _, i := range cause.Failures {
			build := c.past.History.Failures[i].Build
			if (cause.OfMachine || c.past.Verdicts.Counts(int(i))) && overlap(live, []*Builder{c.places.BuilderOf(build)}) {
				cause.Draft.Failures = append(cause.Draft.Failures, i)
			}
		}
		// A platform without a recent failure stays out of the title.
		isOld := func(i int32) bool { return c.past.TimeOf(c.past.History.Failures[i].Build).Before(recent[0].Start) }
		if !isOld(cause.Draft.Failures[0]) {
			cause.Draft.Failures = slices.DeleteFunc(cause.Draft.Failures, isOld)
		}
		for _, platform := range countUp(cause.Draft.Failures, c.places.platformOfFailure) {
			cause.Draft.Platforms = append(cause.Draft.Platforms, platform.Item)
		}
	}
	for _, test := range c.Tests {
		for _, cause := range test.Causes {
			if cause.Item.Draft != nil && !cause.Item.StatusOf(test).Over() {
				test.Draft = cmp.Or(test.Draft, cause.Item.Draft)
			}
		}
	}
}
