package folders

import (
	"cmp"
	"path"
	"slices"
	"time"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/history"
)

// placeAll gives each document to its run.
func (r *Reading) placeAll(documents []*document) {
	byFolder := describersAmong(documents)
	for _, doc := range documents {
		if len(doc.Reply.Builds) > 0 {
			r.completeReply(doc, byFolder)
		}
	}
	for _, doc := range documents {
		if !doc.borrowed {
			r.placeDocument(doc, r.source.settingOf(doc, byFolder))
		}
	}
	if len(r.runs) == 0 && !r.group.lends {
		r.addUntested(documents, byFolder)
	}
}

// completeReply fills in a reply's builds from the replies beside it, any run.json, and the path.
func (r *Reading) completeReply(doc *document, byFolder describers) {
	facts := r.source.settingOf(doc, byFolder).facts()
	for i := range doc.Reply.Builds {
		build := &doc.Reply.Builds[i]
		for _, other := range byFolder[doc.folder()] {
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
		build.Builder = cmp.Or(build.Builder, r.folderBuilder(doc))
	}
}

func (r *Reading) placeDocument(doc *document, s *setting) {
	running := s.saved != nil && s.saved.Running
	// The log of a build that goes on, or was stopped, is expected to stop short.
	unfinished := running || s.saved != nil && s.saved.Result.Interrupted()
	for _, fault := range doc.Faults {
		r.note(doc, reasonOf(fault), unfinished && !isDiskFault(fault))
	}
	r.addReply(doc)
	switch {
	case len(doc.Report.Steps) == 0 && len(doc.History) == 0, running:
	case s.damaged != nil:
		r.note(doc, "it waits for "+path.Join(s.damaged.file.Name, s.damaged.Member)+", which cannot be read", true)
		r.unread[doc.file] = r.unread[doc.file] || r.unread[s.damaged.file]
	case len(doc.History) > 0:
		r.addHistory(doc, s.facts())
	case s.misfit != nil && s.saved == nil:
		r.note(doc, s.misfit.Error()+"; move the file, or change `layout` or `paths`", false)
	default:
		r.runFor(doc, s).addReport(doc, r.source.clean(stepName(doc.levels, s.place)))
	}
}

func (r *Reading) addReply(doc *document) {
	r.Commits = append(r.Commits, doc.Reply.Commits...)
	for _, builder := range doc.Reply.Builders {
		for i, tag := range builder.Tags {
			builder.Tags[i] = r.source.clean(tag)
		}
		r.Builders = append(r.Builders, history.Builder{Name: r.source.clean(builder.Name), Tags: builder.Tags})
	}
	for _, saved := range doc.Reply.Builds {
		if saved.Running {
			r.note(doc, "build "+saved.Number+" was still running when this was saved; save it again", true)
		} else {
			r.run(saved.Build, 0, true).claim(doc)
		}
	}
}

// addUntested records a build that a run.json names, though it has no results.
func (r *Reading) addUntested(documents []*document, byFolder describers) {
	for _, doc := range documents {
		if doc.Run == nil || doc.Run.Build == "" || doc.borrowed {
			continue
		}
		if s := r.source.settingOf(doc, byFolder); s.saved == nil && s.damaged == nil {
			r.runFor(doc, s).claim(doc)
		}
	}
}

func (r *Reading) addHistory(doc *document, known layout.Facts) {
	first := shape(doc.History[0].Number)
	countsUp := !slices.ContainsFunc(doc.History, func(b history.Build) bool { return shape(b.Number) != first })
	for i, build := range doc.History {
		known.Fill(&build)
		build.Builder = cmp.Or(build.Builder, build.Platform, r.folderBuilder(doc))
		for _, step := range build.Steps {
			step.Attempt = cmp.Or(step.Attempt, known.Attempt)
			step.Name, step.Origin = wholeStep, rowsDigest(&step)
			run := r.run(build, step.Attempt, true)
			run.claim(doc)
			run.addStep(doc.file, step)
			// Without times or numbers, only the order of the rows tells that of the builds.
			if !countsUp {
				run.modified = r.group.modified.Add(time.Duration(i+1-len(doc.History)) * time.Second)
			}
		}
	}
}

// runFor returns the run to which a report belongs.
func (r *Reading) runFor(doc *document, s *setting) *run {
	facts := s.facts()
	if s.saved != nil {
		return r.run(s.saved.Build, facts.Attempt, true)
	}
	var build history.Build
	facts.Fill(&build)
	build.Builder = cmp.Or(build.Builder, build.Platform, r.rootBuilder(doc.file.root))
	stated := s.stated.Build != ""
	// With no number, the source's own folder is the build, and the next one may well overwrite it.
	if build.Number == "" {
		build.Number, stated = cmp.Or(facts.StandInNumber(), "1"), facts.StandInNumber() != ""
	}
	return r.run(build, facts.Attempt, stated)
}

// rootBuilder names the builder where nothing else does.
func (r *Reading) rootBuilder(root *root) string {
	if root.first {
		return r.source.name
	}
	return root.name
}

// folderBuilder names the builder of a file that numbers its own builds, so that its folder is no run.
func (r *Reading) folderBuilder(doc *document) string {
	if first, _ := layout.Bare(doc.levels[0]); len(doc.file.levels) > 1 && first != "" && !layout.NamesARun(first) {
		return first
	}
	return r.rootBuilder(doc.file.root)
}
