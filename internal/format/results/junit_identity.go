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
	pending []placedTest
	first   map[testID]*junitPlace
	place   *junitPlace
	// shared holds the names that turned out to be those of several tests.
	shared bitset.BitSet
	// repeats counts the records of each name, for a writer that never repeats a test.
	repeats map[testID]int
}

type placedTest struct {
	test  testID
	place *junitPlace
}

// identify returns the test that the case at hand is a record of.
func (r *junitReader) identify(test testID, file []byte) testID {
	n, suite := &r.identities, r.suite()
	if n.place == nil || n.place.suite != suite.path || n.place.project != suite.project || n.place.file != string(file) {
		n.place = &junitPlace{suite.project, string(file), suite.path}
	}
	if !n.seen.Test(uint(test)) {
		n.seen.Set(uint(test))
		n.pending = append(n.pending, placedTest{test, n.place})
		return test
	}
	if n.first == nil {
		n.first, n.repeats = map[testID]*junitPlace{}, map[testID]int{}
	}
	for _, placed := range n.pending {
		n.first[placed.test] = placed.place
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
		n.repeats[test]++
		return r.id(fmt.Appendf(nil, "%s (%d)", r.name(test), n.repeats[test]+1))
	}
	return test
}

// qualify adds to a name what it does not yet say of the place.
func (p *junitPlace) qualify(name string) string {
	// The start of a path may be that of a workspace, which differs from build to build.
	folder, file := path.Split(strings.ReplaceAll(p.file, `\`, "/"))
	if folder != "" {
		file = path.Join(path.Base(folder), file)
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
