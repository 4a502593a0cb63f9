package preview

import (
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"

	"flakeboard/internal/config"
)

// fingerprint changes whenever a file that a render reads is added, removed or saved.
func fingerprint(site *config.Config) uint64 {
	hash := fnv.New64a()
	note := func(path string) {
		// Merely reading the store may leave an empty log beside it.
		if info, err := os.Stat(path); err == nil && !info.IsDir() && info.Size() > 0 {
			fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, path := range []string{site.Path, site.Store, site.Store + "-wal"} {
		note(path)
	}
	// All the themes count, since site.toml may name one that is yet to be made.
	for _, dir := range []string{site.Content, site.Theme, filepath.Dir(site.Theme)} {
		// A folder that is missing or unreadable has nothing to note.
		_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			isHidden := err == nil && name != "." && entry.Name()[0] == '.'
			if isHidden && entry.IsDir() {
				return fs.SkipDir
			}
			if !isHidden {
				note(filepath.Join(dir, name))
			}
			return nil
		})
	}
	return hash.Sum64()
}
