package files

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/buildbotjson"
	"flakeboard/internal/format/input"
)

// buildContext is what the folders above a document say of its build.
type buildContext struct {
	// stated comes from run.json files, and place from the path.
	stated layout.Facts
	place  layout.BuildPath
	// layoutErr is set where the path does not fit the layout.
	layoutErr error
	// saved is the Buildbot build that the folder holds.
	saved *buildbotjson.SavedBuild
	// damaged is a build.json or run.json that cannot be read, without which the build is not known.
	damaged *document
	// isProw marks a build that Prow's files describe.
	isProw bool
}

func (b *buildContext) facts() layout.Facts { return b.stated.Or(b.place.Facts) }

func (c *groupContents) contextOf(doc *document) *buildContext {
	found := &buildContext{}
	var saved []*buildbotjson.SavedBuild
	metadataDepth := -1
	for depth := range doc.levels {
		here := c.metadata[path.Join(doc.levels[:depth]...)]
		if builds := savedBuilds(here); len(builds) > 0 {
			saved = builds
		}
		for _, metadata := range here {
			if !metadata.isMetadata() || input.IsProwFile(metadata.Path) {
				continue
			}
			metadataDepth = depth
			if len(metadata.Faults) > 0 {
				found.damaged = metadata
			} else if metadata.Run != nil {
				found.stated = metadata.Run.Or(found.stated)
			}
		}
	}
	found.place, found.layoutErr = c.place(doc.file.Root, doc.levels, metadataDepth)
	c.addProw(found, doc)
	found.place.Attempt = cmp.Or(found.place.Attempt, attemptIn(doc.levels))
	found.saved = pickSaved(saved, found.place.Build)
	return found
}

func savedBuilds(replies []*document) []*buildbotjson.SavedBuild {
	var builds []*buildbotjson.SavedBuild
	for _, doc := range replies {
		for i := range doc.Reply.Builds {
			builds = append(builds, &doc.Reply.Builds[i])
		}
	}
	return builds
}

// pickSaved returns the build in the replies if there is only one, and otherwise the build with this number.
func pickSaved(builds []*buildbotjson.SavedBuild, number string) *buildbotjson.SavedBuild {
	isAnother := func(b *buildbotjson.SavedBuild) bool { return b.BuildKey != builds[0].BuildKey }
	onlyOne := !slices.ContainsFunc(builds, isAnother)
	for _, build := range builds {
		if onlyOne || build.Number == number {
			return build
		}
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
func stepName(levels []string, place layout.BuildPath) string {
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
