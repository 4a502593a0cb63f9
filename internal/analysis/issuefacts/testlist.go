package issuefacts

import (
	"slices"
	"strings"

	"flakeboard/internal/analysis/testname"
)

// testList holds each test once, in its fullest spelling.
type testList []Mention

func (l *testList) add(name, words string) {
	if len(*l) < maxMentions && !isShard(name) && !l.mergeSpelling(name) {
		*l = append(*l, Mention{Name: name, Quote: words})
	}
}

// mergeSpelling reports whether the list has a test already, and keeps the better name for it.
func (l *testList) mergeSpelling(name string) bool {
	stem := testname.Stem(name)
	for i := range *l {
		known := &(*l)[i]
		switch {
		case testname.Stem(known.Name) == stem && testname.Same(withoutSuite(known.Name), withoutSuite(name)):
			isOtherSuite := !testname.Same(known.Name, name) && !slices.Contains(known.Others, name)
			if isOtherSuite && len(known.Others) < maxMentions {
				known.Others = append(known.Others, name)
			} else if fullness(name) > fullness(known.Name) {
				known.Name = name
			}
		case testname.Holds(known.Name, name):
		case testname.Holds(name, known.Name):
			if testname.IsFile(name) && strings.Contains(name, " :: ") {
				known.Name = name
			}
		default:
			continue
		}
		return true
	}
	return false
}

func withoutSuite(name string) string {
	_, path, _ := testname.CutSuite(name)
	return path
}

// fullness ranks spellings: the runner's own name is best, and then the longest.
func fullness(name string) int {
	if strings.Contains(name, " :: ") {
		return 1000 + strings.Count(name, "/")
	}
	return len(name)
}
