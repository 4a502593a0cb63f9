package report

import (
	"slices"
	"strings"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/history"
)

// quote replaces the placeholders in some titles with the real lines from the newest kept output of some failures.
// The failures are newest first. A title stays as it is if output is kept off the site.
func (p *Past) quote(failures []int32, titles ...*string) error {
	if !p.Config.FailureOutput.Publish || !slices.ContainsFunc(titles, func(t *string) bool { return signature.HasPlaceholders(*t) }) {
		return nil
	}
	failures = failures[:min(len(failures), latestFailures)]
	found := false
	for _, failure := range failures {
		isWanted := func(i int) bool { return !found && i == int(failure) }
		if err := p.eachOutput(p.History.Failures[failure].Test, isWanted, func(_ int, output string) {
			found = true
			for _, title := range titles {
				*title = signature.Quote(output, *title)
			}
		}); err != nil || found {
			return err
		}
	}
	// The store keeps the error lines and their small numbers for longer than it keeps whole outputs.
	f := &p.History.Failures[failures[0]]
	_, lines, _ := strings.Cut(signature.KeyLines(&p.History.Variants[f.Variant], p.History.Numbers[f.Numbers]), "\n")
	for _, title := range titles {
		*title = signature.Quote(p.masker.Mask(lines), *title)
	}
	return nil
}

// addErrors gives real lines to the causes, and to the signatures whose titles are hard to read.
func (c *Catalog) addErrors() error {
	for _, cause := range c.causes {
		if err := c.addError(cause); err != nil {
			return err
		}
	}
	for _, page := range c.Signatures {
		if !signature.IsReadable(page.Title) {
			if err := c.past.quote(page.Failures, &page.Title); err != nil {
				return err
			}
		}
	}
	return nil
}

// addError sets a cause's Signature and Error from what at least half of its latest builds print.
func (c *Catalog) addError(cause *Cause) error {
	s := c.past.History
	latest := cause.Failures[:min(latestFailures, len(cause.Failures))]
	printing := func(isWanted func(title string) bool) []int32 {
		return c.commonHalf(latest, func(i int32) string {
			f := &s.Failures[i]
			if page := c.signatures[f.Signature]; page != nil && (isWanted(page.Title) || !signature.IsReadable(page.Title) || f.Detail != 0) {
				return signature.Wording(page.Title) + "."
			}
			return ""
		})
	}
	// A bare timeout names a cause only if those builds have no other error in common.
	usual := printing(func(title string) bool { return signature.IsTelling(title) && !signature.IsBareTimeout(title) })
	if usual == nil {
		usual = printing(signature.IsTelling)
	}
	if usual == nil {
		return nil
	}
	cause.Signature = c.signaturesOf(usual)[0].Item
	if !c.past.Config.FailureOutput.Publish {
		return nil
	}
	message, detail := cause.Signature.Title, ""
	if detailed := c.commonHalf(usual, func(i int32) string { return signature.DetailKey(s, &s.Failures[i]) }); detailed != nil {
		usual, detail = detailed, c.past.masker.Mask(signature.DetailOf(s, &s.Failures[detailed[0]]))
	}
	err := c.past.quote(usual, &message, &detail)
	switch {
	case detail == "":
		cause.Error = message
	case signature.GoesOn(message):
		cause.Error = message + " " + detail
	default:
		cause.Error = detail
	}
	if !signature.IsTelling(cause.Error) {
		cause.Error = ""
	}
	return err
}

// commonHalf returns the failures with the commonest label that is in at least half of the failures, or of their builds.
// Builds are counted since tests that fail together may each print a message of their own. The label "" never wins.
func (c *Catalog) commonHalf(failures []int32, label func(int32) string) []int32 {
	countBuilds := func(some []int32) int {
		return len(countUp(some, func(i int32) history.BuildID { return c.past.History.Failures[i].Build }))
	}
	for _, common := range countUp(failures, label) {
		labelled := slices.DeleteFunc(slices.Clone(failures), func(i int32) bool { return label(i) != common.Item })
		if common.Item != "" && (2*len(labelled) >= len(failures) || 2*countBuilds(labelled) >= countBuilds(failures)) {
			return labelled
		}
	}
	return nil
}
