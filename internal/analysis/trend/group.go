package trend

import "flakeboard/internal/history"

// RunsOfGroup treats some tests as one, which runs when any of them does, and flakes only with the given failures.
func (f *Farm) RunsOfGroup(tests []history.TestID, flakes []int32) *TestRuns {
	r := f.RunsOf(tests[0])
	for _, test := range tests[1:] {
		other := f.RunsOf(test)
		r.ran.InPlaceUnion(other.ran)
		r.Runs.InPlaceUnion(other.Runs)
		r.TryRuns.InPlaceUnion(other.TryRuns)
	}
	r.Flaky.ClearAll()
	for _, i := range flakes {
		failure := &f.Snapshot.Failures[i]
		build := uint(failure.Build)
		r.retried.SetTo(build, failure.Retried && (r.retried.Test(build) || !r.Flaky.Test(build)))
		r.Flaky.Set(build)
	}
	r.TryFlaky = r.Flaky.Intersection(r.TryRuns)
	r.Flaky.InPlaceIntersection(r.Runs)
	return r
}
