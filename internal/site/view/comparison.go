package view

import (
	"fmt"

	"flakeboard/internal/report"
	"flakeboard/internal/text/plain"
)

// changeSentence follows a sentence that gives a week's whole rate.
func changeSentence(c report.Comparison) string {
	return comparisonSentences(c, "the week before", "both weeks")
}

// comparisonSentences follow one that gives a span's whole rate. before names the span before it, and both the two.
func comparisonSentences(c report.Comparison, before, both string) string {
	var change string
	switch {
	case c.Direction == report.Incomparable:
	case c.LeftOut > 0:
		change = fmt.Sprintf("Against %s, on %s that ran in %s, %s.", before, likeBuilders(c), both, movement(c.Change))
	case isAtOdds(c.Change):
		change = fmt.Sprintf("Against %s, %s.", before, movement(c.Change))
	case c.Direction == report.Level:
		change = fmt.Sprintf("That is no clear change from %s %s.", Rate(c.Last), before)
	default:
		change = fmt.Sprintf("That is %s from %s %s.", c.Direction, Rate(c.Last), before)
	}
	return sentences(change, skippingSentence(c))
}

func likeBuilders(c report.Comparison) string {
	if c.Builders == 1 {
		return "the one builder"
	}
	return "the " + plain.Count(c.Builders, "builder")
}

// movement is a clause that gives both rates.
func movement(c report.Change) string {
	rates := fmt.Sprintf("from %s to %s", Rate(c.Last), Rate(c.This))
	verb := "rose"
	if c.Direction == report.Down {
		verb = "fell"
	}
	switch {
	case c.Direction != report.Up && c.Direction != report.Down:
		return "the rate went " + rates + ", which is no clear change"
	case isAtOdds(c):
		return "the rate " + verb + " builder by builder, though a new mix of builds took the total " + rates
	}
	return "the rate " + verb + " " + rates
}

// isAtOdds reports whether the totals move against the builders' own rates.
func isAtOdds(c report.Change) bool {
	rise := c.This.Value() - c.Last.Value()
	return c.Direction == report.Up && rise <= 0 || c.Direction == report.Down && rise >= 0
}

// skippingSentence says what part the tests that stopped being run have in a change, if any.
func skippingSentence(c report.Comparison) string {
	tests, them := plain.Count(c.Skipped, "flaky test"), "them"
	if c.Skipped == 1 {
		them = "it"
	}
	tests += when(c.SkippedEarlier > 0, " (%s of them during the earlier period)", plain.Number(c.SkippedEarlier))
	without := fmt.Sprintf("without %s, %s.", them, movement(c.LikeTests))
	switch c.Skipping() {
	case report.SkippingMadeDrop:
		return "The drop came from skipping " + tests + ": " + without
	case report.SkippingPartOfDrop:
		return "Part of the drop came from skipping " + tests + ": " + without
	case report.SkippingHidRise:
		return "Skipping " + tests + " hides a rise: " + without
	}
	return ""
}
