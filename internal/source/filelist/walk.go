package filelist

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"flakeboard/internal/config"
	"flakeboard/internal/format/input"
	"flakeboard/internal/history"
)

type walker struct {
	siteDir string
	source  config.Source
	roots   []*Root
	// seen and own hold paths with their links resolved.
	seen, own map[string]bool
	// met counts files and links, and those that were seen before.
	met       int
	links     []entry
	files     []*File
	omissions []history.Omission
}

// entry is a file or folder under a root.
type entry struct {
	root   *Root
	levels []string
}

func (e entry) path() string { return filepath.Join(e.root.dir, filepath.Join(e.levels...)) }
func (e entry) name() string { return path.Join(e.root.Name, path.Join(e.levels...)) }

// direct is where the entry leads if none of its levels is a link.
func (e entry) direct() string { return filepath.Join(e.root.target, filepath.Join(e.levels...)) }

func (e entry) child(name string) entry { return entry{e.root, append(slices.Clip(e.levels), name)} }

func isIgnored(name string) bool {
	ignored := []string{"__MACOSX", "node_modules", "Thumbs.db", "desktop.ini"}
	return strings.HasPrefix(name, ".") || slices.Contains(ignored, name)
}

func (w *walker) omit(subject, reason string) {
	w.omissions = append(w.omissions, history.Omission{Subject: subject, Reason: reason})
}

func (w *walker) keyOf(full string) string {
	if relative, err := filepath.Rel(w.siteDir, full); err == nil {
		full = relative
	}
	return filepath.ToSlash(full)
}

func (w *walker) nameOf(full string) string {
	if relative, err := filepath.Rel(w.siteDir, full); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return filepath.Base(full)
}

func (w *walker) rootAt(dir string) *Root {
	r := &Root{dir: dir, target: resolved(dir), Key: w.keyOf(dir), Name: w.nameOf(dir), First: len(w.roots) == 0}
	for _, other := range w.roots {
		if other.dir == dir {
			return other
		} else if other.Name == r.Name {
			r.Name = filepath.Base(filepath.Dir(dir)) + "/" + r.Name
		}
	}
	w.roots = append(w.roots, r)
	return r
}

// expand adds a folder, a file or the matches of a glob.
func (w *walker) expand(pattern string) {
	// The part that exists is taken as it is, though it may hold brackets.
	base := pattern
	info, err := os.Stat(base)
	for ; err != nil && base != filepath.Dir(base); info, err = os.Stat(base) {
		base = filepath.Dir(base)
	}
	switch {
	case err != nil:
	case base != pattern:
		glob, _ := filepath.Rel(base, pattern) // One is within the other.
		w.expandGlob(w.rootAt(base), filepath.ToSlash(glob))
	case info.IsDir():
		w.add(entry{root: w.rootAt(base)}, resolved(base), info)
	default:
		w.addMatch(entry{w.rootAt(filepath.Dir(base)), []string{filepath.Base(base)}})
	}
}

func (w *walker) expandGlob(r *Root, glob string) {
	var options []doublestar.GlobOption
	if strings.Contains(glob, "**") {
		options = append(options, doublestar.WithNoFollow())
	}
	unasked := func(name string) bool { return isIgnored(name) && !strings.Contains("/"+glob+"/", "/"+name+"/") }
	matches, _ := doublestar.Glob(os.DirFS(r.dir), glob, options...) // The glob was checked with site.toml.
	for _, match := range matches {
		levels := strings.Split(match, "/")
		if match == "." {
			levels = nil
		}
		if !slices.ContainsFunc(levels, unasked) {
			w.addMatch(entry{r, levels})
		}
	}
}

// addMatch adds what a path or glob names, with any build.json and run.json above it.
func (w *walker) addMatch(match entry) {
	for depth := range match.levels {
		folder := entry{match.root, match.levels[:depth]}
		if depth > 0 && w.own[folder.direct()] {
			return
		}
		if w.source.Type == config.FilesSource {
			w.addOrDefer(folder.child(input.BuildFile))
			w.addOrDefer(folder.child(input.RunFile))
			w.addOrDefer(folder.child(input.StartedFile))
			w.addOrDefer(folder.child(input.FinishedFile))
		}
	}
	w.addOrDefer(match)
}

func (w *walker) addOrDefer(e entry) {
	if info, err := os.Stat(e.path()); err == nil && resolved(e.path()) == e.direct() {
		w.add(e, e.direct(), info)
	} else if err == nil {
		w.addLink(e)
	}
}

func (w *walker) addLink(e entry) {
	w.links = append(w.links, e)
	w.met++
}

// follow takes a link, unless it leads nowhere or back up the tree.
func (w *walker) follow(link entry) {
	target := resolved(link.path())
	if down, err := filepath.Rel(target, link.root.target); err == nil && filepath.IsLocal(down) {
		return
	}
	if info, err := os.Stat(target); err == nil {
		w.add(link, target, info)
	}
}

func (w *walker) add(e entry, target string, info fs.FileInfo) {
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
		w.addFolder(e, target)
	case info.Mode().IsRegular():
		w.files = append(w.files, &File{
			Path: e.path(), Name: e.name(), Size: info.Size(), Modified: info.ModTime(),
			Key: path.Join(e.root.Key, path.Join(e.levels...)), Root: e.root, Levels: e.levels,
		})
	}
}

func (w *walker) addFolder(folder entry, target string) {
	entries, err := os.ReadDir(target)
	if err != nil {
		w.omit(folder.name(), Reason(err))
	}
	for _, listed := range entries {
		child := folder.child(listed.Name())
		switch info, err := listed.Info(); {
		case isIgnored(listed.Name()) || errors.Is(err, fs.ErrNotExist):
		case err != nil:
			w.omit(child.name(), Reason(err))
		case info.Mode()&fs.ModeSymlink != 0:
			w.addLink(child)
		default:
			w.add(child, filepath.Join(target, listed.Name()), info)
		}
	}
}
