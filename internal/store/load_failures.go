package store

import (
	"cmp"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
)

// loadFailures reads one failure for each test and build, ordered by the
// build's row. Tests and variants are still row ids.
func (l *loader) loadFailures() error {
	s := l.snapshot
	var count int
	if _, err := l.db.one("SELECT count(*) FROM failures", columns{&count}); err != nil {
		return err
	}
	s.Failures = make([]history.FailureRecord, 0, count)
	s.Numbers, s.Details = []string{""}, []string{""}
	numberIDs, detailIDs := map[string]int32{"": 0}, map[string]int32{"": 0}
	// first is where the current build's failures start.
	first := 0
	var row, place, test, kind, result, variant int64
	var numbers, detail string
	const query = "SELECT build, place, test, kind, outcome, variant, numbers, detail FROM failures ORDER BY build, place, test"
	err := l.db.each(query, columns{&row, &place, &test, &kind, &result, &variant, &numbers, &detail}, func() error {
		build := lookUp(l.rows.builds, int(row))
		if build < 0 {
			return nil
		}
		steps := l.steps.of(build)
		if min(place, test, kind) < 0 || int(place) >= len(steps) || uint(test) >= l.testRows ||
			kind > int64(history.KindTimeout) {
			return damageError("a failure refers to something that is missing")
		}
		if first < len(s.Failures) && s.Failures[first].Build != build {
			l.closeBuild(first)
			first = len(s.Failures)
		}
		s.Failures = append(s.Failures, history.FailureRecord{
			Test: history.TestID(test), Build: build, Variant: history.VariantID(variant),
			Numbers: intern(&s.Numbers, numberIDs, numbers), Detail: intern(&s.Details, detailIDs, detail),
			Step: l.series[steps[place].series].name, Kind: history.Kind(kind),
			Retried: outcome(result) != stayedFailed, Rerun: outcome(result) == passedInLaterAttempt,
			StepRanAgain: l.ranAgain(steps, int(place)),
			// Until closeBuild counts the attempts, this is the attempt's number.
			FailedAgain: uint8(min(steps[place].attempt-steps[0].attempt, math.MaxUint8)),
		})
		if steps[place].coverage == history.Assumed {
			l.ranUnnamed[build] = append(l.ranUnnamed[build], int32(test))
		}
		return nil
	})
	l.closeBuild(first)
	return err
}

// closeBuild leaves one failure for each test of the build whose failures start
// at first: that of the first step in which it stayed failed, or else the first.
func (l *loader) closeBuild(first int) {
	s := l.snapshot
	failures := s.Failures[first:]
	if len(failures) == 0 {
		return
	}
	if len(l.steps.of(failures[0].Build)) > 1 {
		slices.SortStableFunc(failures, func(a, b history.FailureRecord) int {
			return cmp.Or(cmp.Compare(a.Test, b.Test), cmp.Compare(rank(a), rank(b)))
		})
		for i := len(failures) - 1; i > 0; i-- {
			if before, f := &failures[i-1], &failures[i]; before.Test == f.Test && before.Retried == f.Retried {
				before.StepRanAgain = before.StepRanAgain && f.StepRanAgain
			}
		}
		countAttempts(failures)
		failures = slices.CompactFunc(failures, func(a, b history.FailureRecord) bool { return a.Test == b.Test })
		s.Failures = s.Failures[:first+len(failures)]
	}
	build, named := &s.Builds[failures[0].Build], int32(0)
	for _, f := range failures {
		l.known.Set(uint(f.Test))
		if f.Retried {
			named++
		}
	}
	build.UnnamedRetries = build.Counts.Retried > named
}

// countAttempts turns the attempts' numbers in FailedAgain into a count, in each test's first failure.
func countAttempts(byTest []history.FailureRecord) {
	for first, i := 0, 1; first < len(byTest); first, i = i, i+1 {
		last, again := byTest[first].FailedAgain, uint8(0)
		for ; i < len(byTest) && byTest[i].Test == byTest[first].Test; i++ {
			if attempt := byTest[i].FailedAgain; attempt > last {
				last, again = attempt, again+1
			}
		}
		byTest[first].FailedAgain = again
	}
}

func rank(f history.FailureRecord) int {
	if f.Retried {
		return 1
	}
	return 0
}

// loadVariants keeps the variants of the loaded failures, and turns their row ids into VariantIDs.
func (l *loader) loadVariants() error {
	s := l.snapshot
	var lastRow int
	if _, err := l.db.one("SELECT coalesce(max(id), 0) FROM variants", columns{&lastRow}); err != nil {
		return err
	}
	l.rows.variants = newTable[history.VariantID](lastRow + 1)
	var used bitset.BitSet
	for _, f := range s.Failures {
		if f.Variant < 0 || int(f.Variant) > lastRow {
			return damageError("a failure's variant is missing")
		}
		used.Set(uint(f.Variant))
	}
	var row int
	var v history.Variant
	var texts textBlock
	err := l.db.each("SELECT id, key, version, title, weak, blank, basis, lines, former_key FROM variants ORDER BY key, lines",
		columns{&row, &v.Key, &v.Version, &v.Title, &v.Weak, &v.Blank, &v.Basis, &v.Lines, &v.FormerKey}, func() error {
			if used.Test(uint(row)) {
				l.rows.variants[row] = history.VariantID(len(s.Variants))
				v.Key, v.Title, v.Lines = texts.keep(v.Key), texts.keep(v.Title), texts.keep(v.Lines)
				s.Variants = append(s.Variants, v)
			} else if v.FormerKey != "" {
				s.Retired = append(s.Retired, v)
			}
			return nil
		})
	if err == nil && len(s.Variants) != int(used.Count()) {
		return damageError("a failure's variant is missing")
	}
	for i := range s.Failures {
		s.Failures[i].Variant = l.rows.variants[s.Failures[i].Variant]
	}
	return err
}

// intern returns the index of a text in a list, and appends the text if it is new.
func intern(texts *[]string, ids map[string]int32, text string) int32 {
	id, ok := ids[text]
	if !ok {
		id = int32(len(*texts))
		ids[text], *texts = id, append(*texts, text)
	}
	return id
}

// hideRecentReruns applies Filter.RerunDelay.
func (l *loader) hideRecentReruns() {
	if l.filter.RerunDelay == 0 || l.filter.Until.IsZero() {
		return
	}
	since := l.filter.Until.Add(-l.filter.RerunDelay).Unix()
	for i := range l.snapshot.Failures {
		f := &l.snapshot.Failures[i]
		build := &l.snapshot.Builds[f.Build]
		if finishOf(build) <= since {
			continue
		}
		f.StepRanAgain = false
		if f.Rerun {
			f.Retried, f.Rerun = false, false
			build.Counts.Failed++
			build.Counts.Retried--
		}
	}
}
