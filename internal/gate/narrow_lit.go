package gate

import (
	"slices"
	"strings"
)

func lit() runner {
	return runner{
		isCommand: func(args []string) bool { return slices.Contains([]string{"lit", "llvm-lit"}, pythonTool(args)) },
		narrow: func(c Command, tests []string) (Command, bool) {
			filter, ok := filterFor("lit", tests)
			// lit makes its shards after it has filtered, so the tests could land in another shard.
			flags := []string{"--filter=" + filter, "--num-shards=1", "--run-shard=1", "--show-pass"}
			c.Args = withFlags(withoutSwitches(c.Args, "q", "quiet"), flags...)
			if options := c.getenv("LIT_OPTS"); options != "" {
				// lit reads LIT_OPTS after its command line.
				c = c.withEnv("LIT_OPTS=" + options + " " + shellWords(flags))
			}
			return c, ok
		},
		onFailure: func(c Command) afterFailure {
			return stopsIf(hasFlag(slices.Concat(c.Args, strings.Fields(c.getenv("LIT_OPTS"))), "max-failures", "max-time"))
		},
	}
}
