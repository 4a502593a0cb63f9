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

// trackedFor is how long a fix that did not hold keeps its issue the place for the flake.
const trackedFor = 13 * week

// tracker is an issue that reports a flake, and the builders of which it speaks.
type tracker struct {
	issue *Issue
	// reported is nil where the flake has struck on no main line, and reach is where its cause has.
	reported, reach []*Builder
}

// Tracker returns the issue that tracks the flake where it still occurs, or nil.
func (f *Flake) Tracker() *Issue { return f.TrackerAt(time.Time{}) }

// TrackerAt looks at a past moment, or at the present if that is zero.
func (f *Flake) TrackerAt(moment time.Time) *Issue { return f.findTracker(moment, f.FlakyBuilders()) }

// TrackerOn returns the issue that tracks the flake on these builders, or nil.
func (f *Flake) TrackerOn(builders ...*Builder) *Issue { return f.findTracker(time.Time{}, builders) }

// findTracker is the one definition of "tracked". An open report tracks a whole cause, if the flake goes on
// where it was reported. A closed one tracks only those builders: for a while, or for good once the flake is over.
func (f *Flake) findTracker(moment time.Time, wanted []*Builder) *Issue {
	if len(f.trackers) == 0 {
		return nil
	}
	live := f.liveBuilders(moment)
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

// overlap takes no builders for any.
func overlap(a, b []*Builder) bool {
	return len(a) == 0 || len(b) == 0 || slices.ContainsFunc(a, func(one *Builder) bool { return slices.Contains(b, one) })
}

// liveBuilders are those on which the flake was going on at a moment, which is zero for the present.
func (f *Flake) liveBuilders(moment time.Time) (live []*Builder) {
	for _, on := range f.builders {
		if moment.IsZero() && !on.status.Over() ||
			!moment.IsZero() && !on.first.After(moment) && (!on.status.Over() || moment.Sub(on.last) < week) {
			live = append(live, on.builder)
		}
	}
	return live
}

// stillStands reports whether a closed issue is still the place for a flake that goes on.
func (i *Issue) stillStands(moment time.Time) bool {
	if i.Kind == ClosedAsFixed {
		return cmp.Or(moment, i.historyEnd).Sub(i.FixTime) <= trackedFor
	}
	// To draft again what people have turned down would open it again and again.
	return len(i.causeKeys) > 0 && i.Kind != ClosedBeforeHistory
}

// addTrackers gives each cause the issues that report it, and each test those of its causes.
func (r *Report) addTrackers() {
	byTest := map[*Test][]tracker{}
	for _, issue := range r.Issues {
		for _, c := range r.reportedCauses(issue) {
			t := tracker{issue: issue, reported: r.reportedBuilders(issue, c.Flake), reach: c.FlakyBuilders()}
			if len(t.reported) == 0 && (len(issue.causeKeys) > 0 || issue.isLinkedByConfig()) {
				t.reported = t.reach
			}
			if len(t.reported) == 0 && len(t.reach) > 0 {
				continue
			}
			issue.Causes = append(issue.Causes, c)
			for _, test := range c.Tests {
				byTest[test.Item] = append(byTest[test.Item], t)
			}
			if c.HasPage() {
				c.trackers = append(c.trackers, t)
			}
		}
		for _, link := range issue.Tests {
			if issue.Flaky && len(link.Causes) == 0 {
				byTest[link.Test] = append(byTest[link.Test], tracker{issue: issue})
			}
		}
	}
	openFirst := func(a, b tracker) int { return cmp.Compare(count(a.issue.IsClosed()), count(b.issue.IsClosed())) }
	for test, trackers := range byTest {
		test.trackers = trackers
		slices.SortStableFunc(trackers, openFirst)
	}
	for _, c := range r.Causes {
		slices.SortStableFunc(c.trackers, openFirst)
	}
}

// reportedCauses are the one that an issue was drafted for or, of each of its tests,
// those with a failure that it shows; failing that, the test's own and its commonest.
func (r *Report) reportedCauses(issue *Issue) (causes []*Cause) {
	add := func(c *Cause) {
		if c != nil && !slices.Contains(causes, c) {
			causes = append(causes, c)
		}
	}
	for _, key := range issue.causeKeys {
		add(r.causeByKey[key])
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

// reportedBuilders narrows a flake to the places that an issue names, if it names any: a flake elsewhere is another matter.
func (r *Report) reportedBuilders(issue *Issue, f *Flake) []*Builder {
	return slices.DeleteFunc(f.FlakyBuilders(), func(b *Builder) bool { return !r.speaksOf(issue, b) })
}

// platformsInTitle finds those that have a name of their own, such as a cloud's or a board's, after the title's last "on".
func (r *Report) platformsInTitle(issue *Issue) []*Platform {
	at := strings.LastIndex(issue.Title, " on ")
	if at < 0 || len(issue.Facts.Platforms) > 0 {
		return nil
	}
	words := strings.FieldsFunc(strings.ToLower(issue.Title[at+len(" on "):]), func(c rune) bool {
		return strings.ContainsRune(" ,.`()", c)
	})
	return where(r.Platforms, func(p *Platform) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			rest, starts := strings.CutPrefix(strings.ToLower(p.Name), word)
			return starts && (rest == "" || rest[0] == '-' || rest[0] == '_')
		})
	})
}

func (r *Report) speaksOf(issue *Issue, b *Builder) bool {
	if len(issue.platforms) > 0 {
		return slices.Contains(issue.platforms, b.Platform)
	}
	runsOn := r.History.Builders[b.ID].RunsOn
	// What is not known of a builder does not set it apart.
	fits := func(seen issuefacts.PlatformMention) bool {
		return (seen.OS == runsOn.OS || seen.OS == history.Unknown || runsOn.OS == history.Unknown) &&
			(seen.Arch == runsOn.Arch || seen.Arch == history.Unknown || runsOn.Arch == history.Unknown)
	}
	return len(issue.Facts.Platforms) == 0 || slices.ContainsFunc(issue.Facts.Platforms, fits) ||
		slices.Contains(issuefacts.Names(issue.Facts.Builders), b.Name)
}

func (i *Issue) isLinkedByConfig() bool {
	return slices.ContainsFunc(i.Tests, func(link IssueTest) bool { return link.How == issuefacts.ByConfig })
}

// IssueOf returns the issue that a failure, by its index in History.Failures, belongs to, or nil.
// A regression or an outage is not the flake that an issue reports, unless the issue links to that very build.
func (r *Report) IssueOf(failure int) *Issue {
	f := r.History.Failures[failure]
	test := r.tests[f.Test]
	if test == nil {
		return nil
	}
	for _, issue := range test.Issues {
		if slices.Contains(issue.Builds, f.Build) {
			return issue
		}
	}
	switch r.Verdicts.Of(failure) {
	case verdict.Flaky:
		return r.CauseOf(failure).TrackerOn(r.BuilderOf(f.Build))
	case verdict.Undecided:
		return test.TrackerOn(r.BuilderOf(f.Build))
	case verdict.Regression:
		return test.OtherIssueAt(r.Build(f.Build).Time())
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
	if slices.ContainsFunc(t.builders, func(on builderStats) bool { return slices.Contains(builders, on.builder) }) {
		return t.TrackerOn(builders...)
	} else if len(t.Issues) == 0 {
		return nil
	}
	return cmp.Or(t.Tracker(), t.Issues[0])
}
