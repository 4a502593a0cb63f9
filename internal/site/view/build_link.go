package view

import (
	"crypto/sha256"
	"fmt"

	"flakeboard/internal/history"
)

// failureLink links to the output of one failure, given its index in History.Failures.
// If the build has no page, the link leads to the CI, or nowhere.
func (v *View) failureLink(failure int) Link {
	f := &v.History.Failures[failure]
	link := v.buildLink(f.Build)
	if page := v.BuildPage(f.Build); page != "" {
		link.Path = "/" + page + "#" + v.failureAnchor(f.Test)
	}
	return link
}

// failureAnchor depends only on the test's name, so that a link to a failure keeps working.
func (v *View) failureAnchor(test history.TestID) string {
	sum := sha256.Sum256([]byte(v.History.Tests[test]))
	return fmt.Sprintf("test-%x", sum[:5])
}
