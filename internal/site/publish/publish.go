// Package publish replaces the files of a site safely. New files are staged, and moved into
// place only once all of them exist. A manifest records which files are ours to replace or remove.
package publish

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"io"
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
	seed     maphash.Seed

	mu    sync.Mutex
	files map[string]*file // by lower-case path, since some disks ignore case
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
	if err == nil {
		s := &Stage{folder: folder, seed: maphash.MakeSeed(), files: map[string]*file{}}
		if err = s.prepare(); err == nil {
			return s, nil
		}
		s.Discard()
	}
	return nil, fmt.Errorf("cannot publish to %s: %w", dir, err)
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
		if s.isPublished(f.entry, maphash.Bytes(s.seed, data)) {
			f.staged = ""
			return nil
		}
		return s.staging.WriteFile(f.staged, data, 0o666)
	})
}

// Stream is Write for a file that is too large to hold in memory. The writer is buffered.
func (s *Stage) Stream(path string, write func(io.Writer) error) error {
	return s.add(path, func(f *file) error {
		out, err := s.staging.Create(f.staged)
		if err != nil {
			return err
		}
		sum, digest := crc32.NewIEEE(), s.newDigest()
		buffered := bufio.NewWriterSize(io.MultiWriter(out, sum, digest), 1<<16)
		err = cmp.Or(write(buffered), buffered.Flush(), out.Close())
		if f.sum = sum.Sum32(); s.isPublished(f.entry, digest.Sum64()) {
			f.staged = ""
		}
		return err
	})
}

// Has reports whether a file of exactly this path has been staged.
func (s *Stage) Has(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, ok := s.files[strings.ToLower(path)]
	return ok && f.path == path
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

// isPublished reports whether the site already has this content. It also checks the disk, so that a damaged file is
// repaired. It uses a 64-bit digest, because the manifest's 32-bit checksum would sometimes miss a change.
func (s *Stage) isPublished(e entry, digest uint64) bool {
	published := s.newDigest()
	return s.previous[e] && copyRegular(published, s.folder.root, e.path) == nil && published.Sum64() == digest
}

func (s *Stage) newDigest() *maphash.Hash {
	digest := &maphash.Hash{}
	digest.SetSeed(s.seed)
	return digest
}

// Discard drops what was staged, and lets the next render begin. After Commit it does nothing.
func (s *Stage) Discard() {
	if s.staging != nil {
		_ = s.staging.Close()
	}
	s.folder.release()
}
