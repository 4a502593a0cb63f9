package report

import (
	"slices"

	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

// Standing is what a signature's failures have turned out to be, in one test or in all.
type Standing uint8

// The standings. Of several that apply, the first holds, so that a regression is never taken for a flake.
const (
	// StandingBroken is a regression that goes on.
	StandingBroken Standing = iota
	// StandingMixed is a flake in some tests, and a regression in others.
	StandingMixed
	StandingFlake
	// StandingFormerFlake is the flake of a test that has been fixed or disabled.
	StandingFormerFlake
	StandingRegression
	StandingOutage
	// StandingRare has flaked too seldom for check to excuse it.
	StandingRare
	StandingUndecided
)

// TestStanding is one way in which a test has failed.
type TestStanding struct {
	Signature history.SignatureID
	Standing  Standing
}

// SignatureRecord sums up the failures of any signature, whatever their verdicts.
type SignatureRecord struct {
	history.Signature
	// Page is its entry in Report.Signatures, or nil.
	Page     *Signature
	Standing Standing
	Counts   VerdictCounts
	// Tests are ordered by standing.
	Tests []history.TestID
	// Newest is the build of its newest failure, and Onset the first of its newest regression, or history.NoBuild.
	Newest, Onset history.BuildID

	variants []history.VariantID
}

// Standings says what is known of every failure on record.
type Standings struct {
	// Tests is indexed by TestID, and Signatures by SignatureID.
	Tests      [][]TestStanding
	Signatures []SignatureRecord
}

// Standings goes through all the failures.
func (r *Report) Standings() Standings {
	s := r.History
	all := Standings{Tests: make([][]TestStanding, len(s.Tests)), Signatures: make([]SignatureRecord, len(s.Signatures))}
	for id := range all.Signatures {
		all.Signatures[id] = SignatureRecord{
			Signature: s.Signatures[id].Signature, Page: r.signatures[id], Standing: StandingUndecided,
			Newest: history.NoBuild, Onset: history.NoBuild,
		}
	}
	r.countFailures(all.Signatures)
	var byStanding [StandingUndecided + 1][][2]int32
	for test := range all.Tests {
		all.Tests[test] = r.standingsOf(history.TestID(test))
		for _, way := range all.Tests[test] {
			byStanding[way.Standing] = append(byStanding[way.Standing], [2]int32{int32(way.Signature), int32(test)})
		}
	}
	for standing, pairs := range byStanding {
		for _, pair := range pairs {
			all.Signatures[pair[0]].add(history.TestID(pair[1]), Standing(standing))
		}
	}
	for id := range all.Signatures {
		// What outages print is no flake, though a few small ones may have passed for that.
		record := &all.Signatures[id]
		if record.Standing != StandingBroken && 2*record.Counts[verdict.Infra] > record.Counts.Total() {
			record.Standing = StandingOutage
		}
	}
	return all
}

// add takes tests in the order of their standings.
func (s *SignatureRecord) add(test history.TestID, standing Standing) {
	s.Tests = append(s.Tests, test)
	if s.Standing == StandingFlake && standing == StandingRegression {
		s.Standing = StandingMixed
	}
	s.Standing = min(s.Standing, standing)
}

func (r *Report) countFailures(records []SignatureRecord) {
	keepNewer := func(kept *history.BuildID, other history.BuildID) {
		if *kept == history.NoBuild || r.StartOf(other) > r.StartOf(*kept) {
			*kept = other
		}
	}
	// Most variants have one signature.
	signaturesOf := make([][]history.SignatureID, len(r.History.Variants))
	for i, f := range r.History.Failures {
		record := &records[f.Signature]
		record.Counts[r.Verdicts.Of(i)]++
		keepNewer(&record.Newest, f.Build)
		if regression := r.Verdicts.RegressionOf(i); regression != nil {
			keepNewer(&record.Onset, regression.FirstBad)
		}
		if !slices.Contains(signaturesOf[f.Variant], f.Signature) {
			signaturesOf[f.Variant] = append(signaturesOf[f.Variant], f.Signature)
			record.variants = append(record.variants, f.Variant)
		}
	}
}

// standingsOf lists the ways in which a test has failed.
func (r *Report) standingsOf(test history.TestID) []TestStanding {
	var ways []TestStanding
	places := map[history.SignatureID]int{}
	flakes := map[history.SignatureID]int{}
	var broken []*verdict.RegressionRecord
	var asked bool
	first, end := r.History.FailuresOf(test)
	for i := first; i < end; i++ {
		f := &r.History.Failures[i]
		standing := StandingUndecided
		switch r.Verdicts.Of(i) {
		case verdict.Flaky:
			if i == first || r.History.Failures[i-1].Build != f.Build-1 {
				flakes[f.Signature]++
			}
			standing = r.flakeStanding(i, flakes[f.Signature])
		case verdict.Regression:
			regression := r.Verdicts.RegressionOf(i)
			if !asked && regression != nil && !regression.Ended() {
				broken, asked = r.RunsOf(test).BrokenAt(r.End), true
			}
			if standing = StandingRegression; slices.Contains(broken, regression) {
				standing = StandingBroken
			}
		case verdict.Infra:
			standing = StandingOutage
		}
		place, seen := places[f.Signature]
		if !seen {
			place = len(ways)
			places[f.Signature] = place
			ways = append(ways, TestStanding{f.Signature, standing})
		}
		ways[place].Standing = min(ways[place].Standing, standing)
	}
	return ways
}

// flakeStanding judges a flaky failure, which is one of so many separate ones.
func (r *Report) flakeStanding(failure, separate int) Standing {
	switch test := r.tests[r.History.Failures[failure].Test]; {
	case separate < r.Config.Check.MinFlakes && !r.Verdicts.Confirmed(failure):
		return StandingRare
	case test.Status.Over():
		return StandingFormerFlake
	}
	return StandingFlake
}
