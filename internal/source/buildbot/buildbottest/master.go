// Package buildbottest is a stand-in for a Buildbot master, for tests that need
// a history, a reset or a fault that a real one cannot be made to have at will.
package buildbottest

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// Secret is in the header of every log, as a worker's environment is.
const Secret = "from-the-workers-environment"

// Buildbot's result codes.
const (
	Success   = 0
	Warnings  = 1
	Failure   = 2
	Retry     = 5
	Cancelled = 6
)

// Master is an http.Handler. Change it only between collections.
type Master struct {
	Version  string
	Builders []*Builder
	// Changes are oldest first. Their ids count from 1, as do those of builders.
	Changes []Change

	// The ids of builds, steps, logs and sets count from 1 through these.
	builds []*Build
	steps  []*Step
	logs   []*Log
	sets   []*ResultSet

	mu      sync.Mutex
	traffic Traffic
}

// Builder is a builder with one worker.
type Builder struct {
	Name   string
	Tags   []string
	Host   string
	builds []*Build
}

// Change is a commit.
type Change struct {
	Revision string
	Time     time.Time
}

// Build lasts ten minutes for each step.
type Build struct {
	// Number defaults to the next one.
	Number     int
	Start      time.Time
	Result     int
	Running    bool
	Properties map[string]any
	Steps      []*Step

	id, builderID int
}

// Step is a step with its logs.
type Step struct {
	Name   string
	Result int
	Logs   []*Log
	Sets   []*ResultSet
	// IsParent makes the step last until the build ends.
	IsParent bool

	id, buildID int
	start, end  time.Time
}

// Log is a stream with a header, unless Type says otherwise.
type Log struct {
	Name, Type, Output string

	id    int
	lines []string
}

// ResultSet is a step's structured results.
type ResultSet struct {
	Category, Unit string
	Unfinished     bool
	// Rows are pairs of a test and its value.
	Rows [][2]string

	id int
}

// Traffic is what the master was asked for.
type Traffic struct {
	// Requests are paths under the API, with their queries.
	Requests []string
	// Bytes is the size of all replies, and LogBytes of those with lines of a log.
	Bytes, LogBytes int
}

// Shell returns a step with one log.
func Shell(name string, result int, output string) *Step {
	return &Step{Name: name, Result: result, Logs: []*Log{{Name: "stdio", Output: output}}}
}

// Builder returns the builder of that name, and adds it if it is new.
func (m *Master) Builder(name string) *Builder {
	for _, builder := range m.Builders {
		if builder.Name == name {
			return builder
		}
	}
	m.Builders = append(m.Builders, &Builder{Name: name})
	return m.Builders[len(m.Builders)-1]
}

// Add gives a builder its next build.
func (m *Master) Add(builderName string, build *Build) *Build {
	const stepTime = 10 * time.Minute
	builder := m.Builder(builderName)
	if build.Number == 0 {
		build.Number = 1
		if n := len(builder.builds); n > 0 {
			build.Number += builder.builds[n-1].Number
		}
	}
	builder.builds, m.builds = append(builder.builds, build), append(m.builds, build)
	build.id, build.builderID = len(m.builds), slices.Index(m.Builders, builder)+1
	for i, step := range build.Steps {
		m.steps = append(m.steps, step)
		step.id, step.buildID = len(m.steps), build.id
		step.start = build.Start.Add(time.Duration(i) * stepTime)
		step.end = step.start.Add(stepTime)
		if step.IsParent {
			step.end = build.Start.Add(time.Duration(len(build.Steps)) * stepTime)
		}
		for _, log := range step.Logs {
			m.logs = append(m.logs, log)
			log.id, log.lines = len(m.logs), log.mark()
		}
		for _, set := range step.Sets {
			m.sets = append(m.sets, set)
			set.id = len(m.sets)
		}
	}
	return build
}

// mark returns the lines that a master would keep.
func (l *Log) mark() []string {
	const longestLine = 4095
	var lines []string
	prefix := ""
	if l.Type == "" {
		prefix = "o"
		// The second variable would be read as a failure, if a header ever reached a reader.
		lines = []string{"hrun the step\n", "h environment:\n", "h  DEPLOY=" + Secret + "\n", "hFAIL: header :: " + Secret + " (1 of 1)\n", "h using PTY: False\n"}
	}
	for line := range strings.Lines(l.Output) {
		for len(line) > longestLine+1 {
			lines, line = append(lines, prefix+line[:longestLine]+"\n"), line[longestLine:]
		}
		lines = append(lines, prefix+line)
	}
	if l.Type == "" {
		lines = append(lines, "hprogram finished with "+Secret+"\n", "helapsedTime=1.0\n")
	}
	return lines
}

// Reset empties the master's database.
func (m *Master) Reset() {
	m.Builders, m.Changes, m.builds, m.steps, m.logs, m.sets = nil, nil, nil, nil, nil, nil
}

// TakeTraffic returns what was asked for since the last call.
func (m *Master) TakeTraffic() Traffic {
	m.mu.Lock()
	defer m.mu.Unlock()
	traffic := m.traffic
	m.traffic = Traffic{}
	return traffic
}
