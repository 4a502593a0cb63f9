package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockName  = ownPrefix + "lock"
	lockRetry = 20 * time.Millisecond
	// longestName is what disks allow a file or folder, in bytes.
	longestName = 255
)

// hostFiles belong to whoever hosts or stores the site. They are never replaced or removed.
var hostFiles = []string{
	".git", ".gitkeep", ".keep", ".gitignore", ".gitattributes", ".github", ".well-known", ".htaccess",
	".nojekyll", "cname", "robots.txt", "_headers", "_redirects", "readme.md", "readme", "license",
	".ds_store", "thumbs.db", "desktop.ini", "lost+found",
}

func isHostFile(path string) bool {
	top, _, _ := strings.Cut(path, "/")
	return slices.Contains(hostFiles, strings.ToLower(top))
}

// isSitePath reports whether a site may hold a file at path, on every system.
func isSitePath(path string) bool {
	for name := range strings.SplitSeq(strings.ToLower(path), "/") {
		if name == "." || name == ".git" || strings.HasPrefix(name, ownPrefix) || len(name) > longestName {
			return false
		}
	}
	return fs.ValidPath(path) && filepath.IsLocal(path) &&
		!strings.ContainsFunc(path, func(r rune) bool { return r < ' ' || r == '\\' })
}

// folder is an output folder that this render alone may change.
type folder struct {
	dir     string
	root    *os.Root
	lock    *flock.Flock
	created bool
}

func claimFolder(ctx context.Context, dir string) (*folder, error) {
	f := &folder{dir: dir}
	entries, err := os.ReadDir(dir)
	if f.created = errors.Is(err, fs.ErrNotExist); err != nil && !f.created {
		return nil, err
	}
	if err := refuseForeign(dir, entries); err != nil {
		return nil, err
	}
	if f.lock, err = lockFolder(ctx, dir); err != nil {
		return nil, err
	}
	if f.root, err = os.OpenRoot(dir); err != nil {
		return nil, errors.Join(err, f.lock.Close())
	}
	return f, nil
}

func refuseForeign(dir string, entries []fs.DirEntry) error {
	if _, err := os.Lstat(filepath.Join(dir, manifestName)); err == nil {
		return nil
	}
	for _, e := range entries {
		if !isHostFile(e.Name()) && !strings.HasPrefix(e.Name(), ownPrefix) {
			return fmt.Errorf("it holds %q, and no %s to show that flakeboard wrote it; "+
				"choose a new or empty output folder", e.Name(), manifestName)
		}
	}
	return nil
}

// lockFolder waits for the folder's lock. Each holder deletes its lock file, so lockFolder repeats until the file that
// it locked is still in the folder.
func lockFolder(ctx context.Context, dir string) (*flock.Flock, error) {
	path := filepath.Join(dir, lockName)
	for {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return nil, err
		}
		if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a plain file; move it away", lockName)
		}
		lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		_, err := lock.TryLockContext(ctx, lockRetry)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		held, _ := lock.Stat()
		if current, err := os.Lstat(path); err == nil && os.SameFile(held, current) {
			return lock, nil
		}
		if err := lock.Close(); err != nil {
			return nil, err
		}
	}
}

// release tidies up as far as it can. The next render removes whatever stays behind.
func (f *folder) release() {
	if f.root == nil {
		return
	}
	_ = f.root.RemoveAll(stageDir)
	_ = f.root.Close()
	f.root = nil
	err := os.Remove(f.lock.Path())
	_ = f.lock.Close()
	if err != nil {
		_ = os.Remove(f.lock.Path()) // Windows removes a file only once nobody has it open.
	}
	if f.created {
		_ = os.Remove(f.dir) // It goes only if it is empty.
	}
}
