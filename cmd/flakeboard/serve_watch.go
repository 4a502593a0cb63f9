package main

import (
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/text/plain"
)

// watch renders again after each change, until Ctrl-C. It polls, which works on every disk and with every editor.
func (p *preview) watch(serverStopped <-chan error) error {
	ctx := p.command.Context()
	for seen := p.rendered; ; {
		select {
		case <-ctx.Done():
			return nil
		case err := <-serverStopped:
			return err
		case <-time.After(200 * time.Millisecond):
		}
		// Waiting until the inputs hold still skips half-saved files, and a collection at work.
		before := seen
		if seen = fingerprint(p.watched); seen != before || seen == p.rendered {
			continue
		}
		p.rendered = seen
		if err := p.render(); err != nil && ctx.Err() == nil {
			const format = "flakeboard: %s\nStill serving the last good site.\n"
			fmt.Fprintf(p.command.ErrOrStderr(), format, plain.Text(err.Error()))
		}
	}
}

// fingerprint changes whenever a file that a render reads is added, removed or saved.
func fingerprint(site *config.Config) uint64 {
	hash := fnv.New64a()
	note := func(path string) {
		// Merely reading the store may leave an empty log beside it.
		if info, err := os.Stat(path); err == nil && !info.IsDir() && info.Size() > 0 {
			fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, path := range []string{site.Path, site.Store, site.Store + "-wal", site.Owners.Codeowners} {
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
