package sample

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"flakeboard/internal/source/buildbot/fakemaster"
)

const testStep = "test"

// Master serves the farm as a Buildbot.
func (f *Farm) Master() *fakemaster.Master {
	m := &fakemaster.Master{Version: "3.11.7", Changes: f.Commits()}
	for _, builder := range f.Builders() {
		m.Builder(builder.Name).Builder = builder
	}
	// A collection asks for each log in several pieces, so the last few builds are kept: about 100 MB, within bounds.
	recent, _ := lru.New[*build, *fakemaster.Build](min(max(1_000_000/f.options.Tests, 8), 256))
	for i := range f.builds {
		b := &f.builds[i]
		m.AddLazily(m.Builders[b.builder.index], func() *fakemaster.Build {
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
	addStep := func(name string, log *fakemaster.Log) {
		if b.status == logsPruned {
			log = &fakemaster.Log{Type: "d"}
		}
		log.Name = "stdio"
		served.Steps = append(served.Steps, &fakemaster.Step{Name: name, Logs: []*fakemaster.Log{log}})
	}
	addStep("compile", &fakemaster.Log{Output: "[1/1] Building Kiln\n"})
	if b.hasTests() {
		addStep(testStep, &fakemaster.Log{Generate: func() string { return f.litLog(b) }})
	}
	// Any failure ends the build, so only the last step can have one.
	served.Steps[len(served.Steps)-1].Result = served.Result
	return served
}
