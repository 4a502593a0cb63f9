package sample

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"
)

// suite is one of Kiln's lit suites.
type suite struct {
	name, tool, extension string
	folders               []string
}

var suites = []suite{
	{"Fortran", "kiln-fc", ".f90", []string{"Lower", "Lower/OpenMP", "Parser", "Semantics", "Driver"}},
	{"Optimizer", "kiln-opt", ".ir",
		[]string{"Transforms/Inline", "Transforms/Loops", "Transforms/Vectorize", "Analysis"}},
	{"Backend", "kiln-cg", ".ir", []string{"Select", "RegAlloc", "Schedule", "DebugInfo"}},
	{"Linker", "kiln-ld", ".s", []string{"ELF", "COFF", "MachO", "LTO"}},
	{"Debugger", "kiln-db", ".test", []string{"Breakpoints", "Threads", "Expressions", "Remote"}},
	{"Runtime", "kiln-run", ".cpp", []string{"Threads", "IO", "Memory", "Signals"}},
}

var (
	topics = strings.Fields(`alias array atomic bounds branch call cast closure common constant cycle derived entry
		frame global implicit label layout loop module offset pointer range record section select shift stack string
		symbol`)
	aspects = strings.Fields(`align basic chain cleanup empty errors fold hoist large merge mixed nested order overflow
		reuse scope split tail undef weak`)
)

type test struct {
	suite *suite
	// name is as lit prints it: "Suite :: path".
	name string
}

func (t test) path() string { return t.name[len(t.suite.name)+len(" :: "):] }

// source is the test's file within the repository.
func (t test) source() string { return strings.ToLower(t.suite.name) + "/test/" + t.path() }

// testList holds every test there ever was. A test is known by its index, and the scenario's come first.
type testList struct {
	all []test
	// turnover lists, for each commit, the tests that it adds or removes.
	turnover [][]uint
	// checkpoints hold the tests in the tree before every checkpointGap-th commit.
	checkpoints []*bitset.BitSet
}

const (
	checkpointGap = 128
	// These are the shares of the tests that come and go in a year.
	yearlyAdded, yearlyRemoved = 0.08, 0.04
)

func newTestList(size, commits, renamedAt int, years float64, r *rand.Rand) *testList {
	c := &testList{turnover: make([][]uint, commits)}
	for _, name := range scenarioTests[:min(size, len(scenarioTests))] {
		at := slices.IndexFunc(suites, func(s suite) bool { return strings.HasPrefix(name, s.name) })
		c.all = append(c.all, test{&suites[at], name})
	}
	c.addNames(size, r)

	present := bitset.New(uint(size)).SetAll()
	if uint(size) > newNameTest {
		present.Clear(newNameTest)
		c.turnover[renamedAt] = []uint{oldNameTest, newNameTest}
	}
	for id := uint(len(scenarioTests)); id < uint(size); id++ {
		if draw := r.Float64() / min(years, 4); draw < yearlyAdded+yearlyRemoved {
			present.SetTo(id, draw >= yearlyAdded)
			commit := r.IntN(commits)
			c.turnover[commit] = append(c.turnover[commit], id)
		}
	}
	for commit, changed := range c.turnover {
		if commit%checkpointGap == 0 {
			c.checkpoints = append(c.checkpoints, present.Clone())
		}
		for _, id := range changed {
			present.Flip(id)
		}
	}
	return c
}

func (c *testList) addNames(size int, r *rand.Rand) {
	uses := map[string]int{}
	for len(c.all) < size {
		s := &suites[r.IntN(len(suites))]
		stem := fmt.Sprintf("%s :: %s/%s-%s", s.name, pick(r, s.folders), pick(r, topics), pick(r, aspects))
		if uses[stem]++; uses[stem] > 1 {
			stem = fmt.Sprintf("%s-%d", stem, uses[stem])
		}
		c.all = append(c.all, test{s, stem + s.extension})
	}
}

// at returns a new set of the tests in the tree at a commit.
func (c *testList) at(commit int) *bitset.BitSet {
	present := c.checkpoints[commit/checkpointGap].Clone()
	for _, changed := range c.turnover[commit-commit%checkpointGap : commit+1] {
		for _, id := range changed {
			present.Flip(id)
		}
	}
	return present
}
