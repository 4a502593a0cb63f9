// Package publish replaces the files of a site safely. New files are staged, and moved into
// place only once all of them exist. A manifest records which files are ours to replace or remove.
package publish

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
)

const (
	ownPrefix = ".flakeboard-"
	// The stage lies inside the output folder, so that moving a file never crosses disks.
	stageDir = ownPrefix + "stage"
)

// Stage gathers the files of one render. Write and Stream are safe for concurrent use.
type Stage struct {
	folder   *folder
	staging  *os.Root
	previous manifest

	mu    sync.Mutex
	files map[string]*file // by lower-case path, since some disks are blind to case
	err   error
}

type file struct {
	entry
	// staged is the file's name in the stage, unless the site has it already.
	staged string
}

// Begin starts a render into dir, which it creates if need be. It waits for any other render
// into the same folder. Follow it with a deferred Discard.
func Begin(ctx context.Context, dir string) (*Stage, error) {
	folder, err := claimFolder(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("cannot publish to %s: %w", dir, err)
	}
	s := &Stage{folder: folder, files: map[string]*file{}}
	if err := s.prepare(); err != nil {
		s.Discard()
		return nil, fmt.Errorf("cannot publish to %s: %w", dir, err)
	}
	return s, nil
}

func (s *Stage) prepare() (err error) {
	root := s.folder.root
	if s.previous, err = readManifest(root); err != nil {
		return err
	}
	if err := root.RemoveAll(stageDir); err != nil {
		return err
	}
	if err := root.Mkdir(stageDir, 0o777); err != nil {
		return err
	}
	s.staging, err = root.OpenRoot(stageDir)
	return err
}

// Write stages a file. The path is relative to the site, with slashes. Write does not keep data.
func (s *Stage) Write(path string, data []byte) error {
	return s.add(path, func(f *file) error {
		f.sum = crc32.ChecksumIEEE(data)
		if s.isPublished(f.entry, bytes.NewReader(data)) {
			f.staged = ""
			return nil
		}
		return s.staging.WriteFile(f.staged, data, 0o666)
	})
}

// Stream is Write for a file that is too large to hold in memory. The writer is buffered.
func (s *Stage) Stream(path string, write func(io.Writer) error) error {
	return s.add(path, func(f *file) (err error) {
		out, err := s.staging.Create(f.staged)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, out.Close()) }()
		sum := crc32.NewIEEE()
		buffered := bufio.NewWriterSize(io.MultiWriter(out, sum), 1<<16)
		if err := write(buffered); err != nil {
			return err
		}
		if err := buffered.Flush(); err != nil {
			return err
		}
		f.sum = sum.Sum32()
		if size, err := out.Seek(0, io.SeekCurrent); err == nil && s.isPublished(f.entry, io.NewSectionReader(out, 0, size)) {
			f.staged = ""
		}
		return nil
	})
}

// add fills a new file, and remembers any failure so that Commit cannot publish a part of a site.
func (s *Stage) add(path string, fill func(*file) error) error {
	f, err := s.reserve(path)
	if err == nil {
		err = fill(f)
	}
	if err == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = fmt.Errorf("cannot write %q in %s: %w", path, s.folder.dir, err)
	return s.err
}

func (s *Stage) reserve(path string) (*file, error) {
	if !isSitePath(path) {
		return nil, errors.New("that is not a path inside the site")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := strings.ToLower(path)
	if other, ok := s.files[key]; ok {
		return nil, fmt.Errorf("the site already has %q; rename one of them", other.path)
	}
	s.files[key] = &file{entry: entry{path: path}, staged: strconv.Itoa(len(s.files)) + ".tmp"}
	return s.files[key], nil
}

// sizedReader is a bytes.Reader or an io.SectionReader.
type sizedReader interface {
	io.Reader
	Size() int64
}

// isPublished compares with the disk as well as the manifest, so that a damaged file is repaired.
func (s *Stage) isPublished(e entry, content sizedReader) bool {
	if !s.previous[e] {
		return false
	}
	published, info, err := openRegular(s.folder.root, e.path)
	if err != nil {
		return false
	}
	defer published.Close()
	return info.Size() == content.Size() && sameBytes(published, content)
}

func sameBytes(published io.Reader, content sizedReader) bool {
	chunk := min(content.Size()+1, 1<<15)
	got, want := make([]byte, chunk), make([]byte, chunk)
	for left := content.Size(); left > 0; left -= chunk {
		n := min(left, chunk)
		_, errGot := io.ReadFull(published, got[:n])
		_, errWant := io.ReadFull(content, want[:n])
		if errGot != nil || errWant != nil || !bytes.Equal(got[:n], want[:n]) {
			return false
		}
	}
	return true
}

// openRegular opens a plain file, and neither a link nor a pipe.
func openRegular(root *os.Root, path string) (*os.File, fs.FileInfo, error) {
	info, err := root.Lstat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is not a plain file; move it away", path)
	}
	f, err := root.Open(path)
	return f, info, err
}

// Discard drops what was staged, and lets the next render begin. After Commit it does nothing.
func (s *Stage) Discard() {
	if s.staging != nil {
		_ = s.staging.Close()
	}
	s.folder.release()
}
