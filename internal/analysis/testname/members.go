package testname

import "slices"

// Members finds the tests that a file, a class or a short name may mean. It is safe for concurrent use.
type Members struct {
	tests []string
	// byPart holds the positions of the tests that have a folder, file, class or case of some name.
	byPart map[string][]int32
}

// NewMembers indexes the names of tests as their runners report them. It keeps the slice.
func NewMembers(tests []string) *Members {
	m := &Members{tests: tests, byPart: map[string][]int32{}}
	for i, test := range tests {
		for _, part := range slices.Compact(slices.Sorted(slices.Values(parse(test).parts))) {
			m.byPart[part] = append(m.byPart[part], int32(i))
		}
	}
	return m
}

// Of returns, in rising order, the positions of the tests that a spelling fits or holds. For example, "test_cart.py",
// "TestCart" and "test_add" all return "tests/test_cart.py::TestCart::test_add".
func (m *Members) Of(spelling string) (found []int) {
	wanted := parse(spelling)
	if len(wanted.parts) == 0 {
		return nil
	}
	for _, i := range m.byPart[wanted.parts[len(wanted.parts)-1]] {
		if reported := parse(m.tests[i]); overlap(wanted, reported) > 0 || isWithin(reported, wanted) {
			found = append(found, int(i))
		}
	}
	return found
}

// isWithin reports whether outer names a file or a class that holds a test. A test that is a whole file has neither.
func isWithin(test, outer name) bool {
	for end := 1; end < len(test.parts) && test.suffix == ""; end++ {
		if overlap(outer, name{suite: test.suite, parts: test.parts[:end]}) > 0 {
			return true
		}
	}
	return false
}
