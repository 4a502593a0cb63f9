package gate

func ctest() runner {
	return runner{
		isCommand: func(args []string) bool {
			// These modes also configure and build.
			return programName(args[0]) == "ctest" && !hasFlag(args, "build-and-test", "S", "SP", "script", "D", "dashboard")
		},
		narrow: func(c Command, tests []string) (Command, bool) {
			filter, ok := filterFor("ctest", tests)
			// -I selects by position, and the filter changes the positions.
			args, _ := cutFlag(c.Args, "R", "tests-regex", "I", "tests-information")
			c.Args = withFlags(withoutSwitches(args, "rerun-failed", "progress"), "-R", filter)
			return c, ok && !hasFlag(args, "U", "union")
		},
		onFailure: func(c Command) afterFailure { return stopsIf(hasFlag(c.Args, "stop-on-failure", "stop-time")) },
	}
}
