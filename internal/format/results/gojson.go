package results

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// goJSONParser reads the events of `go test -json`, one a line. Packages may take turns.
type goJSONParser struct {
	*run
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
}

func opensGoJSON(line []byte) bool {
	return line[0] == '{' && contains(line, `"Action"`) &&
		(contains(line, `"Package"`) || contains(line, `"Test"`) || contains(line, `"ImportPath"`))
}

func startGoJSON(file *reading) logParser {
	return &goJSONParser{
		run:  file.newRun("go-test-json"),
		open: map[string]*goPackage{}, builds: map[string]*excerpt{}, unbuilt: map[string]bool{},
	}
}

func (p *goJSONParser) read(line []byte) lineUse {
	var event goEvent
	if hasPrefix(line, "{") && json.Unmarshal(line, &event) == nil && event.Action != "" {
		p.garbled = false
		p.events++
		p.readEvent(&event)
		return taken
	}
	if len(line) > 0 {
		p.garbled = hasPrefix(line, `{"Time"`) || hasPrefix(line, `{"Action"`) || hasPrefix(line, "{") && !hasSuffix(line, "}") && len(line) < 20
	}
	// Before Go 1.24, a package that did not build is reported in plain text.
	if summary, ok := parseGoSummary(line); ok && hasSuffix(line, " failed]") {
		p.fail(p.id([]byte(summary.name)), history.KindFail, &excerpt{text: line})
		return taken
	}
	if len(p.open) > 0 || hasSuffix(line, ".test]") {
		return taken
	}
	return stray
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
		p.packageOf(event).start(p.file, []byte(event.Test))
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
	pkg, output := p.packageOf(event), []byte(event.Output)
	if event.Test != "" {
		pkg.resume(p.file, []byte(event.Test))
		pkg.print(output)
		return
	}
	if summary, ok := parseGoSummary(bytes.TrimSpace(output)); ok {
		pkg.cached = summary.cached
	}
	// The test that spoke last stays the suspect if the package dies.
	suspect := pkg.current
	pkg.current = nil
	pkg.print(output)
	pkg.current = suspect
}

func (p *goJSONParser) readEnd(event *goEvent, outcome outcome) {
	pkg := p.packageOf(event)
	if event.Test != "" {
		pkg.end(p.file, []byte(event.Test), outcome)
		return
	}
	if compiler := p.builds[event.FailedBuild]; compiler != nil {
		pkg.output = excerpt{text: slices.Concat(compiler.text, pkg.output.text)}
	}
	p.file.noteTime(event.Time, 0)
	pkg.record(p.run, event.Package, outcome)
	delete(p.unbuilt, event.FailedBuild)
	delete(p.open, event.Package)
}

func (p *goJSONParser) finish() {
	for _, path := range slices.Sorted(maps.Keys(p.unbuilt)) {
		name, _, _ := strings.Cut(path, " ")
		p.fail(p.id([]byte(strings.TrimSuffix(name, ".test"))), history.KindFail, p.builds[path])
	}
	for _, name := range slices.Sorted(maps.Keys(p.open)) {
		p.open[name].record(p.run, name, noOutcome)
	}
	switch {
	case p.events == 0:
	case len(p.open) > 0 || p.garbled:
		p.abandon("the events of go test end within a package")
	default:
		p.run.finish(history.Named)
	}
}
