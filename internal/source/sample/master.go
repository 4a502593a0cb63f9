package sample

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"flakeboard/internal/source/buildbot/fakemaster"
)

const testStep = "test"

// Handler serves the farm as a Buildbot.
func (f *Farm) Handler() http.Handler { return f.master() }

func (f *Farm) master() *fakemaster.Master {
	m := &fakemaster.Master{Version: "3.11.7", Changes: f.Commits()}
	for _, builder := range f.Builders() {
		m.Builder(builder.Name).Builder = builder
	}
	// A collection asks for each log in several pieces, so the last few builds are kept: about 100 MB, within bounds.
	recent, _ := lru.New[*build, *fakemaster.Build](min(max(1_000_000/f.options.Tests, 8), 256))
	for i := range f.builds {
		b := &f.builds[i]
		m.AddLazily(m.Builders[b.builder.index], time.Unix(b.start, 0), func() *fakemaster.Build {
			served, ok := recent.Get(b)
			if !ok {
				served = f.serve(b)
				recent.Add(b, served)
			}
			return served
		})
	}
	return m
}

func (f *Farm) serve(b *build) *fakemaster.Build {
	served := &fakemaster.Build{
		Start: time.Unix(b.start, 0), Duration: b.duration(), Running: b.status == running,
		Result:     b.result(b.hasTests() && f.run(b).red()),
		Properties: map[string]any{"got_revision": f.revisionOf(b), "branch": b.branch(), "workername": b.workerName()},
	}
	addStep := func(name string, output func(*build) string) {
		log := &fakemaster.Log{Name: "stdio", Generate: func() string { return output(b) }}
		if b.status == logsPruned {
			log = &fakemaster.Log{Name: "stdio", Type: "d"}
		}
		served.Steps = append(served.Steps, &fakemaster.Step{Name: name, Logs: []*fakemaster.Log{log}})
	}
	addStep("compile", compileLog)
	if b.hasTests() {
		addStep(testStep, f.litLog)
	}
	// Any failure ends the build, so only the last step can have one.
	served.Steps[len(served.Steps)-1].Result = served.Result
	return served
}

func compileLog(b *build) string {
	const objects = 12
	var log strings.Builder
	for n := range objects {
		file := "lib/" + capital(topics[(b.commit+n)%len(topics)]) + roles[n%len(roles)] + ".cpp"
		fmt.Fprintf(&log, "[%d/%d] Building CXX object %s.o\n", n+1, objects, file)
		if b.status == compileFailed && n == objects/2 {
			fmt.Fprintf(&log, "FAILED: %s.o\n", file)
			fmt.Fprintf(&log, "%s:88:12: error: no member named 'scope' in 'kiln::Node'\n", b.builder.path("kiln/"+file))
			log.WriteString("ninja: build stopped: subcommand failed.\n")
			break
		}
	}
	return log.String()
}
