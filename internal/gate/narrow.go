package gate

import (
	"path/filepath"
	"slices"
	"strings"

	"flakeboard/internal/report/runfilter"
)

// runner is a test runner whose command line can be narrowed to some tests.
type runner struct {
	// isCommand reports whether a command line starts this runner directly.
	isCommand func(args []string) bool
	// narrow returns false if the runner cannot select these tests.
	narrow    func(c Command, tests []string) (Command, bool)
	onFailure func(c Command) afterFailure
}

// afterFailure is what a command does with the remaining tests once a test has failed.
type afterFailure int

const (
	goesOn afterFailure = iota
	// toldToStop is the effect of a flag such as -failfast.
	toldToStop
	stopsByDefault
)

func stopsIf(isTold bool) afterFailure {
	if isTold {
		return toldToStop
	}
	return goesOn
}

func (c Command) runner() (runner, bool) {
	for _, r := range []runner{goTest(), pytest(), lit(), ctest(), cargo(), googleTest()} {
		if r.isCommand(c.Args) {
			return r, true
		}
	}
	return runner{}, false
}

// Narrow returns a command that runs only the given tests, names each pass, and uses no cached result.
// The tests are named as in the runner's log or report. If the command cannot be narrowed, as with `make check` or
// a shell line, Narrow returns it unchanged and false.
func (c Command) Narrow(tests []string) (Command, bool) {
	if r, ok := c.runner(); ok && len(tests) > 0 {
		if narrowed, ok := r.narrow(c, tests); ok {
			return narrowed, true
		}
	}
	return c, false
}

// filterFor returns a runner's filter for just these tests, and false if the filter might miss one.
func filterFor(format string, tests []string) (string, bool) {
	runners := runfilter.Runners()
	r := runners[slices.IndexFunc(runners, func(r runfilter.Runner) bool { return r.Format == format })]
	filter, warnings := r.Filter(runfilter.Request{Listed: tests, Only: true})
	return filter, len(warnings) == 0
}

// pythonTool returns the tool that a command starts: "lit" for "lit", "python3 lit.py" or "python -m lit".
func pythonTool(args []string) string {
	name := programName(args[0])
	if strings.HasPrefix(name, "python") || strings.HasPrefix(name, "pypy") || name == "py" {
		rest := args[1:]
		for len(rest) > 0 && slices.Contains([]string{"-u", "-B", "-3", "-m"}, rest[0]) {
			rest = rest[1:]
		}
		if len(rest) > 0 {
			name = filepath.Base(rest[0])
		}
	}
	return strings.TrimSuffix(name, ".py")
}
