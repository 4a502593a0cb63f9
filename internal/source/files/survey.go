package files

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/input"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/source/filelist"
)

// Without a layout, 41/linux.xml and 41/mac.xml may be two builders, and 41/unit.xml and 41/ui.xml two parts of one
// build. Only their contents tell: builders run the same tests. A few builds are read to find out, once.

const (
	surveyMarkPrefix = "survey "
	// surveyedBuilds is how many builds are read.
	surveyedBuilds = 3
)

// survey is what was found out about the paths under one root.
type survey struct {
	// Names is a hash of the names that were looked into. Others call for another survey.
	Names string `json:"names"`
	// Split is set once builders were found, and then stays, so that no history moves again.
	Split *layout.Split `json:"split,omitempty"`
	Note  string        `json:"note,omitempty"`
}

// surveyRoots settles how each root's paths are read, and says what it assumed. It reports whether the groups
// have to be made again.
func (c *collector) surveyRoots(ctx context.Context, groups []*group) (regroup bool, err error) {
	byRoot := map[*filelist.Root][]*group{}
	var roots []*filelist.Root
	for _, g := range groups {
		root := g.files[0].Root
		if byRoot[root] == nil {
			roots = append(roots, root)
		}
		byRoot[root] = append(byRoot[root], g)
	}
	for _, root := range roots {
		var found survey
		c.marks.Decode(surveyMarkPrefix+root.Key, &found)
		if found.Split == nil {
			if found, err = c.surveyAgain(ctx, root, byRoot[root], found); err != nil {
				return false, err
			}
			regroup = regroup || found.Split != nil
		}
		if found.Note != "" {
			c.sink.Omit(history.Omission{Subject: root.Name, Reason: found.Note, Harmless: true, Assumed: true})
		}
	}
	return regroup, nil
}

// loadSplits takes up the surveys that found builders. Files are read again when one more does.
func (c *collector) loadSplits(settings ...any) {
	c.splits = map[string]layout.Split{}
	for key := range c.marks {
		if root, ok := strings.CutPrefix(key, surveyMarkPrefix); ok && c.layout == nil {
			var found survey
			if c.marks.Decode(key, &found); found.Split != nil {
				c.splits[root] = *found.Split
			}
		}
	}
	if len(c.splits) > 0 {
		settings = append(settings, c.splits)
	}
	c.rules = shortSum(settings...)
}

func (c *collector) surveyAgain(ctx context.Context, root *filelist.Root, groups []*group, old survey) (survey, error) {
	sample, names := c.chooseSample(groups)
	if len(sample) == 0 || names == old.Names {
		return old, nil
	}
	var reports []placedReport
	reader := input.NewReader(c.order)
	for _, g := range sample {
		contents, documents, err := c.readDocuments(ctx, reader, g)
		if err != nil {
			return old, err
		}
		for _, doc := range documents {
			folder := contents.contextOf(doc)
			if len(doc.Report.Steps) > 0 && !folder.isProw && folder.saved == nil && folder.stated.Builder+folder.stated.Platform == "" {
				reports = append(reports, placedReport{doc, folder.place})
			}
		}
	}
	found := judge(reports)
	found.Names, found.Note = names, c.sink.Clean(found.Note)
	update := source.Update{Marks: source.Marks{}}
	update.Marks.Encode(surveyMarkPrefix+root.Key, found)
	maps.Copy(c.marks, update.Marks)
	return found, c.sink.Put(update)
}

// chooseSample returns the groups of the newest few builds that have several names, or an archive that may hold them.
// It opens no file.
func (c *collector) chooseSample(groups []*group) (sample []*group, namesHash string) {
	const mostBuilds, mostFiles = 50, 500
	type build struct {
		groups  []*group
		names   []string
		archive bool
	}
	var builds []*build
	byKey := map[string]*build{}
	for i, g := range groups {
		// A file that is a build by itself may have its like anywhere in the list.
		if i >= mostBuilds && g.place.Depth < len(g.files[0].Levels) {
			continue
		}
		for _, file := range g.files[:min(len(g.files), mostFiles)] {
			path, named := layout.Split{}.Apply(file.Levels, g.place)
			archive := !path.HasBuilder && layout.IsArchive(file.Key)
			if !named && !archive || input.MetadataName(file.Key) != "" {
				continue
			}
			key := g.place.Builder + "\n" + path.Build
			if byKey[key] == nil {
				byKey[key] = &build{}
				builds = append(builds, byKey[key])
			}
			b := byKey[key]
			b.groups = slices.Compact(append(b.groups, g))
			if b.archive = b.archive || archive; named && !slices.Contains(b.names, path.Name) {
				b.names = append(b.names, path.Name)
			}
		}
	}
	builds = slices.DeleteFunc(builds, func(b *build) bool { return len(b.names) < 2 && !b.archive })
	counts := map[string]int{}
	for i, b := range builds {
		if i < surveyedBuilds {
			sample = append(sample, b.groups...)
		}
		for _, name := range b.names {
			counts[name]++
		}
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n < min(2, len(builds)) })
	return sample, shortSum(min(len(builds), surveyedBuilds), slices.Sorted(maps.Keys(counts)))
}

// placedReport is a report, and what its path alone says.
type placedReport struct {
	*document
	place layout.BuildPath
}

// judge tries each way to find builders.
func judge(reports []placedReport) (found survey) {
	for _, split := range layout.Splits() {
		e := compareNames(reports, split)
		if e.names == [2]string{} || split.Numbered && !e.showsShards() {
			continue
		}
		names := fmt.Sprintf("%q and %q", e.names[0], e.names[1])
		switch {
		case e.showsBuilders() && !e.path.HasBuilder:
			const note = `%s hold the same tests, so each such name is taken for a builder, as by layout = %q. ` +
				`If they are parts of one build, set layout = %q for this source in site.toml`
			return survey{Split: &split, Note: fmt.Sprintf(note, names, e.path.AsBuilders, e.path.AsParts)}
		case e.alike > 0:
			const note = `%s hold the same tests, but are not taken for builders. If each is one, set layout = %q ` +
				`for this source in site.toml`
			return survey{Note: fmt.Sprintf(note, names, e.path.AsBuilders)}
		case !e.path.HasBuilder:
			const note = `%s hold different tests, so they are not taken for builders. If each is one, set layout = %q ` +
				`for this source in site.toml; if they are parts of one build, layout = %q says so`
			found.Note = cmp.Or(found.Note, fmt.Sprintf(note, names, e.path.AsBuilders, e.path.AsParts))
		}
	}
	return found
}
