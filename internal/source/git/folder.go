package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// gitFolder shows a .git folder to go-git as git itself sees the folder.
type gitFolder struct{ billy.Filesystem }

// newStorage takes a worktree's own folder, and the folder that it shares with the clone. Otherwise both are the same.
func newStorage(own, common string, objects cache.Object) *filesystem.Storage {
	const openPacks = 64
	folder := gitFolder{dotgit.NewRepositoryFilesystem(osfs.New(own), osfs.New(common))}
	return filesystem.NewStorageWithOptions(folder, objects, filesystem.Options{MaxOpenDescriptors: openPacks})
}

// ReadDir leaves out what a running or interrupted `git fetch` leaves: lock files, empty files and packs without an index.
// It lists the loose-HASH packs of `git maintenance` as pack-HASH, because go-git reads no other name.
func (f gitFolder) ReadDir(folder string) ([]fs.FileInfo, error) {
	files, err := f.Filesystem.ReadDir(folder)
	var listed []fs.FileInfo
	for _, file := range files {
		name := file.Name()
		if !file.IsDir() && (strings.HasSuffix(name, ".lock") || file.Size() == 0) {
			continue
		}
		if stem, isPack := strings.CutSuffix(name, ".pack"); isPack && filepath.ToSlash(folder) == "objects/pack" {
			if !slices.ContainsFunc(files, func(index fs.FileInfo) bool { return index.Name() == stem+".idx" }) {
				continue
			}
			file = renamedFile{file, strings.Replace(name, "loose-", "pack-", 1)}
		}
		listed = append(listed, file)
	}
	return listed, err
}

// Open finds the packs that ReadDir renamed. It hides the list of alternates, which addAlternates reads instead.
func (f gitFolder) Open(name string) (billy.File, error) {
	if filepath.ToSlash(name) == "objects/info/alternates" {
		return nil, fs.ErrNotExist
	}
	file, err := f.Filesystem.Open(name)
	if pack, isPack := strings.CutPrefix(filepath.ToSlash(name), "objects/pack/pack-"); isPack && errors.Is(err, fs.ErrNotExist) {
		return f.Filesystem.Open(f.Join("objects", "pack", "loose-"+pack))
	}
	return file, err
}

type renamedFile struct {
	fs.FileInfo
	name string
}

func (f renamedFile) Name() string { return f.name }

// addAlternates opens the clones whose objects this clone borrows, as after `git clone --reference`.
// go-git follows neither a relative path nor an alternate of an alternate, and reads the pack index again for each object.
func (r *repository) addAlternates(folder string, objects cache.Object) {
	text, _ := os.ReadFile(filepath.Join(folder, "objects", "info", "alternates")) // Most clones have none.
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && len(r.alternates) < maxAlternates {
			other := filepath.Dir(resolve(filepath.Join(folder, "objects"), line))
			r.alternates = append(r.alternates, newStorage(other, other, objects))
			r.addAlternates(other, objects)
		}
	}
}

// EncodedObject looks in the clone, and then in its alternates.
func (r *repository) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	found, err := r.Storage.EncodedObject(kind, hash)
	for _, alternate := range r.alternates {
		if errors.Is(err, plumbing.ErrObjectNotFound) {
			found, err = alternate.EncodedObject(kind, hash)
		}
	}
	return found, err
}

// Close closes the open packs.
func (r *repository) Close() error {
	err := r.Storage.Close()
	for _, alternate := range r.alternates {
		err = errors.Join(err, alternate.Close())
	}
	return err
}
