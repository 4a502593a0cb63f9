package folders

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/source/buildbot"
)

// setting is what the folders above a document say of its build.
type setting struct {
	// stated comes from run.json files, and place from the path.
	stated layout.Facts
	place  layout.Place
	// misfit is set where the path does not fit the layout.
	misfit error
	// saved is the Buildbot build that the folder holds.
	saved *buildbot.SavedBuild
	// damaged is a describer that cannot be read, without which the build is not known.
	damaged *document
}

func (s *setting) facts() layout.Facts { return s.stated.Or(s.place.Facts) }

// describers holds a group's run.json files and saved replies by folder.
type describers map[string][]*document

func describersAmong(documents []*document) describers {
	byFolder := describers{}
	for _, doc := range documents {
		if doc.Reply.Format != "" || doc.isDescriber() && len(doc.Report.Steps) == 0 {
			byFolder[doc.folder()] = append(byFolder[doc.folder()], doc)
		}
	}
	return byFolder
}

func (s *Source) settingOf(doc *document, byFolder describers) *setting {
	found := &setting{}
	var saved []*buildbot.SavedBuild
	described := -1
	for depth := range doc.levels {
		here := byFolder[path.Join(doc.levels[:depth]...)]
		if builds := savedBuilds(here); len(builds) > 0 {
			saved = builds
		}
		for _, describer := range here {
			if !describer.isDescriber() {
				continue
			}
			if described = depth; len(describer.Faults) > 0 {
				found.damaged = describer
			} else if describer.Run != nil {
				found.stated = describer.Run.Or(found.stated)
			}
		}
	}
	found.place, found.misfit = s.place(doc.levels, described)
	found.place.Attempt = cmp.Or(found.place.Attempt, attemptIn(doc.levels))
	found.saved = pickSaved(saved, found.place.Build)
	return found
}

func savedBuilds(replies []*document) []*buildbot.SavedBuild {
	var builds []*buildbot.SavedBuild
	for _, doc := range replies {
		for i := range doc.Reply.Builds {
			builds = append(builds, &doc.Reply.Builds[i])
		}
	}
	return builds
}

// pickSaved returns the one build that the replies tell of, or else the one with this number.
func pickSaved(builds []*buildbot.SavedBuild, number string) *buildbot.SavedBuild {
	if len(builds) > 0 && !slices.ContainsFunc(builds, func(b *buildbot.SavedBuild) bool { return b.BuildKey != builds[0].BuildKey }) {
		return builds[0]
	}
	if i := slices.IndexFunc(builds, func(b *buildbot.SavedBuild) bool { return b.Number == number }); i >= 0 {
		return builds[i]
	}
	return nil
}

func attemptIn(levels []string) (attempt int) {
	for _, name := range levels[:len(levels)-1] {
		_, number := layout.Bare(name)
		attempt = max(attempt, number)
	}
	return attempt
}

// wholeStep names the step of a file that is a build by itself.
const wholeStep = "tests"

var stampPattern = regexp.MustCompile(`\d{4}-\d\d-\d\d(?:[-_T:.]\d+)*|\d{6,}(?:[-_T]\d+)*`)

// stepName is a report's path within its build, without what differs from build to build.
func stepName(levels []string, place layout.Place) string {
	names := []string{place.Shard}
	for i, level := range levels[place.Depth:] {
		if place.Depth+i < len(levels)-1 {
			level, _ = layout.Bare(level)
		}
		names = append(names, level)
	}
	name := cmp.Or(strings.TrimSuffix(path.Join(names...), ".gz"), wholeStep)
	const shortestBuild = 3 // Shards have numbers too.
	if len(place.Build) >= shortestBuild && layout.NamesARun(place.Build) {
		name = strings.ReplaceAll(name, place.Build, "*")
	}
	return stampPattern.ReplaceAllString(name, "*")
}
