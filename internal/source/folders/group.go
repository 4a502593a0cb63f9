package folders

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"flakeboard/internal/config"
	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/input"
	"flakeboard/internal/text/dates"
)

// readerVersion is raised to read every file again, when a release reads more from them.
const readerVersion = 1

// Source is a files source.
type Source struct {
	name   string
	layout *layout.Layout
	order  dates.Order
	// rules change with whatever would read the same files differently.
	rules string
	clean func(string) string
}

// NewSource prepares a source. Outside text that it keeps in marks goes through clean first.
func NewSource(source config.Source, clean func(string) string) (*Source, error) {
	levels, err := layout.Parse(source.Layout)
	if err != nil {
		return nil, fmt.Errorf("layout: %w", err)
	}
	return &Source{
		name: source.Name, layout: levels, order: dates.Order(source.DateOrder),
		rules: shortSum(readerVersion, source.Layout, source.DateOrder), clean: clean,
	}, nil
}

// Group is the files that are read together whenever one of them changes: mostly those of one build.
type Group struct {
	key   string
	files []*File
	// describers are the build.json and run.json files in or above each file's folder.
	describers map[*File][]*File
	// lends marks a group whose build.json or run.json also describes another group.
	lends bool
	dated
}

// Groups sorts files into groups, with each builder's newest build first.
func (s *Source) Groups(files []*File) []*Group {
	inFolder := map[string][]*File{}
	for _, file := range files {
		if input.DescriberName(file.key) != "" {
			inFolder[path.Dir(file.key)] = append(inFolder[path.Dir(file.key)], file)
		}
	}
	var groups []*Group
	byKey, groupOf := map[string]*Group{}, map[*File]*Group{}
	for _, file := range files {
		describers, described := describersOf(file, inFolder)
		place, err := s.place(file.levels, described)
		if err != nil {
			place.Build = file.key
		}
		// This is the same for 12.log, 12.xml, 12.zip and the folder 12.
		builder := strings.Join([]string{file.root.key, place.Builder, place.Platform}, "\n")
		key := builder + "\n" + place.Build
		group := byKey[key]
		if group == nil {
			group = &Group{key: key, describers: map[*File][]*File{}, dated: dated{builder: builder, number: place.Build}}
			byKey[key], groups = group, append(groups, group)
		}
		group.files, group.describers[file], groupOf[file] = append(group.files, file), describers, group
		group.modified = later(group.modified, file.Modified)
	}
	for _, group := range groups {
		for _, describer := range group.outerDescribers() {
			groupOf[describer].lends = true
		}
	}
	sortNewestFirst(groups)
	return groups
}

// describersOf also returns the depth of the nearest, or -1.
func describersOf(file *File, inFolder map[string][]*File) (describers []*File, described int) {
	described = -1
	folder := file.root.key
	for depth, name := range file.levels {
		for _, describer := range inFolder[folder] {
			if describer.root == file.root {
				describers, described = append(describers, describer), depth
			}
		}
		folder = path.Join(folder, name)
	}
	return describers, described
}

// outerDescribers returns the describers that belong to other groups.
func (g *Group) outerDescribers() []*File {
	var outer []*File
	for _, file := range g.files {
		for _, describer := range g.describers[file] {
			if _, own := g.describers[describer]; !own && !slices.Contains(outer, describer) {
				outer = append(outer, describer)
			}
		}
	}
	return outer
}

// place goes by the layout, and by a guess where there is none or a describer makes up for it.
func (s *Source) place(levels []string, described int) (layout.Place, error) {
	if s.layout != nil {
		if place, err := s.layout.Match(levels, s.order); err == nil || described < 0 {
			return place, err
		}
	}
	return layout.Guess(levels, described), nil
}
