package testname

import "regexp"

// goName splits at the first possible place, because a subtest may have any name.
var goName = regexp.MustCompile(`^(?:([^\s:]*?)[. ])??((?:Test|Example|Fuzz|Benchmark)[\pL\pN_]*(?:/.*)?)$`)

// CutGoPackage splits "example.org/queue.TestPush/full" into its package, which may be empty, and its test. It reports
// whether the name has that shape.
func CutGoPackage(name string) (pkg, test string, ok bool) {
	match := goName.FindStringSubmatch(name)
	if match == nil {
		return "", name, false
	}
	return match[1], match[2], true
}
