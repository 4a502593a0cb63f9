package gate

import (
	"os"
	"os/exec"
	"slices"
	"strings"

	"flakeboard/internal/analysis/testname"
)

func goTest() runner {
	return runner{
		isCommand: func(args []string) bool { return len(args) > 1 && programName(args[0]) == "go" && args[1] == "test" },
		narrow:    narrowGo,
		onFailure: func(c Command) afterFailure {
			return stopsIf(hasFlag(slices.Concat(c.goFlags(), c.Args), "failfast", "test.failfast"))
		},
	}
}

// goFlags returns GOFLAGS, which `go env -w` may have set outside the environment.
func (c Command) goFlags() []string {
	if flags := c.getenv("GOFLAGS"); flags != "" {
		return strings.Fields(flags)
	}
	program := "go"
	if programName(c.Args[0]) == "go" {
		program = c.Args[0]
	}
	query := exec.Command(program, "env", "GOFLAGS")
	query.Env = append(os.Environ(), c.Env...)
	flags, _ := query.Output() // Without Go on this machine, there are no flags to keep.
	return strings.Fields(string(flags))
}

// goProofFlags returns the flags that go test needs, beside the given ones, to name its passes and to skip its cache.
// The user's own -count stays, since a test may fail only on its second run.
func goProofFlags(given []string) (flags []string) {
	if !hasFlag(given, "count", "test.count") {
		flags = append(flags, "-count=1")
	}
	if !hasFlag(given, "json") {
		flags = append(flags, "-v")
	}
	return flags
}

// withGoProof makes every go test that a script starts name its passes and skip its cache.
func (c Command) withGoProof() Command {
	flags := c.goFlags()
	return c.withEnv("GOFLAGS=" + strings.Join(slices.Concat(flags, goProofFlags(flags)), " "))
}

func narrowGo(c Command, tests []string) (Command, bool) {
	args, forBinary := cutAt(c.Args[2:], "-args", "--args", "--")
	args, userFilter := cutFlag(args, "run", "test.run")
	// A rerun of a few tests must not overwrite the coverage of all of them.
	args, _ = cutFlag(args, "coverprofile")
	if strings.Contains(userFilter, "/") {
		// A parent in the filter would also run the subtests that the user left out.
		tests = withoutParents(tests)
	}
	filter, ok := filterFor("go", tests)
	proof := goProofFlags(slices.Concat(c.goFlags(), args))
	c.Args = slices.Concat(c.Args[:2], withGoPackages(args, tests), []string{"-run=" + filter}, proof, forBinary)
	return c, ok && !hasFlag(args, "fuzz")
}

func withoutParents(tests []string) []string {
	return slices.DeleteFunc(slices.Clone(tests), func(parent string) bool {
		return slices.ContainsFunc(tests, func(test string) bool { return strings.HasPrefix(test, parent+"/") })
	})
}

// withGoPackages replaces a list of packages, such as ./..., with the packages of the tests.
// It keeps the list if a test has no package, or if the command names files.
func withGoPackages(args, tests []string) []string {
	var packages []string
	for _, test := range tests {
		name, _, _ := testname.CutGoPackage(test)
		if name == "" || name == "command-line-arguments" || strings.HasPrefix(name, "_") {
			return args
		}
		packages = append(packages, name)
	}
	slices.Sort(packages)
	start := 0
	for start < len(args) && flagName(args[start]) != "" {
		if goFlagTakesValue(args[start]) {
			start++
		}
		start++
	}
	end := start
	for end < len(args) && flagName(args[end]) == "" {
		end++
	}
	if start == end {
		return args
	}
	return slices.Concat(args[:start], slices.Compact(packages), args[end:])
}

// goFlagTakesValue reports whether the next argument is the flag's value.
func goFlagTakesValue(arg string) bool {
	const switches = "a artifacts asan benchmem buildvcs c cover failfast fullpath json linkshared modcacherw msan n race " +
		"short trimpath v work x"
	return !strings.Contains(arg, "=") && !slices.Contains(strings.Fields(switches), strings.TrimPrefix(flagName(arg), "test."))
}
