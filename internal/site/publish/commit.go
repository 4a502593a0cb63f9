package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Summary counts the files of a commit.
type Summary struct {
	Written, Unchanged, Removed int
}

// Commit puts the staged files in place, and removes those of earlier renders that the site no
// longer has. Call it once, after every Write has returned.
func (s *Stage) Commit() (Summary, error) {
	defer s.Discard()
	if s.err != nil {
		return Summary{}, s.err
	}
	c := &commit{Stage: s, root: s.folder.root, next: manifest{}, dirs: map[string]bool{".": true}}
	err := c.plan()
	if err == nil {
		err = c.apply()
	}
	if err != nil {
		return Summary{}, fmt.Errorf("cannot publish to %s: %w", s.folder.dir, err)
	}
	return Summary{Written: len(c.moves), Unchanged: len(s.files) - len(c.moves), Removed: len(c.stale)}, nil
}

// commit plans every change before it makes one, so that an obstacle leaves the site as it was.
type commit struct {
	*Stage
	root  *os.Root
	next  manifest
	dirs  map[string]bool // whether each folder that was looked at exists
	moves []*file
	stale []string
}

func (c *commit) plan() error {
	ours := map[string]bool{}
	for _, e := range c.previous.sorted() {
		key := strings.ToLower(e.path)
		if f := c.files[key]; f != nil && f.path == e.path {
			ours[key] = true
		} else if c.isRemovable(e) {
			ours[key] = true
			c.stale = append(c.stale, e.path)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.files)) {
		if err := c.planFile(c.files[key], ours[key]); err != nil {
			return err
		}
	}
	return nil
}

func (c *commit) isRemovable(e entry) bool {
	exists, _ := c.hasDir(path.Dir(e.path))
	return exists && !isHostFile(e.path) && e.isOnDisk(c.root)
}

func (c *commit) planFile(f *file, ours bool) error {
	hasDir, err := c.hasDir(path.Dir(f.path))
	if err != nil {
		return err
	}
	if hasDir && f.staged != "" {
		info, err := c.root.Lstat(f.path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case !ours && isHostFile(f.path):
			return nil
		case info.IsDir() || !ours && !f.isOnDisk(c.root):
			return fmt.Errorf("%q is in the way, and flakeboard did not write it; move it away", f.path)
		}
	}
	c.next[f.entry] = true
	if f.staged != "" {
		c.moves = append(c.moves, f)
	}
	return nil
}

// hasDir reports whether dir exists. A file or a link in its place, or above it, is an error.
func (c *commit) hasDir(dir string) (bool, error) {
	if exists, ok := c.dirs[dir]; ok {
		return exists, nil
	}
	exists, err := c.hasDir(path.Dir(dir))
	if err != nil {
		return false, err
	}
	if c.files[strings.ToLower(dir)] != nil {
		return false, fmt.Errorf("the site has both a file and a folder named %q; rename one of them", dir)
	}
	if exists {
		info, err := c.root.Lstat(dir)
		if exists = err == nil; exists && !info.IsDir() {
			return false, fmt.Errorf("%q must be a folder, and is a file or a link; move it away", dir)
		}
	}
	c.dirs[dir] = exists
	return exists, nil
}

// apply first writes a manifest with both the old and the new files, so that a render after a crash knows them all.
func (c *commit) apply() error {
	both := maps.Clone(c.previous)
	maps.Copy(both, c.next)
	if len(both) > len(c.previous) {
		if err := both.write(c.root); err != nil {
			return err
		}
	}
	// Remove first. On a case-insensitive disk, a stale file may have the same name as a new file.
	if err := c.removeStale(); err != nil {
		return err
	}
	if err := c.moveIn(); err != nil {
		return err
	}
	if len(both) > len(c.next) {
		return c.next.write(c.root)
	}
	return nil
}

func (c *commit) removeStale() error {
	for _, name := range c.stale {
		if err := c.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for dir := path.Dir(name); dir != "." && c.root.Remove(dir) == nil; {
			c.dirs[dir] = false
			dir = path.Dir(dir)
		}
	}
	return nil
}

func (c *commit) moveIn() error {
	for _, f := range c.moves {
		if dir := path.Dir(f.path); !c.dirs[dir] {
			if err := c.root.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			c.dirs[dir] = true
		}
		if err := c.root.Rename(stageDir+"/"+f.staged, f.path); err != nil {
			return err
		}
	}
	return nil
}
