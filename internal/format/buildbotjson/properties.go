package buildbotjson

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/history"
)

// Properties are a build's properties by name. Each is its value and then its source.
type Properties map[string][]json.RawMessage

// unlandedRef matches the refs under which GitHub, GitLab, Bitbucket and Gerrit offer a change.
var unlandedRef = regexp.MustCompile(`^(?:refs/)?(?:pull|merge-requests|pull-requests|changes/\d\d)/(\d+)/\w+$`)

// UsedProperties names what Fill reads of a live build.
func UsedProperties() []string {
	return []string{
		"got_revision", "revision", "branch", "workername", "pullrequesturl", "event.type", "event.change.number",
	}
}

// Fill sets a build's empty fields from the properties.
func (p Properties) Fill(build *history.Build) {
	build.Builder = cmp.Or(build.Builder, p.text("buildername"))
	build.Branch = strings.TrimPrefix(cmp.Or(build.Branch, p.text("branch")), "refs/heads/")
	build.Revision = cmp.Or(build.Revision, p.text("got_revision"), p.text("revision"))
	build.Requested = cmp.Or(build.Requested, requested(p.text("revision"), build.Revision))
	build.Worker = cmp.Or(build.Worker, p.text("workername"), p.text("slavename"))
	build.Change = cmp.Or(build.Change, p.change(build.Branch))
}

// commitName matches what may name a commit, unlike "HEAD" or the name of a branch.
var commitName = regexp.MustCompile(`^[0-9a-f]{7,}$|^[^/]*\d[^/]*$`)

// requested returns the revision that the build was asked to test. It returns got if got includes that revision. The
// two differ if the build later checks out scripts or a test suite, because each checkout overwrites got_revision.
func requested(asked, got string) string {
	isAsked := func(codebase string) bool {
		const shortestHash = 7
		return codebase == asked || len(asked) >= shortestHash && strings.HasPrefix(codebase, asked) ||
			len(codebase) >= shortestHash && strings.HasPrefix(asked, codebase)
	}
	switch {
	case !commitName.MatchString(asked):
		return ""
	case slices.ContainsFunc(strings.Split(got, "+"), isAsked):
		return got
	}
	return asked
}

// change returns the pull request or review that was built, if there is any.
func (p Properties) change(branch string) string {
	if match := unlandedRef.FindStringSubmatch(branch); match != nil {
		return match[1]
	}
	// A patch is applied on top of the revision, so two patch sets must not look alike.
	if review, patchSet := p.text("issue"), p.text("patchset"); review != "" && patchSet != "" {
		return review + "/" + patchSet
	}
	// A merged Gerrit change still carries its number.
	if p.text("event.type") == "patchset-created" {
		return p.text("event.change.number")
	}
	return p.text("pullrequesturl")
}

// text returns a property's value. If the value is a map by codebase, all its values are joined in key order. So two
// builds have the same revision only if every codebase has.
func (p Properties) text(name string) string {
	if len(p[name]) == 0 {
		return ""
	}
	var byCodebase map[string]json.RawMessage
	if json.Unmarshal(p[name][0], &byCodebase) != nil {
		return scalar(p[name][0])
	}
	var parts []string
	for _, codebase := range slices.Sorted(maps.Keys(byCodebase)) {
		if part := scalar(byCodebase[codebase]); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "+")
}

// scalar returns a string or a number (as Subversion's revisions are) as text.
func scalar(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var number json.Number
	if json.Unmarshal(value, &number) == nil {
		return number.String()
	}
	return ""
}
