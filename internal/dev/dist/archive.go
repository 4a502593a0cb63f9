package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"path"
	"testing/fstest"
	"time"
)

// inFolder puts files, by name, into one folder in memory. All have one time, so that the same source gives the
// same archive.
func inFolder(folder string, files map[string][]byte, executable string) fs.FS {
	stamp := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	tree := fstest.MapFS{}
	for name, data := range files {
		name = path.Join(folder, name)
		tree[name] = &fstest.MapFile{Data: data, Mode: 0o644, ModTime: stamp}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			tree[dir] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: stamp}
		}
	}
	tree[path.Join(folder, executable)].Mode = 0o755
	return tree
}

func tarArchive(tree fs.FS) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	err := errors.Join(archive.AddFS(tree), archive.Close(), compressed.Close())
	return out.Bytes(), err
}

func zipArchive(tree fs.FS) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	err := errors.Join(archive.AddFS(tree), archive.Close())
	return out.Bytes(), err
}
