package view

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"flakeboard/internal/history"
)

// buildLink leads to a build's page. If the build has no page, the link leads to the CI, or nowhere.
func (v *View) buildLink(id history.BuildID) Link {
	link := v.ciLink(id)
	if page := v.BuildPage(id); page != "" {
		link.Path = "/" + page
	}
	return link
}

// ciLink leads to a build in the CI, or nowhere. Text for an issue uses it, since an issue outlives a build's page.
func (v *View) ciLink(id history.BuildID) Link {
	build := v.Build(id)
	return Link{shortName(v.BuilderOf(id).Name) + " " + shortName(build.Number), webAddress(build.URL())}
}

// failureLink is a buildLink to the output of one failure, given its index in History.Failures.
func (v *View) failureLink(failure int) Link {
	link := v.buildLink(v.History.Failures[failure].Build)
	if listed, ok := v.ListedFor(failure); ok {
		link.Path += "#" + v.failureAnchor(v.History.Failures[listed].Test)
	}
	return link
}

// failureAnchor depends only on the test's name, so that a link to a failure keeps working.
func (v *View) failureAnchor(test history.TestID) string {
	sum := sha256.Sum256([]byte(v.History.Tests[test]))
	return fmt.Sprintf("test-%x", sum[:5])
}

// BuildFolders has an entry for each builder's folder under builds/, for the 404 page. The value is the address of
// a build in the CI without the build's number, or "" if the addresses do not end in the number.
func (v *View) BuildFolders() map[string]string {
	folders := map[string]string{}
	for _, b := range v.Builders {
		prefix, numbered := strings.CutSuffix(v.Build(b.Newest).URLPattern, history.NumberMark)
		folders[path.Base(b.BuildFolder())] = when(numbered, "%s", webAddress(prefix))
	}
	return folders
}
