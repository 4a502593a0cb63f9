package gate

import (
	"path/filepath"
	"slices"
	"strings"
)

// programName returns "pytest" for "/usr/bin/pytest" or "pytest.exe".
func programName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".exe") }

// flagName returns "run" for "-run", "--run" or "--run=x", and "" for an argument that is no flag.
func flagName(arg string) string {
	if !strings.HasPrefix(arg, "-") {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	return name
}

// hasFlag reports whether any of the named flags is among the arguments.
func hasFlag(args []string, names ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(names, flagName(arg)) })
}

// withoutSwitches removes flags that take no value.
func withoutSwitches(args []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return slices.Contains(names, flagName(arg)) })
}

// cutFlag removes a flag that takes a value, as "-run x" or "-run=x", and returns its last value.
func cutFlag(args []string, names ...string) (rest []string, value string) {
	for i := 0; i < len(args); i++ {
		if !slices.Contains(names, flagName(args[i])) {
			rest = append(rest, args[i])
		} else if _, joined, ok := strings.Cut(args[i], "="); ok {
			value = joined
		} else if i++; i < len(args) {
			value = args[i]
		}
	}
	return rest, value
}

// cutAt splits the arguments before the first of the marks, such as "--".
func cutAt(args []string, marks ...string) (before, rest []string) {
	if i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(marks, arg) }); i >= 0 {
		return args[:i], args[i:]
	}
	return args, nil
}

// withFlags adds flags after the user's own, which they override, and before any "--".
func withFlags(args []string, flags ...string) []string {
	before, rest := cutAt(args, "--")
	return slices.Concat(before, flags, rest)
}

// shellWords quotes arguments for a variable that is split as a POSIX shell would split it.
func shellWords(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
