package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// question is one fresh failure, beside what is on record of its test.
type question struct {
	target
	fresh  *freshFailure
	record *testRecord
	// shared holds the flakes of other tests that may have its signature.
	shared    []sharedFlake
	minFlakes int
	rules     []config.VerdictRule
	now       time.Time
	// alike counts the tests that failed with its signature in the same logs.
	alike   int
	finding Finding
	// lacksMasks means that the answer must not quote the fresh output.
	lacksMasks bool
	// wasRuledOut means that the test's own flake of this kind was fixed, does not occur here, or has another error.
	// Flakes of other tests then cannot excuse the failure.
	wasRuledOut bool
}

// answer tries the rules in turn. site.toml and open breaks come first, so that no later rule can excuse a break.
// An issue never excuses a failure, because anyone can write one.
func (q *question) answer() Finding {
	f := q.fresh
	q.finding = Finding{Test: f.name, Signature: f.Signature.Key, Title: f.Signature.Title, Issue: q.record.Issue}
	if q.lacksMasks {
		q.finding.Title = ""
	}
	if q.record.Page != "" {
		q.finding.Page = &q.record.Page
	}
	if builders := q.record.flakyBuilders(); len(builders) > 0 {
		q.finding.Flake = q.flakeOn(builders, q.record.Status)
	}
	for _, rule := range []func() bool{
		q.overruled, q.alreadyFailing, q.ownFlake, q.sharedFlake, q.varyingFlake,
	} {
		if rule() {
			return q.finding
		}
	}
	if q.finding.Answer == "" {
		q.noFlake()
	}
	if q.record.Overruled != "" {
		q.finding.Reason += ". site.toml says that some of its failures were not flakes: " + q.record.Overruled
	}
	return q.finding
}

// say sets the answer, and reports whether the answer is final. A "not a known flake" answer is provisional:
// a later rule may still recognise the failure.
func (q *question) say(answer Answer, format string, args ...any) bool {
	final := answer == KnownFlake || answer == AlreadyBroken
	if final || q.finding.Answer == "" {
		q.finding.Answer, q.finding.Reason = answer, fmt.Sprintf(format, args...)
	}
	return final
}

// alreadyFailing finds a break that applies to this run, or the same failure in a builder's newest run.
func (q *question) alreadyFailing() bool {
	for i := range q.record.Failing {
		failing := &q.record.Failing[i]
		if !q.onBranch(failing.Branch) && (!failing.SideBranch || !q.mayMean(failing.Branch)) {
			continue
		}
		alike, on := failing.Profile.HasMessage(q.fresh.Fresh), ""
		if failing.Branch != "" {
			on = " on " + failing.Branch
		}
		switch {
		case failing.Undecided && q.hasReached(failing) && alike:
			return q.say(AlreadyBroken, "It failed the same way%s in the newest build of %s, since %s. "+
				"Later runs will show whether that is a break or a flake", on, q.Builders[failing.Builders[0]].Name, failing.Since)
		case !failing.Undecided && (q.hasReached(failing) || alike && q.mayReach(failing)):
			other := ""
			if !alike && !failing.Blank && !q.fresh.Signature.Blank {
				other = ", but with different output"
			}
			builders := plain.Count(len(failing.Builders), "builder")
			if len(failing.Builders) == 1 {
				builders = q.Builders[failing.Builders[0]].Name
			}
			return q.say(AlreadyBroken, "It has failed%s in every build of %s since %s%s", on, builders, failing.Since, other)
		}
	}
	return false
}

// hasReached reports whether a streak is on this builder, or on its platform while this builder has not passed since.
func (q *question) hasReached(failing *failingRecord) bool {
	if slices.Contains(failing.Builders, q.builder) || len(q.peers) == 0 {
		return true
	}
	hasPassedHere := !failing.Undecided && slices.Contains(failing.Spared, q.builder)
	return !hasPassedHere && slices.ContainsFunc(failing.Builders, q.isPeer)
}

// mayReach reports whether a break on several other builders may be on its way here, because this platform has not
// run the test since the break began.
func (q *question) mayReach(failing *failingRecord) bool {
	return (q.builder == anyBuilder || len(failing.Builders) > 1) && !slices.ContainsFunc(failing.Spared, q.isPeer)
}

// ownFlake finds that the test has flaked in this way, here, and still does.
func (q *question) ownFlake() bool {
	for i := range q.record.Flakes {
		flake := &q.record.Flakes[i]
		if alike := flake.Profile.HasMessage(q.fresh.Fresh); !alike && !q.isUnrecorded(flake) {
			continue
		}
		likeness := "The history has no output to compare"
		if ending := flake.Profile.OtherEnding(q.fresh.Fresh); ending != "" {
			q.say(NewWay, "It flakes, but here %s", ending)
			continue
		}
		if !q.isUnrecorded(flake) {
			if difference := flake.Profile.Difference(q.fresh.Fresh, q.record.profiles()...); difference != "" {
				if q.lacksMasks {
					difference = unquotedDifference
				}
				q.say(NewWay, "It flakes with “%s”, but here %s", flake.Title, difference)
				if flake.Separate >= q.minFlakes && flake.Profile.Contradiction(q.fresh.Fresh) != "" {
					q.wasRuledOut = true
				}
				continue
			}
			q.finding.Signature, q.finding.Title = flake.Key, flake.Title
			likeness = "It has failed this same way " + plain.Count(flake.Failures, "time") + " in total"
		}
		if q.flakesHere(flake, likeness) {
			return true
		}
	}
	return false
}

// isUnrecorded reports whether a flake was seen only on builders that record no output, so that any failure may be it.
func (q *question) isUnrecorded(flake *flakeRecord) bool {
	for builder := range flake.Statuses {
		if q.Builders[builder].HasOutput {
			return false
		}
	}
	return flake.Final
}

// varyingFlake finds a test that flakes here in many ways, and a failure that is made of what those printed.
func (q *question) varyingFlake() bool {
	separate, rare := 0, 0
	statuses := map[history.BuilderID]state.Status{}
	for _, flake := range q.record.Flakes {
		separate += flake.Separate
		for builder, status := range flake.Statuses {
			if known, seen := statuses[builder]; !seen || known == state.Fixed {
				statuses[builder] = status
			}
		}
		if flake.Separate < q.minFlakes || flake.Profile.MessageVaries && flake.Weak {
			rare += flake.Separate
		}
	}
	if q.wasRuledOut || separate <= q.minFlakes || rare == 0 || !q.fresh.IsMadeOf(q.record.profiles()) {
		return false
	}
	all := flakeRecord{Evidence: state.Evidence{Separate: separate}, Statuses: statuses}
	for _, flake := range q.record.Flakes {
		all.Failures, all.Branches = all.Failures+flake.Failures, append(all.Branches, flake.Branches...)
	}
	return q.flakesHere(&all, "Its errors vary, and this output is like the earlier ones")
}

// sharedFlake finds a failure that moves from test to test.
func (q *question) sharedFlake() bool {
	for _, shared := range q.shared {
		var builders []history.BuilderID
		tests := map[history.TestID]bool{}
		for builder, flaky := range shared.Tests {
			if q.isPeer(builder) {
				builders = append(builders, builder)
				for _, test := range flaky {
					tests[test] = true
				}
			}
		}
		alike := shared.Profile.HasMessage(q.fresh.Fresh)
		profiles := append(q.record.profiles(), &shared.Profile)
		switch {
		case q.wasRuledOut:
		case !alike || len(tests) < 2 || shared.Key != q.fresh.Signature.Key:
		case !q.mayHit(&shared):
		case shared.Profile.Difference(q.fresh.Fresh, profiles...) != "":
		case shared.Profile.Basis == history.BasisText && !q.fresh.IsMadeOf(profiles):
		case q.alike > 2*shared.MostAtOnce || q.fresh.failed > 1:
			q.say(NewWay, "Other tests flake with “%s”, but never so many or so often as here", shared.Title)
		default:
			q.finding.Signature, q.finding.Title, q.finding.Page = shared.Signature.Key, shared.Title, &shared.Page
			q.finding.Issue = cmp.Or(q.finding.Issue, shared.Issue)
			return q.say(KnownFlake, "The same failure has come and gone in other tests on %s", q.platformList(builders))
		}
	}
	return false
}

func (q *question) noFlake() {
	switch r := q.record; {
	case len(r.Flakes) == 1 && signature.IsUnrecorded(r.Flakes[0].Signature) && !r.Flakes[0].Final:
		q.say(NewWay, "When it has flaked, it has always passed on a retry. This time it did not")
	case len(r.Flakes) > 0 && q.fresh.Signature.Blank:
		q.say(NewWay, "It flakes, but this log has too little output to compare. Run the tests with verbose output")
	case len(r.Flakes) > 0:
		q.say(NewWay, "It flakes with “%s”, but has never flaked like this", r.Flakes[0].Title)
	case r.Reported:
		q.say(NewWay, "An issue reports it as flaky, but the history shows no such flake")
	case r.Failures > 0:
		q.say(NotOnRecord, "It has not flaked in %s, and is not broken here. It last failed on %s",
			plain.Count(r.Runs, "run"), r.LastFailure)
	case r.Runs > 0:
		q.say(NotOnRecord, "It has never failed in %s", plain.Count(r.Runs, "run"))
	default:
		q.say(NotOnRecord, "The history has no test of this name")
	}
}

func (q *question) flakeOn(builders []history.BuilderID, status state.Status) *Flake {
	rate := q.record.rateOn(builders)
	low, high := rate.Interval()
	return &Flake{
		Platforms: q.platformNames(builders), Status: status.String(),
		Runs: rate.Runs, Flaky: rate.Flaky, Rate: rate.Value(), Low: low, High: high,
	}
}

func (r *testRecord) on(builder history.BuilderID) *testOnBuilder {
	if i := slices.IndexFunc(r.Builders, func(on testOnBuilder) bool { return on.Builder == builder }); i >= 0 {
		return &r.Builders[i]
	}
	return nil
}

func (r *testRecord) rateOn(builders []history.BuilderID) (rate stats.Rate) {
	for _, on := range r.Builders {
		if slices.Contains(builders, on.Builder) {
			rate = rate.Plus(on.Rate)
		}
	}
	return rate
}

func (r *testRecord) flakyBuilders() (builders []history.BuilderID) {
	for _, on := range r.Builders {
		if on.Rate.Flaky > 0 {
			builders = append(builders, on.Builder)
		}
	}
	return builders
}

// profiles are those of all that the test has printed.
func (r *testRecord) profiles() (all []*signature.Profile) {
	for i := range r.Flakes {
		all = append(all, &r.Flakes[i].Profile)
	}
	for i := range r.Others {
		all = append(all, &r.Others[i])
	}
	return all
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return plain.Count(n, "time")
}

// mayHit reports whether other tests' flake can excuse this test. A crash or a machine fault can hit any test. But a
// timeout or an exception says little about its cause, so the test must have flaked with it before.
func (q *question) mayHit(shared *sharedFlake) bool {
	isInSharedCode := shared.Profile.Basis == history.BasisCode && !shared.Weak
	return shared.OfMachine || isInSharedCode || slices.ContainsFunc(q.record.Flakes, func(own flakeRecord) bool {
		return own.Profile.HasMessage(q.fresh.Fresh)
	})
}
