package render

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flakeboard/internal/text/textfile"
)

// maxTextFile bounds a template or a written page.
const maxTextFile = 16 << 20

// folder is built-in files, overlaid one by one with those of a folder on disk. Its keys are paths with slashes.
type folder map[string]file

// file is one file of a folder.
type file struct {
	from fs.FS
	path string
	// name is what a message calls it.
	name string
	// standard marks a built-in file, or one that takes its place.
	standard bool
}

// overlay lists both sets of files. The folder on disk need not exist.
func overlay(builtIn fs.FS, builtInName, dir string) (folder, error) {
	files := folder{}
	if err := files.add(builtIn, builtInName, true); err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return files, nil
	}
	return files, files.add(os.DirFS(dir), dir, false)
}

func (f folder) add(from fs.FS, name string, builtIn bool) error {
	return fs.WalkDir(from, ".", func(at string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case at != "." && isHiddenOrBackup(path.Base(at)):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			f[at] = file{from, at, filepath.Join(name, at), builtIn || f[at].standard}
		}
		return nil
	})
}

// isHiddenOrBackup reports whether a name is that of a hidden file or an editor's backup.
func isHiddenOrBackup(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || strings.HasSuffix(name, "~")
}

func (f folder) sorted() []file {
	return slices.SortedFunc(maps.Values(f), func(a, b file) int { return strings.Compare(a.path, b.path) })
}

func (f file) bytes() ([]byte, error) {
	data, err := fs.ReadFile(f.from, f.path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return data, nil
}

// text reads the file in whichever encoding and with whichever line ends it was saved.
func (f file) text() (string, error) {
	data, err := f.bytes()
	if err != nil {
		return "", err
	}
	text, err := textfile.ReadAll(bytes.NewReader(data), maxTextFile)
	if err != nil {
		return "", fmt.Errorf("%s: %w", f.name, err)
	}
	return text, nil
}
