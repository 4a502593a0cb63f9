package prepare

import "flakeboard/internal/history"

// confirmRepetitions marks the failures of tests that also passed in the same run, such as 3 of 20 repetitions.
//
// Failures in a regular order may be a break under one setting, as with `go test -cpu 1,4`. They count only if the
// order is different in another build, and does not stay the same from build to build.
func confirmRepetitions(s *history.Snapshot) {
	type flake struct {
		test    history.TestID
		builder history.BuilderID
		variant history.VariantID
	}
	flakeOf := func(f *history.FailureRecord) flake { return flake{f.Test, s.Builds[f.Build].Builder, f.Variant} }
	firstPattern, varies := map[flake]uint32{}, map[flake]bool{}
	for i := range s.Failures {
		if counts, key := s.RepetitionsOf(&s.Failures[i]), flakeOf(&s.Failures[i]); counts.IsMixed() {
			if first, seen := firstPattern[key]; !seen {
				firstPattern[key] = counts.Pattern
			} else if first != counts.Pattern {
				varies[key] = true
			}
		}
	}
	var end int
	for first := 0; first < len(s.Failures); first = end {
		counts := s.RepetitionsOf(&s.Failures[first])
		end = first + 1
		for counts.Pattern != 0 && end < len(s.Failures) && repeatsPattern(s, end) {
			end++
		}
		for i := first; i < end && counts.IsMixed(); i++ {
			f := &s.Failures[i]
			if byChance := counts.Pattern == 0 || varies[flakeOf(f)] && end-first <= maxSamePattern; byChance && !f.Retried {
				f.Retried, f.Repeated = true, true
			}
		}
	}
}

// repeatsPattern reports whether a failure has the same repetitions as the test's previous run on its builder.
func repeatsPattern(s *history.Snapshot, failure int) bool {
	before, f := &s.Failures[failure-1], &s.Failures[failure]
	if before.Test != f.Test || s.Builds[before.Build].Builder != s.Builds[f.Build].Builder {
		return false
	}
	for build := before.Build + 1; build < f.Build; build++ {
		if s.Ran(f.Test, build) {
			return false
		}
	}
	return s.RepetitionsOf(before) == s.RepetitionsOf(f)
}
