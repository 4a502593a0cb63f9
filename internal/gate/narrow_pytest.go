package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// pluginModule is the name under which pytest imports the plugin that selects the tests.
const pluginModule = "flakeboard_rerun"

// withoutCoverage turns pytest-cov off. A few tests would miss its threshold, and overwrite the coverage of all of them.
// The hook is a wrapper, because only a wrapper runs before the hook of pytest-cov.
const withoutCoverage = `


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    early_config.known_args_namespace.cov_source = []
    yield
`

func pytest() runner {
	return runner{
		isCommand: func(args []string) bool {
			return slices.Contains([]string{"pytest", "pytest-3", "py.test"}, pythonTool(args))
		},
		narrow: func(c Command, tests []string) (Command, bool) {
			// A plugin, unlike -k, takes any name, and leaves the user's paths and filters as they are.
			plugin, ok := filterFor("pytest", tests)
			c.pytestPlugin = plugin + withoutCoverage
			c.Args = withFlags(c.Args, "-p", pluginModule, "--verbosity=1")
			return c, ok
		},
		onFailure: func(c Command) afterFailure {
			args := slices.Concat(strings.Fields(c.getenv("PYTEST_ADDOPTS")), c.Args)
			return stopsIf(hasFlag(args, "x", "exitfirst", "maxfail", "sw", "stepwise"))
		},
	}
}

// installPytestPlugin writes the command's plugin, if it has one, into folder.
func (c Command) installPytestPlugin(folder string) (Command, error) {
	if c.pytestPlugin == "" {
		return c, nil
	}
	path := folder
	if users := c.getenv("PYTHONPATH"); users != "" {
		path = users + string(os.PathListSeparator) + folder
	}
	return c.withEnv("PYTHONPATH=" + path), os.WriteFile(filepath.Join(folder, pluginModule+".py"), []byte(c.pytestPlugin), 0o600)
}
