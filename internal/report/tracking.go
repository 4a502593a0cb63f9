package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/analysis/issuefacts"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// tracker is an issue that reports a flake.
type tracker struct {
	issue *Issue
	// reach is the builders where the cause has flaked, and reported is those of them that the issue mentions.
	// Both are empty if the flake has not been seen on a main line.
	reported, reach []*Builder
}

func newTracker(issue *Issue, cause *Cause) tracker {
	t := tracker{issue: issue, reported: filter(cause.builders, issue.mentions), reach: cause.builders}
	// A draft that is still open covers its cause wherever it goes, or the next draft would be a duplicate.
	isDraft := len(issue.causeKeys) > 0
	if isDraft && !issue.IsClosed() || len(t.reported) == 0 && (isDraft || issue.isLinkedByConfig()) {
		t.reported = t.reach
	}
	return t
}

// Tracker returns the issue that tracks the flake where it still occurs, or nil.
func (f *Flake) Tracker() *Issue { return f.TrackerAt(time.Time{}) }

// TrackerAt looks at a past moment, or at the present if that is zero.
func (f *Flake) TrackerAt(moment time.Time) *Issue { return f.findTracker(moment, f.FlakyBuilders()) }

// TrackerOn returns the issue that tracks the flake on these builders, or nil.
func (f *Flake) TrackerOn(builders ...*Builder) *Issue { return f.findTracker(time.Time{}, builders) }

// findTracker decides whether a flake is tracked on some builders. An open issue tracks the cause on every builder,
// as long as the flake is active where the issue reports it. A closed issue tracks only the builders that it mentions:
// for a limited time, or for ever once the flake is over.
func (f *Flake) findTracker(moment time.Time, wanted []*Builder) *Issue {
	if len(f.trackers) == 0 {
		return nil
	}
	live := f.activeBuilders(moment)
	wantedLive := slices.DeleteFunc(slices.Clone(wanted), func(b *Builder) bool { return !slices.Contains(live, b) })
	isOver := len(wantedLive) == 0
	if !isOver {
		wanted = wantedLive
	}
	for _, t := range f.trackers {
		switch {
		case !t.issue.existedAt(moment):
		case !t.issue.ClosedAt(moment):
			if overlap(t.reach, wanted) && (isOver || overlap(t.reported, live)) {
				return t.issue
			}
		case overlap(t.reported, wanted) && (isOver || t.issue.stillStands(moment)):
			return t.issue
		}
	}
	return nil
}

// overlap reports whether two lists share a builder. An empty list matches every builder.
func overlap(a, b []*Builder) bool {
	return len(a) == 0 || len(b) == 0 || slices.ContainsFunc(a, func(one *Builder) bool { return slices.Contains(b, one) })
}

// activeBuilders returns the builders on which the flake was active at a moment, which is zero for the present.
func (m *Stats) activeBuilders(moment time.Time) []*Builder {
	return filter(m.builders, isAmongIDs(m.Records.ActiveAt(unix(moment)).Builders()))
}

// stillStands reports whether a closed issue still tracks a flake that is active.
func (i *Issue) stillStands(moment time.Time) bool {
	if i.Kind == ClosedAsFixed {
		return cmp.Or(moment, i.historyEnd).Sub(i.FixTime) <= trackedFor
	}
	// If people have rejected a draft, a new draft would reopen the same issue again and again.
	return len(i.causeKeys) > 0 && i.Kind != ClosedBeforeHistory
}

// addTrackers gives each cause and each test the issues that report it.
func addTrackers(c *Catalog, issues []*Issue) {
	for _, issue := range issues {
		for _, cause := range reportedCauses(c, issue) {
			t := newTracker(issue, cause)
			if len(t.reported) == 0 && len(t.reach) > 0 {
				continue
			}
			isWhole := reportsWholeCause(c.past, issue, cause)
			for _, test := range cause.Tests {
				if isWhole || slices.Contains(test.Item.Issues, issue) {
					test.Item.addTracker(t)
				}
			}
			if isWhole {
				issue.Causes = append(issue.Causes, cause)
				cause.addTracker(t)
			}
		}
		for _, link := range issue.Tests {
			if issue.Flaky && len(link.Causes) == 0 {
				link.addTracker(tracker{issue: issue})
			}
		}
	}
}

// addTracker keeps the open issues first.
func (f *Flake) addTracker(t tracker) {
	f.trackers = append(f.trackers, t)
	slices.SortStableFunc(f.trackers, func(a, b tracker) int { return count(a.issue.IsClosed()) - count(b.issue.IsClosed()) })
}

// reportsWholeCause reports whether an issue also covers the tests of a cause that it does not name. For example, an
// issue about one crashing test covers the other tests with the same stack. An issue about one of 147 tests that
// time out does not cover the other 146.
func reportsWholeCause(p *Past, issue *Issue, cause *Cause) bool {
	named := 0
	for _, test := range cause.Tests {
		named += test.Failures * count(slices.Contains(test.Item.Issues, issue))
	}
	isOnePlaceInCode := p.History.Variants[p.History.Failures[cause.Failures[0]].Variant].Basis == history.BasisCode
	return len(issue.causeKeys) > 0 || isOnePlaceInCode || float64(named) >= trackedShare*float64(len(cause.Failures))
}

// reportedCauses returns the cause that an issue was drafted for. For any other issue, it returns the causes of its
// tests whose output the issue shows. If it shows none, they are each test's commonest cause and its unshared causes.
func reportedCauses(catalog *Catalog, issue *Issue) (causes []*Cause) {
	add := func(c *Cause) {
		if c != nil && !slices.Contains(causes, c) {
			causes = append(causes, c)
		}
	}
	for _, key := range issue.causeKeys {
		add(catalog.causeByKey[key])
	}
	if !issue.Flaky || len(causes) > 0 {
		return causes
	}
	isShown := func(c Counted[*Cause]) bool {
		return slices.ContainsFunc(c.Item.Signatures, func(s Counted[*Signature]) bool {
			return slices.ContainsFunc(issue.Facts.Failures, func(pasted issuefacts.PastedFailure) bool {
				return pasted.Signature.Key == s.Item.Key || slices.Contains(s.Item.Aliases, pasted.Signature.Key)
			})
		})
	}
	for _, link := range issue.Tests {
		anyShown := slices.ContainsFunc(link.Causes, isShown)
		for i, c := range link.Causes {
			if anyShown && isShown(c) || !anyShown && (i == 0 || len(c.Item.Tests) == 1) {
				add(c.Item)
			}
		}
	}
	return causes
}

// platformsInTitle finds the platforms that a title names after its last "on", as in "TestBoot is flaky on metal".
func platformsInTitle(issue *Issue, platforms []*Platform) []*Platform {
	at := strings.LastIndex(issue.Title, " on ")
	if at < 0 || len(issue.Facts.Platforms) > 0 {
		return nil
	}
	words := strings.FieldsFunc(strings.ToLower(issue.Title[at+len(" on "):]), func(c rune) bool {
		return strings.ContainsRune(" ,.`()", c)
	})
	return filter(platforms, func(p *Platform) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			rest, starts := strings.CutPrefix(strings.ToLower(p.Name), word)
			return starts && (rest == "" || rest[0] == '-' || rest[0] == '_')
		})
	})
}

// mentions reports whether an issue is about a builder. An issue that names no platform is about every builder.
func (i *Issue) mentions(b *Builder) bool {
	if len(i.platforms) > 0 {
		return slices.Contains(i.platforms, b.Platform)
	}
	runsOn := b.RunsOn
	// An unknown os or arch matches any.
	fits := func(seen issuefacts.PlatformMention) bool {
		return (seen.OS == runsOn.OS || seen.OS == history.Unknown || runsOn.OS == history.Unknown) &&
			(seen.Arch == runsOn.Arch || seen.Arch == history.Unknown || runsOn.Arch == history.Unknown)
	}
	return len(i.Facts.Platforms) == 0 || slices.ContainsFunc(i.Facts.Platforms, fits) ||
		slices.Contains(issuefacts.Names(i.Facts.Builders), b.Name)
}

func (i *Issue) isLinkedByConfig() bool {
	return slices.ContainsFunc(i.Tests, func(link IssueTest) bool { return link.How == issuefacts.ByConfig })
}

// IssueOf returns the issue that a failure, by its index in History.Failures, belongs to, or nil.
// A regression or an outage is not the flake that an issue reports, unless the issue links to that very build.
func (c *Catalog) IssueOf(failure int) *Issue {
	f := c.past.History.Failures[failure]
	test := c.tests[f.Test]
	if test == nil {
		return nil
	}
	for _, issue := range test.Issues {
		if slices.Contains(issue.Builds, f.Build) {
			return issue
		}
	}
	switch c.past.Verdicts.Of(failure) {
	case verdict.Flaky:
		if cause := c.CauseOf(failure); len(cause.trackers) > 0 || len(test.Causes) > 1 {
			return cause.TrackerOn(c.places.BuilderOf(f.Build))
		}
		return test.TrackerOn(c.places.BuilderOf(f.Build))
	case verdict.Undecided:
		return test.TrackerOn(c.places.BuilderOf(f.Build))
	case verdict.Regression:
		return test.OtherIssueAt(c.past.Build(f.Build).Time())
	default:
		return nil
	}
}

// OtherIssueAt returns an issue that names the test, not as a flake, and had not been closed by a moment; or nil.
func (t *Test) OtherIssueAt(moment time.Time) *Issue {
	for _, issue := range t.Issues {
		if !issue.Flaky && !issue.ClosedAt(moment) {
			return issue
		}
	}
	return nil
}

// IssueOn is TrackerOn or, where the test has not flaked on these builders, any issue that names it.
func (t *Test) IssueOn(builders ...*Builder) *Issue {
	if slices.ContainsFunc(t.builders, func(b *Builder) bool { return slices.Contains(builders, b) }) {
		return t.TrackerOn(builders...)
	} else if len(t.Issues) == 0 {
		return nil
	}
	return cmp.Or(t.Tracker(), t.Issues[0])
}
