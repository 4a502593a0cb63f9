package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize/english"

	"flakeboard/internal/analysis/clue"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/text/plain"
)

// Finding words a clue, for pages and exports alike.
func (r *Core) Finding(c clue.Clue) string {
	rate := func(of stats.Rate) string { return plain.Rate(of.Flaky, of.Runs) }
	here, elsewhere, marked := rate(c.Here), rate(c.Elsewhere), c.Marked()
	var names []string
	for _, part := range marked {
		names = append(names, plain.Clip(part.Name, 240))
	}
	switch c.Kind {
	case clue.Worker:
		return fmt.Sprintf("It flakes most on %s %s: in %s of runs there, against %s on other workers.",
			english.PluralWord(len(names), "worker", ""), english.WordSeries(names, "and"), here, elsewhere)
	case clue.Hour:
		return fmt.Sprintf("It flakes most in builds that start between %02d:00 and %02d:00 UTC: in %s of those runs, "+
			"against %s at other hours.", c.First, (c.First+c.Length)%24, here, elsewhere)
	case clue.Weekday:
		names = nil
		for i := range c.Length {
			names = append(names, time.Weekday((c.First+i)%7).String()+"s")
		}
		return fmt.Sprintf("It flakes most on %s (UTC): in %s of those runs, against %s on other days.",
			english.WordSeries(names, "and"), here, elsewhere)
	case clue.Load:
		return fmt.Sprintf("It flakes most when builds are slow: in %s of runs while they took at least %.3g times as "+
			"long as usual, against %s otherwise.", here, marked[0].Slowness, elsewhere)
	case clue.Together:
		return fmt.Sprintf("It fails together with %s. Its rate is %s in builds where %s flaked, and %s in other builds.",
			someTests(names), here, english.PluralWord(len(names), "that test", "one of those tests"), elsewhere)
	}
	creep := c.Creep
	first, last := creep.Stages[0], creep.Stages[len(creep.Stages)-1]
	return fmt.Sprintf("The test is getting close to its timeout. A typical pass on %s has gone from %s to %s, and %s of "+
		"its %s ended at about %s.", r.BuilderOf(first.First).Name, Seconds(first.Seconds), Seconds(last.Seconds),
		plain.Number(creep.AtLimit), plain.Count(creep.Timed, "timed flake"), Seconds(creep.Limit))
}

// someTests names as many as a sentence has room for.
func someTests(names []string) string {
	room := 200
	for i, name := range names {
		if room -= len(name); room < 0 && i > 0 {
			return english.WordSeries(append(names[:i:i], plain.Count(len(names)-i, "other test")), "and")
		}
	}
	return english.WordSeries(names, "and")
}

// Seconds words a test's duration: "0.25 s", "9.5 s", "600 s".
func Seconds(seconds float64) string {
	if seconds >= 99.5 {
		return plain.Number(int(seconds+0.5)) + " s"
	}
	return strconv.FormatFloat(seconds, 'g', 2, 64) + " s"
}
