package files

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/input"
	"flakeboard/internal/format/jenkinsdata"
	"flakeboard/internal/history"
	"flakeboard/internal/source/filelist"
)

// readJenkins reads the group of one Jenkins build. It fails only when the context ends.
func (c *collector) readJenkins(ctx context.Context, reader *input.Reader, g *group) (*groupContents, error) {
	contents := &groupContents{
		collector: c, group: g, byID: map[runID]*run{}, notes: map[*filelist.File][]note{}, unread: map[*filelist.File]bool{},
	}
	record := &document{file: g.jenkins.record, levels: g.jenkins.record.Levels}
	saved, err := readBuildXML(record.file)
	switch {
	case err != nil:
		contents.noteFault(record, err, false)
	case saved.Running:
		contents.note(record, "the build is still running; it is read once it has finished", true)
	case !saved.IsMatrix:
		job := g.jenkins.job
		if job.Branch != "" {
			job.Branch = cmp.Or(saved.Branch, job.Branch)
		}
		saved.Number = cmp.Or(saved.Number, g.number)
		build := job.Describe(saved.Build)
		contents.addJenkinsBuild(build, record, contents.readBestChoice(ctx, reader, build.Result.Interrupted()))
		contents.finishRuns()
	}
	return contents, ctx.Err()
}

func readBuildXML(file *filelist.File) (jenkinsdata.SavedBuild, error) {
	content, err := os.Open(file.Path)
	if err != nil {
		return jenkinsdata.SavedBuild{}, err
	}
	defer content.Close()
	return jenkinsdata.ReadBuildXML(content)
}

func (c *groupContents) noteFault(doc *document, fault error, isExpected bool) {
	c.note(doc, filelist.Reason(fault), isExpected && !filelist.IsDiskError(fault))
	c.unread[doc.file] = c.unread[doc.file] || filelist.IsDiskError(fault)
}

// readBestChoice returns the documents of the first choice that holds results.
func (c *groupContents) readBestChoice(ctx context.Context, reader *input.Reader, wasAborted bool) (found []*document) {
	for _, choice := range c.group.jenkins.choices {
		for _, file := range choice {
			for _, read := range readFile(ctx, reader, file) {
				doc := &document{Document: read, file: file, levels: levelsOf(file, read.Member)}
				for _, fault := range doc.Faults {
					c.noteFault(doc, fault, wasAborted)
				}
				if slices.ContainsFunc(doc.Report.Steps, func(step history.Step) bool { return step.Counts.Tests > 0 }) {
					found = append(found, doc)
				}
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// addJenkinsBuild gives each document to the job's builder or, for a stage that stands for a platform, to the stage's.
func (c *groupContents) addJenkinsBuild(build history.Build, record *document, documents []*document) {
	if len(documents) == 0 {
		c.run(build, 0, true).addDocument(record)
	}
	for _, doc := range documents {
		if doc.Format != "jenkins" {
			c.run(build, 0, true).addReport(doc, c.sink.Clean(stepName([]string{path.Base(doc.Path)}, layout.BuildPath{})))
			continue
		}
		stages := make([]jenkinsdata.Stage, len(doc.Report.Steps))
		for i, step := range doc.Report.Steps {
			stages[i] = jenkinsdata.StageOf(step)
		}
		for i, place := range jenkinsdata.Place(build, stages, c.isBuilder) {
			part := *doc
			part.Report.Steps, part.Digest = doc.Report.Steps[i:i+1], doc.Digest+shortSum(stages[i].Name)
			part.Path = stages[i].Name // A stage's name may show that it retries tests.
			build.Builder, build.Result = place.Builder, place.Result
			c.run(build, 0, true).addReport(&part, c.sink.Clean(cmp.Or(stages[i].Name, wholeStep)))
		}
	}
}

func (c *collector) isBuilder(name string) bool {
	if _, isKnown := c.stageBuilders.Load(name); isKnown {
		return true
	}
	builds, _ := c.sink.StoredBuilds(c.sink.Clean(name)) // If the store fails, the sink ends the collection.
	if len(builds) > 0 {
		c.stageBuilders.Store(name, true)
	}
	return len(builds) > 0
}
