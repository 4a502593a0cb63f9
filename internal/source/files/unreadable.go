package files

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"flakeboard/internal/format/input"
	"flakeboard/internal/source/filelist"
	"flakeboard/internal/text/plain"
)

// checkSomethingWasRead fails if the source has never given a build, and none of its files is in a known format.
func (c *collector) checkSomethingWasRead(files []*filelist.File) error {
	for key, value := range c.marks {
		if strings.HasPrefix(key, "build ") && value != "" {
			return nil
		}
	}
	var example string
	kinds := map[string]int{}
	for _, file := range files {
		reason, isUnknown := c.unknown[file]
		if !isUnknown && input.MetadataName(file.Key) == "" {
			return nil
		}
		kinds[cmp.Or(strings.ToLower(path.Ext(file.Key)), "without an extension")]++
		if isUnknown && example == "" {
			example = file.Name + ": " + reason
		}
	}
	if example == "" {
		return nil
	}
	const message = "no file holds test results that can be read. Files found: %s. For example, %s. " +
		"Point `paths` at test reports or logs; docs/formats.md lists the formats"
	return fmt.Errorf(message, c.sink.Clean(listKinds(kinds)), c.sink.Clean(example))
}

// listKinds gives the most common kinds of file, as "12 .html, 3 .png".
func listKinds(kinds map[string]int) string {
	const mostKinds = 5
	names := slices.SortedFunc(maps.Keys(kinds), func(a, b string) int { return cmp.Or(kinds[b]-kinds[a], cmp.Compare(a, b)) })
	var counts []string
	for _, name := range names[:min(len(names), mostKinds)] {
		counts = append(counts, plain.Number(kinds[name])+" "+name)
	}
	if len(names) > mostKinds {
		counts = append(counts, "and others")
	}
	return strings.Join(counts, ", ")
}
