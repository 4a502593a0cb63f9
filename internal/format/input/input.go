// Package input reads one file of any kind that a files source takes: a test
// report or log, a CSV history, a saved Buildbot reply, or an archive of them.
// It needs no site.
package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"path/filepath"
	"strings"
	"time"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/archive"
	"flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/format/csvhistory"
	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/text/dates"
	"flakeboard/internal/text/textfile"
)

// The metadata files, which describe the build in their folder.
const (
	BuildFile = "build.json"
	RunFile   = "run.json"
	// StartedFile and FinishedFile are Prow's.
	StartedFile  = "started.json"
	FinishedFile = "finished.json"
)

// maxJSON is the most bytes in a saved reply or a run.json, which are read whole.
const maxJSON = 256 << 20

// Document is a file, or a member of an archive. If it has no Format and no Faults, its format is unknown.
type Document struct {
	// Member is the path within the archive, and Modified is the member's time. Both are empty for a plain file.
	Member   string
	Modified time.Time
	// Path is the file's name and the Member.
	Path    string
	Format  string
	isEmpty bool
	// Digest is the same for the same content, however that was packed.
	Digest string

	// Which of these is set depends on the Format.
	Report  results.File
	History []history.Build
	Reply   buildbotjson.Saved
	Run     *layout.Facts
	Prow    *layout.Facts
	// Joined marks an Allure file whose results are in the Report of the first such file of its folder.
	Joined bool

	// Hint may say what a file in no known format lacks.
	Hint string
	// Faults say what could not be read. The rest is good.
	Faults []error
}

// Reader reads one file after another. It is not safe for concurrent use.
type Reader struct {
	order   dates.Order
	reports *results.Reader
	buffer  *bufio.Reader
}

// NewReader returns a Reader that settles dates such as 03/04/2026 by the given order.
func NewReader(order dates.Order) *Reader {
	return &Reader{order: order, reports: results.NewReader(), buffer: bufio.NewReaderSize(nil, csvfile.HeadSize)}
}

// Read returns a document for the file or, for an archive, for each file in it. Formats are detected by content. The
// name is used only to recognise a run.json, a build.json and the report of a retry.
func (r *Reader) Read(name string, source io.Reader) []Document {
	var documents []Document
	archive.Walk(source, func(member archive.Member) {
		doc := Document{Member: member.Path, Modified: member.Modified}
		doc.Path = path.Join(filepath.ToSlash(name), member.Path)
		err := member.Err
		if allureAttachment.MatchString(doc.Path) {
			doc.Hint = allureAttachmentHint
		} else if err == nil {
			err = r.readText(&doc, MetadataName(path.Join(name, member.Path)), member.Text)
		}
		if err != nil && !errors.Is(err, results.ErrUnknownFormat) {
			doc.Faults = append(doc.Faults, err)
		}
		documents = append(documents, doc)
	})
	return documents
}

// MetadataName returns the file's name if the path leads to a metadata file, and "" otherwise.
func MetadataName(slashed string) string {
	if name := strings.TrimSuffix(strings.ToLower(path.Base(slashed)), ".gz"); name == BuildFile || name == RunFile || IsProwFile(name) {
		return name
	}
	return ""
}

// IsProwFile reports whether the path is that of a started.json or a finished.json.
func IsProwFile(slashed string) bool {
	name := strings.TrimSuffix(strings.ToLower(path.Base(slashed)), ".gz")
	return name == StartedFile || name == FinishedFile
}

func (r *Reader) readText(doc *Document, metadata string, text io.Reader) (err error) {
	var content digest
	r.buffer.Reset(io.TeeReader(text, &content))
	head, _ := r.buffer.Peek(csvfile.HeadSize) // text repeats the error to whoever reads on.
	doc.isEmpty = len(bytes.TrimSpace(head)) == 0
	switch {
	case allureGlobals.MatchString(doc.Path):
		doc.Report, err = r.reports.ReadAllureGlobals(r.buffer, path.Base(path.Dir(doc.Path)) == "widgets")
		doc.Format = doc.Report.Format
	case metadata != "" || mayBeReply(head):
		err = r.readJSON(doc, metadata)
	case !startsLikeMarkup(head) && csvhistory.Detect(head):
		if isAllureSummary(head) {
			doc.Hint = allureSummaryHint
			break
		}
		doc.Format = csvhistory.Format
		doc.History, doc.Faults = csvhistory.Read(r.buffer, r.reports.Names(), r.order)
	default:
		doc.Hint = cmp.Or(allureHint(head), csvhistory.Hint(head))
		buildbotjson.DropEnvironment(head)
		err = r.readReport(doc, r.buffer)
	}
	doc.Digest = fmt.Sprintf("%08x%x", content.sum, content.size)
	return err
}

func (r *Reader) readReport(doc *Document, text io.Reader) (err error) {
	doc.Report, err = r.reports.Read(text)
	doc.Format = doc.Report.Format
	return err
}

func startsLikeMarkup(head []byte) bool {
	head = bytes.TrimSpace(head)
	return bytes.HasPrefix(head, []byte("<")) || bytes.HasPrefix(head, []byte("{"))
}

// readJSON reads a JSON file that may be a saved Buildbot reply, a run.json or a test report.
func (r *Reader) readJSON(doc *Document, metadata string) error {
	text, err := textfile.ReadAll(r.buffer, maxJSON)
	if err != nil {
		return err
	}
	data := []byte(text)
	if log, isLog := buildbotjson.SavedLog(data); isLog {
		return r.readReport(doc, bytes.NewReader(log))
	}
	if doc.Reply, err = buildbotjson.ParseSaved(data); !errors.Is(err, buildbotjson.ErrNotReply) {
		doc.Format = doc.Reply.Format
		return err
	}
	if err = r.readReport(doc, bytes.NewReader(data)); len(doc.Report.Steps) > 0 || metadata == "" {
		return err
	}
	doc.Format = ""
	if metadata == BuildFile {
		return checkOtherJSON(data)
	}
	if IsProwFile(metadata) {
		return readProw(doc, metadata, data)
	}
	facts, err := layout.ParseRun(data, r.order)
	if err == nil {
		doc.Format = RunFile
		doc.Run = &facts
	}
	return err
}

func readProw(doc *Document, name string, data []byte) error {
	facts, err := layout.ParseProw(data, name == FinishedFile)
	if errors.Is(err, layout.ErrNotProw) {
		doc.Hint = err.Error()
		return nil
	}
	if err == nil {
		doc.Format, doc.Prow = name, &facts
	}
	return err
}

// digest sums what is written to it.
type digest struct {
	sum  uint32
	size int64
}

func (d *digest) Write(data []byte) (int, error) {
	d.sum = crc32.Update(d.sum, crc32.IEEETable, data)
	d.size += int64(len(data))
	return len(data), nil
}
