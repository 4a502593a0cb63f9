package files

import (
	"path"
	"slices"
	"strings"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/input"
	"flakeboard/internal/source/filelist"
)

// group is the files that are read together whenever one of them changes: mostly those of one build.
type group struct {
	key   string
	files []*filelist.File
	// place is what the path of its first file says.
	place layout.BuildPath
	// metadataFiles holds the build.json and run.json files in or above each file's folder.
	metadataFiles map[*filelist.File][]*filelist.File
	// sharesMetadata marks a group whose build.json or run.json also describes another group.
	sharesMetadata bool
	// earlier is the builder's build before this one, and bySize finds the files that may be copies of others.
	earlier *group
	bySize  func() map[nameAndSize][]*filelist.File
	// jenkins is set for a build in a Jenkins jobs folder.
	jenkins *jenkinsBuild
	dated
}

// groups sorts files into groups, with each builder's newest build first.
func (c *collector) groups(files []*filelist.File) []*group {
	inFolder := map[string][]*filelist.File{}
	for _, file := range files {
		if input.MetadataName(file.Key) != "" {
			inFolder[path.Dir(file.Key)] = append(inFolder[path.Dir(file.Key)], file)
		}
	}
	var groups []*group
	byKey := map[string]*group{}
	groupOf := map[*filelist.File]*group{}
	for _, file := range files {
		metadataFiles, metadataDepth := metadataAbove(file, inFolder)
		place, err := c.place(file.Root, file.Levels, metadataDepth)
		if err != nil {
			place.Build = file.Key
		}
		if depth := prowDepth(metadataFiles); depth >= 0 && (c.layout == nil || err != nil) {
			place = layout.ProwPlace(file.Levels, depth)
		}
		// This is the same for 12.log, 12.xml, 12.zip and the folder 12.
		builder := strings.Join([]string{file.Root.Key, place.Builder, place.Platform}, "\n")
		key := builder + "\n" + place.Build
		g := byKey[key]
		if g == nil {
			g = &group{key: key, place: place, metadataFiles: map[*filelist.File][]*filelist.File{}}
			g.dated = dated{builder: builder, number: place.Build}
			byKey[key] = g
			groups = append(groups, g)
		}
		g.files = append(g.files, file)
		g.metadataFiles[file] = metadataFiles
		groupOf[file] = g
		g.modified = later(g.modified, file.Modified)
	}
	for _, g := range groups {
		for _, metadata := range g.outerMetadata() {
			groupOf[metadata].sharesMetadata = true
		}
	}
	sortNewestFirst(groups)
	linkEarlier(groups)
	return groups
}

// metadataAbove returns the metadata files that describe a file, and the depth of the nearest, or -1.
func metadataAbove(file *filelist.File, inFolder map[string][]*filelist.File) (found []*filelist.File, nearest int) {
	nearest = -1
	folder := file.Root.Key
	for depth, name := range file.Levels {
		for _, metadata := range inFolder[folder] {
			if metadata.Root == file.Root {
				found = append(found, metadata)
				nearest = depth
			}
		}
		folder = path.Join(folder, name)
	}
	return found, nearest
}

// outerMetadata returns the metadata files that belong to other groups.
func (g *group) outerMetadata() []*filelist.File {
	var outer []*filelist.File
	for _, file := range g.files {
		for _, metadata := range g.metadataFiles[file] {
			if _, own := g.metadataFiles[metadata]; !own && !slices.Contains(outer, metadata) {
				outer = append(outer, metadata)
			}
		}
	}
	return outer
}

// place goes by the layout, and by a guess where there is none or a metadata file makes up for it.
func (c *collector) place(root *filelist.Root, levels []string, metadataDepth int) (layout.BuildPath, error) {
	levels, _ = layout.AllurePath(levels)
	if c.layout != nil {
		if place, err := c.layout.Match(levels, c.order); err == nil || metadataDepth < 0 {
			return place, err
		}
	}
	place := layout.Guess(levels, metadataDepth)
	if split, ok := c.splits[root.Key]; ok && input.MetadataName(levels[len(levels)-1]) == "" {
		if path, ok := split.Apply(levels, place); ok && !path.HasBuilder {
			return path.BuildPath, nil
		}
	}
	return place, nil
}
