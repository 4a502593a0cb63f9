package results

import (
	"fmt"
	"path"
	"strings"

	"github.com/bits-and-blooms/bitset"
)

// junitPlace is what tells apart tests of one name.
type junitPlace struct{ project, file, suite string }

// junitNames keeps such tests apart. Every other test keeps its plain name.
type junitNames struct {
	seen bitset.BitSet
	// Few reports repeat a name, so first is filled from pending only when one does.
	pending []placedTests
	first   map[testID]*junitPlace
	place   *junitPlace
	// shared holds the names that turned out to be those of several tests.
	shared bitset.BitSet
	// repeats counts the records of each name, for a writer that never repeats a test.
	repeats map[testID]int
}

// placedTests have consecutive ids, as most of a suite's do.
type placedTests struct {
	first, end testID
	place      *junitPlace
}

// identify returns the test that the case at hand is a record of.
func (r *junitReader) identify(test testID, file []byte) testID {
	n, suite := &r.identities, r.suite()
	if len(file) == 0 {
		file = []byte(suite.file)
	}
	if n.place == nil || n.place.suite != suite.path || n.place.project != suite.project || n.place.file != string(file) {
		n.place = &junitPlace{suite.project, string(file), suite.path}
	}
	if !n.seen.Test(uint(test)) {
		n.seen.Set(uint(test))
		if last := len(n.pending) - 1; last < 0 || n.pending[last].place != n.place || n.pending[last].end != test {
			n.pending = append(n.pending, placedTests{test, test, n.place})
		}
		n.pending[len(n.pending)-1].end++
		return test
	}
	if n.first == nil {
		n.first, n.repeats = map[testID]*junitPlace{}, map[testID]int{}
	}
	for _, placed := range n.pending {
		for test := placed.first; test < placed.end; test++ {
			n.first[test] = placed.place
		}
	}
	n.pending = n.pending[:0]
	first, here := n.first[test].qualify(r.name(test)), n.place.qualify(r.name(test))
	if first != here && !n.shared.Test(uint(test)) {
		// The first is renamed too, since the order of suites may change from run to run.
		n.shared.Set(uint(test))
		r.rename(test, r.id([]byte(first)))
	}
	if n.shared.Test(uint(test)) {
		test = r.id([]byte(here))
	}
	if suite.dialect == nodeDialect && first == here {
		return r.namesake(test)
	}
	return test
}

// namesake numbers one more test of the same name and place.
func (r *junitReader) namesake(test testID) testID {
	r.identities.repeats[test]++
	return r.id(fmt.Appendf(nil, "%s (%d)", r.name(test), r.identities.repeats[test]+1))
}

// separate is for the writers that have one record a test, in an order that changes. Of tests that nothing tells
// apart, those that fail get the lowest numbers: a broken one that moved between two names would look flaky.
func (r *junitReader) separate(test *junitCase) {
	hasRun := r.passed.Test(uint(test.id)) || r.failure(test.id) != nil
	if test.dialect != singleRecordDialect || !hasRun || test.skipped || test.isSetUp {
		return
	}
	if other := r.namesake(test.id); test.failed && r.failure(test.id) == nil {
		r.rename(test.id, other)
	} else {
		test.id = other
	}
}

// qualify adds to a name what it does not yet say of the place.
func (p *junitPlace) qualify(name string) string {
	file := strings.TrimPrefix(strings.ReplaceAll(p.file, `\`, "/"), "./")
	// The start of an absolute path is that of a workspace, which may differ from build to build.
	if path.IsAbs(file) || strings.Contains(file, ":/") {
		file = path.Join(path.Base(path.Dir(file)), path.Base(file))
	}
	var parts []string
	if p.project != "" {
		parts = append(parts, p.project)
	}
	for _, part := range []string{file, p.suite} {
		if part != "" && !strings.HasPrefix(name, part+".") {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return name
	}
	return name + " [" + strings.Join(parts, ", ") + "]"
}

// rename moves all that is recorded of a test to another.
func (r *run) rename(from, to testID) {
	if from == to {
		return
	}
	if failure := r.failure(from); failure != nil {
		failure.Test = r.name(to)
		r.failureOf[to] = r.failureOf[from]
		delete(r.failureOf, from)
	}
	for _, set := range []*bitset.BitSet{&r.passed, &r.failed, &r.skipped} {
		set.SetTo(uint(to), set.Test(uint(from))).Clear(uint(from))
	}
	r.durations.rename(r.name(from), r.name(to))
}
