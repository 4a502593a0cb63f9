// Package filelist finds the files that the `paths` of a source lead to.
package filelist

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

// File is a file that a source's paths lead to.
type File struct {
	// Path is ready to open.
	Path string
	// Name is safe to publish. It is relative to the site's folder or, for a file outside the site, to the source's
	// folder.
	Name     string
	Size     int64
	Modified time.Time

	// Key stays the same when the site's folder moves.
	Key  string
	Root *Root
	// Levels lead from the root to the file.
	Levels []string
}

// Root is the folder from which one of the paths counts its levels.
type Root struct {
	// Key and Name are as in a File.
	Key, Name string
	// First marks the root of the first path.
	First bool
	// target is dir with its links resolved.
	dir, target string
}

// List returns each file under a source's paths once, except hidden files and the site's own files. It calls omit for
// anything that it cannot open. Finding no file is an error, unless hadFiles says that a path had files before.
func List(
	site *config.Config, source config.Source, hadFiles func(key string) bool, omit func(history.Omission),
) ([]*File, error) {
	w := walker{siteDir: absolute(site.Dir), source: source, seen: map[string]bool{}, own: ownPaths(site, source)}
	var empty []string
	for _, pattern := range source.Paths {
		before := w.met
		if w.expand(absolute(pattern)); w.met == before {
			empty = append(empty, absolute(pattern))
		}
	}
	// Links come last, so that "latest -> 41" never stands in for the folder itself. Following one may find more.
	for ; len(w.links) > 0; w.links = w.links[1:] {
		w.follow(w.links[0])
	}
	usable := len(w.files) > 0
	for _, pattern := range empty {
		if hadFiles(w.keyOf(pattern)) {
			usable = true
			const reason = "its files are gone; their history stays"
			omit(history.Omission{Subject: w.nameOf(pattern), Reason: reason, Harmless: true})
		} else {
			w.omit(w.nameOf(pattern), "no file is found there; "+checkPaths)
		}
	}
	switch {
	case !usable && len(w.omissions) > 0:
		return nil, errors.New(w.omissions[0].String())
	case !usable:
		return nil, errors.New("no file is found; " + checkPaths)
	}
	for _, omission := range w.omissions {
		omit(omission)
	}
	return w.files, nil
}

const checkPaths = "check `paths`, which start from the folder of site.toml"

// IsDiskError reports whether a file could not be opened or read, which says nothing of its content.
func IsDiskError(err error) bool { return errors.As(err, new(*fs.PathError)) }

// Reason returns an error's message without the local path. It returns "" for nil.
func Reason(err error) string {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return "it cannot be read: " + fault.Err.Error()
	} else if err != nil {
		return err.Error()
	}
	return ""
}

// ownPaths returns the paths to skip. Otherwise a source that reads "." would read results from the site itself, or
// from a log pasted into an issue.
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
