package gate

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"
)

// Report is a report file that an attempt wrote.
type Report struct {
	// Path is where the command wrote the file. A later attempt may overwrite it.
	Path string
	// Copy is a temporary file with the same base name and content.
	Copy string
}

// findReports returns the files that match the patterns, by path.
func findReports(patterns []string) (map[string]os.FileInfo, error) {
	found := map[string]os.FileInfo{}
	for _, pattern := range patterns {
		paths, err := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly())
		if err != nil {
			return nil, fmt.Errorf("--report %q: %w; write a pattern such as 'reports/**/*.xml'", pattern, err)
		}
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				found[path] = info
			}
		}
	}
	return found, nil
}

// copyFreshReports copies into folder the reports that are new or have been written since before was listed.
// It compares each file with its earlier self, because a file server's clock may differ from this machine's.
func copyFreshReports(patterns []string, before map[string]os.FileInfo, folder string) (reports []Report, err error) {
	after, err := findReports(patterns)
	for i, path := range slices.Sorted(maps.Keys(after)) {
		if old := before[path]; old != nil && old.ModTime().Equal(after[path].ModTime()) && old.Size() == after[path].Size() {
			continue
		}
		report := Report{path, filepath.Join(folder, strconv.Itoa(i), filepath.Base(path))}
		if err := copyFile(report.Path, report.Copy); err != nil {
			return reports, err
		}
		reports = append(reports, report)
	}
	return reports, err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
