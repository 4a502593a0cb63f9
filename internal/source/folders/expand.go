// Package folders turns the paths of a files source into builds.
//
// Expand lists the files, and Source.Groups sorts them into the groups that
// are read together, without opening any. A Reader reads a group, and the
// Ledger works out what that changes in the store.
package folders

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"flakeboard/internal/config"
	"flakeboard/internal/format/input"
	"flakeboard/internal/history"
)

// File is a file that a source's paths lead to.
type File struct {
	// Path is ready to open.
	Path string
	// Name is fit to publish: it leads from the site's folder or, outside that, from the source's own.
	Name     string
	Size     int64
	Modified time.Time

	// key stays the same when the site's folder moves.
	key  string
	root *root
	// levels lead from the root to the file.
	levels []string
}

// root is the folder from which one of the paths counts its levels.
type root struct {
	// target is dir with its links resolved; key and name are as in a File.
	dir, target, key, name string
	first                  bool
}

// Expand lists the files under a source's paths, each once, and names what it
// could not look into. It leaves out hidden files and the site's own, and fails if it finds none.
func Expand(site *config.Config, source config.Source) ([]*File, []history.Omission, error) {
	return expand(site, source, func(string) bool { return false })
}

// Expand is like the function Expand, except that a path which once had files may have none now.
func (l *Ledger) Expand(site *config.Config, source config.Source) ([]*File, []history.Omission, error) {
	return expand(site, source, l.hadFiles)
}

func expand(site *config.Config, source config.Source, hadFiles func(key string) bool) ([]*File, []history.Omission, error) {
	w := walker{siteDir: absolute(site.Dir), source: source, seen: map[string]bool{}, own: ownPaths(site, source)}
	var empty []string
	for _, pattern := range source.Paths {
		before := w.met
		if w.expand(absolute(pattern)); w.met == before {
			empty = append(empty, absolute(pattern))
		}
	}
	// Links come last, so that "latest -> 41" never stands in for the folder itself.
	for len(w.links) > 0 {
		link := w.links[0]
		w.links = w.links[1:]
		w.follow(link)
	}
	usable := len(w.files) > 0
	for _, pattern := range empty {
		if hadFiles(w.keyOf(pattern)) {
			usable = true
			w.omissions = append(w.omissions, history.Omission{
				Source: source.Name, Subject: w.nameOf(pattern), Reason: "its files are gone; their history stays", Harmless: true,
			})
		} else {
			w.omit(w.nameOf(pattern), "no file is found there; "+checkPaths)
		}
	}
	switch {
	case usable:
		return w.files, w.omissions, nil
	case len(w.omissions) > 0:
		return nil, nil, fmt.Errorf("%s: %s", w.omissions[0].Subject, w.omissions[0].Reason)
	}
	return nil, nil, errors.New("no file is found; " + checkPaths)
}

const checkPaths = "check `paths`, which start from the folder of site.toml"

// ownPaths keeps a source that reads "." from taking the site itself, or a log pasted into an issue, for results.
func ownPaths(site *config.Config, source config.Source) map[string]bool {
	names := []string{site.Path, site.Output, site.Content, site.Theme}
	for _, suffix := range []string{"", ".lock", "-wal", "-shm", "-journal", "-new"} {
		names = append(names, site.Store+suffix)
	}
	for _, other := range site.Sources {
		if other.Type != source.Type {
			names = append(names, other.Paths...)
		}
	}
	own := map[string]bool{}
	for _, name := range names {
		if name != "" && !slices.Contains(source.Paths, name) {
			own[resolved(absolute(name))] = true
		}
	}
	return own
}

func absolute(name string) string {
	if full, err := filepath.Abs(name); err == nil {
		return full
	}
	return name
}

// resolved follows links, and leaves a path that leads nowhere as it is.
func resolved(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return name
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

func (w *walker) rootAt(dir string) *root {
	r := &root{dir: dir, target: resolved(dir), key: w.keyOf(dir), name: w.nameOf(dir), first: len(w.roots) == 0}
	for _, other := range w.roots {
		if other.dir == dir {
			return other
		} else if other.name == r.name {
			r.name = filepath.Base(filepath.Dir(dir)) + "/" + r.name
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
		w.add(spot{root: w.rootAt(base)}, resolved(base), info)
	default:
		w.addMatch(spot{w.rootAt(filepath.Dir(base)), []string{filepath.Base(base)}})
	}
}

func (w *walker) expandGlob(r *root, glob string) {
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
			w.addMatch(spot{r, levels})
		}
	}
}

// addMatch adds what a path or glob names, with any build.json and run.json above it.
func (w *walker) addMatch(match spot) {
	for depth := range match.levels {
		folder := spot{match.root, match.levels[:depth]}
		if depth > 0 && w.own[folder.direct()] {
			return
		}
		if w.source.Type == config.FilesSource {
			w.addOrDefer(folder.child(input.BuildFile))
			w.addOrDefer(folder.child(input.RunFile))
		}
	}
	w.addOrDefer(match)
}
