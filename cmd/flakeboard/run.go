package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"flakeboard/internal/gate"
	"flakeboard/internal/report/check"
	"flakeboard/internal/text/plain"
)

// defaultRetries lets a test that flakes in 1 run of 5 stop only 1 build in 625.
const defaultRetries = 3

// runOptions are the flags of run.
type runOptions struct {
	*gateFlags
	reports []string
	retries int
	save    string
}

func newRunCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [flags] -- COMMAND...",
		Short: "Run the tests, and run them again if only known flakes failed",
		Long: `Run is the merge gate. It runs a test command and passes its output through.
If the run was whole and every failure is a known flake, it runs the failed
tests again. It runs only those tests with go test, pytest, lit, ctest,
GoogleTest and cargo test --no-fail-fast. It runs any other command whole.

It exits with 0 if the command passed, or if each failed test was then seen to
pass. It exits with 4 if not, and with 1 if it could not do its job. It reads
the history only after a failure.`,
		Example: `  flakeboard run -- go test ./...
  flakeboard run --builder linux --retries 2 -- make check
  flakeboard run --report 'target/surefire-reports/*.xml' -- mvn test`,
	}
	options := runOptions{gateFlags: addGateFlags(command)}
	command.Flags().StringArrayVar(&options.reports, "report", nil,
		"a `GLOB` for the report files that the command writes; may be repeated")
	command.Flags().IntVar(&options.retries, "retries", defaultRetries, "run the failed tests again at most `N` times")
	command.Flags().StringVar(&options.save, "save", "", "write each attempt and its run.json under `DIR`, for a files source")
	// Flags after the command's name are the command's, even without "--".
	command.Flags().SetInterspersed(false)
	command.RunE = func(command *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return usagef("run needs a test command, as in: flakeboard run -- go test ./...")
		case options.retries < 0:
			return usagef("--retries must be 0 or more")
		}
		return runTests(command, args, options)
	}
	return command
}

func runTests(command *cobra.Command, args []string, options runOptions) error {
	stderr := command.ErrOrStderr()
	recorder, err := newRunRecorder(options, stderr)
	if err != nil {
		return err
	}
	history := lazyHistory{command: command, flags: options.gateFlags}
	defer history.close()
	outcome, err := gate.Rerunner{
		Command: gate.Command{
			Args: args, Reports: options.reports, Stdin: command.InOrStdin(), Stdout: command.OutOrStdout(), Stderr: stderr,
		},
		Retries:      options.retries,
		Check:        history.check,
		BeforeRerun:  func(rerun gate.Rerun) { fmt.Fprintln(stderr, rerunNotice(rerun, options.retries)) },
		AfterAttempt: recorder.saveAttempt,
	}.Run(command.Context())
	recorder.writeAnswer(&outcome, err)
	if err != nil {
		return err
	}
	// Standard output is the command's alone, so that `go test -json > file` stays readable.
	_, _ = io.WriteString(stderr, runText(&outcome))
	if !outcome.OK {
		return exitCode(exitNotAFlake)
	}
	return nil
}

// lazyHistory opens the history at the first failure, so that a green run does not depend on it.
type lazyHistory struct {
	command *cobra.Command
	flags   *gateFlags
	opened  *check.Gate
}

func (h *lazyHistory) check(runs []check.Run, isPartial bool) (result check.Result, err error) {
	if h.opened == nil {
		if h.opened, err = h.flags.open(h.command); err != nil {
			// The cause is not wrapped: the exit code is 1, even if the cause is a missing site.toml.
			return result, fmt.Errorf("the tests failed, and no history says whether they are flaky. Give the address of your site with --site: %s", err.Error())
		}
	}
	origin := h.flags.origin()
	origin.Partial = origin.Partial || isPartial
	return h.opened.Check(runs, origin, time.Now())
}

func (h *lazyHistory) close() {
	if h.opened != nil {
		h.opened.Close()
	}
}

func rerunNotice(rerun gate.Rerun, retries int) string {
	what := "the whole command"
	if rerun.IsNarrowed {
		what = plain.Count(rerun.Tests, "test")
	}
	return fmt.Sprintf("flakeboard: only known flakes failed. Running %s again (rerun %d of %d).", what, rerun.Number, retries)
}

func overlookedWarning(outcome *gate.Outcome) string {
	return "The command passed, but its results show " + plain.Count(outcome.Overlooked, "failed test") +
		". If the command has a pipe, run it with `bash -o pipefail -c`.\n"
}

// runText is the answer for a terminal. It is empty if the command passed at once.
func runText(outcome *gate.Outcome) string {
	switch {
	case !outcome.OK:
		return "\n" + checkText(&outcome.Result)
	case outcome.Overlooked > 0:
		return "\nflakeboard: " + overlookedWarning(outcome)
	case outcome.Attempts == 1:
		return ""
	}
	return "\n" + checkText(&outcome.Result) + "Passed: each failed test then passed in a rerun.\n"
}
