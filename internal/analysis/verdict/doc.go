// Package verdict tells flakes from regressions and outages. Classify is a pure function of a history.Snapshot.
// docs/method.md explains the method to users.
//
// # Steps
//
//  1. Put the builds of each branch in commit order (order.go).
//  2. Set outages and faults of the machine aside (isolated.go, outage.go, machine.go).
//  3. Split each test's other failures into streaks, the consecutive failures on one builder, and join the
//     streaks that one regression could explain into episodes (episode.go, grouping.go).
//  4. Group a test's episodes by signature, and gather the evidence on each group (evidence.go).
//  5. For each group, weigh "a flake" against "only regressions" (posterior.go). The priors are learned from
//     the whole history by expectation maximisation (model.go, priors.go, counts.go).
//  6. Turn the probabilities into verdicts, with guards against calling a regression flaky (decide.go,
//     long_streak.go, certain.go).
//  7. Give one verdict to a streak, and to one error in many tests of a build (reconcile.go).
//  8. Judge the failures in try builds (unlanded.go).
//
// The tuned numbers are in params.go, each with its reason. Numerical limits stay beside their arithmetic.
//
// # Terms
//
// A place is a set of builders: all of them, one os, one arch, one platform or a single builder. Its scope says which.
// A lone failure is an episode of one failure that has a pass before it. Stickiness is a flake's extra chance of
// failing again straight after a failure.
//
// # Likelihood
//
// Both sides are relative to a history in which the test always passed. For a group with the episodes e:
//
//	only regressions:  ∏ (R(e) + V(e))
//	a flake:           Σ prior(h) · P(passes | h) · ∏ (F(e | h) + R(e))
//
// The sum is over hypotheses h. Each is a place, a rate r and a stickiness s. Even if the test has a flake, any one
// episode may be a regression, hence F + R. For an episode of n failures in k streaks:
//
//	P(passes | h) = (1 − r)^(passes in the place), allowing for a late start or an early end
//	S(e | r)      = (r · (1 − s))^k · (s + (1 − s) · r)^(n − k)
//	F(e | h)      = S(e | r) + V(e)
//	V(e)          = (rate of the test's other lone failures on that builder) · P(a new output), if e is a lone failure
//	R(e)          = (soloShare · N(e) + shared(e) · size(e)) · P(this test) · P(this signature) + reland(e)
//
// N(e) is the expected number of regressions, in any test, that would leave exactly the failures and passes of e
// (regression_fit.go). shared(e) is the probability that a regression left the same failures in other tests, and
// size(e) is the number of those tests. reland(e) is the chance that the commit behind the group's previous episode
// was reverted and landed again.
//
// An episode's probability of being flaky is the posterior mean of F / (F + R), or of V / (V + R) without a flake.
package verdict
