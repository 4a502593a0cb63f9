//go:build unix

package gate

import (
	"os"
	"os/exec"
	"syscall"
)

// group is the process group of a command and its children.
type group struct{ id int }

// forwardedSignals are those that would otherwise end flakeboard and leave the command running.
func forwardedSignals() []os.Signal {
	return []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE}
}

func startGroup(process *exec.Cmd) (group, error) {
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := process.Start(); err != nil {
		return group{}, err
	}
	return group{process.Process.Pid}, nil
}

func (g group) signal(s os.Signal) {
	if number, ok := s.(syscall.Signal); ok {
		_ = syscall.Kill(-g.id, number) // It fails only if the group has already ended.
	}
}

func (g group) kill() { g.signal(syscall.SIGKILL) }

// close ends the processes that are left.
func (g group) close() { g.kill() }
