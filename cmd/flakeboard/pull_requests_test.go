package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

const cartError = "ConnectionResetError: the peer closed the cart socket"

// pullFarm is the history of the test "cart" in a project that mostly builds pull requests. Builds are three hours apart.
type pullFarm struct {
	rows   strings.Builder
	builds int
}

// add makes a build. change is 0 for the main line. Each attempt is "pass", "skip", or the output of a failure.
func (f *pullFarm) add(change int, attempts ...string) {
	f.addOn("linux", change, attempts...)
	f.builds++
}

// addOn gives a builder the newest build's revision.
func (f *pullFarm) addOn(builder string, change int, attempts ...string) {
	start := plantedTime(0).Add(time.Duration(3*f.builds) * time.Hour)
	for i, result := range attempts {
		if result != "pass" && result != "skip" {
			result = "fail," + result
		} else {
			result += ","
		}
		for _, test := range []string{"cart," + result, "other,pass,"} {
			fmt.Fprintf(&f.rows, "%s,%d,%d,%s,abc%04d,main,%s,%s\n", builder, f.builds, i+1, start.Add(time.Duration(i)*time.Minute).Format(time.RFC3339),
				f.builds, strings.TrimPrefix(fmt.Sprint(change), "0"), test)
		}
	}
}

// addChanges makes n builds of different changes. In every nth of them, the test fails and then passes in a rerun.
func (f *pullFarm) addChanges(n, flakeEvery int) {
	for i := range n {
		if flakeEvery > 0 && i%flakeEvery == flakeEvery-2 {
			f.add(1000+f.builds, cartError, "pass")
		} else {
			f.add(1000+f.builds, "pass")
		}
	}
}

// answers returns the number of flaky failures, the test's status, and whether check excuses the test's error.
func (f *pullFarm) answers(t *testing.T) string {
	t.Helper()
	site := newTestSite(t, filesSite)
	site.write("results/history.csv", "builder,build,attempt,time,revision,branch,change,test,status,output\n"+f.rows.String())
	site.want(0, "collect")
	site.write("fresh.xml", "<testsuite><testcase name='cart'><failure>"+cartError+"</failure></testcase><testcase name='other'/></testsuite>")
	return fmt.Sprintf("%d flaky, %v, excused %t", len(where(site.table("failures"), "verdict", "flaky")),
		valuesOf(site.table("tests"), "status"), site.run("check", "fresh.xml", "--builder", "linux").code == exitDone)
}

func TestPullRequestsGiveOnlyTheEvidenceThatTheyHave(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fill func(*pullFarm)
		want string
	}{
		"changes break the test, and the next push mends it": {func(f *pullFarm) {
			for change := range 6 {
				f.addChanges(20, 0)
				f.add(change+1, cartError, cartError)
				f.add(change+1, "pass")
			}
		}, "0 flaky, [], excused false"},
		"changes make similar mistakes": {func(f *pullFarm) {
			for change, name := range strings.Fields("lines tax coupon owner address currency") {
				f.addChanges(20, 0)
				f.add(change+1, "AttributeError: 'Cart' object has no attribute '"+name+"'")
			}
			f.addChanges(20, 0)
		}, "0 flaky, [], excused false"},
		"a nightly build and several changes see two short breaks": {func(f *pullFarm) {
			for day := range 40 {
				result := map[bool]string{true: cartError, false: "pass"}[day == 20 || day == 30]
				for build := range 8 {
					f.add(map[bool]int{true: 0, false: 1000 + f.builds}[build == 4], result)
				}
			}
		}, "0 flaky, [], excused false"},
		"a flake in many changes": {func(f *pullFarm) { f.addChanges(200, 10) }, "20 flaky, [steady], excused true"},
		"the flaky test then fails in every change": {func(f *pullFarm) {
			f.addChanges(200, 10)
			for change := range 5 {
				f.add(change+1, cartError)
			}
		}, "20 flaky, [steady], excused false"},
		"the flaky test then needs a rerun in every change": {func(f *pullFarm) {
			f.addChanges(200, 10)
			for change := range 5 {
				f.add(change+1, cartError, "pass")
			}
		}, "25 flaky, [worse], excused false"},
		"one change passes again and again": {func(f *pullFarm) {
			f.addChanges(200, 5)
			for range 60 {
				f.add(1, "pass")
			}
		}, "40 flaky, [steady], excused true"},
		"one change skips the test": {func(f *pullFarm) {
			f.addChanges(200, 10)
			for range 6 {
				f.add(1, "skip")
			}
		}, "20 flaky, [steady], excused true"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var farm pullFarm
			c.fill(&farm)
			if got := farm.answers(t); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestAFrequentFlakeOnSeveralBuildersIsFoundWithoutReruns(t *testing.T) {
	t.Parallel()
	var farm pullFarm
	random := rand.New(rand.NewPCG(1, 1))
	for ; farm.builds < 300; farm.builds++ {
		for _, builder := range []string{"linux", "windows", "macos", "freebsd"} {
			farm.addOn(builder, 1+farm.builds/2, map[bool]string{true: cartError, false: "pass"}[random.IntN(5) == 0])
		}
	}
	if got := farm.answers(t); !strings.HasSuffix(got, "[steady], excused true") {
		t.Errorf("got %s", got)
	}
}
