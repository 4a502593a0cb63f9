package folders

import (
	"cmp"
	"fmt"
	"path"
	"time"

	"flakeboard/internal/format/input"
	"flakeboard/internal/history"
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

// dating says where a build's time came from, in rising order of trust. The values are kept in marks.
type dating int

const (
	byFileTime dating = iota
	byName
	byReport
	byStatement
)

// run is what one group holds of one attempt at a build.
type run struct {
	id     runID
	build  history.Build
	dating dating
	// stated means that a file gave the number, and not the path.
	stated  bool
	reports []*document
	// origins holds the origins of the steps that each file gave, which may be none.
	origins map[*File][]string
	// firstPath and dated serve to date a run that states no time.
	firstPath string
	dated
}

func (r *Reading) run(b history.Build, attempt int, stated bool) *run {
	for _, text := range []*string{&b.Builder, &b.Platform, &b.Number, &b.Branch, &b.Revision, &b.Change, &b.Worker, &b.URL} {
		*text = r.source.clean(*text)
	}
	id := runID{buildID{b.Builder, b.Platform, b.Number, b.Epoch}, attempt}
	if r.byID[id] == nil {
		b.Steps = nil
		r.byID[id] = &run{id: id, build: b, stated: stated, origins: map[*File][]string{}, dated: dated{builder: b.Builder, number: b.Number}}
		r.runs = append(r.runs, r.byID[id])
	}
	return r.byID[id]
}

// claim notes that a document belongs to the run.
func (r *run) claim(doc *document) {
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
	r.claim(doc)
	for i := range doc.Report.Steps {
		step := &doc.Report.Steps[i]
		step.Name, step.Attempt, step.Origin = name, r.id.Attempt, fmt.Sprintf("%s.%d.%d", doc.Digest, r.id.Attempt, i)
	}
	r.reports = append(r.reports, doc)
}

func (r *run) addStep(file *File, step history.Step) {
	r.build.Steps, r.origins[file] = append(r.build.Steps, step), append(r.origins[file], step.Origin)
}

// finishRuns gives each run its steps and its time.
func (r *Reading) finishRuns() {
	var undated []*dated
	for _, run := range r.runs {
		run.takeSteps()
		start, length := run.reportedSpan()
		run.build.Duration, run.build.Revision = cmp.Or(run.build.Duration, length), r.source.clean(run.build.Revision)
		named, isNamed := dates.InName(run.firstPath)
		switch {
		case !run.build.Start.IsZero():
			run.dating = byStatement
		case !start.IsZero():
			run.build.Start, run.dating = start, byReport
		case isNamed:
			run.build.Start, run.dating = named, byName
		default:
			run.modified, undated = cmp.Or(run.modified, r.group.modified), append(undated, &run.dated)
		}
	}
	followNumbers(undated)
	for _, run := range r.runs {
		run.build.Start = cmp.Or(run.build.Start, run.modified)
	}
}

func (r *run) takeSteps() {
	reports := make([]*input.Document, len(r.reports))
	for i, doc := range r.reports {
		reports[i] = &doc.Document
	}
	input.DropTwins(reports)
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
			timed, end = timed+report.Duration, later(end, report.Start.Add(report.Duration))
		}
	}
	if timed > 0 {
		length += min(timed, end.Sub(start))
	}
	return start, length
}
