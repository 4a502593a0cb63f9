package gate

import (
	"slices"
	"strings"
)

func cargo() runner {
	return runner{
		isCommand: func(args []string) bool {
			// A toolchain may come first, as in "cargo +nightly test".
			return programName(args[0]) == "cargo" && (len(args) > 1 && args[1] == "test" ||
				len(args) > 2 && strings.HasPrefix(args[1], "+") && args[2] == "test")
		},
		narrow: narrowCargo,
		onFailure: func(c Command) afterFailure {
			if !hasFlag(c.Args, "no-fail-fast") {
				// cargo does not start the other test programs after one has failed.
				return stopsByDefault
			}
			return stopsIf(hasFlag(c.Args, "fail-fast"))
		},
	}
}

func narrowCargo(c Command, tests []string) (Command, bool) {
	args, forHarness := cutAt(withoutSwitches(c.Args, "q", "quiet", "exact"), "--")
	if len(forHarness) == 0 {
		forHarness = []string{"--"}
	}
	// A log names a test "target.module::test", and a filter takes only "module::test".
	names := make([]string, len(tests))
	for i, test := range tests {
		names[i] = test[strings.IndexByte(test, '.')+1:]
	}
	// With --exact, a filter of the user's selects no more than it did.
	c.Args = slices.Concat(args, forHarness, []string{"--exact"}, names)
	// rustdoc splits its arguments at spaces, so no filter names a documentation test.
	return c, !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, " ") })
}
