package folders

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

type walker struct {
	siteDir string
	source  config.Source
	roots   []*root
	// seen and own hold paths with their links resolved.
	seen, own map[string]bool
	// met counts files and links, and those that were seen before.
	met       int
	links     []spot
	files     []*File
	omissions []history.Omission
}

// spot is a file or folder under a root.
type spot struct {
	root   *root
	levels []string
}

func (s spot) path() string { return filepath.Join(s.root.dir, filepath.Join(s.levels...)) }
func (s spot) name() string { return path.Join(s.root.name, path.Join(s.levels...)) }

// direct is where the spot leads if none of its levels is a link.
func (s spot) direct() string { return filepath.Join(s.root.target, filepath.Join(s.levels...)) }

func (s spot) child(name string) spot { return spot{s.root, append(slices.Clip(s.levels), name)} }

func isIgnored(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"__MACOSX", "node_modules", "Thumbs.db", "desktop.ini"}, name)
}

func (w *walker) omit(subject, reason string) {
	w.omissions = append(w.omissions, history.Omission{Source: w.source.Name, Subject: subject, Reason: reason})
}

func (w *walker) addOrDefer(s spot) {
	if info, err := os.Stat(s.path()); err == nil && resolved(s.path()) == s.direct() {
		w.add(s, s.direct(), info)
	} else if err == nil {
		w.addLink(s)
	}
}

func (w *walker) addLink(s spot) { w.links, w.met = append(w.links, s), w.met+1 }

// follow takes a link, unless it leads nowhere or back up the tree.
func (w *walker) follow(link spot) {
	target := resolved(link.path())
	if down, err := filepath.Rel(target, link.root.target); err == nil && filepath.IsLocal(down) {
		return
	}
	if info, err := os.Stat(target); err == nil {
		w.add(link, target, info)
	}
}

func (w *walker) add(s spot, target string, info fs.FileInfo) {
	if w.own[target] {
		return
	}
	if w.seen[target] || info.Mode().IsRegular() {
		w.met++
	}
	if w.seen[target] {
		return
	}
	w.seen[target] = true
	switch {
	case info.IsDir():
		w.addFolder(s, target)
	case info.Mode().IsRegular():
		w.files = append(w.files, &File{
			Path: s.path(), Name: s.name(), Size: info.Size(), Modified: info.ModTime(),
			key: path.Join(s.root.key, path.Join(s.levels...)), root: s.root, levels: s.levels,
		})
	}
}

func (w *walker) addFolder(folder spot, target string) {
	entries, err := os.ReadDir(target)
	if err != nil {
		w.omit(folder.name(), reasonOf(err))
	}
	for _, entry := range entries {
		child := folder.child(entry.Name())
		switch info, err := entry.Info(); {
		case isIgnored(entry.Name()) || errors.Is(err, fs.ErrNotExist):
		case err != nil:
			w.omit(child.name(), reasonOf(err))
		case info.Mode()&fs.ModeSymlink != 0:
			w.addLink(child)
		default:
			w.add(child, filepath.Join(target, entry.Name()), info)
		}
	}
}

// reasonOf words a fault without the machine's own path.
func reasonOf(err error) string {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return "it cannot be read: " + fault.Err.Error()
	}
	return err.Error()
}
