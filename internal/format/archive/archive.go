// Package archive streams the files within zip and tar archives, nested or
// gzipped, under limits. A member's name is only ever a label: nothing is
// written to disk under it.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/textfile"
)

// These limits apply to one file on disk, including all archives nested in it.
const (
	maxUnpacked = 16 << 30
	maxMembers  = 200_000
	maxNesting  = 4
)

// Member is a file within an archive, or the input itself if that is no archive.
type Member struct {
	// Path leads from the outermost archive through the inner ones, with slashes. It is empty for the input itself.
	Path     string
	Modified time.Time
	// Text is the content as textfile.Open gives it. It is nil where Err says why the member cannot be read.
	Text io.Reader
	Err  error
}

// Walk calls visit for each file that is not itself an archive, and for each archive that is damaged.
func Walk(r io.Reader, visit func(Member)) {
	w := walker{visit: visit}
	if err := w.walk(Member{}, r, 0); err != nil {
		visit(Member{Err: err})
	}
}

type walker struct {
	visit    func(Member)
	members  int
	unpacked uint64
}

// walk returns an error only if a limit is exceeded. That error ends the whole walk.
func (w *walker) walk(member Member, r io.Reader, nesting int) error {
	text := bufio.NewReaderSize(textfile.Open(r), tarHeaderSize)
	head, err := text.Peek(tarHeaderSize)
	isZip := bytes.HasPrefix(head, []byte("PK\x03\x04"))
	isTar := isTarHeader(head)
	switch {
	case len(head) == 0 && !errors.Is(err, io.EOF):
		return w.report(member, err)
	case !isZip && !isTar:
		member.Text = text
		w.visit(member)
		return nil
	case nesting == maxNesting:
		return textfile.Exceeds("archives are nested more than %d deep", maxNesting)
	case isTar:
		return w.walkTar(member, text, nesting)
	}
	if file, ok := r.(*os.File); ok && startsWith(file, head) {
		return w.walkZip(member, file, nesting)
	}
	return w.walkZipStream(member, text, nesting)
}

const tarHeaderSize = 512

func isTarHeader(head []byte) bool {
	magic := head[min(257, len(head)):]
	return bytes.HasPrefix(magic, []byte("ustar\x00")) || bytes.HasPrefix(magic, []byte("ustar  \x00"))
}

// startsWith reports whether the file on disk starts with head. It is false for a pipe, and for a gzipped zip.
func startsWith(file *os.File, head []byte) bool {
	start := make([]byte, len(head))
	_, err := file.ReadAt(start, 0)
	return err == nil && bytes.Equal(start, head)
}

func (w *walker) report(member Member, err error) error {
	member.Err = err
	w.visit(member)
	return nil
}

func (w *walker) walkTar(archive Member, r io.Reader, nesting int) error {
	entries := tar.NewReader(r)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			// A gzip's checksum comes after the tar's end.
			if _, err = io.CopyN(io.Discard, r, 1<<20); err == nil || errors.Is(err, io.EOF) {
				return nil
			}
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return w.report(archive, errDamaged)
		}
		if err := w.count(uint64(header.Size)); err != nil {
			return err
		}
		if member, wanted := archive.child(header.Name, header.ModTime); wanted && header.Typeflag == tar.TypeReg {
			if err := w.walk(member, memberReader{entries}, nesting+1); err != nil {
				return err
			}
		}
	}
}

// walkZipStream copies a zip to a temporary file, since its index is at its end.
func (w *walker) walkZipStream(archive Member, r io.Reader, nesting int) error {
	file, err := os.CreateTemp("", "flakeboard-*.zip")
	if err != nil {
		return w.report(archive, err)
	}
	// Remove the open file now if the system allows it, so that a killed process leaves nothing behind.
	if os.Remove(file.Name()) != nil {
		defer os.Remove(file.Name())
	}
	defer file.Close()
	if _, err := io.Copy(file, r); err != nil {
		return w.report(archive, err)
	}
	return w.walkZip(archive, file, nesting)
}

func (w *walker) walkZip(archive Member, file *os.File, nesting int) error {
	info, err := file.Stat()
	if err != nil {
		return w.report(archive, err)
	}
	index, err := zip.NewReader(file, info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return w.report(archive, errDamaged)
	}
	// The zip reader enforces each member's stated size, so a zip bomb can be refused before it is unpacked.
	for _, entry := range index.File {
		if err := w.count(entry.UncompressedSize64); err != nil {
			return err
		}
	}
	for _, entry := range index.File {
		if member, wanted := archive.child(entry.Name, entry.Modified); wanted && entry.Mode().IsRegular() {
			if err := w.walkZipEntry(member, entry, nesting); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walker) walkZipEntry(member Member, entry *zip.File, nesting int) error {
	const encrypted = 1
	content, err := entry.Open()
	switch {
	case errors.Is(err, zip.ErrAlgorithm) || entry.Flags&encrypted != 0:
		return w.report(member, errUnreadable)
	case err != nil:
		return w.report(member, errDamaged)
	}
	defer content.Close()
	return w.walk(member, memberReader{content}, nesting+1)
}

func (w *walker) count(size uint64) error {
	w.members++
	w.unpacked += min(size, maxUnpacked+1)
	switch {
	case w.members > maxMembers:
		return textfile.Exceeds("the archive holds more than %s files", plain.Number(maxMembers))
	case w.unpacked > maxUnpacked:
		return textfile.TooLarge("the unpacked archive", maxUnpacked)
	}
	return nil
}

// child names a member of this archive, and reports whether it is worth reading.
func (m Member) child(name string, modified time.Time) (Member, bool) {
	name = path.Clean("/" + strings.ReplaceAll(textfile.String([]byte(name)), `\`, "/"))[1:]
	// Skip hidden files, because macOS adds one beside each real file. Keep hidden folders, such as .build, which may
	// hold the reports.
	hidden := strings.HasPrefix(path.Base(name), ".") || slices.Contains(strings.Split(name, "/"), "__MACOSX")
	return Member{Path: path.Join(m.Path, name), Modified: modified}, !hidden
}
