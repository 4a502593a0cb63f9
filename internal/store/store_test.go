package store_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/history"
	"flakeboard/internal/store"
)

// monday is when build 0 starts. Each later number starts an hour later.
func monday() time.Time { return time.Date(2026, 9, 7, 0, 0, 0, 0, time.UTC) }

// fixture is a store in a temporary folder.
type fixture struct {
	t     testing.TB
	path  string
	names *history.Names
}

func newFixture(t testing.TB) *fixture {
	return &fixture{t: t, path: filepath.Join(t.TempDir(), "odd #1 100%?.db"), names: history.NewNames()}
}

// step reads results such as "a b !c ~d -e": two passes, a failure, a pass on retry and a skip.
func (f *fixture) step(origin string, coverage history.Coverage, results string) history.Step {
	step := history.Step{Origin: origin, Name: origin, Coverage: coverage, Passed: f.names.NewSet(), Skipped: f.names.NewSet()}
	for result := range strings.FieldsSeq(results) {
		step.Counts.Tests++
		failure := history.Failure{Test: result[1:], Output: "output of " + result[1:], Signature: history.Signature{Key: "key-" + result[1:], Version: 1}}
		switch result[0] {
		case '!':
			step.Counts.Failed++
			step.Failures = append(step.Failures, failure)
		case '~':
			step.Counts.Retried++
			failure.Retried = true
			step.Failures = append(step.Failures, failure)
		case '-':
			step.Counts.Skipped++
			step.Skipped.Add(result[1:])
		default:
			step.Passed.Add(result)
		}
	}
	if coverage == history.Assumed {
		step.Counts.Tests = 100
	}
	return step
}

func (f *fixture) named(results string) history.Step { return f.step("test", history.Named, results) }
func (f *fixture) assumed(results string) history.Step {
	return f.step("test", history.Assumed, results)
}

func build(builder string, number int, steps ...history.Step) *history.Build {
	return &history.Build{
		BuildKey: history.BuildKey{Builder: builder, Number: fmt.Sprint(number)},
		Start:    monday().Add(time.Duration(number) * time.Hour), Duration: time.Minute,
		URL: fmt.Sprintf("https://ci.example.org/%s/%d", builder, number), Steps: steps,
	}
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) write(changes func(*store.Writer)) {
	f.t.Helper()
	w, err := store.OpenWriter(f.t.Context(), f.path, false, func() {})
	f.check(err)
	changes(w)
	f.check(w.Close())
}

func (f *fixture) put(builds ...*history.Build) (changes []bool) {
	f.t.Helper()
	f.write(func(w *store.Writer) {
		for _, b := range builds {
			changed, err := w.Put(store.Entry{Source: "ci", Build: b})
			f.check(err)
			changes = append(changes, changed)
		}
	})
	return changes
}

func (f *fixture) read(filter store.Filter, look func(*store.Reader)) {
	f.t.Helper()
	r, err := store.Open(f.path, filter)
	f.check(err)
	look(r)
	f.check(r.Close())
}

func (f *fixture) snapshot() (s *history.Snapshot) {
	f.t.Helper()
	f.read(store.Filter{}, func(r *store.Reader) { s = r.Snapshot })
	return s
}

// strips draws each test over all builds: . for a pass, F for a failure, R for a
// pass on retry, _ for no run, and f for a failure that is no run.
func strips(s *history.Snapshot) map[string]string {
	drawn := map[string]string{}
	for id, name := range s.Tests {
		strip := []byte(strings.Repeat("_", len(s.Builds)))
		for build := range s.Runs(history.TestID(id)).EachSet() {
			strip[build] = '.'
		}
		first, end := s.FailuresOf(history.TestID(id))
		for _, failure := range s.Failures[first:end] {
			switch {
			case strip[failure.Build] == '_':
				strip[failure.Build] = 'f'
			case failure.Retried:
				strip[failure.Build] = 'R'
			default:
				strip[failure.Build] = 'F'
			}
		}
		drawn[name] = string(strip)
	}
	return drawn
}

func (f *fixture) wantStrips(want map[string]string) {
	f.t.Helper()
	if diff := cmp.Diff(want, strips(f.snapshot())); diff != "" {
		f.t.Errorf("runs differ (-want +got):\n%s", diff)
	}
}

func TestARunNeedsEvidence(t *testing.T) {
	f := newFixture(t)
	cancelled := build("linux", 3, f.named("a !b"))
	cancelled.Result = history.ResultCancelled
	f.put(
		build("linux", 1, f.named("a b -c")),
		build("linux", 2), // It did not compile.
		cancelled,
		build("linux", 4, f.step("test", history.Incomplete, "a !b")),
		build("linux", 5, f.step("test", history.Pruned, "")),
		build("linux", 6, f.named("~a !b c")),
		build("linux", 7, f.named("b c")),
	)
	f.wantStrips(map[string]string{"a": ".____R_", "b": "._ff_F.", "c": "_____.."})
}

func TestRunsAreTheSameInAnyOrderOfStoring(t *testing.T) {
	const builds = 80
	random := rand.New(rand.NewPCG(1, 2))
	tests := strings.Fields("a b c d e f")
	want := map[string]string{}
	results := make([]string, builds)
	for i := range results {
		if i > 0 && random.IntN(4) == 0 {
			results[i] = results[i-1]
		} else {
			for _, test := range tests {
				results[i] += []string{"", "-" + test, test, test}[random.IntN(4)] + " "
			}
		}
		// A build in which nothing ran would not count.
		results[i] += " always"
		for _, test := range append(tests, "always") {
			want[test] += map[bool]string{true: ".", false: "_"}[slices.Contains(strings.Fields(results[i]), test)]
		}
	}
	oldestFirst := slices.Sorted(slices.Values(random.Perm(builds)))
	newestFirst := slices.Clone(oldestFirst)
	slices.Reverse(newestFirst)
	for _, order := range [][]int{oldestFirst, newestFirst, random.Perm(builds)} {
		f := newFixture(t)
		var all []*history.Build
		for _, i := range order {
			all = append(all, build(fmt.Sprint("linux", i/50), i, f.named(results[i])))
		}
		f.put(all...)
		f.wantStrips(want)
	}
}

func TestAssumedPassesFollowTheBuildersLatestRoster(t *testing.T) {
	f := newFixture(t)
	f.put(
		build("clang", 1, f.assumed("")),
		build("clang", 2, f.named("old both")),
		build("clang", 3, f.assumed("!both")),
		build("clang", 4, f.assumed("!new")),
		build("clang", 5, f.assumed("-old")),
		build("clang", 6, f.named("new both")),
		build("clang", 7, f.assumed("")),
		build("flang", 1, f.named("fortran")),
		build("quiet", 1, f.assumed("")),
	)
	f.wantStrips(map[string]string{"old": "....____.", "both": "..F...._.", "new": "___F..._.", "fortran": "_______.."})
}

func TestALogThatNamesMostPassesLendsNoneToOtherProjects(t *testing.T) {
	f := newFixture(t)
	f.put(
		build("clang", 1, f.assumed("sema")),
		build("clang", 2, f.assumed("sema !Unit.Case")),
		build("clang", 3, f.assumed("")),
		build("flang", 1, f.assumed("fortran")),
	)
	f.wantStrips(map[string]string{"sema": "..._", "Unit.Case": ".F._", "fortran": "___."})
}

func TestASecondStageIsNoRetryButALaterAttemptIs(t *testing.T) {
	f := newFixture(t)
	again := func(results string) history.Step {
		step := f.step("again", history.Named, results)
		step.Attempt = 2
		return step
	}
	f.put(
		build("linux", 1, f.step("stage1", history.Named, "!a ~b c"), f.step("stage2", history.Named, "a !b c")),
		build("linux", 2, f.named("!a !b !c")),
		build("linux", 3, again("a")),
	)
	f.put(build("linux", 2, again("a !b")), build("linux", 3, f.named("!a b")))
	f.wantStrips(map[string]string{"a": "FRR", "b": "FF.", "c": ".F_"})

	var counts []history.Counts
	for _, b := range f.snapshot().Builds {
		counts = append(counts, b.Counts)
	}
	if diff := cmp.Diff([]history.Counts{{Tests: 3, Failed: 2}, {Tests: 3, Failed: 2, Retried: 1}, {Tests: 2, Retried: 1}}, counts); diff != "" {
		t.Errorf("counts differ (-want +got):\n%s", diff)
	}
}

func TestAShardIsReplacedAloneAndAnUnchangedOneAddsNothing(t *testing.T) {
	f := newFixture(t)
	first := build("linux", 1, f.step("1.xml", history.Named, "!a"), f.step("2.xml", history.Named, "!b"))
	f.put(first, build("linux", 2, f.step("1.xml", history.Named, "a c")))
	changes := f.put(first, build("linux", 1, f.step("1.xml", history.Named, "a")), build("linux", 3))
	if diff := cmp.Diff([]bool{false, true, true}, changes); diff != "" {
		t.Errorf("what changed differs (-want +got):\n%s", diff)
	}
	f.wantStrips(map[string]string{"a": ".._", "b": "F__", "c": "_._"})

	f.write(func(w *store.Writer) { f.check(w.Retract("ci", "", first.BuildKey, []string{"1.xml", "2.xml"})) })
	f.wantStrips(map[string]string{"a": "._", "c": "._"})
}

func TestABuildNumberMayComeAgainAfterAReset(t *testing.T) {
	f := newFixture(t)
	after := build("linux", 1, f.named("a"))
	after.Start = after.Start.AddDate(0, 1, 0)
	after.Epoch = after.Start.Unix()
	f.put(after, build("linux", 1, f.named("!a")), build("linux", 2, f.named("~a")))
	f.wantStrips(map[string]string{"a": "FR."})
	if url := f.snapshot().Builds[1].URL(); url != "https://ci.example.org/linux/2" {
		t.Errorf("URL is %q", url)
	}
}

func TestABuildWhoseTestsComeAndGoCostsWellUnderAKilobyte(t *testing.T) {
	const tests, builds = 20_000, 500
	f := newFixture(t)
	step := f.named("")
	for i := range tests {
		step.Passed.Add(fmt.Sprint("test", i))
	}
	step.Counts.Tests = tests
	size := func() int64 {
		info, err := os.Stat(f.path)
		f.check(err)
		return info.Size()
	}
	f.put(build("linux", 0, step))
	before := size()
	f.write(func(w *store.Writer) {
		for n := 1; n <= builds; n++ {
			for i := range 3 {
				step.Passed.Bits.Flip(uint(n*7919+i*104729) % tests)
			}
			_, err := w.Put(store.Entry{Source: "ci", Build: build("linux", n, step)})
			f.check(err)
		}
	})
	if each := (size() - before) / builds; each > 400 {
		t.Errorf("a build costs %d bytes", each)
	}
}

func outputs(f *fixture, filter store.Filter, test string) (found []string) {
	f.read(filter, func(r *store.Reader) { found = f.outputsIn(r, test) })
	return found
}

func (f *fixture) outputsIn(r *store.Reader, test string) (found []string) {
	id, _ := r.Snapshot.FindTest(test)
	f.check(r.EachOutput(id, func(history.BuildID, history.VariantID) bool { return true },
		func(build history.BuildID, output string) {
			found = append(found, r.Snapshot.Builds[build].Number+": "+output)
		}))
	return found
}

func TestDurationsOutliveAStepThatIsAddedLater(t *testing.T) {
	f := newFixture(t)
	timed := f.step("shard2", history.Named, "a !b")
	timed.Durations = []history.TestDuration{{Test: "a", Duration: 1500 * time.Millisecond}, {Test: "b", Duration: time.Hour}}
	f.put(build("linux", 1, timed), build("linux", 1, f.step("shard1", history.Named, "c")))
	var got []string
	f.read(store.Filter{}, func(r *store.Reader) {
		f.check(r.EachDuration(func(test history.TestID, _ history.BuildID, d time.Duration) {
			got = append(got, fmt.Sprint(r.Snapshot.Tests[test], " ", d))
		}))
	})
	if want := []string{"a 1.5s", "b 1h0m0s"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOldOutputIsDroppedAndItsFailuresStay(t *testing.T) {
	const october = 30 * 24
	f := newFixture(t)
	f.put(build("linux", october+1, f.named("!a b")), build("linux", october, f.named("!a b")), build("linux", 1, f.named("!a !b")))
	if diff := cmp.Diff([]string{"721: output of a", "1: output of a"}, outputs(f, store.Filter{}, "a")); diff != "" {
		t.Errorf("each day's last outputs differ (-want +got):\n%s", diff)
	}
	f.write(func(w *store.Writer) {
		dropped, err := w.DropOldOutput(7*24*time.Hour, nil)
		if f.check(err); dropped != 2 {
			t.Errorf("dropped %d outputs, want 2", dropped)
		}
	})
	if found := outputs(f, store.Filter{}, "b"); found != nil {
		t.Errorf("old output stayed: %q", found)
	}
	f.wantStrips(map[string]string{"a": "FFF", "b": "F.."})
}

func TestAnOpenReaderKeepsNoCollectionWaiting(t *testing.T) {
	f := newFixture(t)
	f.put(build("linux", 1, f.named("!a")))
	f.read(store.Filter{}, func(r *store.Reader) {
		f.put(build("linux", 25, f.named("!a b")))
		if excerpts := f.outputsIn(r, "a"); len(r.Snapshot.Builds) != 1 || len(excerpts) != 1 {
			t.Errorf("the reader has %d builds and %d outputs, want one of each", len(r.Snapshot.Builds), len(excerpts))
		}
	})
	f.wantStrips(map[string]string{"a": "FF", "b": "_."})
}

func TestSimulatedAndRealBuildsNeverShareAStore(t *testing.T) {
	f := newFixture(t)
	f.put(build("linux", 1))
	if _, err := store.OpenWriter(t.Context(), f.path, true, func() {}); err == nil || !strings.Contains(err.Error(), "holds real builds") {
		t.Errorf("error is %v", err)
	}
}
