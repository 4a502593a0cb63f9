package buildbot

import (
	"slices"
	"testing"
	"time"

	fake "flakeboard/internal/source/buildbot/buildbottest"
)

// stepsRead returns the name of each run that is read from a build of these steps.
func stepsRead(t *testing.T, steps []*fake.Step) (names []string) {
	t.Helper()
	master := &fake.Master{}
	master.Add("linux", &fake.Build{Start: time.Now(), Result: fake.Failure, Steps: steps})
	runs, err := readFirstBuild(t, connect(t, master.ServeHTTP))
	if err != nil {
		t.Fatal(err)
	}
	for _, run := range runs {
		names = append(names, run.Name)
	}
	return names
}

func TestAnEchoIsOneRunAndTwoStagesAreTwo(t *testing.T) {
	for _, tests := range []int{5, 500} {
		one, two := fake.Lit{Tests: tests, Failed: []int{2}, Seconds: 10}, fake.Lit{Suite: "Other", Tests: tests, Seconds: 20}
		oneAgain := fake.Lit{Tests: tests, Failed: []int{2}, Seconds: 30}
		parent := func(output string, timesTell bool) *fake.Step {
			step := fake.Shell("annotate", fake.Failure, output)
			step.IsParent = timesTell
			return step
		}
		for name, c := range map[string]struct {
			steps []*fake.Step
			want  []string
		}{
			"parent":           {[]*fake.Step{parent(one.String()+two.String(), true), one.Step("a"), two.Step("b")}, []string{"a", "b"}},
			"parent, no times": {[]*fake.Step{parent(one.String()+two.String(), false), one.Step("a"), two.Step("b")}, []string{"a", "b"}},
			"parent with more": {[]*fake.Step{parent(one.String()+two.String(), true), two.Step("b")}, []string{"annotate", "b"}},
			"two stages":       {[]*fake.Step{one.Step("a"), oneAgain.Step("b")}, []string{"a", "b"}},
		} {
			if got := stepsRead(t, c.steps); !slices.Equal(got, c.want) {
				t.Errorf("%s, %d tests: the runs are in %q, want %q", name, tests, got, c.want)
			}
		}
	}
}
