package folders

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/csvhistory"
	"flakeboard/internal/format/input"
	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
)

// Reader reads one group after another. Give each goroutine its own, and store what it reads from that goroutine.
type Reader struct {
	source *Source
	inputs *input.Reader
}

// NewReader returns a Reader for the source's groups.
func (s *Source) NewReader() *Reader { return &Reader{s, input.NewReader(s.order)} }

// Reading is what a group's files hold.
type Reading struct {
	// Commits and Builders come from saved Buildbot replies.
	Commits  []history.Commit
	Builders []history.Builder

	source *Source
	group  *Group
	runs   []*run
	byID   map[runID]*run
	notes  map[*File][]note
	// unread holds the files to try again next time, since the fault was not in their content.
	unread map[*File]bool
}

// note is an omission as a mark keeps it.
type note struct {
	Member   string `json:"member,omitempty"`
	Reason   string `json:"reason"`
	Harmless bool   `json:"harmless,omitempty"`
}

// document is an input.Document in its place. Archives count as folders in its levels.
type document struct {
	input.Document
	file   *File
	levels []string
	// borrowed marks a describer that belongs to another group.
	borrowed bool
}

func (d *document) folder() string { return path.Join(d.levels[:len(d.levels)-1]...) }

func (d *document) isDescriber() bool { return input.DescriberName(d.levels[len(d.levels)-1]) != "" }

// Read reads a group. It fails only when the context ends.
func (r *Reader) Read(ctx context.Context, group *Group) (*Reading, error) {
	reading := &Reading{source: r.source, group: group, byID: map[runID]*run{}, notes: map[*File][]note{}, unread: map[*File]bool{}}
	var documents []*document
	for i, file := range slices.Concat(group.files, group.outerDescribers()) {
		for _, doc := range r.readFile(ctx, file) {
			documents = append(documents, &document{doc, file, levelsOf(file, doc.Member), i >= len(group.files)})
			if slices.ContainsFunc(doc.Faults, isDiskFault) {
				reading.unread[file] = true
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	reading.placeAll(documents)
	reading.noteStrays(documents)
	reading.finishRuns()
	return reading, nil
}

func (r *Reader) readFile(ctx context.Context, file *File) []input.Document {
	content, err := os.Open(file.Path)
	if err != nil {
		return []input.Document{{Faults: []error{err}}}
	}
	defer content.Close()
	// Closing the file ends even a long read.
	defer context.AfterFunc(ctx, func() { _ = content.Close() })()
	return r.inputs.Read(file.Name, content)
}

func isDiskFault(err error) bool {
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}

func levelsOf(file *File, member string) []string {
	if member == "" {
		return file.levels
	}
	levels, inner := slices.Clone(file.levels), strings.Split(member, "/")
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

func (r *Reading) note(doc *document, reason string, harmless bool) {
	r.notes[doc.file] = append(r.notes[doc.file], note{r.source.clean(doc.Member), r.source.clean(reason), harmless})
}

// noteStrays lists each file of which nothing is known. An archive is listed once, not member by member.
func (r *Reading) noteStrays(documents []*document) {
	known, hints := map[*File]bool{}, map[*File]string{}
	for _, doc := range documents {
		known[doc.file] = known[doc.file] || doc.Format != "" || len(doc.Faults) > 0
		hints[doc.file] = doc.Hint
		if doc.Format == csvhistory.Format && len(doc.History)+len(doc.Faults) == 0 {
			r.note(doc, "the table has no rows", true)
		}
	}
	for _, file := range r.group.files {
		switch {
		case known[file]:
		case file.Size == 0:
			r.notes[file] = []note{{Reason: "the file is empty", Harmless: true}}
		default:
			r.notes[file] = []note{{Reason: cmp.Or(hints[file], results.ErrUnknownFormat.Error()), Harmless: true}}
		}
	}
}
