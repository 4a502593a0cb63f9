package files

import (
	"cmp"
	"path"
	"slices"
	"time"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/history"
	"flakeboard/internal/source/filelist"
)

// assignAll gives each document to its run.
func (c *groupContents) assignAll(documents []*document) {
	for _, doc := range documents {
		if len(doc.Reply.Builds) > 0 {
			c.completeReply(doc)
		}
	}
	for _, doc := range documents {
		if !doc.fromOtherGroup {
			c.assign(doc, c.contextOf(doc))
		}
	}
	if len(c.runs) == 0 && !c.group.sharesMetadata {
		c.addUntested(documents)
	}
}

// completeReply fills in a reply's builds from the replies beside it, any run.json, and the path.
func (c *groupContents) completeReply(doc *document) {
	facts := c.contextOf(doc).facts()
	for i := range doc.Reply.Builds {
		build := &doc.Reply.Builds[i]
		for _, other := range c.metadata[doc.folder()] {
			if len(doc.Reply.Builds) == 1 {
				other.Reply.Properties.Fill(&build.Build)
			}
			for _, builder := range other.Reply.Builders {
				if builder.ID == build.BuilderID {
					build.Builder = cmp.Or(build.Builder, builder.Name)
				}
			}
		}
		facts.Fill(&build.Build)
		build.Builder = cmp.Or(build.Builder, c.folderBuilder(doc))
	}
}

func (c *groupContents) assign(doc *document, folder *buildContext) {
	running := folder.saved != nil && folder.saved.Running
	// The log of a build that goes on, or was stopped, is expected to stop short.
	unfinished := running || folder.saved != nil && folder.saved.Result.Interrupted() || folder.facts().Result.Interrupted()
	for _, fault := range doc.Faults {
		c.note(doc, filelist.Reason(fault), unfinished && !filelist.IsDiskError(fault))
	}
	c.addReply(doc)
	switch {
	case len(doc.Report.Steps) == 0 && len(doc.History) == 0 && !doc.Joined, running:
	case folder.damaged != nil:
		name := path.Join(folder.damaged.file.Name, folder.damaged.Member)
		c.note(doc, "it waits for "+name+", which cannot be read", true)
		c.unread[doc.file] = c.unread[doc.file] || c.unread[folder.damaged.file]
	case len(doc.History) > 0:
		c.addHistory(doc, folder.facts())
	case folder.layoutErr != nil && folder.saved == nil:
		c.note(doc, folder.layoutErr.Error()+"; move the file, or change `layout` or `paths`", false)
	default:
		c.runFor(doc, folder).addReport(doc, c.sink.Clean(stepName(doc.levels, folder.place)))
	}
}

func (c *groupContents) addReply(doc *document) {
	c.commits = append(c.commits, doc.Reply.Commits...)
	for _, builder := range doc.Reply.Builders {
		for i, tag := range builder.Tags {
			builder.Tags[i] = c.sink.Clean(tag)
		}
		c.builders = append(c.builders, history.Builder{Name: c.sink.Clean(builder.Name), Tags: builder.Tags})
	}
	for _, saved := range doc.Reply.Builds {
		if saved.Running {
			c.note(doc, "build "+saved.Number+" was still running when this was saved; save it again", true)
		} else {
			c.run(saved.Build, 0, true).addDocument(doc)
		}
	}
}

// addUntested records a build that a run.json names or that Prow has finished, though it has no results.
func (c *groupContents) addUntested(documents []*document) {
	for _, doc := range documents {
		namesBuild := doc.Run != nil && doc.Run.Build != "" || doc.Prow != nil && !doc.Prow.End.IsZero()
		if !namesBuild || doc.fromOtherGroup {
			continue
		}
		if folder := c.contextOf(doc); folder.saved == nil && folder.damaged == nil {
			c.runFor(doc, folder).addDocument(doc)
		}
	}
}

func (c *groupContents) addHistory(doc *document, known layout.Facts) {
	first := shape(doc.History[0].Number)
	countsUp := !slices.ContainsFunc(doc.History, func(b history.Build) bool { return shape(b.Number) != first })
	for i, build := range doc.History {
		known.Fill(&build)
		build.Builder = cmp.Or(build.Builder, build.Platform, c.folderBuilder(doc))
		for _, step := range build.Steps {
			step.Attempt = cmp.Or(step.Attempt, known.Attempt)
			step.Name = wholeStep
			step.Origin = rowsDigest(&step)
			run := c.run(build, step.Attempt, true)
			run.addDocument(doc)
			run.addStep(doc.file, step)
			// Without times or numbers, only the order of the rows tells that of the builds.
			if !countsUp {
				run.modified = c.group.modified.Add(time.Duration(i+1-len(doc.History)) * time.Second)
			}
		}
	}
}

// runFor returns the run to which a report belongs.
func (c *groupContents) runFor(doc *document, folder *buildContext) *run {
	facts := folder.facts()
	if folder.saved != nil {
		return c.run(folder.saved.Build, facts.Attempt, true)
	}
	var build history.Build
	facts.Fill(&build)
	build.Builder = cmp.Or(build.Builder, build.Platform, c.rootBuilder(doc.file.Root))
	stated := folder.stated.Build != ""
	// Without a build number, the source's folder is the build, and the next build may overwrite it.
	if build.Number == "" {
		build.Number = cmp.Or(facts.StandInNumber(), "1")
		stated = facts.StandInNumber() != ""
	}
	run := c.run(build, facts.Attempt, stated)
	run.namedRevision = layout.RevisionIn(folder.place.Build)
	return run
}

// rootBuilder names the builder where nothing else does.
func (c *groupContents) rootBuilder(root *filelist.Root) string {
	if root.First {
		return c.name
	}
	return root.Name
}

// folderBuilder names the builder of a file that numbers its own builds, so that its folder is no run.
func (c *groupContents) folderBuilder(doc *document) string {
	first, _ := layout.Bare(doc.levels[0])
	if len(doc.file.Levels) > 1 && first != "" && !layout.NamesARun(first) {
		return first
	}
	return c.rootBuilder(doc.file.Root)
}
