package buildbot

import (
	"slices"
	"testing"
	"time"

	"flakeboard/internal/history"
	fake "flakeboard/internal/source/buildbot/buildbottest"
	"flakeboard/internal/source/buildbot/fakemaster"
)

// stepsRead returns the name of each run that is read from a build of these steps.
func stepsRead(t *testing.T, steps []*fakemaster.Step) (names []string) {
	t.Helper()
	master := &fakemaster.Master{}
	master.Add("linux", &fakemaster.Build{Start: time.Now(), Result: history.ResultFailure, Steps: steps})
	runs, err := readFirstBuild(t, master.ServeHTTP)
	if err != nil {
		t.Fatal(err)
	}
	for _, run := range runs {
		names = append(names, run.Name)
	}
	return names
}

func TestAParentsCopyIsOneRunAndTwoStagesAreTwo(t *testing.T) {
	for _, tests := range []int{5, 500} {
		one, two := fake.Lit{
			Tests:   tests,
			Failed:  []int{2},
			Seconds: 10,
		}, fake.Lit{
			Suite:   "Other",
			Tests:   tests,
			Seconds: 20,
		}
		oneAgain := fake.Lit{Tests: tests, Failed: []int{2}, Seconds: 30}
		parent := func(output string, timesTell bool) *fakemaster.Step {
			step := fake.Shell("annotate", history.ResultFailure, output)
			step.IsParent = timesTell
			return step
		}
		for name, c := range map[string]struct {
			steps []*fakemaster.Step
			want  []string
		}{
			"parent": {[]*fakemaster.Step{parent(one.String()+two.String(), true), one.Step("a"),
				two.Step("b")}, []string{"a", "b"}},
			"parent, no times": {[]*fakemaster.Step{parent(one.String()+two.String(), false), one.Step("a"),
				two.Step("b")}, []string{"a", "b"}},
			"parent with more": {[]*fakemaster.Step{parent(one.String()+two.String(), true), two.Step("b")},
				[]string{"annotate", "b"}},
			"two stages": {[]*fakemaster.Step{one.Step("a"), oneAgain.Step("b")}, []string{"a", "b"}},
		} {
			if got := stepsRead(t, c.steps); !slices.Equal(got, c.want) {
				t.Errorf("%s, %d tests: the runs are in %q, want %q", name, tests, got, c.want)
			}
		}
	}
}
