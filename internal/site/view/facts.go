package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// This file has the first line and the table of facts that tests, causes and drafts share.

// Fact is a row of a table of facts, such as "Began" and "between 3 Sep and 5 Sep 2026".
type Fact struct {
	Label, Value string
	// Links follow the value.
	Links []Link
}

func newFact(label, value string, links ...Link) Fact { return Fact{label, value, links} }

// facts drops the rows that are empty.
func facts(all ...Fact) []Fact {
	return keep(all, func(f Fact) bool { return f.Value != "" || len(f.Links) > 0 })
}

// inSentences writes facts as running text, such as "Began: on 3 Sep 2026."
func inSentences(rows []Fact) string {
	return sentences(transform(rows, func(f Fact) string { return f.Label + ": " + strings.TrimSuffix(f.Value, ".") + "." })...)
}

// flakeSentence is the first line of a flake's page: its status, its place and its one rate.
func (v *View) flakeSentence(f *report.Flake, noun string) string {
	if f.Flaky == 0 {
		return "Flaky in pull requests, but in too few to count. Those changes may have caused the failures."
	}
	opening := fmt.Sprintf(flakeOpening(f.Status), v.placeOf(f))
	switch {
	case v.brokenBranches(f) != "":
		opening = "Broken on " + v.brokenBranches(f) + ". It is also flaky on " + strings.TrimSuffix(v.placeOf(f), " only") + "."
	case isStaleBreak(f):
		opening = staleBreak + " Before that, it was flaky on " + v.placeOf(f) + "."
	case f.Status == state.Broken:
		opening = fmt.Sprintf("Broken on %s. It is also flaky on %s.",
			listed(v.PlatformsOf(brokenOn(&f.Stats, false)), 3), strings.TrimSuffix(v.placeOf(f), " only"))
	case f.Status == state.Steady:
		opening = "Flaky on " + v.placeOf(f) + v.notSeenSince(f) + "."
	}
	return opening + " " + rateSentence(f.Headline, noun)
}

// notSeenSince is like ", but not seen since 3 May 2026". It is empty for a flake that has occurred recently.
func (v *View) notSeenSince(f *report.Flake) string {
	return when(v.TimeOf(f.LastSeen).Before(v.Recent()[0].Start), ", but not seen since %s", v.dateOf(f.LastSeen))
}

// rateSentence is like "Rate: 3.1% (12 of 387 runs, 1 to 28 Sep 2026)."
func rateSentence(h report.Headline, noun string) string {
	return fmt.Sprintf("Rate: %s (%s of %s, %s).", Rate(h.Rate).Percent(), plain.Number(h.Flaky), plain.Count(h.Runs, noun), days(h.From, h.To))
}

// flakeOpening returns a format whose %s is the place, such as "linux-arm64".
func flakeOpening(status state.Status) string {
	switch status {
	case state.Fixed:
		return "Fixed. It was flaky on %s."
	case state.Disabled:
		return "No longer run, but not fixed. It was flaky on %s."
	case state.New:
		return "A new flake on %s."
	case state.Worse:
		return "Flaky on %s, and getting worse."
	case state.Better:
		return "Flaky on %s, but getting better."
	case state.Returned:
		return "Flaky again, now on %s."
	case state.Masked:
		return "Flaky on %s. It now usually passes on a retry."
	default:
		return "Flaky on %s."
	}
}

// placeOf names where a flake occurs, such as "worker lin2 only" or "linux and macos".
func (v *View) placeOf(f *report.Flake) string {
	if f.Where.Scope != history.ScopeAnywhere && f.Where.Elsewhere.Flaky == 0 {
		return scopeName(f.Where) + " only"
	}
	platforms := v.PlatformsOf(transform(f.CurrentBuilders(), func(b *report.Builder) history.BuilderID { return b.ID }))
	mostly := when(f.Where.Scope != history.ScopeAnywhere && !slices.Equal(platforms, []string{f.Where.Name}), " (mostly on %s)", scopeName(f.Where))
	if len(platforms) > 3 || len(platforms) > 1 && mostly != "" {
		return plain.Count(len(platforms), "platform") + mostly
	}
	return listed(platforms, 3) + mostly
}

func scopeName(where trend.Where) string {
	isMachine := where.Scope == history.ScopeBuilder || where.Scope == history.ScopeWorker
	return when(isMachine, "%s ", where.Scope) + shortName(where.Name)
}

// whereFacts name the builders that a flake's rate covers.
func whereFacts(f *report.Flake) []Fact {
	const most = 3
	builders := f.CurrentBuilders()
	links := transform(first(builders, most), func(b *report.Builder) Link { return linkTo(b.Name, b.Path) })
	return facts(
		newFact("Occurs on", when(len(builders) > most, "%s, most often on", plain.Count(len(builders), "builder")), links...))
}

// courseFacts say when a flake began, and how it has changed.
func (v *View) courseFacts(f *report.Flake) []Fact {
	if f.Status == state.None {
		return nil
	}
	var change Fact
	switch window := v.window(f.Window()); f.Status {
	case state.Worse:
		change = newFact("Got worse", window)
	case state.Better:
		change = newFact("Got better", window)
	case state.Returned:
		change = newFact("Came back", window)
	case state.Fixed:
		change = newFact("Stopped", window)
	case state.Disabled:
		change = newFact("Not run any more", window)
	case state.Masked:
		change = newFact("Retries began", window)
	case state.Broken:
		change = newFact("Broke", window+when(v.brokeOnSameCode(f), ", with no change of code: look at dependencies, images and machines"))
	default:
	}
	names := func(ids []history.BuilderID) string {
		return listed(transform(ids, func(id history.BuilderID) string { return v.Builders[id].Name }), 3)
	}
	stale := brokenOn(&f.Stats, true)
	stillRun := keep(brokenOn(&f.Stats, false), func(id history.BuilderID) bool { return !slices.Contains(stale, id) })
	// A short gap between two flakes is usual, so the passes are shown only once a fifth of the way to a fix.
	isQuiet := f.RunsToFixed > 0 && 4*f.QuietRuns >= f.RunsToFixed
	return facts(
		newFact("Began", when(f.Onset().After != history.NoBuild, "%s", v.window(f.Onset()))),
		change,
		newFact("Still broken on", names(stillRun)),
		newFact("Broken, and no longer run on", names(stale)),
		newFact("Passes since the last flake", cmp.Or(when(f.Status == state.Fixed, "%s", plain.Number(f.QuietRuns)),
			when(isQuiet, "%s (counts as fixed after %s more)", plain.Number(f.QuietRuns), plain.Number(f.RunsToFixed)))))
}

func (v *View) courseSentences(f *report.Flake) string { return inSentences(v.courseFacts(f)) }

func (v *View) brokeOnSameCode(f *report.Flake) bool {
	return slices.ContainsFunc(f.Records.Broken(state.Proven), func(k *state.Streak) bool { return k.Regression != nil && k.Regression.SameCode })
}

// placeRates compare the place that stands out with all other places.
func placeRates(f *report.Flake) []Fact {
	if f.Flaky == 0 || f.Where.Scope == history.ScopeAnywhere {
		return nil
	}
	return []Fact{
		newFact("On "+scopeName(f.Where)+", all time", Rate(f.Where.Here).String()),
		newFact("Elsewhere, all time", Rate(f.Where.Elsewhere).String()),
	}
}

func whereSentence(f *report.Flake) string { return inSentences(placeRates(f)) }

// otherRates are the rates that a page may show beside a flake's one rate, each with its label.
func (v *View) otherRates(f *report.Flake) []Fact {
	var rates []Fact
	if f.Where.Scope != history.ScopePlatform { // Platforms have a table of their own.
		rates = placeRates(f)
	}
	if change := f.Phase().Change; change != nil && (f.Status == state.Worse || f.Status == state.Better) {
		rates = append(rates, newFact("Before "+v.dateOf(change.Start), Rate(f.Before).String()),
			newFact("Since "+v.dateOf(change.Start), Rate(f.Since).String()))
	}
	if f.DiffersBeforeMerge() {
		rates = append(rates, newFact("Pre-merge builds, all time", Rate(f.Try).String()), newFact("Main line, all time", Rate(f.MainLine()).String()))
	}
	return rates
}

// nextStep says what the reader can do about a flake.
func nextStep(f *report.Flake, draft *report.Draft) Fact {
	const label = "What to do"
	switch tracker := f.Tracker(); {
	case isStaleBreak(f):
		return newFact(label, "If the test is still needed, fix it and run it again.")
	case f.Status == state.Broken:
		return newFact(label, "Fix the break first.")
	case f.Status == state.Fixed || f.Flaky == 0:
		return Fact{}
	case f.Status == state.Disabled:
		return newFact(label, "Fix the flake, and run the test again.")
	case tracker != nil && !tracker.IsClosed():
		return newFact(label, "Work on the open issue,", trackerLink(tracker))
	case draft != nil:
		return newFact(label, "", Link{"Open an issue from this draft", draftLink(draft)})
	case tracker != nil:
		return newFact(label, "Check whether the fix worked:", trackerLink(tracker))
	}
	return Fact{}
}

// brokenOn returns the builders on which a test is broken, in rising order.
func brokenOn(m *report.Stats, onlyStale bool) []history.BuilderID {
	streaks := keep(m.Records.Broken(state.Proven), func(k *state.Streak) bool { return k.Stale || !onlyStale })
	return slices.Compact(slices.Sorted(slices.Values(transform(streaks, func(k *state.Streak) history.BuilderID { return k.Builder }))))
}

// window says when something happened, such as "between 3 Sep and 5 Sep 2026 (commits a1b2..c3d4)".
func (v *View) window(w trend.Window) string {
	after, by := v.dateOf(w.After), v.dateOf(w.By)
	switch {
	case after == "" && by == "":
		return "at some time"
	case after == "":
		return "by " + by
	case by == "":
		return "after " + after
	}
	commits := when(v.commitRange(w) != "", " (commits %s)", v.commitRange(w))
	if after == by {
		return "on " + by + commits
	}
	if year := by[len(by)-5:]; strings.HasSuffix(after, year) {
		after = strings.TrimSuffix(after, year)
	}
	return "between " + after + " and " + by + commits
}

// commitRange is like "a1b2..c3d4". It is empty unless two builds of a main line have different, known revisions.
func (v *View) commitRange(w trend.Window) string {
	if w.After == history.NoBuild || w.By == history.NoBuild {
		return ""
	}
	if w = v.OnMainLine(w); v.Build(w.After).Change != "" || v.Build(w.By).Change != "" {
		return ""
	}
	from, to := v.Build(w.After).Revision, v.Build(w.By).Revision
	return when(from != "" && to != "" && from != to, "%s..%s", shortRevision(from), shortRevision(to))
}

// brokenBranches is like "the branch release-2". It is empty if a test is not broken, or is broken on a usual branch.
func (v *View) brokenBranches(f *report.Flake) string {
	branches := slices.Compact(slices.Sorted(slices.Values(transform(f.Records.Broken(state.Proven), v.State.OtherBranch))))
	if len(branches) == 0 || branches[0] == "" {
		return ""
	}
	return cmp.Or(when(len(branches) > 1, "the branches "), "the branch ") + listed(branches, 3)
}

const staleBreak = "Broken when it last ran, and no longer run."

// isStaleBreak reports whether a flake is broken only on builders that no longer run its tests.
func isStaleBreak(f *report.Flake) bool {
	return f.Status == state.Broken && slices.Equal(brokenOn(&f.Stats, true), brokenOn(&f.Stats, false))
}
