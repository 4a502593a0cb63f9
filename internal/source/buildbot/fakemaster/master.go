// Package fakemaster serves a made-up history as a Buildbot master would. The sample farm is collected through it,
// and so are the histories and resets that tests need and a real master cannot be made to have at will.
package fakemaster

import (
	"cmp"
	"strings"
	"sync"
	"time"

	"flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/history"
)

// Secret is in the header of every log, as a worker's environment is.
const Secret = "from-the-workers-environment"

// Master is an http.Handler and an http.RoundTripper. Change it only between collections.
type Master struct {
	Version string
	// The ids of builders, changes and builds count from 1 through these. Changes are oldest first.
	Builders []*Builder
	Changes  []history.Commit
	builds   []buildEntry
}

// Builder is a builder with one worker.
type Builder struct {
	history.Builder
	// Shift is added to the numbers of its builds.
	Shift int
	id    int
	// builds holds the ids of its builds, whose numbers count from 1.
	builds []int
}

type buildEntry struct {
	builderID, number int
	load              func() *Build
}

// Build is a build whose steps take equal shares of its time.
type Build struct {
	Start time.Time
	// Duration defaults to ten minutes a step.
	Duration time.Duration
	// Result defaults to success, as that of a Step does.
	Result     history.Result
	Running    bool
	Properties map[string]any
	Steps      []*Step
}

// Step is a step with its logs.
type Step struct {
	Name   string
	Result history.Result
	Logs   []*Log
	Sets   []*ResultSet
	// IsParent makes the step last until the build ends.
	IsParent bool
}

// ResultSet is a step's structured results.
type ResultSet struct {
	Category, Unit string
	Unfinished     bool
	// Rows are pairs of a test and its value.
	Rows [][2]string
}

// Log is a stream with a header, unless Type says otherwise.
type Log struct {
	Name, Output string
	Type         buildbotjson.LogType
	// Generate, if set, gives the Output when that is first asked for.
	Generate func() string

	once sync.Once
	// text is as a master keeps it. starts holds the offset of each line, and last that of the end.
	text   strings.Builder
	starts []int
}

// Builder returns the builder of that name, and adds it if it is new.
func (m *Master) Builder(name string) *Builder {
	for _, builder := range m.Builders {
		if builder.Name == name {
			return builder
		}
	}
	m.Builders = append(m.Builders, &Builder{Builder: history.Builder{Name: name}, id: len(m.Builders) + 1})
	return m.Builders[len(m.Builders)-1]
}

// Add gives a builder its next build.
func (m *Master) Add(builder string, build *Build) *Build {
	m.AddLazily(m.Builder(builder), func() *Build { return build })
	return build
}

// AddLazily gives a builder its next build, which is loaded for each request that needs it.
func (m *Master) AddLazily(builder *Builder, load func() *Build) {
	m.builds = append(m.builds, buildEntry{builder.id, len(builder.builds) + 1, load})
	builder.builds = append(builder.builds, len(m.builds))
}

// timeAt returns when a step begins or, after the last, when the build ends.
func (b *Build) timeAt(step int) time.Time {
	whole := cmp.Or(b.Duration, time.Duration(len(b.Steps))*10*time.Minute)
	return b.Start.Add(whole * time.Duration(step) / time.Duration(max(len(b.Steps), 1)))
}

// lines returns some of the lines that a master would keep, and how many there are in all.
func (l *Log) lines(offset, limit int) (text string, total int) {
	// The second variable would be read as a failure, if a header ever reached a parser.
	const header = "run the step\n in dir /build\n environment:\n  DEPLOY=" + Secret + "\n" +
		"FAIL: header :: " + Secret + " (1 of 1)\n using PTY: False\n"
	l.once.Do(func() {
		output := l.Output
		if l.Generate != nil {
			output = l.Generate()
		}
		l.text.Grow(len(header) + len(output) + len(output)/16)
		if l.Type == "" {
			l.write("h", header)
			l.write("o", output)
			l.write("h", "program finished with "+Secret+"\nelapsedTime=1.0\n")
		} else {
			l.write("", output)
		}
		l.starts = append(l.starts, l.text.Len())
	})
	total = len(l.starts) - 1
	first := min(offset, total)
	return l.text.String()[l.starts[first]:l.starts[first+min(limit, total-first)]], total
}

// write splits long lines, as a worker does.
func (l *Log) write(prefix, lines string) {
	const longest = 4095
	for line := range strings.Lines(lines) {
		for ; len(line) > longest+1; line = line[longest:] {
			l.write(prefix, line[:longest]+"\n")
		}
		l.starts = append(l.starts, l.text.Len())
		l.text.WriteString(prefix)
		l.text.WriteString(line)
	}
}

// Builds returns a builder's builds, oldest first.
func (m *Master) Builds(builder string) []*Build {
	return convert(m.Builder(builder).builds, func(_, id int) *Build { return m.build(id) })
}
