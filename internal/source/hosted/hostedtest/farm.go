// Package hostedtest describes a simulated project, which the stand-in of each CI service serves in its own way.
// One test suite can then hold all hosted sources to the same promises.
package hostedtest

import (
	"net/http"
	"time"
)

// Token is the secret that a stand-in's source must send, from the environment variable TokenEnv.
const (
	Token    = "stand-in-token-4f1c9a7b2e"
	TokenEnv = "STAND_IN_TOKEN"
)

// Farm is a project's runs, oldest first. A test may change it between collections.
type Farm struct {
	Runs []Run
}

// Run is some jobs on one revision.
type Run struct {
	// Number starts at 1.
	Number           int
	Created          time.Time
	Branch, Revision string
	// Change is the number of a pull request, or zero.
	Change  int
	Running bool
	Jobs    []Job
}

// Job is one attempt at a job. It starts at the run's creation plus Attempt minutes, and takes half a minute.
type Job struct {
	Name string
	// Attempt starts at 1. A service without attempts serves only the first.
	Attempt int
	Failed  bool
	// Tests are served as the service's own kind of test report. Without any, the job has no report.
	Tests []Test
	// Log is what the job printed. With LogGone, the service has deleted it.
	Log     string
	LogGone bool
}

// Test is a test's result. It has failed if it has a Failure.
type Test struct{ Class, Name, Failure string }

// StandIn is an imitation of one service.
type StandIn struct {
	// Handler serves a farm, which it reads anew for each request. It refuses a request without the Token.
	// It sends downloads on to storage, which is the address of the same handler on another port, and needs no token.
	Handler func(farm *Farm, storage string) http.Handler
	// Source returns the [[source]] table for a server's address.
	Source func(address string) string
	// Secret is the value for TokenEnv. It holds the Token.
	Secret string
	// HasAttempts is false for a service that gives a job a new number when it is run again.
	HasAttempts bool
}
