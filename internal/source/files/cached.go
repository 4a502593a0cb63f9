package files

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/input"
	"flakeboard/internal/source/filelist"
)

const (
	// cacheAge is how much older than its build a report must be, to be compared with earlier builds.
	cacheAge = time.Minute
	// cacheDepth is how many of those are tried, since a build that fails early has no reports.
	cacheDepth = 3
)

// linkEarlier links each group to the previous group of the same builder. The groups must be newest first.
func linkEarlier(groups []*group) {
	latest := map[string]*group{}
	for _, g := range slices.Backward(groups) {
		g.earlier = latest[g.builder]
		latest[g.builder] = g
		g.bySize = sync.OnceValue(func() map[nameAndSize][]*filelist.File {
			files := map[nameAndSize][]*filelist.File{}
			for _, file := range g.files {
				files[sizeKey(file)] = append(files[sizeKey(file)], file)
			}
			return files
		})
	}
}

// dropCached removes the reports that a build cache restored. Such a report is identical to a report of an earlier
// build, including its timestamp.
func (c *groupContents) dropCached(ctx context.Context, reader *input.Reader) {
	read := map[string][]input.Document{}
	for _, run := range c.runs {
		newest := time.Time{}
		for _, doc := range run.reports {
			newest = later(newest, doc.Report.Start)
		}
		run.reports = slices.DeleteFunc(run.reports, func(doc *document) bool {
			// Unless Gradle or Bazel wrote it, only another report shows that the stamps are real.
			name, age := path.Base(doc.Path), newest.Sub(doc.Report.Start)
			if strings.HasPrefix(name, "TEST-") || name == "test.xml" {
				age = later(newest, run.build.Start).Sub(doc.Report.Start)
			}
			return doc.Report.Start.Year() > 2010 && age > cacheAge && c.hadEarlier(ctx, reader, doc, read)
		})
	}
}

// hadEarlier opens only the earlier files that may hold the same: archives, and those of its name and size.
func (c *groupContents) hadEarlier(
	ctx context.Context, reader *input.Reader, doc *document, read map[string][]input.Document,
) bool {
	for g, depth := c.group.earlier, 0; g != nil && depth < cacheDepth; g, depth = g.earlier, depth+1 {
		for _, file := range g.bySize()[sizeKey(doc.file)] {
			if read[file.Key] == nil {
				read[file.Key] = readFile(ctx, reader, file)
			}
			if slices.ContainsFunc(read[file.Key], func(other input.Document) bool { return other.Digest == doc.Digest }) {
				return true
			}
		}
	}
	return false
}

type nameAndSize struct {
	name string
	size int64
}

func sizeKey(file *filelist.File) nameAndSize {
	if layout.IsArchive(file.Key) {
		return nameAndSize{}
	}
	return nameAndSize{path.Base(file.Key), file.Size}
}
