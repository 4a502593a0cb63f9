package files

import (
	"cmp"
	"fmt"
	"path"
	"time"

	"flakeboard/internal/format/input"
	"flakeboard/internal/history"
	"flakeboard/internal/source/filelist"
	"flakeboard/internal/text/dates"
)

// buildID is all that the store knows a build by, within a source.
type buildID struct {
	Builder  string `json:"builder"`
	Platform string `json:"platform,omitempty"`
	Number   string `json:"number"`
	Epoch    int64  `json:"epoch,omitempty"`
}

type runID struct {
	buildID
	Attempt int `json:"attempt,omitempty"`
}

// timeSource says where a build's time came from, in rising order of trust. The values are kept in marks.
type timeSource int

const (
	fromFileTime timeSource = iota
	fromPath
	fromReport
	fromMetadata
)

// run is what one group holds of one attempt at a build.
type run struct {
	id         runID
	build      history.Build
	timeSource timeSource
	// stated means that a file gave the number, and not the path.
	stated  bool
	reports []*document
	// origins holds the origins of the steps that each file gave, which may be none.
	origins map[*filelist.File][]string
	// namedRevision is the revision in the build's path. It is used if no file gives a revision.
	namedRevision string
	// firstPath and dated are used to date a run that has no time of its own.
	firstPath string
	dated
}

func (c *groupContents) run(b history.Build, attempt int, stated bool) *run {
	texts := []*string{
		&b.Builder, &b.Platform, &b.Number, &b.Branch, &b.Revision, &b.Requested, &b.Change, &b.Worker, &b.URL,
	}
	for _, text := range texts {
		*text = c.sink.Clean(*text)
	}
	id := runID{buildID{b.Builder, b.Platform, b.Number, b.Epoch}, attempt}
	if c.byID[id] == nil {
		b.Steps = nil
		c.byID[id] = &run{id: id, build: b, stated: stated, origins: map[*filelist.File][]string{}}
		c.byID[id].dated = dated{builder: b.Builder, number: b.Number}
		c.runs = append(c.runs, c.byID[id])
	}
	return c.byID[id]
}

// addDocument notes that a document belongs to the run.
func (r *run) addDocument(doc *document) {
	if _, ok := r.origins[doc.file]; !ok {
		r.origins[doc.file] = nil
	}
	r.firstPath = cmp.Or(r.firstPath, path.Join(doc.levels...))
	// Reproducible archives give their members a fixed date long ago.
	if doc.Modified.Year() > 2010 {
		r.modified = later(r.modified, doc.Modified)
	}
}

// addReport names each step by its content, so that a copy or a renamed file is stored once.
func (r *run) addReport(doc *document, name string) {
	r.addDocument(doc)
	for i := range doc.Report.Steps {
		step := &doc.Report.Steps[i]
		step.Name = name
		step.Attempt = r.id.Attempt
		step.Origin = fmt.Sprintf("%s.%d.%d", doc.Digest, r.id.Attempt, i)
	}
	r.reports = append(r.reports, doc)
}

func (r *run) addStep(file *filelist.File, step history.Step) {
	r.build.Steps = append(r.build.Steps, step)
	r.origins[file] = append(r.origins[file], step.Origin)
}

// finishRuns gives each run its steps and its time.
func (c *groupContents) finishRuns() {
	var undated []*dated
	for _, run := range c.runs {
		run.takeSteps()
		start, length := run.reportedSpan()
		run.build.Duration = cmp.Or(run.build.Duration, length)
		run.build.Revision = c.sink.Clean(cmp.Or(run.build.Revision, run.namedRevision))
		named, isNamed := dates.InName(run.firstPath)
		switch {
		case !run.build.Start.IsZero():
			run.timeSource = fromMetadata
		case !start.IsZero():
			run.build.Start, run.timeSource = start, fromReport
		case isNamed:
			run.build.Start, run.timeSource = named, fromPath
		default:
			run.modified = cmp.Or(run.modified, c.group.modified)
			undated = append(undated, &run.dated)
		}
	}
	followNumbers(undated)
	for _, run := range c.runs {
		run.build.Start = cmp.Or(run.build.Start, run.modified)
	}
}

func (r *run) takeSteps() {
	reports := make([]*input.Document, len(r.reports))
	for i, doc := range r.reports {
		reports[i] = &doc.Document
	}
	input.Dedupe(reports)
	for _, doc := range r.reports {
		for _, step := range doc.Report.Steps {
			r.addStep(doc.file, step)
		}
		r.build.Revision = cmp.Or(r.build.Revision, doc.Report.Revision)
	}
}

// reportedSpan adds up the reports' lengths, unless their times show that they ran side by side.
func (r *run) reportedSpan() (start time.Time, length time.Duration) {
	var end time.Time
	var timed time.Duration
	for _, doc := range r.reports {
		report := &doc.Report
		if !report.Start.IsZero() && (start.IsZero() || report.Start.Before(start)) {
			start = report.Start
		}
		switch {
		case len(report.Steps) == 0:
		case report.Start.IsZero():
			length += report.Duration
		default:
			timed += report.Duration
			end = later(end, report.Start.Add(report.Duration))
		}
	}
	if timed > 0 {
		length += min(timed, end.Sub(start))
	}
	return start, length
}
