package files

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/csvhistory"
	"flakeboard/internal/format/input"
	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/source/filelist"
)

// groupContents is what a group's files hold.
type groupContents struct {
	*collector
	group *group
	// metadata holds the group's run.json files and saved replies, by folder.
	metadata map[string][]*document

	runs []*run
	byID map[runID]*run
	// commits and builders come from saved Buildbot replies.
	commits  []history.Commit
	builders []history.Builder
	notes    map[*filelist.File][]note
	// unread holds the files to try again next time, since the fault was not in their content.
	unread map[*filelist.File]bool
}

// document is an input.Document in its place. Archives count as folders in its levels.
type document struct {
	input.Document
	file   *filelist.File
	levels []string
	// fromOtherGroup marks a metadata file that belongs to another group.
	fromOtherGroup bool
}

func (d *document) folder() string { return path.Join(d.levels[:len(d.levels)-1]...) }

func (d *document) isMetadata() bool { return input.MetadataName(d.levels[len(d.levels)-1]) != "" }

// read fails only when the context ends.
func (c *collector) read(ctx context.Context, reader *input.Reader, g *group) (*groupContents, error) {
	if g.jenkins != nil {
		return c.readJenkins(ctx, reader, g)
	}
	contents, documents, err := c.readDocuments(ctx, reader, g)
	if err != nil {
		return nil, err
	}
	contents.assignAll(documents)
	contents.noteUnknownFiles(documents)
	contents.dropCached(ctx, reader)
	contents.finishRuns()
	return contents, nil
}

func (c *collector) readDocuments(
	ctx context.Context, reader *input.Reader, g *group,
) (contents *groupContents, documents []*document, err error) {
	contents = &groupContents{
		collector: c, group: g, metadata: map[string][]*document{}, byID: map[runID]*run{},
		notes: map[*filelist.File][]note{}, unread: map[*filelist.File]bool{},
	}
	for i, file := range slices.Concat(g.files, g.outerMetadata()) {
		for _, read := range readFile(ctx, reader, file) {
			doc := &document{read, file, levelsOf(file, read.Member), i >= len(g.files)}
			documents = append(documents, doc)
			if doc.Reply.Format != "" || doc.isMetadata() && len(doc.Report.Steps) == 0 {
				contents.metadata[doc.folder()] = append(contents.metadata[doc.folder()], doc)
			}
			if slices.ContainsFunc(doc.Faults, filelist.IsDiskError) {
				contents.unread[file] = true
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
	}
	joinAllure(documents)
	return contents, documents, nil
}

func readFile(ctx context.Context, reader *input.Reader, file *filelist.File) []input.Document {
	content, err := os.Open(file.Path)
	if err != nil {
		return []input.Document{{Faults: []error{err}}}
	}
	defer content.Close()
	// Closing the file ends even a long read.
	defer context.AfterFunc(ctx, func() { _ = content.Close() })()
	return reader.Read(file.Name, content)
}

func levelsOf(file *filelist.File, member string) []string {
	if member == "" {
		return file.Levels
	}
	levels := slices.Clone(file.Levels)
	inner := strings.Split(member, "/")
	archive := &levels[len(levels)-1]
	stem := layout.Stem(*archive)
	if !layout.IsArchive(*archive) {
		*archive = stem + ".zip"
	}
	// "tar c 12" repeats the archive's name as a folder.
	if len(inner) > 1 && inner[0] == stem {
		inner = inner[1:]
	}
	return append(levels, inner...)
}

func (c *groupContents) note(doc *document, reason string, harmless bool) {
	c.notes[doc.file] = append(c.notes[doc.file], note{Member: c.sink.Clean(doc.Member), Reason: c.sink.Clean(reason), Harmless: harmless})
}

// noteUnknownFiles lists each file in no known format. An archive is listed once, not member by member.
func (c *groupContents) noteUnknownFiles(documents []*document) {
	known := map[*filelist.File]bool{}
	hints := map[*filelist.File]string{}
	for _, doc := range documents {
		known[doc.file] = known[doc.file] || doc.Format != "" || len(doc.Faults) > 0
		hints[doc.file] = doc.Hint
		if doc.Format == csvhistory.Format && len(doc.History)+len(doc.Faults) == 0 {
			c.note(doc, "the table has no rows", true)
		}
	}
	for _, file := range c.group.files {
		switch {
		case known[file]:
		case file.Size == 0:
			c.notes[file] = []note{{Reason: "the file is empty", Harmless: true, Unknown: true}}
		default:
			c.notes[file] = []note{{Reason: cmp.Or(hints[file], results.ErrUnknownFormat.Error()), Harmless: true, Unknown: true}}
		}
	}
}
