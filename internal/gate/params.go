package gate

import "time"

const (
	// stopGrace is how long a command may take to end after a signal, before it is killed.
	// It is under the 7.5 seconds after which GitHub Actions sends its second signal.
	stopGrace = 5 * time.Second
	// outputGrace is how long a child that outlives the command, such as tee, may go on writing.
	outputGrace = 2 * time.Second
	// pipeSize is the most that a pipe holds on Linux by default, so one read of this size empties it.
	pipeSize = 1 << 20
)

const (
	// missChance is how often repeat may miss a flake that still has its recorded rate. It is the usual 1 in 20.
	missChance = 0.05
	// attemptsPerJob leaves room for one job's attempts, so that a job that the CI runs again has later numbers.
	attemptsPerJob = 100
)
