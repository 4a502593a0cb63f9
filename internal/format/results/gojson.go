package results

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// goJSONParser reads the events of `go test -json`, one a line. Those of several packages may be mixed.
type goJSONParser struct {
	goRun
	open map[string]*goPackage
	// builds holds the compiler's output by import path, and unbuilt the paths whose failure no package has claimed.
	builds  map[string]*excerpt
	unbuilt map[string]bool
	// garbled means that the last line starts as an event does, and is none.
	garbled bool
	events  int
}

type goEvent struct {
	Time, Action, Package, Test, Output string
	ImportPath, FailedBuild             string
	Elapsed                             json.Number
}

func opensGoJSON(line []byte) bool {
	return line[0] == '{' && bytes.Contains(line, []byte(`"Action"`)) &&
		plain.ContainsAny(string(line), `"Package"`, `"Test"`, `"ImportPath"`)
}

func startGoJSON(file *fileParser) logParser {
	return &goJSONParser{
		goRun: newGoRun(file.newRun("go-test-json")),
		open:  map[string]*goPackage{}, builds: map[string]*excerpt{}, unbuilt: map[string]bool{},
	}
}

func (p *goJSONParser) read(line []byte) lineUse {
	var event goEvent
	if bytes.HasPrefix(line, []byte("{")) && json.Unmarshal(line, &event) == nil && event.Action != "" {
		p.garbled = false
		p.events++
		p.readEvent(&event)
		return taken
	}
	if len(line) > 0 {
		isStub := line[0] == '{' && line[len(line)-1] != '}' && len(line) < 20
		p.garbled = isStub || hasAnyPrefix(line, `{"Time"`, `{"Action"`)
	}
	// Before Go 1.24, a package that did not build is reported in plain text.
	if summary, ok := parseGoSummary(line); ok && bytes.HasSuffix(line, []byte(" failed]")) {
		p.failBuild(summary.name, &excerpt{text: line})
		return taken
	}
	if len(p.open) > 0 || bytes.HasSuffix(line, []byte(".test]")) {
		return taken
	}
	return unrelated
}

func (p *goJSONParser) readEvent(event *goEvent) {
	switch event.Action {
	case "build-output":
		if p.builds[event.ImportPath] == nil {
			p.builds[event.ImportPath] = &excerpt{}
		}
		p.builds[event.ImportPath].add([]byte(event.Output))
	case "build-fail":
		p.unbuilt[event.ImportPath] = true
	case "start":
		p.packageOf(event)
	case "run":
		p.packageOf(event).announce(p.file, []byte(event.Test))
	case "output":
		p.readOutput(event)
	case "pass", "bench":
		p.readEnd(event, passedOutcome)
	case "fail":
		p.readEnd(event, failedOutcome)
	case "skip":
		p.readEnd(event, skippedOutcome)
	}
}

func (p *goJSONParser) packageOf(event *goEvent) *goPackage {
	if p.open[event.Package] == nil {
		p.open[event.Package] = newGoPackage()
		p.file.noteTime(event.Time, 0)
	}
	return p.open[event.Package]
}

func (p *goJSONParser) readOutput(event *goEvent) {
	pkg := p.packageOf(event)
	output := []byte(event.Output)
	if event.Test != "" {
		pkg.resume(p.file, []byte(event.Test))
		pkg.print(output)
		return
	}
	if summary, ok := parseGoSummary(bytes.TrimSpace(output)); ok {
		pkg.cached = summary.cached
	}
	// The test that printed last stays the current one, to fail if the package dies.
	current := pkg.current
	pkg.current = nil
	pkg.print(output)
	pkg.current = current
}

func (p *goJSONParser) readEnd(event *goEvent, outcome outcome) {
	pkg := p.packageOf(event)
	if event.Test != "" {
		pkg.end(p.file, []byte(event.Test), outcome)
		pkg.current.elapsed = seconds([]byte(event.Elapsed))
		return
	}
	if compiler := p.builds[event.FailedBuild]; compiler != nil {
		pkg.output = excerpt{text: slices.Concat(compiler.text, pkg.output.text)}
	}
	p.file.noteTime(event.Time, 0)
	p.recordPackage(pkg, event.Package, outcome)
	delete(p.unbuilt, event.FailedBuild)
	delete(p.open, event.Package)
}

func (p *goJSONParser) failBuild(name string, output *excerpt) {
	p.fail(p.id([]byte(name)), history.KindFail, output)
	p.leftTestsOut("the package " + name + " did not build")
}

func (p *goJSONParser) finish() {
	for _, path := range slices.Sorted(maps.Keys(p.unbuilt)) {
		name, _, _ := strings.Cut(path, " ")
		p.failBuild(strings.TrimSuffix(name, ".test"), p.builds[path])
	}
	for _, name := range slices.Sorted(maps.Keys(p.open)) {
		p.recordPackage(p.open[name], name, noOutcome)
	}
	switch {
	case p.events == 0:
	case len(p.open) > 0 || p.garbled:
		p.finishDamaged("the events of go test end within a package")
	default:
		p.run.finish(history.Named)
	}
}
