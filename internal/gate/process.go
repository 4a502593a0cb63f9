package gate

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"
)

// ending is how a command ended.
type ending struct {
	code        int
	interrupted bool
	// logErr is set if the log lacks some of the output.
	logErr error
}

// execute runs the command in a group of processes, and ends the whole group before it returns.
func (c Command) execute(ctx context.Context, log io.Writer) (end ending, err error) {
	process := exec.Command(c.Args[0], c.Args[1:]...)
	process.Env = append(os.Environ(), c.Env...)
	// The system would suspend a background process group that read from the terminal.
	if file, ok := c.Stdin.(*os.File); ok && !term.IsTerminal(int(file.Fd())) {
		process.Stdin = file
	}
	output, err := captureOutput(process, c.Stdout, c.Stderr, log)
	if err != nil {
		return end, err
	}
	signals := make(chan os.Signal, 1)
	for _, s := range forwardedSignals() {
		if !signal.Ignored(s) { // nohup ignores SIGHUP, and the command should too.
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	group, err := startGroup(process)
	output.closeWriters()
	if err != nil {
		_ = output.finish(func() {}) // Nothing ran, so there is no output to lose.
		return end, c.startError(err)
	}
	end.interrupted, err = wait(ctx, process, group, signals)
	end.logErr = output.finish(group.close)
	if process.ProcessState == nil {
		return end, err
	}
	end.code = process.ProcessState.ExitCode()
	if status, ok := process.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		end.code = 128 + int(status.Signal())
	}
	return end, nil
}

func (c Command) startError(err error) error {
	if len(c.Args) == 1 && strings.Contains(c.Args[0], " ") {
		return fmt.Errorf("cannot start the command: %w; for a shell line, write -- sh -c 'LINE'", err)
	}
	return fmt.Errorf("cannot start the command: %w", err)
}

// wait forwards signals until the process ends. It kills the group stopGrace after the first signal.
func wait(ctx context.Context, process *exec.Cmd, group group, signals <-chan os.Signal) (interrupted bool, err error) {
	exited := make(chan error, 1)
	go func() { exited <- process.Wait() }()
	cancelled := ctx.Done()
	var overdue <-chan time.Time
	for {
		select {
		case err := <-exited:
			return interrupted, err
		case <-overdue:
			group.kill()
		case s := <-signals:
			group.signal(s)
		case <-cancelled:
			// A signal also cancels the context. The command must get that signal only.
			if len(signals) == 0 {
				group.signal(syscall.SIGTERM)
			}
		}
		if !interrupted {
			interrupted, cancelled, overdue = true, nil, time.After(stopGrace)
		}
	}
}
