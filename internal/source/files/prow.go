package files

import (
	"path"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/input"
	"flakeboard/internal/source/filelist"
)

// A Prow build is the outermost folder with a started.json or a finished.json. The steps of a job may write
// more of these files among the artifacts, and those do not describe the build.

// prowDepth returns how many levels lead to the Prow build that the metadata files describe, or -1.
// The files come outermost first.
func prowDepth(metadataFiles []*filelist.File) int {
	for _, file := range metadataFiles {
		if input.IsProwFile(file.Key) {
			return len(file.Levels) - 1
		}
	}
	return -1
}

// addProw adds what Prow's files say of a document's build. A layout and a run.json overrule them.
func (c *groupContents) addProw(found *buildContext, doc *document) {
	for depth := range doc.levels {
		records := map[string]layout.Facts{}
		for _, metadata := range c.metadata[path.Join(doc.levels[:depth]...)] {
			if !input.IsProwFile(metadata.Path) {
				continue
			}
			if metadata.Prow != nil {
				records[input.MetadataName(metadata.Path)] = *metadata.Prow
			} else if len(metadata.Faults) > 0 {
				found.damaged = metadata
				return
			}
		}
		if len(records) == 0 {
			continue
		}
		if c.layout == nil || found.layoutErr != nil {
			found.place, found.layoutErr = layout.ProwPlace(doc.levels, depth), nil
		}
		found.isProw = true
		found.place.Facts = found.place.Or(layout.JoinProw(records[input.StartedFile], records[input.FinishedFile], found.place.Build))
		return
	}
}
