// Package sample simulates the build farm of Kiln, a compiler that does not exist.
//
// The farm is a pure function of its Options, and its dates are fixed. It is
// served through Buildbot's REST API, for the demo site and the benchmarks, and
// it knows the cause of each failure, so that verdicts can be measured against it.
// Only the schedule is held in memory: results and logs are made when asked for.
package sample

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"
)

// URL is where the farm's Buildbot would be.
const URL = "https://ci.example.org/buildbot/"

const (
	hour = int64(time.Hour / time.Second)
	day  = 24 * hour
)

// Now is the farm's present: a Wednesday afternoon, so that the last week is still in progress.
func Now() time.Time { return time.Date(2026, time.September, 16, 15, 0, 0, 0, time.UTC) }

// daysAgo is a moment of the scenario, in Unix seconds.
func daysAgo(days float64) int64 { return Now().Unix() - int64(days*float64(day)) }

// Options size a farm. Builders, Tests and Days must be positive; the others have defaults.
type Options struct {
	Builders, Tests, Days int
	Seed                  int64

	// BuildsPerDay is the mean over the builders.
	BuildsPerDay float64
	// Flakes and Regressions count those in the background, beside the scenario's.
	Flakes, Regressions int
	// OutageShare is the share of builds that a background outage hits.
	OutageShare float64
	// OutputBytes is the least that a failure prints.
	OutputBytes int
}

// Farm is a simulated farm. It is safe for concurrent use.
type Farm struct {
	options Options
	start   int64
	// commits holds the time of each commit. A commit is known by its index.
	commits  []int64
	tests    *testList
	builders []*builder
	// builds are in order of start. The API's id of a build is its index plus one.
	builds []build
	// regressionsByDay holds, for each day, the regressions that a commit of that day may have.
	regressionsByDay [][]*fault
	scenario         []*fault
	// faults counts those planted.
	faults uint64
}

// New makes the farm that the options describe.
func New(options Options) *Farm {
	options.BuildsPerDay = cmp.Or(options.BuildsPerDay, 7)
	options.Flakes = cmp.Or(options.Flakes, min(options.Tests, options.Builders*options.Days)/50)
	options.Regressions = cmp.Or(options.Regressions, options.Days/2)
	options.OutageShare = cmp.Or(options.OutageShare, 0.001)

	f := &Farm{options: options, start: Now().Truncate(24*time.Hour).Unix() - int64(options.Days)*day}
	f.regressionsByDay = make([][]*fault, options.Days+1)
	f.makeCommits()
	f.freezeCommits()
	renamed := f.commitAt(daysAgo(renamedDays))
	f.tests = newTestList(options.Tests, len(f.commits), renamed, float64(options.Days)/365, f.random(forTests, 0))
	f.makeBuilders()
	f.schedule()
	// The scenario comes first, so that it gets the same random draws whatever the size of the background.
	f.addScenario()
	f.addBackground()
	f.rebuildAfterFlake(f.builders[fortranOnArm], daysAgo(rebuildDays))
	return f
}

// purpose keeps the random streams apart, so that drawing more from one leaves the others as they were.
type purpose uint64

const (
	forCommits purpose = iota
	forTests
	forSkips
	forSchedule
	forCompileFailures
	forFlakes
	forRegressions
	forOutage
	forChange
	forOutput
	forRevision
	forFaults
	forRuns
	forSubjects
	forLoad
	forSeconds
	forReruns
)

func (f *Farm) key(p purpose, n uint64) uint64 {
	return mix(mix(mix(uint64(f.options.Seed))+uint64(p)) + n)
}

func (f *Farm) random(p purpose, n int) *rand.Rand {
	return rand.New(rand.NewPCG(f.key(p, uint64(n)), 0))
}

// mix is the finaliser of SplitMix64. It gives a draw for any key without a generator's state.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func chance(key uint64) float64 { return float64(mix(key)>>11) / (1 << 53) }

func pick[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }

// spread draws between two bounds, evenly over their orders of magnitude.
func spread(r *rand.Rand, low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }
